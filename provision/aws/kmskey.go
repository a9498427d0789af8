package aws

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// KeyFault says why a cluster cannot encrypt with a KMS key at all, or is empty.
func (c *Client) KeyFault(ctx context.Context, arn string) (string, error) {
	switch out, err := c.kms.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &arn}); {
	case provision.Is(err, provision.Missing):
		return "does not exist", nil
	case err != nil:
		return "", err
	case out.KeyMetadata.KeyState != types.KeyStateEnabled:
		return "is " + string(out.KeyMetadata.KeyState), nil
	case out.KeyMetadata.KeySpec != types.KeySpecSymmetricDefault:
		return "is not a symmetric encryption key", nil
	default:
		return "", nil
	}
}

// KeyAccess checks that the service and a cluster's roles may use the user's KMS key. A key policy
// can name only roles that exist, so this cannot be part of preflight. It never changes the key.
type KeyAccess struct{ *Client }

// KeyAccessIn names the key, and who needs what of it.
type KeyAccessIn struct {
	ARN    string     `json:"arn"`
	Grants []KeyGrant `json:"grants"`
}

// KeyGrant is what some roles, named by ARN, must each be allowed.
type KeyGrant struct {
	Roles   []string `json:"roles"`
	Actions []string `json:"actions"`
}

// Name implements provision.Kind.
func (KeyAccess) Name() string { return "aws.key-access" }

// Observe asks the user for what is missing.
func (k KeyAccess) Observe(ctx context.Context, _ bareOp, in KeyAccessIn) (bareSeen, error) {
	missing, err := k.KeyLacks(ctx, in)
	if len(missing) > 0 {
		return bareSeen{}, &provision.Question{Reason: fmt.Sprintf("the cluster could not use the key %s, so %s", in.ARN, strings.Join(missing, "; "))}
	}
	return there(true, err)
}

// KeyLacks lists, as things to do, what a key's tags and policy lack.
func (c *Client) KeyLacks(ctx context.Context, in KeyAccessIn) ([]string, error) {
	tags, err := collect(ctx, kms.NewListResourceTagsPaginator(c.kms, &kms.ListResourceTagsInput{KeyId: &in.ARN}),
		func(page *kms.ListResourceTagsOutput) []types.Tag { return page.Tags })
	if err != nil {
		return nil, err
	}
	out, err := c.kms.GetKeyPolicy(ctx, &kms.GetKeyPolicyInput{KeyId: &in.ARN, PolicyName: new("default")})
	if err != nil {
		return nil, err
	}
	var policy policyDocument
	if err := json.Unmarshal([]byte(aws.ToString(out.Policy)), &policy); err != nil {
		return nil, fmt.Errorf("read the key's policy: %w", err)
	}
	var missing []string
	if tagMap(tags, func(t types.Tag) (*string, *string) { return t.TagKey, t.TagValue })["red-hat"] != "true" {
		missing = append(missing, "tag it red-hat=true")
	}
	for _, grant := range in.Grants {
		var roles, actions []string
		for _, role := range grant.Roles {
			for _, action := range grant.Actions {
				if !policy.allows(role, action) {
					roles, actions = append(roles, role), append(actions, action)
				}
			}
		}
		if len(roles) > 0 {
			missing = append(missing, fmt.Sprintf("in its key policy allow %s to %s",
				strings.Join(slices.Compact(slices.Sorted(slices.Values(actions))), ", "), strings.Join(slices.Compact(roles), ", ")))
		}
	}
	return missing, nil
}

// allows reports whether a statement grants the role itself the action. It weighs no condition and no denial.
func (d policyDocument) allows(role, action string) bool {
	return slices.ContainsFunc(d.Statement, func(s statement) bool {
		named := s.Principal == nil || slices.Contains(s.Principal["AWS"], role) || slices.Contains(s.Principal["AWS"], "*")
		return s.Effect == "Allow" && named && slices.ContainsFunc(s.Action, func(pattern string) bool {
			matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(action))
			return matches
		})
	})
}
