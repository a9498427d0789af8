// Package ocm is the flows.Product of ROSA HCP, ROSA classic and OSD. It contains the sign-in and the cluster itself, and
// composes the packages infra (what a cluster stands on) and feature (what is added to a cluster). It imports no UI.
package ocm

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/feature"
	"github.com/shiftwiz/shiftwiz/flows/ocm/infra"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Clouds says where the services are, and how to sign in to them.
type Clouds struct {
	AWS aws.Access
	OCM ocm.Access
	// GovOCM serves the GovCloud regions. If it is zero, OCM serves them.
	GovOCM ocm.Access
	// Kube connects to the clusters' own APIs.
	Kube kube.Access
	// SecretRegion, if set, replaces AWS's default region for a secret that a cluster in another cloud names.
	SecretRegion string
}

// Product implements flows.Product.
type Product struct {
	clouds func() (Clouds, error)
	log    *slog.Logger

	mu     sync.Mutex
	opened *services
}

// New returns the product. It calls clouds on first use, so that reading a journal needs no credentials.
// It calls clouds again only after the wizard has failed to sign in.
func New(clouds func() (Clouds, error), log *slog.Logger) *Product {
	return &Product{clouds: clouds, log: log}
}

func (p *Product) open() (*services, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.opened != nil {
		return p.opened, nil
	}
	c, err := p.clouds()
	if err == nil {
		lazily := func(a ocm.Access) func() *ocm.Client {
			return sync.OnceValue(func() *ocm.Client { return a.Connect(p.log) })
		}
		p.opened = &services{Clouds: c, commercial: lazily(c.OCM), gov: lazily(c.GovOCM), log: p.log}
	}
	return p.opened, err
}

// forget drops the clients, so that the next request uses the credentials that the user has by then.
func (p *Product) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.opened = nil
}

func (p *Product) session(req flows.Request) (session, error) {
	services, err := p.open()
	if err != nil {
		return session{}, err
	}
	return services.session(req), nil
}

func (p *Product) SignIn(ctx context.Context, req flows.Request) flows.PreflightResult {
	s, err := p.session(req)
	if err != nil {
		return flows.Unreachable(err)
	}
	_, found := s.signIn(ctx)
	return found
}

// Teardown refuses, before anything is deleted, a destroy that would stop halfway.
func (p *Product) Teardown(ctx context.Context, req flows.Request) flows.PreflightResult {
	s, err := p.session(req)
	if err != nil {
		return flows.Unreachable(err)
	}
	// The listing runs during the sign-in, and is abandoned if the sign-in fails.
	listing, stop := context.WithCancel(ctx)
	defer stop()
	var checkUnused func(base.Env, *flows.Check)
	if req.Run.Operation == state.Apply && req.Typed.Kind == spec.KindRoleConfig {
		checkUnused = infra.StartRoleConfigUnused(listing, s.Env)
	}
	_ = infra.LoadAccessKey(s.Env) // Only a dry run of the cluster's create needs the key, and a destroy can wait instead.
	identity := s.startIdentity(ctx)
	simulation := flows.NewSimulation(ctx, s.simulateDuringSignIn(identity))
	simulation.Start(req.DestroyPermissions(infra.AWSKinds(s.Env)))
	env, found := s.finishSignIn(identity, provision.Later(ctx, s.OCM.Account))
	found.Simulation = simulation
	if found.Caller == "" || req.Run.Operation != state.Apply {
		return found
	}
	check := flows.Check{Name: "Free to destroy"}
	if checkUnused != nil {
		checkUnused(env, &check)
	}
	for _, f := range features {
		if f.CheckDestroy != nil && env.Cluster.Node.Live() && env.Cluster.Node.CloudID != "" {
			f.CheckDestroy(ctx, env, &check)
		}
	}
	found.Checks = append(found.Checks, check)
	return found
}

func (*Product) Outputs(run *state.Run) provision.Outputs {
	var out provision.Outputs
	out.Roles, out.OIDCID = infra.RoleOutputs(run)
	clusterOutputs(run, &out)
	for _, f := range features {
		if f.Outputs != nil {
			f.Outputs(run, &out)
		}
	}
	return out
}

// Kubeconfig is unsupported, because OCM issues no kubeconfig.
func (*Product) Kubeconfig(context.Context, state.Home, *state.Run) (state.Secret, error) {
	return state.Secret{}, errors.ErrUnsupported
}

func (*Product) Logins(_ context.Context, home state.Home, run *state.Run) ([]flows.Login, error) {
	return feature.Logins(home.Snapshot(), run)
}

func (p *Product) Log(ctx context.Context, home state.Home, run *state.Run, every time.Duration, show func(line string) error) error {
	req, err := flows.StoredRequest(home, run)
	if err != nil {
		return err
	}
	s, err := p.session(req)
	if err != nil {
		return err
	}
	return feature.InstallLog(ctx, s.Env, every, show)
}
