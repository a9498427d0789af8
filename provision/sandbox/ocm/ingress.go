package ocm

import (
	"cmp"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// ingress is a cluster's default ingress. HCP has no others.
type ingress struct {
	link
	Default          bool      `json:"default"`
	Listening        listening `json:"listening"`
	DNSName          string    `json:"dns_name"`
	LoadBalancerType string    `json:"load_balancer_type"`
}

// ingressInput lacks the selectors and policies, which HCP refuses.
type ingressInput struct {
	link
	Default   *bool     `json:"default"`
	Listening listening `json:"listening"`
}

func (l listening) check() error {
	if l != external && l != internal {
		return invalid("Attribute 'listening' must be 'external' or 'internal', not '%s'", l)
	}
	return nil
}

func (k *cluster) admitListening(ingresses []ingressInput) error {
	k.Spec.API = api{Listening: cmp.Or(k.Spec.API.Listening, external)}
	k.Ingress = ingress{
		link: linkTo("Ingress", k.Spec.Href+"/ingresses", newID(4)), Default: true, Listening: k.Spec.API.Listening, LoadBalancerType: "nlb",
	}
	for i, in := range ingresses {
		if i > 0 || in.Default == nil || !*in.Default {
			return invalid("A hosted control plane cluster has only the default ingress")
		}
		k.Ingress.Listening = cmp.Or(in.Listening, k.Ingress.Listening)
	}
	if err := cmp.Or(k.Spec.API.Listening.check(), k.Ingress.Listening.check()); err != nil {
		return err
	}
	if k.Spec.AWS.PrivateLink != (k.Spec.API.Listening == internal) {
		return invalid("Attribute 'aws.private_link' must be true if, and only if, 'api.listening' is 'internal'")
	}
	return nil
}

func (k *cluster) defaultIngress() ingress {
	out := k.Ingress
	out.DNSName = "apps.rosa." + k.domain()
	return out
}

func listIngresses(c *call, k *cluster) (wire.Reply, error) {
	return list(c, []ingress{k.defaultIngress()}, "")
}

func (k *cluster) checkIngressID(id string) error {
	if id != k.Ingress.ID {
		return notFound("Ingress '%s' not found for cluster '%s'", id, k.Spec.ID)
	}
	return nil
}

func getIngress(c *call, k *cluster) (wire.Reply, error) {
	if err := k.checkIngressID(c.ids[1]); err != nil {
		return wire.Reply{}, err
	}
	return ok(k.defaultIngress())
}

func updateIngress(c *call, k *cluster) (wire.Reply, error) {
	in, err := decode[ingressInput](c)
	wanted := cmp.Or(in.Listening, k.Ingress.Listening)
	if err := cmp.Or(k.checkIngressID(c.ids[1]), err, wanted.check()); err != nil {
		return wire.Reply{}, err
	}
	if in.Default != nil && !*in.Default {
		return wire.Reply{}, invalid("Attribute 'default' can't be changed")
	}
	if wanted == external && !k.hasPublicSubnet() {
		return wire.Reply{}, invalid("A public ingress needs a public subnet, and cluster '%s' has none", k.Spec.ID)
	}
	k.Ingress.Listening = wanted
	return ok(k.defaultIngress())
}
