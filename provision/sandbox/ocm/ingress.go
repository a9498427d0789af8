package ocm

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var namespaceName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

// ingress is a cluster's default ingress. The service creates no others.
type ingress struct {
	link
	Default   bool      `json:"default"`
	Listening listening `json:"listening"`
	DNSName   string    `json:"dns_name"`
	routing
	// Legacy is stored, but is never part of a reply.
	Legacy bool `json:",omitempty"`
}

// routing contains the settings that only ROSA classic and OSD support.
type routing struct {
	LoadBalancerType   string            `json:"load_balancer_type"`
	RouteSelectors     map[string]string `json:"route_selectors,omitempty"`
	ExcludedNamespaces []string          `json:"excluded_namespaces,omitempty"`
	WildcardPolicy     string            `json:"route_wildcard_policy,omitempty"`
	OwnershipPolicy    string            `json:"route_namespace_ownership_policy,omitempty"`
}

type ingressInput struct {
	link
	Default   *bool     `json:"default"`
	Listening listening `json:"listening"`
	routing
}

func (l listening) check() error {
	return checkOneOf("listening", string(l), string(external), string(internal))
}

func checkOneOf(name, value, one, other string) error {
	if value != one && value != other {
		return invalid("Attribute '%s' must be '%s' or '%s', not '%s'", name, one, other, value)
	}
	return nil
}

// changeIngress leaves an omitted attribute unchanged. An empty map or list clears it.
func (k *cluster) changeIngress(in ingressInput) error {
	g := &k.Ingress
	g.Listening = cmp.Or(in.Listening, g.Listening)
	if k.hosted() {
		if in.RouteSelectors != nil || in.ExcludedNamespaces != nil || in.LoadBalancerType+in.WildcardPolicy+in.OwnershipPolicy != "" {
			return invalid("Attributes 'load_balancer_type', 'route_selectors', " +
				"'excluded_namespaces' and the route policies are not supported for hosted control plane clusters")
		}
		return g.Listening.check()
	}
	g.LoadBalancerType = cmp.Or(in.LoadBalancerType, g.LoadBalancerType)
	g.WildcardPolicy = cmp.Or(in.WildcardPolicy, g.WildcardPolicy, "WildcardsDisallowed")
	g.OwnershipPolicy = cmp.Or(in.OwnershipPolicy, g.OwnershipPolicy, "Strict")
	if in.RouteSelectors != nil {
		g.RouteSelectors = in.RouteSelectors
	}
	if in.ExcludedNamespaces != nil {
		g.ExcludedNamespaces = in.ExcludedNamespaces
	}
	if i := slices.IndexFunc(g.ExcludedNamespaces, func(name string) bool { return !namespaceName.MatchString(name) }); i >= 0 {
		return invalid("'%s' in 'excluded_namespaces' is not the name of a namespace", g.ExcludedNamespaces[i])
	}
	return cmp.Or(g.Listening.check(), checkScheduling(g.RouteSelectors, nil),
		checkOneOf("load_balancer_type", g.LoadBalancerType, "nlb", "classic"),
		checkOneOf("route_wildcard_policy", g.WildcardPolicy, "WildcardsAllowed", "WildcardsDisallowed"),
		checkOneOf("route_namespace_ownership_policy", g.OwnershipPolicy, "Strict", "InterNamespaceAllowed"))
}

func (k *cluster) admitListening(ingresses []ingressInput) error {
	k.Spec.API = api{Listening: cmp.Or(k.Spec.API.Listening, external)}
	k.Ingress = ingress{
		link: linkTo("Ingress", k.Spec.Href+"/ingresses", newID(4)), Default: true, Listening: k.Spec.API.Listening,
		routing: routing{LoadBalancerType: "nlb"},
	}
	var given ingressInput
	for i, in := range ingresses {
		if i > 0 || in.Default == nil || !*in.Default {
			return invalid("A %s cluster has only the default ingress", k.typeName())
		}
		given = in
	}
	if err := cmp.Or(k.Spec.API.Listening.check(), k.changeIngress(given)); err != nil {
		return err
	}
	switch private := k.Spec.API.Listening == internal; {
	case k.usesSTS() && k.Spec.AWS.PrivateLink != private:
		return invalid("Attribute 'aws.private_link' must be true if, and only if, 'api.listening' is 'internal'")
	case k.Spec.AWS.PrivateLink && !private:
		return invalid("Attribute 'aws.private_link' needs 'api.listening' to be 'internal'")
	}
	return nil
}

func (k *cluster) appsDomain() string {
	if k.hosted() {
		return "apps.rosa." + k.domain()
	}
	return "apps." + k.domain()
}

func (k *cluster) defaultIngress() ingress {
	out := k.Ingress
	out.DNSName, out.Legacy = k.appsDomain(), false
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

func (k *cluster) allowIngressUpdate(in ingressInput) error {
	switch {
	case in.Listening != "" && k.Spec.AWS.PrivateLink && !k.hosted():
		return invalid("Can't update listening mode on an AWS Private Link cluster")
	case in.RouteSelectors != nil && k.Ingress.Legacy:
		return invalid("Updating route selectors for the default ingress is not allowed with legacy ingress support")
	default:
		return nil
	}
}

// UseLegacyIngress makes a cluster like one that was installed before OpenShift 4.14.
func (o *Organization) UseLegacyIngress(id string) {
	for _, k := range o.Clusters {
		if k.Spec.ID == id {
			k.Ingress.Legacy = true
		}
	}
}

func updateIngress(c *call, k *cluster) (wire.Reply, error) {
	in, err := decode[ingressInput](c)
	if err := cmp.Or(k.checkIngressID(c.ids[1]), err, k.allowIngressUpdate(in), k.changeIngress(in)); err != nil {
		return wire.Reply{}, err
	}
	if in.Default != nil && !*in.Default {
		return wire.Reply{}, invalid("Attribute 'default' can't be changed")
	}
	if k.Ingress.Listening == external && !k.hasPublicSubnet() {
		return wire.Reply{}, invalid("A public ingress needs a public subnet, and cluster '%s' has none", k.Spec.ID)
	}
	return ok(k.defaultIngress())
}

// listClusterLabels returns the label that tells a client whether it can set the routing of an ingress.
func listClusterLabels(c *call, k *cluster) (wire.Reply, error) {
	type clusterLabel struct {
		link
		Key   string `json:"key"`
		Value string `json:"value"`
	}
	var labels []clusterLabel
	if !k.hosted() {
		id := linkTo("Label", k.Spec.Href+"/external_configuration/labels", k.Ingress.ID)
		labels = append(labels, clusterLabel{id, "ext-managed.openshift.io/legacy-ingress-support", strconv.FormatBool(k.Ingress.Legacy)})
	}
	return list(c, labels, "")
}

// selector returns the routeSelector that the service sets on the default IngressController, as JSON, or "". Each entry of
// route_selectors becomes a NotIn term. With legacy ingress, the entries are labels to match.
func (g ingress) selector() string {
	type term struct {
		Key      string   `json:"key"`
		Operator string   `json:"operator"`
		Values   []string `json:"values"`
	}
	var selector struct {
		Labels map[string]string `json:"matchLabels,omitempty"`
		Terms  []term            `json:"matchExpressions,omitempty"`
	}
	if len(g.RouteSelectors) == 0 {
		return ""
	}
	if g.Legacy {
		selector.Labels = g.RouteSelectors
	} else {
		for _, key := range slices.Sorted(maps.Keys(g.RouteSelectors)) {
			selector.Terms = append(selector.Terms, term{key, "NotIn", []string{g.RouteSelectors[key]}})
		}
	}
	text, _ := json.Marshal(selector) // Strings always encode.
	return string(text)
}
