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
type Ingress struct{ *Client }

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
	// Selects means that the run has set a route selector, and must clear it when the spec has none.
	Selects bool `json:"selects,omitzero"`
}

func (Ingress) Name() string { return "ocm.ingress" }

func (Ingress) Traits() provision.Traits {
	return provision.Traits{Rewrites: []string{"visibility", "routeSelector"}}
}

// defaultIngress returns nil if the cluster has no default ingress yet.
func defaultIngress(ctx context.Context, cluster *cmv1.ClusterClient) (*cmv1.Ingress, error) {
	ingresses, err := listAll(ctx, cluster.Ingresses().List())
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
	ingress, err := defaultIngress(ctx, c.cluster(cluster))
	if ingress == nil {
		return IngressIn{}, err
	}
	live := IngressIn{Cluster: cluster, Visibility: visibilityOf(ingress.Listening())}
	if len(ingress.RouteSelectors()) == 0 {
		return live, nil
	}
	legacy, err := c.HasLegacyIngress(ctx, cluster)
	if !legacy {
		live.RouteSelector = Excluding(ingress.RouteSelectors())
	}
	return live, err
}

func (k Ingress) Observe(ctx context.Context, op provision.Op[IngressOut], in IngressIn) (seen provision.Observation[IngressOut], _ error) {
	ingress, err := defaultIngress(ctx, k.cluster(in.Cluster))
	if ingress == nil {
		return seen, err
	}
	wanted, err := in.routeSelectors()
	if err != nil {
		return seen, err
	}
	in.RouteSelector = Excluding(wanted)
	live := IngressIn{Cluster: in.Cluster, Visibility: visibilityOf(ingress.Listening())}
	if len(wanted) > 0 || op.Known != nil && op.Known.Selects {
		if legacy, err := k.HasLegacyIngress(ctx, in.Cluster); err != nil {
			return seen, err
		} else if !legacy {
			live.RouteSelector = Excluding(ingress.RouteSelectors())
		}
	}
	seen.Status, seen.Out = provision.Ready, IngressOut{ingress.ID(), ingress.DNSName(), in.RouteSelector+live.RouteSelector != ""}
	if live != in {
		seen.Status, seen.Fields, seen.Detail = provision.Drifted, provision.Diff(live, in), "has different settings"
	}
	return seen, nil
}

func (k Ingress) Unmanaged(ctx context.Context, op provision.Op[IngressOut], in IngressIn) ([]provision.Unmanaged, error) {
	if op.Known.Selects {
		return nil, nil
	}
	live, err := k.LiveIngress(ctx, in.Cluster)
	if live.RouteSelector == "" {
		return nil, err
	}
	op.Known.Selects = true
	return []provision.Unmanaged{{Resource: "route-selector", Detail: "route selector " + live.RouteSelector,
		Delete: func(ctx context.Context) error { return k.Update(ctx, op, in) }}}, nil
}

// Update sends the listening mode only if it differs, because a classic PrivateLink cluster rejects any request that includes it.
func (k Ingress) Update(ctx context.Context, op provision.Op[IngressOut], in IngressIn) error {
	ingress, err := defaultIngress(ctx, k.cluster(in.Cluster))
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
	if op.Known.Selects && !maps.Equal(wanted, ingress.RouteSelectors()) || op.MustSend("routeSelector") {
		change.RouteSelectors(wanted)
	}
	if change.Empty() {
		return nil
	}
	return write(ctx, k.cluster(in.Cluster).Ingresses().Ingress(op.Known.ID).Update(), change)
}
