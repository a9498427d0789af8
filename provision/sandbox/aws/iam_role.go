package aws

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	trustPolicyLimit = 2048
	serviceRolePath  = "/aws-service-role/"
	// ELBService is the service whose linked role load balancers need.
	ELBService = "elasticloadbalancing.amazonaws.com"
)

var serviceLinkedRoles = map[string]string{
	ELBService:                  "AWSServiceRoleForElasticLoadBalancing",
	"autoscaling.amazonaws.com": "AWSServiceRoleForAutoScaling",
	"spot.amazonaws.com":        "AWSServiceRoleForEC2Spot",
}

// Role is an IAM role.
type Role struct {
	ID, Name, Path, Description string
	Trust, Boundary             string
	MaxSession                  int
	Created                     time.Time
	// Propagated means that other accounts can assume the role.
	Propagated bool
	Tags       tags
	// Attached contains policy ARNs. Inline contains documents by name.
	Attached []string
	Inline   map[string]string
	// Gov is copied from the account, so that a role can build its own ARN.
	Gov bool `json:",omitempty"`
}

// ARN returns the role's ARN, path included.
func (r *Role) ARN() string { return localize(iamPrefix, r.Gov) + "role" + r.Path + r.Name }

// Trusts evaluates the role's trust policy.
func (r *Role) Trusts(access Access) bool { return allows(r.Trust, trustPolicy, access) }

// Role returns the role with exactly this ARN, or nil.
func (a *Account) Role(arn string) *Role {
	if r := a.Roles[strings.ToLower(path.Base(arn))]; r != nil && r.ARN() == arn {
		return r
	}
	return nil
}

// AddRole stores a role without validating it, and assigns its id.
func (a *Account) AddRole(r *Role) {
	r.ID, r.MaxSession, r.Inline = iamID("AROA"), cmp.Or(r.MaxSession, 3600), map[string]string{}
	r.Gov = a.Gov
	a.Roles[strings.ToLower(r.Name)] = r
}

// HasServiceLinkedRole reports whether a service has its role in the account.
func (a *Account) HasServiceLinkedRole(service string) bool {
	return a.Role(a.Localize(serviceLinkedRole(service).ARN())) != nil
}

func serviceLinkedRole(service string) *Role {
	return &Role{
		Name: serviceLinkedRoles[service], Path: serviceRolePath + service + "/",
		Trust: `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"` + service +
			`"},"Action":"sts:AssumeRole"}]}`,
	}
}

// summary returns the role as ListRoles shows it, without tags or the boundary.
func (r *Role) summary(name string) node {
	return element(name, text("Path", r.Path), text("RoleName", r.Name), text("RoleId", r.ID), text("Arn", r.ARN()),
		timestamp("CreateDate", r.Created), text("AssumeRolePolicyDocument", encodePolicy(r.Trust)),
		optional("Description", r.Description), number("MaxSessionDuration", r.MaxSession))
}

func onRole(operation func(*call, *Role) ([]node, error)) formOperation {
	return func(c *call) ([]node, error) {
		name := c.get("RoleName")
		if err := checkText(name, "roleName", 64, iamName); err != nil {
			return nil, err
		}
		r := c.account.Roles[strings.ToLower(name)]
		if r == nil {
			return nil, noSuchEntity("The role with name %s cannot be found.", name)
		}
		return operation(c, r)
	}
}

func changingRole(change func(*call, *Role) error) formOperation {
	return onRole(func(c *call, r *Role) ([]node, error) {
		if strings.HasPrefix(r.Path, serviceRolePath) {
			return nil, invalid("UnmodifiableEntity",
				"Cannot perform the operation on the protected role '%s' - this role is only modifiable by AWS", r.Name)
		}
		return nil, change(c, r)
	})
}

func createRole(c *call) ([]node, error) {
	r := &Role{
		Name: c.get("RoleName"), Path: c.getOr("Path", "/"), Description: c.get("Description"),
		Trust: c.get("AssumeRolePolicyDocument"), Boundary: c.get("PermissionsBoundary"), Created: c.Now,
	}
	var err error
	r.Tags, err = iamTags.merge(nil, c.tagList("Tags.member"))
	if err := cmp.Or(checkText(r.Name, "roleName", 64, iamName), checkText(r.Path, "path", 512, iamPath), err,
		c.account.checkPolicy(r.Trust, trustPolicy, trustPolicyLimit), c.account.checkBoundary(r.Boundary)); err != nil {
		return nil, err
	}
	r.MaxSession, err = strconv.Atoi(c.getOr("MaxSessionDuration", "3600"))
	switch {
	case err != nil || r.MaxSession < 3600 || r.MaxSession > 43200:
		return nil, constraint(c.get("MaxSessionDuration"), "maxSessionDuration", "have value between 3600 and 43200")
	case strings.HasPrefix(r.Path, serviceRolePath):
		return nil, invalid("InvalidInput", "Path prefix '%s' can only be used for AWS Service linked Roles.", serviceRolePath)
	case c.account.Roles[strings.ToLower(r.Name)] != nil:
		return nil, conflict("EntityAlreadyExists", "Role with name %s already exists.", r.Name)
	}
	c.account.AddRole(r)
	return getRole(c, r)
}

func createServiceLinkedRole(c *call) ([]node, error) {
	r := serviceLinkedRole(c.get("AWSServiceName"))
	if r.Name == "" {
		return nil, invalid("InvalidInput", "Cannot find Service Linked Role template for %s", c.get("AWSServiceName"))
	}
	if c.account.Roles[strings.ToLower(r.Name)] != nil {
		return nil, invalid("InvalidInput", "Service role name %s has been taken in this account, please try a different suffix.", r.Name)
	}
	r.Created, r.Description = c.Now, c.get("Description")
	c.account.AddRole(r)
	return getRole(c, r)
}

func getRole(_ *call, r *Role) ([]node, error) {
	role := r.summary("Role")
	role.children = append(role.children, r.Tags.iamXML(), boundaryXML(r.Boundary))
	return []node{role}, nil
}

func listRoles(c *call) ([]node, error) {
	var keys []string
	for key, r := range c.account.Roles {
		if strings.HasPrefix(r.Path, c.get("PathPrefix")) {
			keys = append(keys, key)
		}
	}
	return c.iamPage("Roles", keys, func(key string) node { return c.account.Roles[key].summary("member") })
}

func deleteRole(c *call, r *Role) error {
	if len(r.Attached) > 0 {
		return conflict("DeleteConflict", "Cannot delete entity, must detach all policies first.")
	}
	if len(r.Inline) > 0 {
		return conflict("DeleteConflict", "Cannot delete entity, must delete policies first.")
	}
	if len(c.account.profilesOf(r)) > 0 {
		return conflict("DeleteConflict", "Cannot delete entity, must remove roles from instance profile first.")
	}
	delete(c.account.Roles, strings.ToLower(r.Name))
	return nil
}

func tagRole(c *call, r *Role) (err error) {
	r.Tags, err = iamTags.merge(r.Tags, c.tagList("Tags.member"))
	return err
}

func updateAssumeRolePolicy(c *call, r *Role) error {
	r.Trust = c.get("PolicyDocument")
	return c.account.checkPolicy(r.Trust, trustPolicy, trustPolicyLimit)
}

func putRoleBoundary(c *call, r *Role) error {
	if r.Boundary = c.get("PermissionsBoundary"); r.Boundary == "" {
		return constraint("", "permissionsBoundary", "have length greater than or equal to 20")
	}
	return c.account.checkBoundary(r.Boundary)
}

func deleteRoleBoundary(_ *call, r *Role) error {
	r.Boundary = ""
	return nil
}

func attachRolePolicy(c *call, r *Role) error { return c.attach(&r.Attached, "PoliciesPerRole") }

func detachRolePolicy(c *call, r *Role) error { return c.detach(&r.Attached) }

func listAttachedRolePolicies(c *call, r *Role) ([]node, error) { return c.listAttached(r.Attached) }

func putRolePolicy(c *call, r *Role) error {
	name, document := c.get("PolicyName"), c.get("PolicyDocument")
	// The limit is on all of a role's inline policies together.
	room := 10240
	for other, raw := range r.Inline {
		if other != name {
			room -= policySize(raw)
		}
	}
	r.Inline[name] = document
	return cmp.Or(checkText(name, "policyName", 128, iamName), c.account.checkPolicy(document, permissionPolicy, room))
}

func getRolePolicy(c *call, r *Role) ([]node, error) {
	name := c.get("PolicyName")
	document, ok := r.Inline[name]
	if !ok {
		return nil, noSuchEntity("The role policy with name %s cannot be found.", name)
	}
	return []node{text("RoleName", r.Name), text("PolicyName", name), text("PolicyDocument", encodePolicy(document))}, nil
}

func deleteRolePolicy(c *call, r *Role) error {
	_, err := getRolePolicy(c, r)
	delete(r.Inline, c.get("PolicyName"))
	return err
}

func listRolePolicies(c *call, r *Role) ([]node, error) {
	return c.iamPage("PolicyNames", slices.Collect(maps.Keys(r.Inline)), func(name string) node { return text("member", name) })
}
