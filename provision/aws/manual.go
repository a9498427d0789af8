package aws

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// This file has what the IAM kinds need when another team writes them.

// The keys of state.Manual.Values.
const (
	trustValue      = "trust"
	versionValue    = "version"
	thumbprintValue = "thumbprint"
)

// The paths of a role's unmanaged items start with these.
const (
	AttachedPolicyItem = "policy/"
	InlinePolicyItem   = "inline-policy/"
	TagItem            = "tag/"
	trustItem          = "trust/"
)

// Predict needs no client, because the inputs contain the ARN.
func (Policy) Predict(in PolicyIn) (ARN, string) { return ARN{in.ARN}, in.ARN }

// Predict needs no client, because the inputs contain the ARN.
func (Provider) Predict(in ProviderIn) (ARN, string) { return ARN{in.ARN}, in.ARN }

// Predict returns the role's ARN as the CloudID, as Observe does.
func (Attachment) Predict(in AttachmentIn) (provision.None, string) { return provision.None{}, in.Role }

// Predict builds the ARN from the account that the role is to be in.
func (k Role) Predict(in RoleIn) (ARN, string) {
	arn := k.Account.ARN("role" + in.Path + in.Name)
	return ARN{arn}, arn
}

// Brief returns what Update would preserve: the trust entries that others have added, and a newer version tag.
func (k Role) Brief(ctx context.Context, op arnOp, in RoleIn) (map[string]string, error) {
	if op.Known == nil || op.Unaccepted() || in.Trust == "" {
		return nil, nil
	}
	d, err := k.compare(ctx, op, in)
	if err != nil {
		return nil, err
	}
	values := newerVersion(d.role.Tags, in.ServiceTags)
	drop := func(e trustEntry) bool { return k.isPrevious(e) || op.Prunes(trustItem+e.principal) }
	values[trustValue], err = mergeTrust(d.trust, in, drop)
	return values, err
}

// Brief returns the policy's version tag, if that is newer than the spec's.
func (k Policy) Brief(ctx context.Context, op arnOp, in PolicyIn) (map[string]string, error) {
	if op.Known == nil {
		return nil, nil
	}
	live, err := k.policyTags(ctx, in.ARN)
	return newerVersion(live, in.ServiceTags), err
}

// Brief returns the issuer's thumbprint. OCM has none before the config is registered, and IAM then fetches it itself.
func (k Provider) Brief(ctx context.Context, _ arnOp, in ProviderIn) (map[string]string, error) {
	if in.ConfigID == "" {
		return nil, nil
	}
	thumbprint, err := k.Thumbprint(ctx, in.ConfigID)
	if err != nil {
		return nil, fmt.Errorf("get the issuer's thumbprint: %w", err)
	}
	return map[string]string{thumbprintValue: thumbprint}, nil
}

func newerVersion(live, wanted map[string]string) map[string]string {
	if wanted[VersionTag] != "" && outdated(live[VersionTag], wanted[VersionTag]) == "" {
		return map[string]string{versionValue: live[VersionTag]}
	}
	return map[string]string{}
}

// CheckUnused ignores the run's own roles, because they are deleted first.
func (k Policy) CheckUnused(ctx context.Context, op arnOp, in PolicyIn) error {
	return k.checkUnused(ctx, in.ARN, func(tags map[string]string) bool { return op.OwnerOf(tags) == provision.Us })
}

// ManualTrust is the trust policy that another team must give the role.
func (in RoleIn) ManualTrust(m *state.Manual) string { return cmp.Or(m.Values[trustValue], in.Trust) }

// ManualTags are the tags, other than the owner's, that another team must give the role.
func (in RoleIn) ManualTags(m *state.Manual) map[string]string {
	return manualTags(m, in.Tags, in.ServiceTags)
}

// ManualTags are the tags, other than the owner's, that another team must give the policy.
func (in PolicyIn) ManualTags(m *state.Manual) map[string]string {
	return manualTags(m, in.Tags, in.ServiceTags)
}

// ManualTags are the tags, other than the owner's, that another team must give the provider.
func (in ProviderIn) ManualTags(m *state.Manual) map[string]string { return manualTags(m, in.tags()) }

// ManualThumbprint is the thumbprint that another team must give the provider. It is empty if IAM is to fetch it.
func (ProviderIn) ManualThumbprint(m *state.Manual) string { return m.Values[thumbprintValue] }

// ProviderClientIDs are the audiences of a provider. A cluster's operators need the first.
func ProviderClientIDs() []string { return []string{operatorAudience, "sts.amazonaws.com"} }

func manualTags(m *state.Manual, sets ...map[string]string) map[string]string {
	tags := map[string]string{}
	for _, set := range append(sets, redHatManaged()) {
		maps.Copy(tags, set)
	}
	if version := m.Values[versionValue]; version != "" {
		tags[VersionTag] = version
	}
	return tags
}

// checkRequested compares what only a create sets, for a role that another team has created.
func (Role) checkRequested(seen *arnSeen, d roleDrift, in RoleIn) {
	if d.role.Path != in.Path {
		addDrift(seen, "is at another path, which IAM cannot change, so it must be deleted and created again",
			provision.Field{Path: "path", From: d.role.Path, To: in.Path})
	}
	entries, _ := trustEntries(d.trust) // compare has parsed the policy.
	for _, e := range entries {
		if e.exceeds(in) {
			addDrift(seen, "trusts more than was requested", provision.Field{Path: "trust." + e.principal, From: "a " + e.describe()})
		}
	}
	*seen = withTagDrift(*seen, serviceTagChanges(d.role.Tags, in.ServiceTags))
}

// checkRequested compares what only a create or an upgrade sets, for a policy that another team has written.
func (k Policy) checkRequested(ctx context.Context, seen *arnSeen, live *types.Policy, in PolicyIn) error {
	out, err := k.iam.GetPolicyVersion(ctx, &iam.GetPolicyVersionInput{PolicyArn: &in.ARN, VersionId: live.DefaultVersionId})
	if provision.Is(err, provision.Missing) {
		// The policy itself exists, so this must not count as its absence.
		return &provision.Fault{Class: provision.Transient, Message: "IAM does not show the policy's default version yet"}
	} else if err != nil {
		return err
	}
	document, err := url.PathUnescape(aws.ToString(out.PolicyVersion.Document))
	if err != nil {
		return fmt.Errorf("decode the policy: %w", err)
	}
	if !sameJSON(document, in.Document) {
		addDrift(seen, "does not have the requested permissions", provision.Field{Path: "document", From: document, To: in.Document})
	}
	*seen = withTagDrift(*seen, serviceTagChanges(iamTagMap(live.Tags), in.ServiceTags))
	return nil
}

// serviceTagChanges omits the version, which may be newer.
func serviceTagChanges(live, serviceTags map[string]string) tagChanges {
	wanted := maps.Clone(serviceTags)
	delete(wanted, VersionTag)
	return diffTags(live, wanted, nil, strings.EqualFold)
}

func sameJSON(a, b string) bool {
	var first, second any
	return json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(first, second)
}
