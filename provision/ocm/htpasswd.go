package ocm

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/errgroup"

	"github.com/shiftwiz/shiftwiz/provision"
)

// hashed starts each new user, whose password is sent only as its hash. One hash takes a core about 50 ms,
// so they are spread over all cores, and an interruption waits for no more than that.
func (c *Client) hashed(ctx context.Context, passwords map[string]Mark, names []string) ([]*cmv1.HTPasswdUserBuilder, error) {
	users := make([]*cmv1.HTPasswdUserBuilder, len(names))
	var hashing errgroup.Group
	hashing.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		hashing.Go(func() error {
			password, err := c.vault.open(passwords[name])
			if err != nil || ctx.Err() != nil {
				return cmp.Or(context.Cause(ctx), err)
			}
			hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
			c.vault.Conceal(string(hash))
			users[i] = cmv1.NewHTPasswdUser().HashedPassword(string(hash))
			return err
		})
	}
	return users, hashing.Wait()
}

func (c *Client) userList(ctx context.Context, passwords map[string]Mark) (*cmv1.HTPasswdUserListBuilder, error) {
	names := slices.Sorted(maps.Keys(passwords))
	users, err := c.hashed(ctx, passwords, names)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		users[i].Username(name)
	}
	return cmv1.NewHTPasswdUserList().Items(users...), nil
}

func (c *Client) htpasswdUsers(cluster, provider string) *cmv1.HTPasswdUsersClient {
	return c.providers(cluster).IdentityProvider(provider).HtpasswdUsers()
}

func (c *Client) userIDs(ctx context.Context, cluster, provider string) (map[string]string, error) {
	users, err := listAll(func(page, size int) (*cmv1.HTPasswdUsersListResponse, error) {
		return c.htpasswdUsers(cluster, provider).List().Page(page).Size(size).SendContext(ctx)
	})
	ids := map[string]string{}
	for _, user := range users {
		ids[user.Username()] = user.ID()
	}
	return ids, err
}

// reconcile brings the record of the users in line with the spec and with those that the service has, by id.
// It gives the passwords of those that are the run's to change or delete.
func (out *IdentityProviderOut) reconcile(in IdentityProviderIn, ids map[string]string, imported bool) map[string]Mark {
	for name := range in.Users {
		if _, sent := out.Users[name]; !sent && ids[name] != "" {
			out.Foreign = append(out.Foreign, name)
		}
	}
	for name, mark := range out.Users {
		if imported && mark == Unseen {
			out.Foreign = append(out.Foreign, name)
		}
		// A name that has left the spec is anyone's again once the service lacks it.
		if in.Users[name] == "" && (ids[name] == "" || slices.Contains(out.Foreign, name)) {
			delete(out.Users, name)
		}
	}
	out.Foreign = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(out.Foreign))), func(name string) bool { return in.Users[name] == "" })
	have := map[string]Mark{}
	for name, mark := range out.Users {
		if ids[name] != "" {
			have[name] = mark
		}
	}
	for _, name := range out.Foreign {
		if ids[name] != "" {
			have[name] = cmp.Or(have[name], another)
		}
	}
	return have
}

// Unmanaged implements provision.Container.
func (k IdentityProvider) Unmanaged(ctx context.Context, op providerOp, in IdentityProviderIn) (all []provision.Unmanaged, err error) {
	if in.Type != HTPasswd {
		return nil, nil
	}
	ids, err := k.userIDs(ctx, in.Cluster, op.Known.ID)
	for name, id := range ids {
		if _, ours := op.Known.Users[name]; !ours && in.Users[name] == "" {
			all = append(all, provision.Unmanaged{Resource: "user/" + name, Detail: "htpasswd user", Delete: func(ctx context.Context) error {
				_, err := k.htpasswdUsers(in.Cluster, op.Known.ID).HtpasswdUser(id).Delete().SendContext(ctx)
				return err
			}})
		}
	}
	return all, err
}

// setUsers can be repeated from any point. It adds before it removes, since the last user cannot go.
func (c *Client) setUsers(ctx context.Context, in IdentityProviderIn, sent IdentityProviderOut) error {
	ids, err := c.userIDs(ctx, in.Cluster, sent.ID)
	if err != nil {
		return err
	}
	users := c.htpasswdUsers(in.Cluster, sent.ID)
	var added []string
	for _, name := range slices.Sorted(maps.Keys(in.Users)) {
		if ids[name] == "" {
			added = append(added, name)
		} else if sent.Users[name] != in.Users[name] {
			if err := c.setPassword(ctx, users.HtpasswdUser(ids[name]), in.Users[name]); err != nil {
				return err
			}
		}
	}
	hashed, err := c.hashed(ctx, in.Users, added)
	if err != nil {
		return err
	}
	for i, name := range added {
		body, err := hashed[i].Username(name).Build()
		if err == nil {
			_, err = users.Add().Body(body).SendContext(ctx)
		}
		if err != nil {
			return err
		}
	}
	for name := range sent.Users {
		if ids[name] != "" && in.Users[name] == "" {
			if _, err := users.HtpasswdUser(ids[name]).Delete().SendContext(ctx); err != nil && !provision.Is(err, provision.Missing) {
				return err
			}
		}
	}
	return nil
}

// setPassword sends the password itself, as Red Hat's clients do. They send a hash only for a new user.
func (c *Client) setPassword(ctx context.Context, user *cmv1.HTPasswdUserClient, mark Mark) error {
	password, err := c.vault.open(mark)
	if err != nil {
		return err
	}
	body, err := cmv1.NewHTPasswdUser().Password(password).Build()
	if err == nil {
		_, err = user.Update().Body(body).SendContext(ctx)
	}
	return err
}
