package ocm

import (
	"context"
	"maps"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// IdentityProvider is a cluster's identity provider, looked up by name.
type IdentityProvider struct {
	*Client
	// Before is the provider in the journal, which is the last version that may have been sent to the service.
	Before IdentityProviderIn
	// ByName means that the user is recovering or importing the cluster, so a matching name identifies the provider.
	// Otherwise, a run that is filling a gap in its journal only adopts a provider that has the stored settings.
	ByName bool
}

// Delivered records the last values sent for the settings that the service does not return.
type Delivered struct {
	// Secret is the client secret or the bind password.
	Secret Mark `json:"secret,omitzero"`
	CA     Mark `json:"caFile,omitzero"`
	// Users contains the passwords, by user name.
	Users map[string]Mark `json:"users,omitempty"`
}

// IdentityProviderOut contains a provider's id and what has been sent to it.
type IdentityProviderOut struct {
	Delivered
	ID string `json:"id"`
	// Clearing lists the settings that were removed from the spec, until the service has cleared them.
	Clearing []string `json:"clearing,omitempty"`
	// Foreign lists the users that the run did not add. Removing them from the spec does not delete them.
	Foreign []string `json:"foreign,omitempty"`
}

type (
	providerOp   = provision.Op[IdentityProviderOut]
	providerSeen = provision.Observation[IdentityProviderOut]
)

// providerKeys are the input keys that the service returns and that can change in place.
var providerKeys = []string{"mappingMethod", "clientID", "organizations", "teams", "hostname", "hostedDomain", "url", "bindDN",
	"insecure", "attributes", "issuer", "claims", "extraScopes", "extraAuthorizeParameters"}

func (IdentityProvider) Name() string { return "ocm.identity-provider" }

func (IdentityProvider) Traits() provision.Traits {
	return provision.Traits{UniqueID: true, Rewrites: providerKeys}
}

func (c *Client) providers(cluster string) *cmv1.IdentityProvidersClient {
	return c.cluster(cluster).IdentityProviders()
}

func (k IdentityProvider) Observe(ctx context.Context, op providerOp, in IdentityProviderIn) (providerSeen, error) {
	all, err := listAll(ctx, k.providers(in.Cluster).List())
	for _, provider := range all {
		if provider.Name() != in.Name {
			continue
		}
		seen := providerSeen{Status: provision.Ready, Out: IdentityProviderOut{ID: provider.ID()}}
		switch {
		case op.Known != nil && op.Known.ID == provider.ID():
			seen.Out = *op.Known
		case op.Known != nil || op.Intent == nil || provider.Type() != providerTypes[in.Type]:
			seen.Owner = provision.Other
			return seen, nil
		case op.Adopting && (k.ByName || k.asRequested(in, provider)):
			if seen.Out.Delivered = in.unconfirmed(); op.Imported() {
				seen.Out.Foreign = slices.Sorted(maps.Keys(in.Users))
			}
		case !k.asRequested(in, provider):
			// Someone else created a provider with this name while the outcome of the run's create was unknown.
			seen.Owner = provision.Other
			return seen, nil
		case op.Intent.Token == op.Token:
			seen.Out.Delivered = in.Delivered
		default:
			// The spec has changed since the create whose reply was lost.
			seen.Out.Delivered = Delivered{}.afterAttempt(k.Before.Delivered)
		}
		if op.Removing {
			return seen, nil
		}
		return k.compare(ctx, op, seen, in, provider)
	}
	return providerSeen{}, err
}

// asRequested reports whether a provider has the settings of a create request that the run has sent.
func (k IdentityProvider) asRequested(in IdentityProviderIn, live *cmv1.IdentityProvider) bool {
	return slices.ContainsFunc([]IdentityProviderIn{in, k.Before}, func(sent IdentityProviderIn) bool {
		differences, _ := liveSettings(in.Type, live).drift(sent.settings(), nil)
		return sent.Type == in.Type && len(differences) == 0
	})
}

func (k IdentityProvider) compare(ctx context.Context, op providerOp, seen providerSeen, in IdentityProviderIn,
	live *cmv1.IdentityProvider,
) (providerSeen, error) {
	have := seen.Out.Delivered
	if in.Type == HTPasswd {
		ids, err := k.userIDs(ctx, in.Cluster, seen.Out.ID)
		if err != nil {
			return seen, err
		}
		have.Users = seen.Out.reconcile(in, ids, op.Imported())
	}
	had := slices.AppendSeq(seen.Out.Clearing, maps.Keys(k.Before.settings()))
	seen.Fields, seen.Out.Clearing = liveSettings(in.Type, live).drift(in.settings(), had)
	if seen.Fields = append(seen.Fields, provision.Diff(have.fields(), in.fields())...); len(seen.Fields) > 0 {
		seen.Status, seen.Detail = provision.Drifted, "has different settings, secrets or users"
	}
	return seen, nil
}

func (d Delivered) unconfirmed() Delivered {
	has := Delivered{Secret: d.Secret.unconfirmed(), CA: d.CA.unconfirmed(), Users: map[string]Mark{}}
	for name, mark := range d.Users {
		has.Users[name] = mark.unconfirmed()
	}
	return has
}

func (d Delivered) fields() map[string]Mark {
	fields := map[string]Mark{"secret": d.Secret, "caFile": d.CA}
	for name, mark := range d.Users {
		fields["users."+name] = mark
	}
	return fields
}

// afterAttempt returns what the service has after a request that may or may not have taken effect.
func (d Delivered) afterAttempt(sent Delivered) Delivered {
	either := Delivered{Secret: d.Secret.afterAttempt(sent.Secret), CA: d.CA.afterAttempt(sent.CA), Users: map[string]Mark{}}
	maps.Copy(either.Users, d.Users)
	for name, mark := range sent.Users {
		either.Users[name] = d.Users[name].afterAttempt(mark)
	}
	return either
}

func (k IdentityProvider) Create(ctx context.Context, _ providerOp, in IdentityProviderIn) (providerSeen, error) {
	body, err := k.createBody(ctx, in)
	if err != nil {
		return providerSeen{}, err
	}
	reply, err := send(ctx, k.providers(in.Cluster).Add(), body)
	return providerSeen{Status: provision.Ready, Out: IdentityProviderOut{Delivered: in.Delivered, ID: reply.Body().ID()}}, err
}

func (k IdentityProvider) Update(ctx context.Context, op providerOp, in IdentityProviderIn) error {
	out := *op.Known
	// Journal the attempt first. Even if the reply is lost, a new user can then be removed later, and an old secret can be restored.
	out.Delivered = out.afterAttempt(in.Delivered)
	if err := op.Remember(out); err != nil {
		return err
	}
	if in.Type == HTPasswd {
		if err := k.setUsers(ctx, in, out); err != nil {
			return err
		}
	} else if body, err := k.requestBody(in, out); err != nil {
		return err
	} else if err := write(ctx, k.providers(in.Cluster).IdentityProvider(out.ID).Update(), body); err != nil {
		return err
	}
	out.Delivered = in.Delivered
	return op.Remember(out)
}

func (k IdentityProvider) Delete(ctx context.Context, op providerOp, in IdentityProviderIn) (bool, error) {
	_, err := k.providers(in.Cluster).IdentityProvider(op.Known.ID).Delete().SendContext(ctx)
	return true, err
}
