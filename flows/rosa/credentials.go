package rosa

import (
	"cmp"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Login is a user whose password a run generated.
type Login struct {
	Provider, User string
	Password       state.Secret
	// Groups are those that the spec puts the user in.
	Groups []string
}

// Logins reads those that the cluster has been given, administrators first. It asks no service.
func Logins(home state.Home, run *state.Run) ([]Login, error) {
	_, resolved, err := flows.StoredSpecs(run)
	if err != nil {
		return nil, err
	}
	key, err := home.Secret(run.Name, markKeyFile)
	if err != nil {
		return nil, err
	}
	var logins []Login
	for _, p := range resolved.IdentityProviders {
		_, sent, _ := provision.Stored(run.Nodes[providerNode(p.Name)], ocm.IdentityProvider{})
		for _, user := range users(p) {
			password, err := home.Secret(run.Name, passwordFile(p.Name, user.Name))
			if err != nil {
				return nil, err
			}
			if sent.Users[user.Name] == markOf(key, password) {
				groups := slices.DeleteFunc([]string{spec.ClusterAdmins, spec.DedicatedAdmins}, func(group string) bool {
					return !slices.Contains(resolved.Groups[group], user.Name)
				})
				logins = append(logins, Login{p.Name, user.Name, password, groups})
			}
		}
	}
	slices.SortStableFunc(logins, func(a, b Login) int { return cmp.Compare(min(len(b.Groups), 1), min(len(a.Groups), 1)) })
	return logins, nil
}
