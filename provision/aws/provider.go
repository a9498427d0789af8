package aws

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Provider is the IAM OIDC provider of an issuer, looked up by its ARN.
type Provider struct {
	*Client
	// Thumbprint returns the certificate thumbprint of an OIDC config's issuer.
	Thumbprint func(ctx context.Context, configID string) (string, error)
}

// ProviderIn describes a provider.
type ProviderIn struct {
	ARN      string            `json:"arn"`
	Issuer   string            `json:"issuer"`
	ConfigID string            `json:"configID"`
	Tags     map[string]string `json:"tags,omitempty"`
	// Untag lists the keys of tags that were removed from the spec.
	Untag []string `json:"untag,omitempty"`
	// TagConfig adds ConfigTag to the provider's tags.
	TagConfig bool `json:"vouches,omitzero"`
}

// ConfigTag records the id of a managed OIDC config that the provider's run created, because a config cannot have tags.
const ConfigTag = "shiftwiz-oidc-config"

func (in ProviderIn) tags() map[string]string {
	tags := map[string]string{}
	if maps.Copy(tags, in.Tags); in.TagConfig && in.ConfigID != "" {
		tags[ConfigTag] = in.ConfigID
	}
	return tags
}

// Fixed omits the tags and the config's id, which is only used to request the thumbprint.
func (in ProviderIn) Fixed() ProviderIn {
	in.ConfigID, in.Tags, in.Untag, in.TagConfig = "", nil, nil, false
	return in
}

const operatorAudience = "openshift"

// ProviderARN returns the ARN of an issuer's OIDC provider in the account.
func (id Identity) ProviderARN(issuer string) string {
	return id.ARN("oidc-provider/" + strings.TrimPrefix(issuer, "https://"))
}

func (Provider) Name() string { return "aws.oidc-provider" }

func (Provider) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, Rewrites: []string{tagsKey}}
}

func (k Provider) Observe(ctx context.Context, op arnOp, in ProviderIn) (arnSeen, error) {
	out, err := k.iam.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &in.ARN})
	if err != nil {
		return arnSeen{}, err
	}
	seen := seenARN(in.ARN, op.OwnerOf(iamTagMap(out.Tags)))
	seen.TaggedFor = iamTagMap(out.Tags)[provision.OwnerKey]
	if !slices.Contains(out.ClientIDList, operatorAudience) {
		addDrift(&seen, "lacks the client id "+operatorAudience, provision.Field{Path: "clientID", To: operatorAudience})
	}
	return withTagDrift(seen, retag(op, iamTagMap(out.Tags), in.tags(), in.Untag, caseSensitive)), nil
}

func (k Provider) Listed(ctx context.Context, _ arnOp, in ProviderIn) (bool, error) {
	arns, err := k.providerARNs(ctx)
	return slices.Contains(arns, in.ARN), err
}

func (k Provider) Probe(ctx context.Context, _ arnOp, in ProviderIn) (provision.Evidence, error) {
	return provision.Exists, k.untag(ctx, in.ARN, noSuchTag)
}

func (k Provider) tag(ctx context.Context, arn string, tags map[string]string) error {
	_, err := k.iam.TagOpenIDConnectProvider(ctx, &iam.TagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn, Tags: iamTags(tags)})
	return err
}

func (k Provider) untag(ctx context.Context, arn string, keys ...string) error {
	_, err := k.iam.UntagOpenIDConnectProvider(ctx, &iam.UntagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn, TagKeys: keys})
	return err
}

func (k Provider) Unmanaged(ctx context.Context, op arnOp, in ProviderIn) ([]provision.Unmanaged, error) {
	if !op.Undecided {
		return nil, nil
	}
	live, err := k.providerTags(ctx, in.ARN)
	return unmanagedTags(op, live, in.Tags, func(ctx context.Context, key string) error {
		in := in
		in.Untag = []string{key}
		return k.Update(ctx, op, in)
	}), err
}

func (Provider) Requires(w provision.Write, op arnOp, in ProviderIn) []provision.Permission {
	provider, tags := on(in.ARN), op.Tags(in.tags(), redHatManaged())
	if in.ARN == "" {
		// OCM chooses a managed issuer's URL when it creates the config.
		provider = target{Resource: "oidc-provider/*", Guessed: true}
	}
	switch w.Action {
	case provision.Create:
		return provider.sending(tags).needs("iam:CreateOpenIDConnectProvider", "iam:TagOpenIDConnectProvider")
	case provision.Delete:
		return provider.tagged(tags).needs("iam:DeleteOpenIDConnectProvider")
	default:
		provider = provider.tagged(tags)
		return append(provider.retagging(w, "iam:TagOpenIDConnectProvider", "iam:UntagOpenIDConnectProvider"),
			provider.needsIf(w.Changes("clientID"), "iam:AddClientIDToOpenIDConnectProvider")...)
	}
}

func (k Provider) Create(ctx context.Context, op arnOp, in ProviderIn) (arnSeen, error) {
	thumbprint, err := k.Thumbprint(ctx, in.ConfigID)
	if err != nil {
		return arnSeen{}, fmt.Errorf("get the issuer's thumbprint: %w", err)
	}
	out, err := k.iam.CreateOpenIDConnectProvider(ctx, &iam.CreateOpenIDConnectProviderInput{
		Url: &in.Issuer, ClientIDList: ProviderClientIDs(),
		ThumbprintList: []string{thumbprint}, Tags: iamTags(op.Tags(in.tags(), redHatManaged()))})
	if err != nil {
		return arnSeen{}, err
	}
	return seenARN(aws.ToString(out.OpenIDConnectProviderArn), provision.Us), nil
}

// Update restores the operators' client id and fixes the tags.
func (k Provider) Update(ctx context.Context, op arnOp, in ProviderIn) error {
	live, err := k.iam.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &in.ARN})
	if err == nil && !slices.Contains(live.ClientIDList, operatorAudience) {
		_, err = k.iam.AddClientIDToOpenIDConnectProvider(ctx,
			&iam.AddClientIDToOpenIDConnectProviderInput{OpenIDConnectProviderArn: &in.ARN, ClientID: new(operatorAudience)})
	}
	if err != nil {
		return err
	}
	return retag(op, iamTagMap(live.Tags), in.tags(), in.Untag, caseSensitive).send(ctx, k, in.ARN)
}

func (k Provider) Delete(ctx context.Context, _ arnOp, in ProviderIn) (bool, error) {
	_, err := k.iam.DeleteOpenIDConnectProvider(ctx, &iam.DeleteOpenIDConnectProviderInput{OpenIDConnectProviderArn: &in.ARN})
	return true, err
}

func (c *Client) HasProvider(ctx context.Context, arn string) (bool, error) {
	_, err := c.providerTags(ctx, arn)
	return err == nil, unlessMissing(err)
}

func (c *Client) providerTags(ctx context.Context, arn string) (map[string]string, error) {
	out, err := c.iam.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn})
	if err != nil {
		return nil, err
	}
	return iamTagMap(out.Tags), nil
}

func (c *Client) providerARNs(ctx context.Context) ([]string, error) {
	out, err := c.iam.ListOpenIDConnectProviders(ctx, &iam.ListOpenIDConnectProvidersInput{})
	if err != nil {
		return nil, err
	}
	return slice.Map(out.OpenIDConnectProviderList, func(p types.OpenIDConnectProviderListEntry) string { return aws.ToString(p.Arn) }), nil
}
