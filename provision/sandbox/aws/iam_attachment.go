package aws

import (
	"path"
	"slices"
)

const maxAttached = 10

// attach adds the request's policy to the attached policies of a role or a user.
func (c *call) attach(attached *[]string, quota string) error {
	arn := c.get("PolicyArn")
	switch {
	case c.account.Foreign(arn):
		return invalidARN(arn)
	case c.account.policy(arn) == nil:
		return noSuchEntity("Policy %s does not exist or is not attachable.", arn)
	case slices.Contains(*attached, arn):
		return nil
	case len(*attached) >= maxAttached:
		return conflict("LimitExceeded", "Cannot exceed quota for %s: %d", quota, maxAttached)
	}
	*attached = append(*attached, arn)
	return nil
}

func (c *call) detach(attached *[]string) error {
	i := slices.Index(*attached, c.get("PolicyArn"))
	if i < 0 {
		return noSuchEntity("Policy %s was not found.", c.get("PolicyArn"))
	}
	*attached = slices.Delete(*attached, i, i+1)
	return nil
}

func (c *call) listAttached(attached []string) ([]node, error) {
	return c.iamPage("AttachedPolicies", attached, func(arn string) node {
		return element("member", text("PolicyName", path.Base(arn)), text("PolicyArn", arn))
	})
}

// holder is a role or a user that has a policy attached, or as its boundary.
type holder struct {
	kind, name, id    string
	attached, bounded bool
}

// holdersOf returns the roles and users that use a policy, keyed by kind and name.
func (a *Account) holdersOf(p *managedPolicy) map[string]holder {
	holders := map[string]holder{}
	note := func(kind, name, id string, attached []string, boundary string) {
		if h := (holder{kind, name, id, slices.Contains(attached, p.ARN), boundary == p.ARN}); h.attached || h.bounded {
			holders[kind+"/"+name] = h
		}
	}
	for _, r := range a.Roles {
		note("Role", r.Name, r.ID, r.Attached, r.Boundary)
	}
	for _, u := range a.Users {
		note("User", u.Name, u.ID, u.Attached, u.Boundary)
	}
	return holders
}

func (a *Account) usage(p *managedPolicy) (attached, bounded int) {
	for _, h := range a.holdersOf(p) {
		if h.attached {
			attached++
		}
		if h.bounded {
			bounded++
		}
	}
	return attached, bounded
}

func listEntitiesForPolicy(c *call, p *managedPolicy) ([]node, error) {
	holders, usage := c.account.holdersOf(p), c.get("PolicyUsageFilter")
	var keys []string
	for key, h := range holders {
		if c.getOr("EntityFilter", h.kind) == h.kind && (h.attached || usage != "PermissionsPolicy") &&
			(h.bounded || usage != "PermissionsBoundary") {
			keys = append(keys, key)
		}
	}
	// Roles and users share a page, but are returned in separate lists.
	users := element("PolicyUsers")
	result, err := c.iamPage("PolicyRoles", keys, func(key string) node {
		h := holders[key]
		member := element("member", text(h.kind+"Name", h.name), text(h.kind+"Id", h.id))
		if h.kind == "Role" {
			return member
		}
		users.children = append(users.children, member)
		return node{}
	})
	return append(result, users, element("PolicyGroups")), err
}
