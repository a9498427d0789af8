package aws

import (
	"cmp"
	"strings"
	"time"
)

// CCSAdmin is the IAM user that OpenShift Dedicated uses in a customer's account.
const CCSAdmin = "osdCcsAdmin"

const administratorAccess = awsPolicyPrefix + "/AdministratorAccess"

type user struct {
	ID, ARN, Name, Path, Boundary string
	Created                       time.Time
	Tags                          tags
	// Attached contains policy ARNs.
	Attached []string
	Keys     []*accessKey
}

func (a *Account) addUser(u *user) {
	u.ID, u.ARN = iamID("AIDA"), a.Localize(iamPrefix)+"user"+u.Path+u.Name
	if a.Users == nil {
		a.Users = map[string]*user{}
	}
	a.Users[strings.ToLower(u.Name)] = u
}

// PrepareCCSAdmin creates the CCSAdmin user as an administrator without access keys.
func (a *Account) PrepareCCSAdmin(now time.Time) {
	a.addUser(&user{Name: CCSAdmin, Path: "/", Created: now, Attached: []string{a.Localize(administratorAccess)}})
}

func onUser(operation func(*call, *user) ([]node, error)) formOperation {
	return func(c *call) ([]node, error) {
		name := c.get("UserName")
		if err := checkText(name, "userName", 64, iamName); err != nil {
			return nil, err
		}
		u := c.account.Users[strings.ToLower(name)]
		if u == nil {
			return nil, noSuchEntity("The user with name %s cannot be found.", name)
		}
		return operation(c, u)
	}
}

func createUser(c *call) ([]node, error) {
	u := &user{Name: c.get("UserName"), Path: c.getOr("Path", "/"), Boundary: c.get("PermissionsBoundary"), Created: c.Now}
	var err error
	u.Tags, err = iamTags.merge(nil, c.tagList("Tags.member"))
	if err := cmp.Or(checkText(u.Name, "userName", 64, iamName), checkText(u.Path, "path", 512, iamPath), err,
		c.account.checkBoundary(u.Boundary)); err != nil {
		return nil, err
	}
	if c.account.Users[strings.ToLower(u.Name)] != nil {
		return nil, conflict("EntityAlreadyExists", "User with name %s already exists.", u.Name)
	}
	c.account.addUser(u)
	return getUser(c, u)
}

func getUser(_ *call, u *user) ([]node, error) {
	return []node{element("User", text("Path", u.Path), text("UserName", u.Name), text("UserId", u.ID), text("Arn", u.ARN),
		timestamp("CreateDate", u.Created), u.Tags.iamXML(), boundaryXML(u.Boundary))}, nil
}

func deleteUser(c *call, u *user) ([]node, error) {
	if len(u.Attached) > 0 {
		return nil, conflict("DeleteConflict", "Cannot delete entity, must detach all policies first.")
	}
	if len(u.Keys) > 0 {
		return nil, conflict("DeleteConflict", "Cannot delete entity, must delete access keys first.")
	}
	delete(c.account.Users, strings.ToLower(u.Name))
	return nil, nil
}

func attachUserPolicy(c *call, u *user) ([]node, error) {
	return nil, c.attach(&u.Attached, "PoliciesPerUser")
}

func detachUserPolicy(c *call, u *user) ([]node, error) { return nil, c.detach(&u.Attached) }

func listAttachedUserPolicies(c *call, u *user) ([]node, error) { return c.listAttached(u.Attached) }

func listGroupsForUser(c *call, _ *user) ([]node, error) { return c.iamPage("Groups", nil, nil) }
