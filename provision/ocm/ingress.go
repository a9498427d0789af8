package ocm

import (
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Ingress is a cluster's default ingress, which comes with it.
type Ingress struct{ *Client }

// IngressIn says how it must listen.
type IngressIn struct {
	Cluster    string     `json:"cluster"`
	Visibility Visibility `json:"visibility"`
}

// Fixed leaves out the visibility, which changes in place.
func (in IngressIn) Fixed() IngressIn { return IngressIn{Cluster: in.Cluster} }

// IngressOut is where it answers.
type IngressOut struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

// Name implements provision.Kind.
func (Ingress) Name() string { return "ocm.ingress" }

// Observe implements provision.Kind.
func (k Ingress) Observe(ctx context.Context, _ provision.Op[IngressOut], in IngressIn) (provision.Observation[IngressOut], error) {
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
		seen.Status, seen.Out = provision.Ready, IngressOut{ingress.ID(), ingress.DNSName()}
		if live != in {
			seen.Status, seen.Fields, seen.Detail = provision.Drifted, provision.Diff(live, in), "is "+string(live.Visibility)
		}
	}
	return seen, err
}

// Update implements provision.Updater.
func (k Ingress) Update(ctx context.Context, op provision.Op[IngressOut], in IngressIn) error {
	body, err := cmv1.NewIngress().Listening(in.Visibility.listening()).Build()
	if err == nil {
		_, err = k.cluster(in.Cluster).Ingresses().Ingress(op.Known.ID).Update().Body(body).SendContext(ctx)
	}
	return err
}
