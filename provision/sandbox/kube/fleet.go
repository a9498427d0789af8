// Package kube simulates the Kubernetes API of every installed cluster: IngressControllers, and the Services and secrets of
// their routers. It imports the sandbox's internal packages and a YAML converter, and never a Kubernetes client.
package kube

import (
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// Platform is the cloud that a cluster runs in.
type Platform string

// The platforms, as OpenShift spells them.
const (
	AWS   Platform = "AWS"
	Azure Platform = "Azure"
)

// Site describes an installed cluster, as reported by the service that manages it.
type Site struct {
	// ID is unique among all clusters, and is a DNS label.
	ID, Name, Region string
	Platform         Platform
	// Serving is false once the cluster's deletion has begun.
	Serving bool

	APIHost, APIPort string
	// Private and Unresolved both make the API unreachable by its own name. Unresolved means that it has no DNS record.
	Private, Unresolved bool
	// SelfSigned means that the cluster's own authority issued the API's certificate.
	SelfSigned bool

	// AppsDomain and InternalIngress describe the default IngressController.
	AppsDomain      string
	InternalIngress bool
	// RouteSelector is the default controller's route selector as JSON, if the service sets one.
	RouteSelector string `json:",omitempty"`
	// OnlyPrivateSubnets means that there is no subnet for a public load balancer.
	OnlyPrivateSubnets bool `json:",omitempty"`
	// IngressIP is the default controller's first address on Azure. Internal load balancers get their addresses from Subnet.
	IngressIP string
	Subnet    netip.Prefix
}

// Fleet is the state of the simulator. It is stored as JSON.
type Fleet struct {
	Clusters map[string]*cluster
	// Addresses counts the addresses assigned so far, so that each new address differs from the last.
	Addresses int
}

type cluster struct {
	Site        Site
	Token       string
	Installed   time.Time `json:",omitzero"`
	Revision    int
	Controllers map[string]*controller
	// Secrets are the names of the secrets that were created in the routers' namespace.
	Secrets []string `json:",omitempty"`
}

// Settle makes the fleet match the installed clusters, applies the changes to their controllers that are due by now, and
// reports whether anything changed.
func (f *Fleet) Settle(now clock.Clock, sites []Site) bool {
	before := len(f.Clusters)
	maps.DeleteFunc(f.Clusters, func(id string, _ *cluster) bool {
		return !slices.ContainsFunc(sites, func(s Site) bool { return s.ID == id })
	})
	changed := len(f.Clusters) != before
	for _, site := range sites {
		k := f.Clusters[site.ID]
		if k == nil {
			k, changed = f.install(site, now), true
		}
		if k.Site != site {
			k.follow(site, now.Now)
			changed = true
		}
		for f.operate(k, now) {
			changed = true
		}
	}
	return changed
}

func (f *Fleet) install(site Site, now clock.Clock) *cluster {
	k := &cluster{Site: site, Token: "sha256~" + wire.RandomID(alphanumeric, 43), Installed: now.Now, Controllers: map[string]*controller{}}
	if f.Clusters == nil {
		f.Clusters = map[string]*cluster{}
	}
	f.Clusters[site.ID] = k
	c := k.addDefault(now.Now)
	k.reconcile(c, now.Now)
	c.Router.finish()
	f.provision(k, c)
	if site.IngressIP != "" {
		c.Balancer.Address = site.IngressIP
	}
	return k
}

func (k *cluster) sorted() []*controller {
	var all []*controller
	for _, name := range slices.Sorted(maps.Keys(k.Controllers)) {
		all = append(all, k.Controllers[name])
	}
	return all
}

// Inventory lists every IngressController, with its labels as tags.
func (f *Fleet) Inventory() []wire.Resource {
	var all []wire.Resource
	for id, k := range f.Clusters {
		for name, c := range k.Controllers {
			labels := c.declared().Metadata.Labels
			all = append(all, wire.Resource{Service: "kube", Type: "ingress-controller", ID: id + "/" + name, Name: name, Tags: labels})
		}
	}
	return all
}

// Ingress is an IngressController as a cluster's service sees it.
type Ingress struct {
	Name, Address string
	// Scope is Internal, External, or empty if the strategy has no load balancer.
	Scope string
}

// Ingresses lists a cluster's controllers, sorted by name.
func (f *Fleet) Ingresses(id string) []Ingress {
	k := f.Clusters[id]
	if k == nil {
		return nil
	}
	var all []Ingress
	for _, c := range k.sorted() {
		in := Ingress{Name: c.Name, Scope: external}
		if s := c.declared().Spec.Strategy; s != nil {
			in.Scope = s.LoadBalancer.Scope
		}
		if c.Balancer != nil {
			in.Address = c.Balancer.Address
		}
		all = append(all, in)
	}
	return all
}
