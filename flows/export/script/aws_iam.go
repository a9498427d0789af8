package script

import (
	"path"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

var iamWriters = []writer{
	writerOf(aws.Role{}, applyRole, removeRole),
	writerOf(aws.Policy{}, applyPolicy, func(s *script, r resource[aws.PolicyIn, aws.ARN]) { s.call("delete_policy", r.In.ARN) }),
	writerOf(aws.Provider{}, applyProvider, func(s *script, r resource[aws.ProviderIn, aws.ARN]) { s.call("delete_provider", r.In.ARN) }),
	writerOf(aws.Attachment{},
		func(s *script, r resource[aws.AttachmentIn, provision.None]) {
			s.call("attach", path.Base(r.In.Role), r.In.Policy)
		},
		func(s *script, r resource[aws.AttachmentIn, provision.None]) {
			s.call("detach", path.Base(r.In.Role), r.In.Policy)
		}),
	writerOf(aws.ServiceRole{},
		func(s *script, r resource[aws.ServiceRoleIn, provision.None]) {
			s.call("service_role", r.In.Role, r.In.Service)
		}, nil),
	writerOf(aws.User{},
		func(s *script, r resource[aws.UserIn, aws.ARN]) {
			s.call("user", r.In.Name, awsTags(s.withOwner(r.Node, nil)))
		}, nil),
	writerOf(aws.UserPolicy{},
		func(s *script, r resource[aws.UserPolicyIn, provision.None]) {
			s.call("attach_to_user", r.In.User, r.In.Policy)
		}, nil),
	// Preflight refuses a spec that would need the team to create a key, because shiftwiz could not receive its secret.
	writerOf(aws.AccessKey{}, nil,
		func(s *script, r resource[aws.UserIn, aws.AccessKeyOut]) {
			s.call("delete_access_key", r.In.Name, r.Out.ID)
		}),
}

func applyRole(s *script, r resource[aws.RoleIn, aws.ARN]) {
	// A file that omits the boundary leaves that of an existing role unchanged.
	boundary := s.subject.Typed.Roles.PermissionsBoundary
	if boundary != spec.NoBoundary {
		boundary = r.In.Boundary
	}
	s.callFor(r.Node, "role", r.In.Name, r.In.Path, s.jsonFile(r.In.Name+".trust.json", r.In.ManualTrust(r.Manual)), boundary,
		removedKeys(r.Node, r.In.Untag), awsTags(s.withOwner(r.Node, r.In.ManualTags(r.Manual))))
	for _, arn := range pruned(r.Node, aws.AttachedPolicyItem) {
		s.call("detach", r.In.Name, arn)
	}
	for _, name := range pruned(r.Node, aws.InlinePolicyItem) {
		s.call("delete_inline_policy", r.In.Name, name)
	}
}

func removeRole(s *script, r resource[aws.RoleIn, aws.ARN]) {
	if r.In.ServiceTags["rosa_role_type"] == string(spec.Worker) {
		// A cluster may have started to use the roles since the export.
		s.check("no_cluster_uses", r.In.Name)
	}
	s.call("delete_role", r.In.Name)
}

func applyPolicy(s *script, r resource[aws.PolicyIn, aws.ARN]) {
	folder, name := aws.SplitARN(r.In.ARN)
	s.callFor(r.Node, "policy", r.In.ARN, name, folder, s.jsonFile(name+".policy.json", r.In.Document),
		removedKeys(r.Node, r.In.Untag), awsTags(s.withOwner(r.Node, r.In.ManualTags(r.Manual))))
}

func applyProvider(s *script, r resource[aws.ProviderIn, aws.ARN]) {
	s.callFor(r.Node, "provider", r.In.ARN, r.In.Issuer, jsonOf(aws.ProviderClientIDs()), r.In.ManualThumbprint(r.Manual),
		removedKeys(r.Node, r.In.Untag), awsTags(s.withOwner(r.Node, r.In.ManualTags(r.Manual))))
}

// pruned lists the unmanaged items of one type that are to be removed from a node.
func pruned(n state.Node, prefix string) (targets []string) {
	for _, item := range n.Manual.Prune {
		if strings.HasPrefix(item.Path, prefix) {
			targets = append(targets, item.Target)
		}
	}
	return targets
}

// removedKeys is a JSON list of the keys of the tags to remove, or empty. The CLI would read a bare key such as file://x as a file.
func removedKeys(n state.Node, untag []string) string {
	if keys := slices.Concat(untag, pruned(n, aws.TagItem)); len(keys) > 0 {
		return jsonOf(keys)
	}
	return ""
}
