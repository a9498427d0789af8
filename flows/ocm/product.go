// Package ocm turns a spec of ROSA HCP, ROSA classic or OSD into preflight checks and a graph
// of AWS and OCM resources. The three share nearly all of both. It imports no UI.
package ocm

import (
	"log/slog"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// Clouds is where the two services are, and how to sign in to them.
type Clouds struct {
	AWS aws.Access
	OCM ocm.Access
	// GovOCM serves the regions of GovCloud. Left empty, OCM does.
	GovOCM ocm.Access
	// Kube reaches the clusters themselves.
	Kube kube.Access
}

// Product is all three. It implements flows.Product.
type Product struct {
	clouds func() (Clouds, error)
	log    *slog.Logger

	mu     sync.Mutex
	opened *services
}

type services struct {
	Clouds
	commercial, gov func() *ocm.Client
	log             *slog.Logger
}

// ocmIn gives the OCM that serves a region.
func (s *services) ocmIn(region string) (ocm.Access, *ocm.Client) {
	if spec.GovCloud(region) && s.GovOCM.URL != "" {
		return s.GovOCM, s.gov()
	}
	return s.OCM, s.commercial()
}

// offering is the spec's product as OCM's look-ups and clusters tell them apart.
func offering(s spec.Spec) ocm.Product {
	switch o := s.Offering(); {
	case o.Hosted:
		return ocm.HCP
	case o.STS:
		return ocm.Classic
	case s.OwnAccount():
		return ocm.DedicatedCCS
	default:
		return ocm.Dedicated
	}
}

// New makes the product. It calls clouds on first need, so that reading a journal touches no
// credentials, and again only after the wizard has failed to sign in.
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

// forget lets a login that the user makes from now on count.
func (p *Product) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.opened = nil
}
