package aws

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

const awsPolicyPrefix = "arn:aws:iam::aws:policy"

// awsPolicies are the AWS managed policies that exist here, with their paths.
var awsPolicies = []string{
	"/AdministratorAccess", "/PowerUserAccess", "/ReadOnlyAccess", "/AmazonEC2ContainerRegistryReadOnly", "/AmazonS3ReadOnlyAccess",
	"/service-role/ROSAInstallerPolicy", "/service-role/ROSASRESupportPolicy", "/service-role/ROSAWorkerInstancePolicy",
	"/service-role/ROSAIngressOperatorPolicy", "/service-role/ROSAImageRegistryOperatorPolicy",
	"/service-role/ROSAAmazonEBSCSIDriverOperatorPolicy", "/service-role/ROSACloudNetworkConfigOperatorPolicy",
	"/service-role/ROSAKubeControllerPolicy", "/service-role/ROSANodePoolManagementPolicy",
	"/service-role/ROSAControlPlaneOperatorPolicy", "/service-role/ROSAKMSProviderPolicy",
}

type managedPolicy struct {
	ID, ARN, Name, Path   string
	Description, Document string
	Created               time.Time
	Tags                  tags
}

// AddPolicy stores a customer managed policy, unchecked, and returns its ARN.
func (a *Account) AddPolicy(name, document string, t map[string]string, now time.Time) string {
	return a.addPolicy(&managedPolicy{Name: name, Path: "/", Document: document, Tags: t, Created: now})
}

func (a *Account) addPolicy(p *managedPolicy) string {
	p.ID, p.ARN = iamID("ANPA"), iamPrefix+"policy"+p.Path+p.Name
	a.Policies[strings.ToLower(p.Name)] = p
	return p.ARN
}

func (a *Account) policy(arn string) *managedPolicy {
	if full, ok := strings.CutPrefix(arn, awsPolicyPrefix); ok && slices.Contains(awsPolicies, full) {
		dir, name := path.Split(full)
		return &managedPolicy{ID: "ANPAAWSMANAGEDPOLICY0", ARN: arn, Name: name, Path: dir, Created: time.Date(2023, 6, 1, 0, 0, 0, 0, time.UTC)}
	}
	if p := a.Policies[strings.ToLower(path.Base(arn))]; p != nil && p.ARN == arn {
		return p
	}
	return nil
}

// usersOf returns the keys of the roles that have a policy attached, and of
// those that have it as their boundary.
func (a *Account) usersOf(p *managedPolicy) (attached, bounded []string) {
	for key, r := range a.Roles {
		if slices.Contains(r.Attached, p.ARN) {
			attached = append(attached, key)
		}
		if r.Boundary == p.ARN {
			bounded = append(bounded, key)
		}
	}
	return attached, bounded
}

func onPolicy(operation func(*call, *managedPolicy) ([]node, error)) formOperation {
	return func(c *call) ([]node, error) {
		arn := c.get("PolicyArn")
		if !strings.HasPrefix(arn, "arn:aws:iam::") {
			return nil, invalid("InvalidInput", "ARN %s is not valid.", arn)
		}
		p := c.account.policy(arn)
		if p == nil {
			return nil, noSuchEntity("Policy %s was not found.", arn)
		}
		return operation(c, p)
	}
}

func createPolicy(c *call) ([]node, error) {
	p := &managedPolicy{
		Name: c.get("PolicyName"), Path: c.getOr("Path", "/"), Description: c.get("Description"),
		Document: c.get("PolicyDocument"), Created: c.Now,
	}
	var err error
	p.Tags, err = iamTags.merge(nil, c.tagList("Tags.member"))
	if err := cmp.Or(checkText(p.Name, "policyName", 128, iamName), checkText(p.Path, "path", 512, iamPath), err,
		c.account.checkPolicy(p.Document, permissionPolicy, 6144)); err != nil {
		return nil, err
	}
	if c.account.Policies[strings.ToLower(p.Name)] != nil {
		return nil, conflict("EntityAlreadyExists", "A policy called %s already exists. Duplicate names are not allowed.", p.Name)
	}
	c.account.addPolicy(p)
	return getPolicy(c, p)
}

func getPolicy(c *call, p *managedPolicy) ([]node, error) {
	attached, bounded := c.account.usersOf(p)
	return []node{element("Policy", text("PolicyName", p.Name), text("PolicyId", p.ID), text("Arn", p.ARN), text("Path", p.Path),
		text("DefaultVersionId", "v1"), number("AttachmentCount", len(attached)), number("PermissionsBoundaryUsageCount", len(bounded)),
		boolean("IsAttachable", true), optional("Description", p.Description),
		timestamp("CreateDate", p.Created), timestamp("UpdateDate", p.Created), p.Tags.iamXML())}, nil
}

func deletePolicy(c *call, p *managedPolicy) ([]node, error) {
	if strings.HasPrefix(p.ARN, awsPolicyPrefix) {
		return nil, refuse(http.StatusForbidden, "AccessDenied", "Cannot delete policies outside your own account.")
	}
	if attached, bounded := c.account.usersOf(p); len(attached)+len(bounded) > 0 {
		return nil, conflict("DeleteConflict", "Cannot delete a policy attached to entities.")
	}
	delete(c.account.Policies, strings.ToLower(p.Name))
	return nil, nil
}

func listEntitiesForPolicy(c *call, p *managedPolicy) ([]node, error) {
	attached, bounded := c.account.usersOf(p)
	keys := slices.Compact(slices.Sorted(slices.Values(slices.Concat(attached, bounded))))
	switch {
	case c.getOr("EntityFilter", "Role") != "Role":
		keys = nil
	case c.get("PolicyUsageFilter") == "PermissionsPolicy":
		keys = attached
	case c.get("PolicyUsageFilter") == "PermissionsBoundary":
		keys = bounded
	}
	result, err := c.iamPage("PolicyRoles", keys, func(key string) node {
		return element("member", text("RoleName", c.account.Roles[key].Name), text("RoleId", c.account.Roles[key].ID))
	})
	return append(result, element("PolicyUsers"), element("PolicyGroups")), err
}
