package ocm

import (
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Ingress is a cluster's default ingress, which comes with it.
type Ingress struct{ *Client }

// IngressIn says how it must listen.
type IngressIn struct {
	Cluster    string     `json:"cluster"`
	Visibility Visibility `json:"visibility"`
	// RouteSelector is key=value pairs, sorted and with commas between. HCP takes none.
	RouteSelector string `json:"routeSelector,omitzero"`
}

// Fixed leaves out the settings, which change in place.
func (in IngressIn) Fixed() IngressIn { return IngressIn{Cluster: in.Cluster} }

// IngressOut is where it answers.
type IngressOut struct {
	ID      string `json:"id"`
	Address string `json:"address"`
	// Selects says that the run has set a route selector, and so clears it once the spec has none.
	Selects bool `json:"selects,omitzero"`
}

// Name implements provision.Kind.
func (Ingress) Name() string { return "ocm.ingress" }

// Observe implements provision.Kind.
func (k Ingress) Observe(ctx context.Context, op provision.Op[IngressOut], in IngressIn) (provision.Observation[IngressOut], error) {
	ingresses, err := listAll(func(page, size int) (*cmv1.IngressesListResponse, error) {
		return k.cluster(in.Cluster).Ingresses().List().Page(page).Size(size).SendContext(ctx)
	})
	var seen provision.Observation[IngressOut]
	for _, ingress := range ingresses {
		if !ingress.Default() {
			continue
		}
		live := IngressIn{Cluster: in.Cluster, Visibility: public}
		if ingress.Listening() == private.listening() {
			live.Visibility = private
		}
		if in.RouteSelector != "" || op.Known != nil && op.Known.Selects {
			live.RouteSelector = labels.Set(ingress.RouteSelectors()).String()
		}
		seen.Status, seen.Out = provision.Ready, IngressOut{ingress.ID(), ingress.DNSName(), in.RouteSelector+live.RouteSelector != ""}
		if live != in {
			seen.Status, seen.Fields, seen.Detail = provision.Drifted, provision.Diff(live, in), "has other settings"
		}
	}
	return seen, err
}

// Unmanaged implements provision.Container.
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

// Update implements provision.Updater.
func (k Ingress) Update(ctx context.Context, op provision.Op[IngressOut], in IngressIn) error {
	change := cmv1.NewIngress().Listening(in.Visibility.listening())
	if op.Known.Selects {
		selector, err := labels.ConvertSelectorToLabelsMap(in.RouteSelector)
		if err != nil {
			return err
		}
		change.RouteSelectors(selector)
	}
	body, err := change.Build()
	if err == nil {
		_, err = k.cluster(in.Cluster).Ingresses().Ingress(op.Known.ID).Update().Body(body).SendContext(ctx)
	}
	return err
}
