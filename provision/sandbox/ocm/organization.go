// Package ocm simulates OpenShift Cluster Manager for one organization: sign-in, accounts, and ROSA and OSD clusters. It
// imports the AWS simulator, whose account it inspects as OCM does, and the Kubernetes simulator, and never an SDK.
//
// Replies contain only the fields that OCM's OpenAPI documents declare.
package ocm

import (
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// Organization is the state of the simulator. It is stored as JSON.
type Organization struct {
	Labels      []label
	OIDCConfigs []*oidcConfig
	Clusters    []*cluster
	// Deprovisioned are the ids of the deleted clusters, whose subscriptions remain.
	Deprovisioned []string `json:",omitempty"`
	NextFailure   *provisionError
	// Gov means that the organization belongs to OCM in GovCloud.
	Gov bool `json:",omitempty"`
	// OSDQuota is the number of OSD clusters allowed in each type of account, or nil if the organization has no OSD subscription.
	OSDQuota *int `json:",omitempty"`
	// OtherBillingAccounts are linked for billing, in addition to the sandbox's own AWS account.
	OtherBillingAccounts []string `json:",omitempty"`
	// TokenLife is the lifetime of new access tokens, or zero for the default.
	TokenLife time.Duration `json:",omitempty"`
}

// provisionError is why an install failed.
type provisionError struct{ Code, Message string }

// FailNextInstall makes the next cluster that is created fail to install.
func (o *Organization) FailNextInstall(code, message string) {
	o.NextFailure = &provisionError{code, message}
}

// Settle updates the clusters for the current time and the state of the AWS account, and reports whether anything changed.
func (o *Organization) Settle(now clock.Clock, account *aws.Account) bool {
	changed := false
	for _, k := range o.Clusters {
		if changed = k.settle(now, account) || changed; k.uninstalled() {
			o.Deprovisioned = append(o.Deprovisioned, k.Spec.ID)
		}
	}
	o.Clusters = slices.DeleteFunc(o.Clusters, (*cluster).uninstalled)
	return changed
}

// Inventory lists the organization's live resources, in no order. A cluster's
// properties are its tags.
func (o *Organization) Inventory() []wire.Resource {
	var all []wire.Resource
	add := func(kind, id, name string, tags map[string]string) {
		all = append(all, wire.Resource{Service: "ocm", Type: kind, ID: id, Name: name, Tags: tags})
	}
	for _, l := range o.Labels {
		id := l.Key
		if o.Gov {
			id = o.id() + "/" + id
		}
		add("organization-label", id, l.Value, nil)
	}
	for _, config := range o.OIDCConfigs {
		add("oidc-config", config.ID, config.IssuerURL, nil)
	}
	for _, k := range o.Clusters {
		add("cluster", k.Spec.ID, k.Spec.Name, k.Spec.Properties)
		add("ingress", k.Spec.ID+"/"+k.Ingress.ID, "default", nil)
		for _, p := range k.Pools {
			add("node-pool", k.Spec.ID+"/"+p.Spec.ID, p.Spec.ID, p.Spec.AWS.Tags)
		}
		for _, p := range k.MachinePools {
			add("machine-pool", k.Spec.ID+"/"+p.Spec.ID, p.Spec.ID, p.Spec.AWS.Tags)
		}
		for _, p := range k.Providers {
			add("identity-provider", k.Spec.ID+"/"+p.Spec.ID, p.Spec.Name, nil)
			for _, u := range p.Users {
				add("htpasswd-user", k.Spec.ID+"/"+p.Spec.ID+"/"+u.ID, u.Name, nil)
			}
		}
		for _, m := range k.Members {
			add("group-member", k.Spec.ID+"/"+m.Group+"/"+m.User, m.User, nil)
		}
	}
	return all
}

func newID(length int) string { return wire.RandomID("0123456789abcdefghijklmnopqrstuv", length) }

// link is how OCM identifies an object, and refers to one.
type link struct {
	Kind string `json:"kind,omitempty"`
	ID   string `json:"id,omitempty"`
	Href string `json:"href,omitempty"`
}

func linkTo(kind, collection, id string) link { return link{kind, id, collection + "/" + id} }
