package ocm

import (
	"context"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// LiveProviders lists a cluster's identity providers. Of what is Delivered they have only the users' names,
// each with Unseen. The type of one that the spec has no block for is empty.
func (c *Client) LiveProviders(ctx context.Context, cluster string) ([]IdentityProviderIn, error) {
	providers, err := listAll(func(page, size int) (*cmv1.IdentityProvidersListResponse, error) {
		return c.providers(cluster).List().Page(page).Size(size).SendContext(ctx)
	})
	all := make([]IdentityProviderIn, len(providers))
	for i, provider := range providers {
		if all[i] = liveProvider(cluster, provider); all[i].Type != HTPasswd {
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

// Unseen is the mark of a secret that the service has, and that the run has never had.
const Unseen Mark = "[unseen]"

// liveProvider undoes providerBody.
func liveProvider(cluster string, p *cmv1.IdentityProvider) IdentityProviderIn {
	in := IdentityProviderIn{Cluster: cluster, Name: p.Name(), MappingMethod: string(p.MappingMethod())}
	for known, theirs := range providerTypes {
		if theirs == p.Type() {
			in.Type = known
		}
	}
	switch in.Type {
	case GitHub:
		g := p.Github()
		in.ClientID, in.Organizations, in.Teams, in.Hostname = g.ClientID(), g.Organizations(), g.Teams(), g.Hostname()
	case GitLab:
		in.ClientID, in.URL = p.Gitlab().ClientID(), p.Gitlab().URL()
	case Google:
		in.ClientID, in.HostedDomain = p.Google().ClientID(), p.Google().HostedDomain()
	case LDAP:
		l, a := p.LDAP(), p.LDAP().Attributes()
		in.URL, in.BindDN, in.Insecure = l.URL(), l.BindDN(), l.Insecure()
		in.Attributes = UserFacts{ID: a.ID(), Email: a.Email(), Name: a.Name(), PreferredUsername: a.PreferredUsername()}
	case OpenID:
		o, c := p.OpenID(), p.OpenID().Claims()
		in.ClientID, in.Issuer, in.ExtraScopes, in.ExtraAuthorizeParameters = o.ClientID(), o.Issuer(), o.ExtraScopes(), o.ExtraAuthorizeParameters()
		in.Claims = UserFacts{Email: c.Email(), Name: c.Name(), PreferredUsername: c.PreferredUsername(), Groups: c.Groups()}
	}
	return in
}

// LiveMembers lists the users of one of a cluster's groups.
func (c *Client) LiveMembers(ctx context.Context, cluster, group string) (names []string, err error) {
	users, err := listAll(func(page, size int) (*cmv1.UsersListResponse, error) {
		return Member{c}.users(MemberIn{Cluster: cluster, Group: group}).List().Page(page).Size(size).SendContext(ctx)
	})
	for _, user := range users {
		names = append(names, user.ID())
	}
	slices.Sort(names)
	return names, err
}
