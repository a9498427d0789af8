package ocm

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Kubeconfig implements flows.Product. OCM issues no kubeconfig.
func (*Product) Kubeconfig(context.Context, state.Home, *state.Run) (state.Secret, error) {
	return state.Secret{}, errors.ErrUnsupported
}

// Logins implements flows.Product. It reads the run's secret files, and calls no service.
func (*Product) Logins(_ context.Context, home state.Home, run *state.Run) ([]flows.Login, error) {
	_, resolved, err := flows.StoredSpecs(run)
	if err != nil {
		return nil, err
	}
	key, err := home.Secret(run.Name, markKeyFile)
	if err != nil {
		return nil, err
	}
	var logins []flows.Login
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
				logins = append(logins, flows.Login{Provider: p.Name, User: user.Name, Password: password, Groups: groups})
			}
		}
	}
	slices.SortStableFunc(logins, func(a, b flows.Login) int { return cmp.Compare(min(len(b.Groups), 1), min(len(a.Groups), 1)) })
	return logins, nil
}
