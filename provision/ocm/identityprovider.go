package ocm

import (
	"context"
	"maps"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// IdentityProvider is a way to log in, found again by its name.
type IdentityProvider struct{ *Client }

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
}

type (
	providerOp   = provision.Op[IdentityProviderOut]
	providerSeen = provision.Observation[IdentityProviderOut]
)

// Name implements provision.Kind.
func (IdentityProvider) Name() string { return "ocm.identity-provider" }

func (c *Client) providers(cluster string) *cmv1.IdentityProvidersClient {
	return c.cluster(cluster).IdentityProviders()
}

// Observe implements provision.Kind.
func (k IdentityProvider) Observe(ctx context.Context, op providerOp, in IdentityProviderIn) (providerSeen, error) {
	all, err := listAll(func(page, size int) (*cmv1.IdentityProvidersListResponse, error) {
		return k.providers(in.Cluster).List().Page(page).Size(size).SendContext(ctx)
	})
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
		case op.Intent.Token == op.Token:
			seen.Out.Delivered = in.Delivered
		}
		if op.Removing {
			return seen, nil
		}
		return k.compare(ctx, seen, in)
	}
	return providerSeen{}, err
}

func (k IdentityProvider) compare(ctx context.Context, seen providerSeen, in IdentityProviderIn) (providerSeen, error) {
	have := seen.Out.Delivered
	if in.Type == HTPasswd {
		ids, err := k.userIDs(ctx, in.Cluster, seen.Out.ID)
		if err != nil {
			return seen, err
		}
		// Users that others added are left alone.
		have.Users = map[string]Mark{}
		for name := range ids {
			if mark, sent := seen.Out.Users[name]; sent {
				have.Users[name] = mark
			} else if in.Users[name] != "" {
				have.Users[name] = unknownPassword
			}
		}
	}
	if seen.Fields = provision.Diff(have.fields(), in.fields()); len(seen.Fields) > 0 {
		seen.Status, seen.Detail = provision.Drifted, "has other secrets or users"
	}
	return seen, nil
}

func (d Delivered) fields() map[string]Mark {
	fields := map[string]Mark{"secret": d.Secret, "caFile": d.CA}
	for name, mark := range d.Users {
		fields["users."+name] = mark
	}
	return fields
}

// Create implements provision.Creator.
func (k IdentityProvider) Create(ctx context.Context, _ providerOp, in IdentityProviderIn) (providerSeen, error) {
	body, err := k.providerBody(in)
	if err != nil {
		return providerSeen{}, err
	}
	reply, err := k.providers(in.Cluster).Add().Body(body).SendContext(ctx)
	return providerSeen{Status: provision.Ready, Out: IdentityProviderOut{in.Delivered, reply.Body().ID()}}, err
}

// Update brings the secrets, the certificates and the users up to date.
func (k IdentityProvider) Update(ctx context.Context, op providerOp, in IdentityProviderIn) error {
	out := *op.Known
	if in.Type == HTPasswd {
		// A user is journalled before it is added, so that it can be taken out again whatever becomes of the reply.
		out.Users = map[string]Mark{}
		for name := range in.Users {
			out.Users[name] = unknownPassword
		}
		maps.Copy(out.Users, op.Known.Users)
		if err := op.Remember(out); err != nil {
			return err
		}
		if err := k.setUsers(ctx, in, out); err != nil {
			return err
		}
	} else if body, err := k.providerBody(in); err != nil {
		return err
	} else if _, err := k.providers(in.Cluster).IdentityProvider(out.ID).Update().Body(body).SendContext(ctx); err != nil {
		return err
	}
	return op.Remember(IdentityProviderOut{in.Delivered, out.ID})
}

// Delete implements provision.Deleter.
func (k IdentityProvider) Delete(ctx context.Context, op providerOp, in IdentityProviderIn) (bool, error) {
	_, err := k.providers(in.Cluster).IdentityProvider(op.Known.ID).Delete().SendContext(ctx)
	return true, err
}
