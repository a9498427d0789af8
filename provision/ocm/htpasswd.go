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
func (v *vault) hashed(ctx context.Context, passwords map[string]Mark, names []string) ([]*cmv1.HTPasswdUserBuilder, error) {
	users := make([]*cmv1.HTPasswdUserBuilder, len(names))
	var hashing errgroup.Group
	hashing.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		hashing.Go(func() error {
			password, err := v.open(passwords[name])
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

func (k IdentityProvider) users(cluster, provider string) *cmv1.HTPasswdUsersClient {
	return k.cluster(cluster).IdentityProviders().IdentityProvider(provider).HtpasswdUsers()
}

// userIDs returns the ids of an htpasswd provider's users, by name.
func (k IdentityProvider) userIDs(ctx context.Context, cluster, provider string) (map[string]string, error) {
	users, err := listAll(ctx, k.users(cluster, provider).List())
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
	out.Foreign = slices.DeleteFunc(sortedSet(out.Foreign), func(name string) bool { return in.Users[name] == "" })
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

func (k IdentityProvider) Unmanaged(ctx context.Context, op providerOp, in IdentityProviderIn) (all []provision.Unmanaged, err error) {
	if in.Type != HTPasswd {
		return nil, nil
	}
	ids, err := k.userIDs(ctx, in.Cluster, op.Known.ID)
	for name, id := range ids {
		if _, ours := op.Known.Users[name]; !ours && in.Users[name] == "" {
			all = append(all, provision.Unmanaged{Resource: "user/" + name, Detail: "htpasswd user",
				Delete: func(ctx context.Context) error {
					_, err := k.users(in.Cluster, op.Known.ID).HtpasswdUser(id).Delete().SendContext(ctx)
					return err
				}})
		}
	}
	return all, err
}

// setUsers can be repeated from any point. It adds before it removes, since the last user cannot go.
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
	hashed, err := k.vault.hashed(ctx, in.Users, added)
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

// setPassword sends the password itself, as Red Hat's clients do. They send a hash only for a new user.
func (k IdentityProvider) setPassword(ctx context.Context, user *cmv1.HTPasswdUserClient, mark Mark) error {
	password, err := k.vault.open(mark)
	if err != nil {
		return err
	}
	return write(ctx, user.Update(), cmv1.NewHTPasswdUser().Password(password))
}
