package ocm

import (
	"context"
	"maps"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	"golang.org/x/crypto/bcrypt"
)

// hashed starts a user, whose password leaves this machine only as its hash.
func (c *Client) hashed(mark Mark) (*cmv1.HTPasswdUserBuilder, error) {
	password, err := c.vault.open(mark)
	if err != nil {
		return nil, err
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	c.vault.Conceal(string(hash))
	return cmv1.NewHTPasswdUser().HashedPassword(string(hash)), err
}

func (c *Client) userList(passwords map[string]Mark) (*cmv1.HTPasswdUserListBuilder, error) {
	var users []*cmv1.HTPasswdUserBuilder
	for _, name := range slices.Sorted(maps.Keys(passwords)) {
		user, err := c.hashed(passwords[name])
		if err != nil {
			return nil, err
		}
		users = append(users, user.Username(name))
	}
	return cmv1.NewHTPasswdUserList().Items(users...), nil
}

func (c *Client) userIDs(ctx context.Context, cluster, provider string) (map[string]string, error) {
	users, err := listAll(func(page, size int) (*cmv1.HTPasswdUsersListResponse, error) {
		return c.providers(cluster).IdentityProvider(provider).HtpasswdUsers().List().Page(page).Size(size).SendContext(ctx)
	})
	ids := map[string]string{}
	for _, user := range users {
		ids[user.Username()] = user.ID()
	}
	return ids, err
}

// setUsers can be repeated from any point. It adds before it removes, since the last user cannot go.
func (c *Client) setUsers(ctx context.Context, in IdentityProviderIn, sent IdentityProviderOut) error {
	ids, err := c.userIDs(ctx, in.Cluster, sent.ID)
	if err != nil {
		return err
	}
	users := c.providers(in.Cluster).IdentityProvider(sent.ID).HtpasswdUsers()
	for name, mark := range in.Users {
		if ids[name] == "" || sent.Users[name] != mark {
			if err := c.setUser(ctx, users, ids[name], name, mark); err != nil {
				return err
			}
		}
	}
	for name := range sent.Users {
		if ids[name] != "" && in.Users[name] == "" {
			if _, err := users.HtpasswdUser(ids[name]).Delete().SendContext(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// setUser adds the user if there is no id.
func (c *Client) setUser(ctx context.Context, users *cmv1.HTPasswdUsersClient, id, name string, password Mark) error {
	user, err := c.hashed(password)
	if err != nil {
		return err
	}
	if id == "" {
		user.Username(name)
	}
	switch body, err := user.Build(); {
	case err != nil:
		return err
	case id == "":
		_, err = users.Add().Body(body).SendContext(ctx)
		return err
	default:
		_, err = users.HtpasswdUser(id).Update().Body(body).SendContext(ctx)
		return err
	}
}
