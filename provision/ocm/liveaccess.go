package ocm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// LiveProviders lists a cluster's identity providers. Of what is Delivered they have only the users' names,
// each with Unseen. The type of one that the spec has no block for is empty.
func (c *Client) LiveProviders(ctx context.Context, cluster string) ([]IdentityProviderIn, error) {
	providers, err := c.listProviders(ctx, cluster)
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

// serviceOwned matches the providers and members by which Red Hat's own engineers and software reach a cluster.
var serviceOwned = regexp.MustCompile(`^(OpenShift_SRE$|backplane-cluster-admin$|system:)`)

// UnmanagedProviders lists a cluster's identity providers, each under its name. The engine leaves out those of the spec.
func (c *Client) UnmanagedProviders(ctx context.Context, cluster string) (all []provision.Unmanaged, err error) {
	providers, err := c.listProviders(ctx, cluster)
	for _, provider := range providers {
		if serviceOwned.MatchString(provider.Name()) {
			continue
		}
		detail := fmt.Sprintf("%s identity provider, id %s", cmp.Or(string(liveProvider(cluster, provider).Type), string(provider.Type())), provider.ID())
		all = append(all, provision.Unmanaged{Resource: provider.Name(), Detail: detail, Delete: func(ctx context.Context) error {
			_, err := c.providers(cluster).IdentityProvider(provider.ID()).Delete().SendContext(ctx)
			return err
		}})
	}
	return all, err
}

// UnmanagedMembers lists the users of a group in the same way.
func (c *Client) UnmanagedMembers(ctx context.Context, cluster, group string) (all []provision.Unmanaged, err error) {
	names, err := c.LiveMembers(ctx, cluster, group)
	for _, name := range slices.DeleteFunc(names, serviceOwned.MatchString) {
		all = append(all, provision.Unmanaged{Resource: name, Detail: "member of " + group, Delete: func(ctx context.Context) error {
			_, err := Member{c}.Delete(ctx, bareOp{}, MemberIn{Cluster: cluster, Group: group, User: name})
			return err
		}})
	}
	return all, err
}
