package ocm

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// forImport reads a whole spec. A part that no spec can describe is left out, and so left alone.
func (i *inspection) forImport(ctx context.Context, named []ocm.LiveCluster) {
	if !i.importable(named) {
		return
	}
	if len(provision.AppendTagged(nil, "", "", "", i.cluster.Properties)) > 0 {
		i.check.Warn("shiftwiz made this cluster; to own it again, with its roles and network, use `shiftwiz recover -f FILE` instead")
	}
	standard, protected, providers := about(ctx, i, i.ocm.LiveIngress), about(ctx, i, i.ocm.Protected), about(ctx, i, i.ocm.LiveProviders)
	members := map[string]func() ([]string, error){}
	for _, group := range []string{spec.ClusterAdmins, spec.DedicatedAdmins} {
		members[group] = about(ctx, i, func(ctx context.Context, id string) ([]string, error) { return i.ocm.LiveMembers(ctx, id, group) })
	}
	i.cluster.In.AccessKey = ""
	first, others := i.splitDefault(i.livePools(ctx))
	i.readCluster("")
	i.Spec.Roles.Existing, i.Spec.Pools = rolesOf(i.cluster.In), first
	i.readPools(others)
	i.readProxy()

	if on, err := protected(); !i.check.Fail("read the delete protection", err) && on {
		i.Spec.DeleteProtection = &on
	}
	if in, err := standard(); !i.check.Fail("read the default ingress", err) {
		i.Spec.Ingress = []spec.Ingress{{Name: spec.DefaultIngress, Visibility: spec.Visibility(in.Visibility), RouteSelector: in.RouteSelector}}
	}
	all, err := providers()
	i.check.Fail("list the identity providers", err)
	for _, p := range all {
		i.take("the identity provider "+p.Name, "identityProviders", func(s *spec.Spec) {
			s.IdentityProviders = append(s.IdentityProviders, specProvider(s.Name, p))
		})
	}
	for _, group := range slices.Sorted(maps.Keys(members)) {
		// A cluster lacks a group until its owner turns that on.
		if users, err := members[group](); !provision.Is(err, provision.Missing) && !i.check.Fail("list "+group, err) && len(users) > 0 {
			i.take("the group "+group, "groups", func(s *spec.Spec) {
				groups := map[string][]string{group: users}
				maps.Copy(groups, s.Groups)
				s.Groups = groups
			})
		}
	}
}

func (i *inspection) importable(named []ocm.LiveCluster) bool {
	name, problem, fix := i.Typed.Name, "", ""
	if len(named) > 0 {
		i.cluster = named[0]
	}
	switch c := i.cluster; {
	case len(named) == 0:
		problem, fix = "there is no cluster "+name+" that you can see", "check the name and the sign-in; without a name, import lists the clusters"
	case len(named) > 1:
		problem, fix = "several organizations that you can see have a cluster "+name, "sign in as a member of the one"
	case c.Foreign != "":
		problem, fix = name+" "+c.Foreign, "shiftwiz has no spec for such a cluster"
	case productOf(c) != i.Typed.Product:
		problem, fix = name+" is "+productOf(c).Title(), "give --product "+string(productOf(c))
	case !c.Ready():
		problem, fix = name+" is in the state "+c.State, "import it once it is ready"
	case c.In.InstallerRole != "" && c.In.OIDCID == "":
		problem, fix = name+" has an issuer of its own, and no OIDC config", "shiftwiz has no spec for such a cluster"
	default:
		return true
	}
	i.check.Problems.Add("", problem, fix)
	return false
}

// take adds a part to the spec, unless that breaks a rule of the key.
func (i *inspection) take(what, key string, add func(*spec.Spec)) {
	with := i.Spec
	add(&with)
	if why := unfit(with, key); why != "" {
		i.check.Warn(fmt.Sprintf("%s is left out of the spec, and left alone (%s)", what, why))
		return
	}
	i.Spec = with
}

// splitDefault makes one pool of the node pools that came with a cluster in several zones, if they are still alike.
// Their numbers say nothing of their zones, so they are found as a default pool's are, by subnet.
func (i *inspection) splitDefault(live []ocm.LivePool) (first []spec.Pool, others []ocm.LivePool) {
	var shares []ocm.LivePool
	for _, pool := range live {
		if spec.KeptForDefaultPool(i.Typed.Product, pool.ID) {
			shares = append(shares, pool)
		} else {
			others = append(others, pool)
		}
	}
	slices.SortFunc(shares, func(a, b ocm.LivePool) int { return slices.Compare(a.Zones, b.Zones) })
	if i.cluster.In.FirstPoolName = ""; len(shares) < 2 || len(shares) != len(i.cluster.In.Zones) || !spread(shares) {
		return nil, live
	}
	pool := specPool(defaultNodePool, shares...)
	pool.Zones, i.cluster.In.FirstPoolName = nil, pool.Name
	return []spec.Pool{pool}, others
}

const defaultNodePool = "workers"

// spread reports whether one pool of a spec would have just these node pools, in this order.
func spread(shares []ocm.LivePool) bool {
	pool := specPool("", shares...)
	zones := slices.Compact(sorted(pool.Zones))
	for at, share := range shares {
		if len(zones) != len(shares) || !slices.Equal(share.Zones, zones[at:at+1]) ||
			!reflect.DeepEqual(workers(pool, at, len(shares)), workers(specPool("", share), 0, 1)) {
			return false
		}
	}
	return true
}

func (i *inspection) readPools(live []ocm.LivePool) {
	for len(live) > 0 {
		pool, count := i.nextPool(live)
		if live = live[count:]; !i.Spec.OwnAccount() || slices.Equal(sorted(pool.Zones), i.Spec.Network.Zones) {
			pool.Zones = nil
		}
		// The service's own pool leads, so that the spec also serves to make a cluster anew.
		at := len(i.Spec.Pools)
		if pool.Name == ocm.DefaultMachinePoolID || pool.Name == defaultNodePool {
			at = 0
		}
		i.take("the pool "+pool.Name, "pools[", func(s *spec.Spec) { s.Pools = slices.Insert(slices.Clone(s.Pools), at, pool) })
	}
	if len(i.Spec.Pools) == 0 && len(i.check.Problems) == 0 {
		i.check.Problems.Add("pools", "the cluster has no pool that a spec can describe", "add one with the service's own tools")
	}
}

// nextPool takes the first of the live pools, with those that follow it if a pool over several zones would have just these.
func (i *inspection) nextPool(live []ocm.LivePool) (spec.Pool, int) {
	name, numbered := strings.CutSuffix(live[0].ID, "-0")
	for count := min(len(live), len(i.Spec.Network.Zones)); numbered && count > 1 && i.Spec.Offering().Hosted; count-- {
		same := spread(live[:count]) && !spec.KeptForDefaultPool(spec.ROSAHCP, live[0].ID)
		for at, share := range live[:count] {
			same = same && share.ID == spec.NodePoolName(name, at, count)
		}
		if same {
			return specPool(name, live[:count]...), count
		}
	}
	return specPool(live[0].ID, live[0]), 1
}

// readProxy keeps only the place for a password. The trust bundle is masked, so the spec has no opinion of it.
func (i *inspection) readProxy() {
	c := i.cluster
	address := func(text string) spec.ProxyURL { return spec.ParseProxyURL(spec.ParseProxyURL(text).String()) }
	proxy := spec.Proxy{HTTP: address(c.HTTPProxy), HTTPS: address(c.HTTPSProxy)}
	if proxy.Forwards() {
		proxy.NoProxy = slices.Compact(sorted(c.NoProxy))
		i.take("the proxy", "network.proxy", func(s *spec.Spec) { s.Network.Proxy = proxy })
	}
	if c.TrustBundle {
		i.check.Warn("the service does not show the trust bundle, so it is left out of the spec, and left alone")
	}
}

// specProvider names a variable in place of a secret, which the service does not show. While that is unset, the secret stays as it is.
func specProvider(cluster string, in ocm.IdentityProviderIn) spec.IdentityProvider {
	p := spec.IdentityProvider{Name: in.Name, MappingMethod: spec.MappingMethod(in.MappingMethod)}
	secret := spec.Secret{Env: strings.ToUpper(strings.ReplaceAll(cluster+"_"+in.Name, "-", "_")) + "_SECRET"}
	switch in.Type {
	case ocm.HTPasswd:
		p.HTPasswd = &spec.HTPasswd{Users: converted(slices.Sorted(maps.Keys(in.Users)), func(name string) spec.User { return spec.User{Name: name} })}
	case ocm.GitHub:
		p.GitHub = &spec.GitHub{ClientID: in.ClientID, ClientSecret: secret, Organizations: in.Organizations, Teams: in.Teams, Hostname: in.Hostname}
	case ocm.GitLab:
		p.GitLab = &spec.GitLab{ClientID: in.ClientID, ClientSecret: secret, URL: in.URL}
	case ocm.Google:
		p.Google = &spec.Google{ClientID: in.ClientID, ClientSecret: secret, HostedDomain: in.HostedDomain}
	case ocm.LDAP:
		a := in.Attributes
		p.LDAP = &spec.LDAP{URL: in.URL, BindDN: in.BindDN, Insecure: in.Insecure,
			Attributes: spec.LDAPAttributes{ID: a.ID, Email: a.Email, Name: a.Name, PreferredUsername: a.PreferredUsername}}
		if in.BindDN != "" {
			p.LDAP.BindPassword = secret
		}
	case ocm.OpenID:
		c := in.Claims
		p.OpenID = &spec.OpenID{ClientID: in.ClientID, ClientSecret: secret, Issuer: in.Issuer, ExtraScopes: in.ExtraScopes, ExtraAuthorizeParameters: in.ExtraAuthorizeParameters,
			Claims: spec.Claims{Email: c.Email, Name: c.Name, PreferredUsername: c.PreferredUsername, Groups: c.Groups}}
	}
	return p
}
