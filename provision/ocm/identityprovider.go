package ocm

import (
	"context"
	"maps"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// IdentityProvider is a way to log in, found again by its name.
type IdentityProvider struct {
	*Client
	// Before is the provider as the journal has it, which is the last that the service may have been sent.
	Before IdentityProviderIn
	// ByName says that the user has asked to recover or import the cluster, so its provider of that name is the one meant.
	// A run that only fills a gap in its journal takes a provider for its own only if it has the stored settings.
	ByName bool
}

// Delivered is what a provider was last sent of all that the service does not read back.
type Delivered struct {
	// Secret is the client secret, or the bind password.
	Secret Mark `json:"secret,omitzero"`
	CA     Mark `json:"caFile,omitzero"`
	// Users are the passwords, by name.
	Users map[string]Mark `json:"users,omitempty"`
}

// IdentityProviderOut is its id, and what it has.
type IdentityProviderOut struct {
	Delivered
	ID string `json:"id"`
	// Clearing names the settings that have left the spec, until the service has them no more.
	Clearing []string `json:"clearing,omitempty"`
	// Foreign names the users that the run did not add. Leaving the spec does not delete them.
	Foreign []string `json:"foreign,omitempty"`
}

type (
	providerOp   = provision.Op[IdentityProviderOut]
	providerSeen = provision.Observation[IdentityProviderOut]
)

// providerKeys are the keys of the inputs that the service reads back, and that change in place.
var providerKeys = []string{"mappingMethod", "clientID", "organizations", "teams", "hostname", "hostedDomain", "url", "bindDN",
	"insecure", "attributes", "issuer", "claims", "extraScopes", "extraAuthorizeParameters"}

func (IdentityProvider) Name() string { return "ocm.identity-provider" }

func (IdentityProvider) Traits() provision.Traits {
	return provision.Traits{UniqueID: true, Rewrites: providerKeys}
}

func (k IdentityProvider) Observe(ctx context.Context, op providerOp, in IdentityProviderIn) (providerSeen, error) {
	all, err := listAll(ctx, k.cluster(in.Cluster).IdentityProviders().List())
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
			// Someone else took the name while the outcome of the run's create was unknown.
			seen.Owner = provision.Other
			return seen, nil
		case op.Intent.Token == op.Token:
			seen.Out.Delivered = in.Delivered
		default:
			// The spec has changed since the create whose reply was lost.
			seen.Out.Delivered = Delivered{}.orPerhaps(k.Before.Delivered)
		}
		if op.Removing {
			return seen, nil
		}
		return k.compare(ctx, op, seen, in, provider)
	}
	return providerSeen{}, err
}

// asRequested reports whether a provider has the settings of a create that the run has sent.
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
		seen.Status, seen.Detail = provision.Drifted, "has other settings, secrets or users"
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

// orPerhaps is what the service has once it may, or may not, have been sent something else.
func (d Delivered) orPerhaps(sent Delivered) Delivered {
	either := Delivered{Secret: d.Secret.orPerhaps(sent.Secret), CA: d.CA.orPerhaps(sent.CA), Users: map[string]Mark{}}
	maps.Copy(either.Users, d.Users)
	for name, mark := range sent.Users {
		either.Users[name] = d.Users[name].orPerhaps(mark)
	}
	return either
}

func (k IdentityProvider) Create(ctx context.Context, _ providerOp, in IdentityProviderIn) (providerSeen, error) {
	body, err := k.createBody(ctx, in)
	if err != nil {
		return providerSeen{}, err
	}
	reply, err := send(ctx, k.cluster(in.Cluster).IdentityProviders().Add(), body)
	return providerSeen{Status: provision.Ready, Out: IdentityProviderOut{Delivered: in.Delivered, ID: reply.Body().ID()}}, err
}

// Update brings the settings, the secrets, the certificates and the users up to date.
func (k IdentityProvider) Update(ctx context.Context, op providerOp, in IdentityProviderIn) error {
	out := *op.Known
	// Whatever becomes of the reply, a user can then be taken out again, and an earlier secret be sent again.
	out.Delivered = out.orPerhaps(in.Delivered)
	if err := op.Remember(out); err != nil {
		return err
	}
	if in.Type == HTPasswd {
		if err := k.setUsers(ctx, in, out); err != nil {
			return err
		}
	} else if body, err := k.updateBody(in, out); err != nil {
		return err
	} else if err := write(ctx, k.cluster(in.Cluster).IdentityProviders().IdentityProvider(out.ID).Update(), body); err != nil {
		return err
	}
	out.Delivered = in.Delivered
	return op.Remember(out)
}

func (k IdentityProvider) Delete(ctx context.Context, op providerOp, in IdentityProviderIn) (bool, error) {
	_, err := k.cluster(in.Cluster).IdentityProviders().IdentityProvider(op.Known.ID).Delete().SendContext(ctx)
	return true, err
}
