package kube

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	reconcileTime = 5 * time.Second
	balancerTime  = time.Minute
	finalizerTime = 45 * time.Second

	defaultName     = "default"
	defaultReplicas = 2
	operatorManager = "ingress-operator"
	autoDelete      = "ingress.operator.openshift.io/auto-delete-load-balancer"
)

func newController(name string, now time.Time) *controller {
	return &controller{Name: name, UID: wire.UUID(), Created: now}
}

func (k *cluster) save(c *controller) {
	k.Revision++
	c.Revision, k.Controllers[c.Name] = k.Revision, c
}

// defaultFields returns the fields that the installer sets on the default controller. On Azure, a public one has no strategy.
func defaultFields(site Site) fields {
	f := fields{pathOf("spec", "replicas"): encode(defaultReplicas)}
	if site.RouteSelector != "" {
		f.collect(selectorShape, pathOf("spec", "routeSelector"), json.RawMessage(site.RouteSelector))
	}
	if site.Platform == Azure && !site.InternalIngress {
		return f
	}
	const strategy = "endpointPublishingStrategy"
	scope := external
	if site.InternalIngress {
		scope = internal
	}
	f[pathOf("spec", strategy, "type")], f[pathOf("spec", strategy, "loadBalancer", "scope")] = encode(loadBalanced), encode(scope)
	if site.Platform == AWS {
		const nlb = `{"providerParameters":{"type":"AWS","aws":{"type":"NLB"}}}`
		f.collect(loadBalancerShape, pathOf("spec", strategy, "loadBalancer"), json.RawMessage(nlb))
	}
	return f
}

func (k *cluster) addDefault(now time.Time) *controller {
	c := newController(defaultName, now)
	c.ownership, c.Domain, c.Generation, c.Changed = ownedBy(operatorManager, byUpdate, defaultFields(k.Site)), k.Site.AppsDomain, 1, now
	k.save(c)
	return c
}

// follow applies the latest site from the cluster's service. When the service changes the scope of the default ingress, the
// load balancer is replaced without the auto-delete annotation.
func (k *cluster) follow(site Site, now time.Time) {
	if c := k.Controllers[defaultName]; site.InternalIngress != k.Site.InternalIngress || site.RouteSelector != k.Site.RouteSelector {
		c.ownership, _ = c.apply("cluster-service", defaultFields(site), true) // A forced apply cannot conflict.
		c.Generation++
		k.reconcile(c, now)
		if c.Balancer != nil && site.InternalIngress != k.Site.InternalIngress {
			c.Balancer.Since = now
		}
	}
	k.Site = site
}

// operate runs one round of the ingress operator, and reports whether anything changed.
func (f *Fleet) operate(k *cluster, now clock.Clock) bool {
	before := k.Revision
	all := k.sorted()
	// If two controllers have the same domain, the older one is admitted.
	slices.SortStableFunc(all, func(a, b *controller) int { return a.Created.Compare(b.Created) })
	for _, c := range all {
		switch {
		case !c.Deleted.IsZero():
			// Only an admitted controller has the finalizer.
			if !c.Admitted || now.Passed(c.Deleted, finalizerTime) {
				delete(k.Controllers, c.Name)
				if k.Revision++; c.Name == defaultName {
					k.reconcile(k.addDefault(now.Now), now.End(c.Deleted, finalizerTime))
				}
			}
		case !c.Changed.IsZero():
			if now.Passed(c.Changed, reconcileTime) {
				k.reconcile(c, now.End(c.Changed, reconcileTime))
			}
		case !c.Admitted && !k.taken(c.Domain):
			k.reconcile(c, now.Now)
		case c.Balancer != nil && !c.Balancer.Since.IsZero() && now.Passed(c.Balancer.Since, balancerTime):
			f.provision(k, c)
		case k.rolledOut(c, now):
			c.Router.finish()
			k.save(c)
		}
	}
	return k.Revision != before
}

func (k *cluster) taken(domain string) bool {
	return slices.ContainsFunc(k.sorted(), func(c *controller) bool { return c.Admitted && c.Domain == domain })
}

func (k *cluster) reconcile(c *controller, at time.Time) {
	m := c.declared()
	c.Observed, c.Changed, c.Admitted = c.Generation, time.Time{}, c.Admitted || !k.taken(c.Domain)
	c.Strategy = strategy{Type: loadBalanced}
	if m.Spec.Strategy != nil {
		c.Strategy = *m.Spec.Strategy
	}
	lb := &c.Strategy.LoadBalancer
	if c.Strategy.Type == loadBalanced && lb.Scope == "" {
		lb.Scope, lb.DNS = external, "Managed"
	}
	if c.Admitted {
		c.Router.deploy(m.Spec.pods, c.Balancer == nil, at)
	}
	_, replace := m.Metadata.Annotations[autoDelete]
	switch b := c.Balancer; {
	case !c.Admitted || c.Strategy.Type != loadBalanced:
		c.Balancer = nil
	case b == nil:
		c.Balancer = &balancer{UID: wire.UUID(), Scope: lb.Scope, Since: at}
	case b.Address == "":
		if b.Scope = lb.Scope; b.Since.IsZero() {
			b.Since = at
		}
	case b.Scope == lb.Scope:
		b.Since = time.Time{}
	case b.Since.IsZero() && (k.Site.Platform == Azure || replace):
		b.Since = at
	}
	k.save(c)
}
