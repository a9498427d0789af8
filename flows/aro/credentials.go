package aro

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// Logins implements flows.Product. It reads kubeadmin's password from ARO, and stores nothing.
func (p *Product) Logins(ctx context.Context, home state.Home, run *state.Run) ([]flows.Login, error) {
	admin, err := askAbout(ctx, p, home, run, (*azure.Client).Credentials)
	return []flows.Login{{User: admin.Username, Password: admin.Password}}, err
}

// Log implements flows.Product. ARO's API has no install log.
func (*Product) Log(context.Context, state.Home, *state.Run, time.Duration, func(string) error) error {
	return errors.ErrUnsupported
}

// Kubeconfig asks ARO for the administrator's. Nothing is stored.
func (p *Product) Kubeconfig(ctx context.Context, home state.Home, run *state.Run) (state.Secret, error) {
	return askAbout(ctx, p, home, run, (*azure.Client).Kubeconfig)
}

func askAbout[T any](ctx context.Context, p *Product, home state.Home, run *state.Run, ask func(*azure.Client, context.Context, azure.ID) (T, error)) (answer T, err error) {
	req, err := flows.StoredRequest(home, run)
	if err != nil {
		return answer, err
	}
	_, cluster, ok := provision.Stored(run.Nodes[clusterNode(run.Name)], azure.Cluster{})
	if !ok {
		return answer, &flows.Conflict{Reason: run.Name + " has no cluster"}
	}
	services, _, err := p.openFor(req, req.Before.Resolved.Azure.Cloud)
	if err != nil {
		return answer, err
	}
	answer, err = provision.Read(ctx, func(ctx context.Context) (T, error) { return ask(services.azure, ctx, cluster.ID) })
	if provision.HasCode(err, "RequestNotAllowed") {
		return answer, &flows.Conflict{Reason: fmt.Sprintf("%s has credentials only once it is installed: %v", run.Name, err)}
	} else if err != nil {
		return answer, fmt.Errorf("read the credentials of %s: %w", run.Name, err)
	}
	return answer, nil
}
