package aws

import (
	"cmp"
	"strings"
	"time"
)

// instanceProfile passes a role to EC2 instances. It contains at most one role.
type instanceProfile struct {
	ID, Name, Path string
	Created        time.Time
	// Role is the id of its role, or empty.
	Role string
}

func (c *call) describeProfile(name string, p *instanceProfile, roles ...node) node {
	account, _, _ := strings.Cut((&Role{Path: "/", Gov: c.account.Gov}).ARN(), ":role/")
	return element(name, text("Path", p.Path), text("InstanceProfileName", p.Name), text("InstanceProfileId", p.ID),
		text("Arn", account+":instance-profile"+p.Path+p.Name), timestamp("CreateDate", p.Created), element("Roles", roles...))
}

func createInstanceProfile(c *call) ([]node, error) {
	p := &instanceProfile{ID: iamID("AIPA"), Name: c.get("InstanceProfileName"), Path: c.getOr("Path", "/"), Created: c.Now}
	if err := cmp.Or(checkText(p.Name, "instanceProfileName", 128, iamName), checkText(p.Path, "path", 512, iamPath)); err != nil {
		return nil, err
	}
	if c.account.Profiles[strings.ToLower(p.Name)] != nil {
		return nil, conflict("EntityAlreadyExists", "Instance Profile %s already exists.", p.Name)
	}
	if c.account.Profiles == nil {
		c.account.Profiles = map[string]*instanceProfile{}
	}
	c.account.Profiles[strings.ToLower(p.Name)] = p
	return []node{c.describeProfile("InstanceProfile", p)}, nil
}

func (c *call) instanceProfile() (*instanceProfile, error) {
	name := c.get("InstanceProfileName")
	if p := c.account.Profiles[strings.ToLower(name)]; p != nil {
		return p, nil
	}
	return nil, noSuchEntity("Instance Profile %s cannot be found.", name)
}

func addRoleToInstanceProfile(c *call, r *Role) error {
	p, err := c.instanceProfile()
	if err != nil {
		return err
	}
	if p.Role != "" {
		return conflict("LimitExceeded", "Cannot exceed quota for InstanceSessionsPerInstanceProfile: 1")
	}
	p.Role = r.ID
	return nil
}

func removeRoleFromInstanceProfile(c *call, r *Role) error {
	p, err := c.instanceProfile()
	if err != nil {
		return err
	}
	if p.Role != r.ID {
		return noSuchEntity("The role with name %s cannot be found in the instance profile %s.", r.Name, p.Name)
	}
	p.Role = ""
	return nil
}

func (a *Account) profilesOf(r *Role) (keys []string) {
	for key, p := range a.Profiles {
		if p.Role == r.ID {
			keys = append(keys, key)
		}
	}
	return keys
}

func listInstanceProfilesForRole(c *call, r *Role) ([]node, error) {
	return c.iamPage("InstanceProfiles", c.account.profilesOf(r), func(key string) node {
		return c.describeProfile("member", c.account.Profiles[key], r.summary("member"))
	})
}
