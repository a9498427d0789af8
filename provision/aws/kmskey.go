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

// KeyFault is why a cluster cannot encrypt with a KMS key at all. It is zero if it can.
type KeyFault struct{ Reason, Fix string }

// KeyFault reads a key's state and type.
func (c *Client) KeyFault(ctx context.Context, arn string) (KeyFault, error) {
	another := "give a symmetric key of your own in " + c.region + ", or create one with: " +
		c.Command("kms create-key", "--tags", keyTagArgument)
	enable := c.Command("kms enable-key", "--key-id", arn)
	switch out, err := c.kms.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &arn}); {
	case provision.Is(err, provision.Missing):
		return KeyFault{"does not exist", another}, nil
	case err != nil:
		return KeyFault{}, err
	case out.KeyMetadata.KeySpec != types.KeySpecSymmetricDefault:
		return KeyFault{"is not a symmetric encryption key", another}, nil
	case out.KeyMetadata.KeyManager == types.KeyManagerTypeAws:
		return KeyFault{"is managed by AWS", another}, nil
	case out.KeyMetadata.KeyState == types.KeyStateDisabled:
		return KeyFault{"is Disabled", "run: " + enable}, nil
	case out.KeyMetadata.KeyState == types.KeyStatePendingDeletion:
		return KeyFault{"is PendingDeletion", "run: " + c.Command("kms cancel-key-deletion", "--key-id", arn) + " && " + enable}, nil
	case out.KeyMetadata.KeyState != types.KeyStateEnabled:
		return KeyFault{"is " + string(out.KeyMetadata.KeyState), another}, nil
	default:
		return KeyFault{}, nil
	}
}

const keyTagArgument = "TagKey=red-hat,TagValue=true"

// KeyPermissions are the tag and the policy that decide who may use a key.
type KeyPermissions struct {
	ARN string
	// Tagged says that it has the tag red-hat=true, by which ROSA's policies select keys.
	Tagged bool
	policy policyDocument
}

// KeyPermissions reads them.
func (c *Client) KeyPermissions(ctx context.Context, arn string) (KeyPermissions, error) {
	key := KeyPermissions{ARN: arn}
	tags, err := collect(ctx, kms.NewListResourceTagsPaginator(c.kms, &kms.ListResourceTagsInput{KeyId: &arn}),
		func(page *kms.ListResourceTagsOutput) []types.Tag { return page.Tags })
	if err != nil {
		return key, err
	}
	key.Tagged = tagMap(tags, func(t types.Tag) (*string, *string) { return t.TagKey, t.TagValue })["red-hat"] == "true"
	out, err := c.kms.GetKeyPolicy(ctx, &kms.GetKeyPolicyInput{KeyId: &arn, PolicyName: new("default")})
	if err != nil {
		return key, err
	}
	if err := json.Unmarshal([]byte(aws.ToString(out.Policy)), &key.policy); err != nil {
		return key, fmt.Errorf("read the key's policy: %w", err)
	}
	return key, nil
}

// TagKeyCommand gives a key the tag that ROSA needs.
func (c *Client) TagKeyCommand(arn string) string {
	return c.Command("kms tag-resource", "--key-id", arn, "--tags", keyTagArgument)
}

// KeyAccess checks that the service and a cluster's roles may use the user's KMS key. A key policy
// can name only roles that exist, so this comes after them. It never changes the key.
type KeyAccess struct {
	*Client
	// ViaIAM says that the roles' own policies allow them a tagged key, so that the key's policy need only allow their account.
	ViaIAM bool
}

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

func (KeyAccess) Name() string { return "aws.key-access" }

// Observe asks the user for what is missing.
func (k KeyAccess) Observe(ctx context.Context, _ bareOp, in KeyAccessIn) (bareSeen, error) {
	key, err := k.KeyPermissions(ctx, in.ARN)
	if err != nil {
		return bareSeen{}, err
	}
	var fixes []string
	if !key.Tagged {
		fixes = append(fixes, "tag it with: "+k.TagKeyCommand(in.ARN))
	}
	if missing := k.Missing(key, in.Grants); len(missing) > 0 {
		fixes = append(fixes, k.GrantAdvice(in.ARN, missing))
	}
	if len(fixes) > 0 {
		return bareSeen{}, &provision.ActionRequired{Reason: "the cluster could not use the key " + in.ARN + "; " + strings.Join(fixes, "; ")}
	}
	return there(true, nil)
}

// Missing cuts the grants down to what the key's policy lacks.
func (k KeyAccess) Missing(key KeyPermissions, grants []KeyGrant) (missing []KeyGrant) {
	for _, grant := range grants {
		var roles, actions []string
		for _, role := range grant.Roles {
			for _, action := range grant.Actions {
				if !key.policy.allows(role, action, k.ViaIAM) {
					roles, actions = append(roles, role), append(actions, action)
				}
			}
		}
		if len(roles) > 0 {
			missing = append(missing, KeyGrant{slices.Compact(roles), slices.Compact(slices.Sorted(slices.Values(actions)))})
		}
	}
	return missing
}

// GrantAdvice has the statements to add to a key's policy, and the commands that read and write the policy.
func (k KeyAccess) GrantAdvice(arn string, grants []KeyGrant) string {
	statements := make([]string, len(grants))
	for i, grant := range grants {
		// Lists of strings always encode.
		roles, _ := json.Marshal(grant.Roles)
		actions, _ := json.Marshal(grant.Actions)
		statements[i] = fmt.Sprintf(`{"Effect":"Allow","Principal":{"AWS":%s},"Action":%s,"Resource":"*"}`, roles, actions)
	}
	key := "--key-id " + arn + " --policy-name default"
	return fmt.Sprintf("save its policy with `%s`, add %s to the Statement list, and run `%s`",
		k.Command("kms get-key-policy", key, "--query Policy --output text > key-policy.json"), strings.Join(statements, ","),
		k.Command("kms put-key-policy", key, "--policy file://key-policy.json"))
}

// allows reports whether a statement grants the action to the role itself or, with viaIAM and without a condition,
// to the role's account. It weighs no other condition, and no denial.
func (d policyDocument) allows(role, action string, viaIAM bool) bool {
	prefix, _, _ := strings.Cut(role, ":role/")
	account := []string{prefix + ":root", prefix[strings.LastIndex(prefix, ":")+1:]}
	return slices.ContainsFunc(d.Statement, func(s statement) bool {
		named := s.Principal == nil || slices.ContainsFunc(s.Principal["AWS"], func(name string) bool {
			return name == role || name == "*" || viaIAM && len(s.Condition) == 0 && slices.Contains(account, name)
		})
		return s.Effect == "Allow" && named && slices.ContainsFunc(s.Action, func(pattern string) bool {
			matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(action))
			return matches
		})
	})
}
