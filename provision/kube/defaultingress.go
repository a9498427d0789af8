package kube

import (
	"context"

	"github.com/shiftwiz/shiftwiz/provision"
)

// DefaultIngress is the controller that comes with a cluster. Only its settings are ever touched.
type DefaultIngress struct{ *API }

// DefaultIngressIn is what it must be told.
type DefaultIngressIn struct {
	Cluster Cluster `json:"cluster"`
	Settings
}

// Fixed leaves out the settings, which change in place.
func (in DefaultIngressIn) Fixed() DefaultIngressIn { return DefaultIngressIn{} }

type plainSeen = provision.Observation[provision.None]

// Name implements provision.Kind.
func (DefaultIngress) Name() string { return "kube.default-ingress" }

// Observe implements provision.Kind.
func (k DefaultIngress) Observe(ctx context.Context, _ provision.Op[provision.None], in DefaultIngressIn) (plainSeen, error) {
	c, want, err := k.prepare(ctx, in.Cluster, defaultName, in.Settings)
	if err != nil {
		return plainSeen{}, err
	}
	live, err := c.controller(ctx, defaultName)
	if fields := drift(live, want); len(fields) > 0 {
		return plainSeen{Status: provision.Drifted, Fields: fields, Detail: describe(fields)}, err
	}
	return plainSeen{Status: provision.Ready}, err
}

// Update implements provision.Updater.
func (k DefaultIngress) Update(ctx context.Context, _ provision.Op[provision.None], in DefaultIngressIn) error {
	c, want, err := k.prepare(ctx, in.Cluster, defaultName, in.Settings)
	if err == nil {
		_, err = c.apply(ctx, want, true)
	}
	return err
}

func (a *API) prepare(ctx context.Context, cluster Cluster, name string, settings Settings) (*connection, controller, error) {
	want, err := settings.manifest(name)
	if err != nil {
		return nil, want, err
	}
	c, err := a.connect(ctx, cluster)
	return c, want, err
}
