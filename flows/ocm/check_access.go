package ocm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// readAccess reads the secrets and certificates of the resolved spec's proxy and identity providers.
func (f *preflight) readAccess(ctx context.Context) flows.Check {
	if f.spec.Network.Proxy.IsZero() && len(f.spec.IdentityProviders) == 0 {
		return flows.Check{}
	}
	check := flows.Check{Name: "Secrets and certificates"}
	f.proxy = f.readProxy(&check)
	exists := f.userLookup(ctx, &check)
	for i, p := range f.spec.IdentityProviders {
		f.providers = append(f.providers, f.readProvider(&check, fmt.Sprintf("identityProviders[%d].", i), p, exists))
	}
	return check
}

// userLookup asks the service once, and only if it is called.
func (f *preflight) userLookup(ctx context.Context, check *flows.Check) func(provider, user string) bool {
	live := sync.OnceValue(func() []ocm.IdentityProviderIn {
		cluster := f.Run.Nodes[clusterNode(f.spec.Name)].CloudID
		if cluster == "" {
			return nil
		}
		all, err := provision.Read(ctx, func(ctx context.Context) ([]ocm.IdentityProviderIn, error) { return f.ocm.LiveProviders(ctx, cluster) })
		// The plan reports a cluster that has vanished.
		if !provision.Is(err, provision.Missing) {
			check.Fail("list the identity providers", err)
		}
		return all
	})
	return func(provider, user string) bool {
		return slices.ContainsFunc(live(), func(p ocm.IdentityProviderIn) bool { return p.Name == provider && p.Users[user] != "" })
	}
}

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

func proxyURLs(p spec.Proxy) map[string]spec.ProxyURL {
	return map[string]spec.ProxyURL{"http": p.HTTP, "https": p.HTTPS}
}

// sentProxy is what the service was last sent.
func (f *preflight) sentProxy() ocm.ProxySettings {
	if _, sent, ok := provision.Stored(f.Run.Nodes[proxyNode(f.spec.Name)], ocm.Proxy{}); ok {
		return sent
	}
	if _, cluster, _ := provision.Stored(f.Run.Nodes[clusterNode(f.spec.Name)], ocm.Cluster{}); cluster.Proxy != nil {
		return *cluster.Proxy
	}
	return ocm.ProxySettings{}
}

func (f *preflight) readProxy(check *flows.Check) ocm.ProxySettings {
	p, sent := f.spec.Network.Proxy, f.sentProxy()
	return ocm.ProxySettings{
		HTTP: p.HTTP.Bare(), HTTPPassword: f.holdProxyPassword(check, "http", sent.HTTPPassword),
		HTTPS: p.HTTPS.Bare(), HTTPSPassword: f.holdProxyPassword(check, "https", sent.HTTPSPassword),
		NoProxy: sorted(p.NoProxy), TrustBundle: f.holdCertificates(check, "network.proxy.trustBundleFile", p.TrustBundleFile, sent.TrustBundle),
	}
}

// holdProxyPassword keeps a URL's password in a file of the run, since the stored spec lacks it.
func (f *preflight) holdProxyPassword(check *flows.Check, key string, delivered ocm.Mark) ocm.Mark {
	password, needed := proxyURLs(f.spec.Network.Proxy)[key].Password()
	if !needed {
		return ""
	}
	return f.hold(check, source{"network.proxy." + key, "write it in the URL, and apply the file", func() (state.Secret, error) {
		if password != "" {
			f.secrets[flows.ProxyFile(key)] = state.NewSecret(password)
			return state.NewSecret(password), nil
		}
		stored, err := f.Home.Secret(f.spec.Name, flows.ProxyFile(key))
		if err == nil && stored.Reveal() == "" {
			err = errors.New("the run does not have this URL's password")
		}
		return stored, err
	}, delivered})
}

func users(p spec.IdentityProvider) []spec.User {
	if p.HTPasswd == nil {
		return nil
	}
	return p.HTPasswd.Users
}

func (f *preflight) readProvider(check *flows.Check, at string, p spec.IdentityProvider, exists func(provider, user string) bool) ocm.IdentityProviderIn {
	_, sent, _ := provision.Stored(f.Run.Nodes[providerNode(p.Name)], ocm.IdentityProvider{})
	in := ocm.IdentityProviderIn{Name: p.Name, MappingMethod: string(p.MappingMethod)}
	var secret spec.Secret
	var ca spec.Path
	secretKey := ".clientSecret"
	switch {
	case p.HTPasswd != nil:
		in.Type, in.Users = ocm.HTPasswd, map[string]ocm.Mark{}
	case p.GitHub != nil:
		in.Type, in.ClientID, secret, ca = ocm.GitHub, p.GitHub.ClientID, p.GitHub.ClientSecret, p.GitHub.CAFile
		in.Organizations, in.Teams, in.Hostname = sorted(p.GitHub.Organizations), sorted(p.GitHub.Teams), p.GitHub.Hostname
	case p.GitLab != nil:
		in.Type, in.ClientID, in.URL, secret, ca = ocm.GitLab, p.GitLab.ClientID, p.GitLab.URL, p.GitLab.ClientSecret, p.GitLab.CAFile
	case p.Google != nil:
		in.Type, in.ClientID, in.HostedDomain, secret = ocm.Google, p.Google.ClientID, p.Google.HostedDomain, p.Google.ClientSecret
	case p.LDAP != nil:
		l, a := p.LDAP, p.LDAP.Attributes
		in.Type, in.URL, in.BindDN, in.Insecure, secret, secretKey, ca = ocm.LDAP, l.URL, l.BindDN, l.Insecure, l.BindPassword, ".bindPassword", l.CAFile
		in.Attributes = ocm.UserFacts{ID: a.ID, Email: a.Email, Name: a.Name, PreferredUsername: a.PreferredUsername}
	case p.OpenID != nil:
		o, c := p.OpenID, p.OpenID.Claims
		in.Type, in.ClientID, in.Issuer, secret, ca = ocm.OpenID, o.ClientID, o.Issuer, o.ClientSecret, o.CAFile
		in.Claims = ocm.UserFacts{Email: c.Email, Name: c.Name, PreferredUsername: c.PreferredUsername, Groups: c.Groups}
		in.ExtraScopes, in.ExtraAuthorizeParameters = sorted(o.ExtraScopes), o.ExtraAuthorizeParameters
	}
	at += string(in.Type)
	in.Secret, in.CA = f.holdSecret(check, at+secretKey, secret, sent.Secret), f.holdCertificates(check, at+".caFile", ca, sent.CA)
	for i, user := range users(p) {
		// A password that this home never had is not made anew, since someone logs in with it.
		if unseen := f.Adopting != provision.NotAdopting || sent.Users[user.Name] == ocm.Unseen; unseen && user.Password == (spec.Secret{}) && exists(p.Name, user.Name) {
			in.Users[user.Name] = ocm.Unseen
			continue
		}
		in.Users[user.Name] = f.holdPassword(check, fmt.Sprintf("%s.users[%d].password", at, i), p.Name, user, sent.Users[user.Name])
	}
	return in
}

func (f *preflight) holdPassword(check *flows.Check, key, provider string, user spec.User, delivered ocm.Mark) ocm.Mark {
	return f.hold(check, source{key, "put the password there, or leave the key out to have one made", func() (state.Secret, error) {
		if user.Password == (spec.Secret{}) {
			return f.made(passwordFile(provider, user.Name), newPassword)
		}
		password, err := flows.ReadSecret(user.Password)
		if fault := passwordFault(password.Reveal()); err == nil && fault != "" {
			check.Problems.Add(key, fault, "use 14 to 72 ASCII characters with no space: upper case, lower case, and a digit or symbol")
		}
		return password, err
	}, delivered})
}
