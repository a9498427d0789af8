package ocm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Ingress is the default ingress that the service creates with a cluster.
type Ingress struct {
	*Client
	// NotLegacy means that preflight has found that the cluster does not have legacy ingress, so its labels are not read again.
	NotLegacy bool
}

// IngressIn contains the settings of the default ingress.
type IngressIn struct {
	Cluster    string     `json:"cluster"`
	Visibility Visibility `json:"visibility"`
	// RouteSelector is the result of Excluding. HCP does not support it.
	RouteSelector string `json:"routeSelector,omitzero"`
}

func (in IngressIn) Fixed() IngressIn { return IngressIn{Cluster: in.Cluster} }

// Excluding formats OCM's route_selectors as a kubectl selector. The ingress does not serve a route that has any of the labels.
func Excluding(routeSelectors map[string]string) string {
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(routeSelectors)) {
		terms = append(terms, fmt.Sprintf("%s notin (%s)", key, routeSelectors[key]))
	}
	return strings.Join(terms, ",")
}

// routeSelectors is the inverse of Excluding. It ignores each term's operator, because a journal may store the map as key=value pairs.
func (in IngressIn) routeSelectors() (map[string]string, error) {
	terms, err := labels.ParseToRequirements(in.RouteSelector)
	excluded := map[string]string{}
	for _, term := range terms {
		for _, value := range term.ValuesUnsorted() {
			excluded[term.Key()] = value
		}
	}
	return excluded, err
}

// IngressOut contains the id and address of the default ingress.
type IngressOut struct {
	ID      string `json:"id"`
	Address string `json:"address"`
	// HasSelector means that the run has set a route selector, and must clear it when the spec has none.
	HasSelector bool `json:"selects,omitzero"`
}

func (Ingress) Name() string { return "ocm.ingress" }

func (Ingress) Traits() provision.Traits {
	return provision.Traits{Rewrites: []string{"visibility", "routeSelector"}}
}

// defaultIngress returns nil if the cluster has no default ingress yet.
func (c *Client) defaultIngress(ctx context.Context, cluster string) (*cmv1.Ingress, error) {
	ingresses, err := listAll(ctx, c.cluster(cluster).Ingresses().List())
	if i := slices.IndexFunc(ingresses, (*cmv1.Ingress).Default); i >= 0 {
		return ingresses[i], nil
	}
	return nil, err
}

// HasLegacyIngress reports whether route selectors include routes instead of excluding them. If so, the selectors of the
// default ingress cannot be changed.
func (c *Client) HasLegacyIngress(ctx context.Context, cluster string) (bool, error) {
	all, err := listAll(ctx, c.cluster(cluster).ExternalConfiguration().Labels().List())
	for _, label := range all {
		if label.Key() == "ext-managed.openshift.io/legacy-ingress-support" {
			return strconv.ParseBool(label.Value())
		}
	}
	return true, err
}

// LiveIngress reads a cluster's default ingress. The result is zero if there is none yet, and has no selector with legacy ingress.
func (c *Client) LiveIngress(ctx context.Context, cluster string) (IngressIn, error) {
	live, _, err := Ingress{Client: c}.read(ctx, cluster, true)
	return live, err
}

func (k Ingress) read(ctx context.Context, cluster string, withSelector bool) (live IngressIn, out IngressOut, err error) {
	ingress, err := k.defaultIngress(ctx, cluster)
	if ingress == nil {
		return live, out, err
	}
	live = IngressIn{Cluster: cluster, Visibility: visibilityOf(ingress.Listening())}
	legacy := false
	if withSelector && len(ingress.RouteSelectors()) > 0 && !k.NotLegacy {
		legacy, err = k.HasLegacyIngress(ctx, cluster)
	}
	if withSelector && !legacy {
		live.RouteSelector = Excluding(ingress.RouteSelectors())
	}
	return live, IngressOut{ID: ingress.ID(), Address: ingress.DNSName()}, err
}

func (k Ingress) Observe(ctx context.Context, op provision.Op[IngressOut], in IngressIn) (seen provision.Observation[IngressOut], _ error) {
	wanted, err := in.routeSelectors()
	if err != nil {
		return seen, err
	}
	in.RouteSelector = Excluding(wanted)
	live, out, err := k.read(ctx, in.Cluster, len(wanted) > 0 || op.Known != nil && op.Known.HasSelector)
	if err != nil || live == (IngressIn{}) {
		return seen, err
	}
	out.HasSelector = in.RouteSelector+live.RouteSelector != ""
	seen.Status, seen.Out = provision.Ready, out
	if live != in {
		seen.Status, seen.Fields, seen.Detail = provision.Drifted, provision.Diff(live, in), "has different settings"
	}
	return seen, nil
}

func (k Ingress) Unmanaged(ctx context.Context, op provision.Op[IngressOut], in IngressIn) ([]provision.Unmanaged, error) {
	if op.Known.HasSelector {
		return nil, nil
	}
	live, err := k.LiveIngress(ctx, in.Cluster)
	if live.RouteSelector == "" {
		return nil, err
	}
	op.Known.HasSelector = true
	return []provision.Unmanaged{{Resource: "route-selector", Detail: "route selector " + live.RouteSelector,
		Delete: func(ctx context.Context) error { return k.Update(ctx, op, in) }}}, nil
}

// Update sends the listening mode only if it differs, because a classic PrivateLink cluster rejects any request that includes it.
func (k Ingress) Update(ctx context.Context, op provision.Op[IngressOut], in IngressIn) error {
	ingress, err := k.defaultIngress(ctx, in.Cluster)
	if err != nil {
		return err
	}
	change := cmv1.NewIngress()
	if visibilityOf(ingress.Listening()) != in.Visibility || op.MustSend("visibility") {
		change.Listening(in.Visibility.listening())
	}
	wanted, err := in.routeSelectors()
	if err != nil {
		return err
	}
	if op.Known.HasSelector && !maps.Equal(wanted, ingress.RouteSelectors()) || op.MustSend("routeSelector") {
		change.RouteSelectors(wanted)
	}
	if change.Empty() {
		return nil
	}
	return write(ctx, k.cluster(in.Cluster).Ingresses().Ingress(op.Known.ID).Update(), change)
}
