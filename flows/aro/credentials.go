package aro

import (
	"context"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// Admin asks ARO for kubeadmin's name and password. Nothing is stored.
func (p *Product) Admin(ctx context.Context, home state.Home, run *state.Run) (azure.Admin, error) {
	return askAbout(ctx, p, home, run, (*azure.Client).Credentials)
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
