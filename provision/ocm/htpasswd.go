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

// hashPasswords returns a new user for each name, with a hashed password. A hash takes about 50 ms of CPU time, so the
// work is spread over all cores, and an interruption waits only for the hashes in progress.
func (v *vault) hashPasswords(ctx context.Context, passwords map[string]Mark, names []string) ([]*cmv1.HTPasswdUserBuilder, error) {
	users := make([]*cmv1.HTPasswdUserBuilder, len(names))
	var hashing errgroup.Group
	hashing.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		hashing.Go(func() error {
			password, err := v.reveal(passwords[name])
			if err != nil || ctx.Err() != nil {
				return cmp.Or(context.Cause(ctx), err)
			}
			hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
			v.Conceal(string(hash))
			users[i] = cmv1.NewHTPasswdUser().Username(name).HashedPassword(string(hash))
			return err
		})
	}
	return users, hashing.Wait()
}

func (c *Client) users(cluster, provider string) *cmv1.HTPasswdUsersClient {
	return c.providers(cluster).IdentityProvider(provider).HtpasswdUsers()
}

// userIDs returns the ids of an htpasswd provider's users, by name.
func (c *Client) userIDs(ctx context.Context, cluster, provider string) (map[string]string, error) {
	users, err := listAll(ctx, c.users(cluster, provider).List())
	ids := map[string]string{}
	for _, user := range users {
		ids[user.Username()] = user.ID()
	}
	return ids, err
}

// reconcile updates the recorded users from the spec and from ids, the users that exist in the service. It returns the
// password marks of the users that the run may change or delete.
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
		// Forget a user who was removed from the spec, once that user is deleted or if someone else added the user.
		if in.Users[name] == "" && (ids[name] == "" || slices.Contains(out.Foreign, name)) {
			delete(out.Users, name)
		}
	}
	out.Foreign = slices.DeleteFunc(sortedSet(out.Foreign), func(name string) bool { return in.Users[name] == "" })
	have := map[string]Mark{}
	for name, mark := range out.Users {
		if ids[name] != "" {
			have[name] = mark
		}
	}
	for _, name := range out.Foreign {
		if ids[name] != "" {
			have[name] = cmp.Or(have[name], unknownMark)
		}
	}
	return have
}

func (k IdentityProvider) Unmanaged(ctx context.Context, op providerOp, in IdentityProviderIn) (all []provision.Unmanaged, err error) {
	if in.Type != HTPasswd {
		return nil, nil
	}
	ids, err := k.userIDs(ctx, in.Cluster, op.Known.ID)
	for name, id := range ids {
		if _, ours := op.Known.Users[name]; !ours && in.Users[name] == "" {
			all = append(all, provision.Unmanaged{Resource: "user/" + name, Detail: "htpasswd user",
				Delete: sender(k.users(in.Cluster, op.Known.ID).HtpasswdUser(id).Delete())})
		}
	}
	return all, err
}

// setUsers is safe to repeat after an interruption. It adds users before removing any, because the last user cannot be deleted.
func (k IdentityProvider) setUsers(ctx context.Context, in IdentityProviderIn, sent IdentityProviderOut) error {
	ids, err := k.userIDs(ctx, in.Cluster, sent.ID)
	if err != nil {
		return err
	}
	users := k.users(in.Cluster, sent.ID)
	var added []string
	for _, name := range slices.Sorted(maps.Keys(in.Users)) {
		if ids[name] == "" {
			added = append(added, name)
		} else if sent.Users[name] != in.Users[name] {
			if err := k.setPassword(ctx, users.HtpasswdUser(ids[name]), in.Users[name]); err != nil {
				return err
			}
		}
	}
	hashed, err := k.vault.hashPasswords(ctx, in.Users, added)
	if err != nil {
		return err
	}
	for _, user := range hashed {
		if err := write(ctx, users.Add(), user); err != nil {
			return err
		}
	}
	for name := range sent.Users {
		if ids[name] != "" && in.Users[name] == "" {
			if _, err := users.HtpasswdUser(ids[name]).Delete().SendContext(ctx); unlessMissing(err) != nil {
				return err
			}
		}
	}
	return nil
}

// setPassword sends the unhashed password, as Red Hat's clients do. They only send a hash for a new user.
func (k IdentityProvider) setPassword(ctx context.Context, user *cmv1.HTPasswdUserClient, mark Mark) error {
	password, err := k.vault.reveal(mark)
	if err != nil {
		return err
	}
	return write(ctx, user.Update(), cmv1.NewHTPasswdUser().Password(password))
}
