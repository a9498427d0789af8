package ocm

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// LiveProviders lists a cluster's identity providers. Delivered contains only the user names, each marked Unseen. Type is
// empty for a provider type that the spec does not support.
func (c *Client) LiveProviders(ctx context.Context, cluster string) ([]IdentityProviderIn, error) {
	providers, err := listAll(ctx, c.providers(cluster).List())
	all := slice.Map(providers, liveProvider)
	for i, provider := range providers {
		if all[i].Type != HTPasswd {
			continue
		}
		ids, err := c.userIDs(ctx, cluster, provider.ID())
		if err != nil {
			return nil, err
		}
		all[i].Users = map[string]Mark{}
		for name := range ids {
			all[i].Users[name] = Unseen
		}
	}
	return all, err
}

// liveProvider is the inverse of createBody.
func liveProvider(p *cmv1.IdentityProvider) IdentityProviderIn {
	// A provider has only one of these blocks, and the SDK returns zero values for the others.
	github, gitlab, google, ldap, openID := p.Github(), p.Gitlab(), p.Google(), p.LDAP(), p.OpenID()
	a, c := ldap.Attributes(), openID.Claims()
	in := IdentityProviderIn{Name: p.Name(), MappingMethod: string(p.MappingMethod()),
		ClientID:      github.ClientID() + gitlab.ClientID() + google.ClientID() + openID.ClientID(),
		Organizations: github.Organizations(), Teams: github.Teams(), Hostname: github.Hostname(), HostedDomain: google.HostedDomain(),
		URL: gitlab.URL() + ldap.URL(), BindDN: ldap.BindDN(), Insecure: ldap.Insecure(),
		Issuer: openID.Issuer(), ExtraScopes: openID.ExtraScopes(), ExtraAuthorizeParameters: openID.ExtraAuthorizeParameters(),
		Attributes: UserAttributes{ID: a.ID(), Email: a.Email(), Name: a.Name(), PreferredUsername: a.PreferredUsername()},
		Claims:     UserAttributes{Email: c.Email(), Name: c.Name(), PreferredUsername: c.PreferredUsername(), Groups: c.Groups()}}
	for specType, ocmType := range providerTypes {
		if ocmType == p.Type() {
			in.Type = specType
		}
	}
	return in
}

// LiveMembers lists the users of one of a cluster's groups.
func (c *Client) LiveMembers(ctx context.Context, cluster, group string) ([]string, error) {
	users, err := listAll(ctx, c.members(cluster, group).List())
	return slice.Sorted(slice.Map(users, (*cmv1.User).ID)), err
}

// serviceOwned matches the providers and group members that Red Hat's engineers and software use to access a cluster.
var serviceOwned = regexp.MustCompile(`^(OpenShift_SRE$|backplane-cluster-admin$|system:)`)

// UnmanagedProviders lists a cluster's identity providers by name. The engine omits those that are in the spec.
func (c *Client) UnmanagedProviders(ctx context.Context, cluster string) (all []provision.Unmanaged, err error) {
	providers, err := listAll(ctx, c.providers(cluster).List())
	for _, provider := range providers {
		if serviceOwned.MatchString(provider.Name()) {
			continue
		}
		detail := cmp.Or(string(liveProvider(provider).Type), string(provider.Type())) + " identity provider, id " + provider.ID()
		all = append(all, provision.Unmanaged{Resource: provider.Name(), Detail: detail,
			Delete: sender(c.providers(cluster).IdentityProvider(provider.ID()).Delete())})
	}
	return all, err
}

// UnmanagedMembers lists the users of a group by name. The engine omits those that are in the spec.
func (c *Client) UnmanagedMembers(ctx context.Context, cluster, group string) (all []provision.Unmanaged, err error) {
	names, err := c.LiveMembers(ctx, cluster, group)
	for _, name := range slices.DeleteFunc(names, serviceOwned.MatchString) {
		all = append(all, provision.Unmanaged{Resource: name, Detail: "member of " + group,
			Delete: sender(c.members(cluster, group).User(name).Delete())})
	}
	return all, err
}
