package reliability

import (
	"encoding/json"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// editor makes random valid edits to a spec that sets every size and visibility. It uses few names, so that
// later edits are likely to change, remove and restore what an earlier edit added.
type editor struct {
	*rapid.T
	userFiles
	spec  spec.Spec
	zones int
	// applied is the version of the last revision.
	applied string
}

func pick[T any](e *editor, values ...T) T { return rapid.SampledFrom(values).Draw(e.T, "value") }

func (e *editor) coinFlip() bool { return pick(e, false, true) }

func (e *editor) some(values ...string) []string {
	return slices.DeleteFunc(values, func(string) bool { return e.coinFlip() })
}

func (e *editor) atLeastOne(first string, others ...string) []string {
	if chosen := e.some(append(others, first)...); len(chosen) > 0 {
		return chosen
	}
	return []string{first}
}

func (e *editor) pairs(keys ...string) map[string]string {
	all := map[string]string{}
	for _, key := range e.some(keys...) {
		all[key] = pick(e, "x", "y", "")
	}
	return all
}

func (e *editor) secret() spec.Secret { return spec.Secret{File: string(pick(e, e.secrets[:]...))} }

func (e *editor) certificateFile() spec.Path {
	return pick(e, e.certificates[0], e.certificates[1], "")
}

// entry removes the named entry of a list, or adds it, or changes it.
func entry[T any](e *editor, list []T, named func(T) bool, fresh T, change func(*T)) []T {
	at := slices.IndexFunc(list, named)
	switch {
	case at < 0:
		at, list = len(list), append(list, fresh)
	case pick(e, false, false, true):
		return slices.Delete(list, at, at+1)
	}
	change(&list[at])
	return list
}

// edits lists the edits that the spec's product supports.
func (e *editor) edits() []func() {
	switch s := e.spec; {
	case s.Kind == spec.KindRoleConfig:
		return []func(){e.tags}
	case s.Product == spec.ARO:
		return []func(){e.tags, e.profile, e.defaultProfile}
	case !s.OwnAccount():
		return []func(){e.pool, e.basePool, e.provider, e.members, e.profile, e.defaultProfile, e.protection, e.upgrade}
	default:
		return []func(){e.pool, e.basePool, e.provider, e.members, e.profile, e.defaultProfile, e.protection, e.upgrade, e.proxy}
	}
}

func (e *editor) tags() { e.spec.Tags = e.pairs(pick(e, "team", "Team"), "cost", "flag") }

func (e *editor) protection() { e.spec.DeleteProtection = new(!spec.On(e.spec.DeleteProtection)) }

// versions are each offered as an upgrade from the one before.
var versions = []string{"4.18.9", "4.18.28", "4.19.18", "4.20.10"}

// upgrade moves at most one version beyond the last applied version.
func (e *editor) upgrade() {
	if next := slices.Index(versions, e.applied) + 1; next > 0 && next < len(versions) {
		e.spec.Version = versions[next]
	}
}

func (e *editor) size(pool *spec.Pool, least int) {
	count := least + e.zones*pick(e, 0, 1, 2)
	if pool.Replicas, pool.MinReplicas, pool.MaxReplicas = &count, nil, nil; e.coinFlip() {
		pool.Replicas, pool.MinReplicas, pool.MaxReplicas = nil, new(max(count, e.zones)), new(count+2*e.zones)
	}
}

func (e *editor) taints() (taints []spec.Taint) {
	for _, key := range e.some("gpu", "example.org/batch") {
		taints = append(taints,
			spec.Taint{Key: key, Value: pick(e, "x", "y"), Effect: pick[spec.TaintEffect](e, "NoSchedule", "NoExecute")})
	}
	return taints
}

func (e *editor) pool() {
	name := pick(e, "a", "b")
	fresh := spec.Pool{Name: name, MachineType: map[string]string{"a": "m5.xlarge", "b": "m5.2xlarge"}[name]}
	e.spec.Pools = entry(e, e.spec.Pools, func(p spec.Pool) bool { return p.Name == name }, fresh, func(p *spec.Pool) {
		e.size(p, 0)
		p.Labels, p.Taints = e.pairs("tier", "example.org/team"), e.taints()
	})
}

func (e *editor) basePool() {
	base := &e.spec.Pools[0]
	if e.applied != "" && pick(e, false, false, false, true) {
		// This deletes the cluster's initial pool, or creates a pool with its name again.
		base.Name = map[string]string{basePool: "main", "main": basePool}[base.Name]
	}
	e.size(base, e.spec.MinWorkers(e.zones))
	base.Labels = e.pairs("tier", "example.org/team")
}

func (e *editor) visibility() spec.Visibility { return pick(e, spec.Public, spec.Private) }

func (e *editor) tune(in *spec.Ingress) {
	in.RouteSelector, in.NamespaceSelector = pick(e, "", "type=a", "type notin (a,b)"), pick(e, "", "zone=a")
	in.CertificateSecret = pick(e, "", "default-tls", "internal-tls")
}

func (e *editor) profile() {
	name := pick(e, "one", "two")
	fresh := spec.Ingress{Name: name, Domain: name + ".example.org"}
	e.spec.Ingress = entry(e, e.spec.Ingress, func(in spec.Ingress) bool { return in.Name == name }, fresh, func(in *spec.Ingress) {
		e.tune(in)
		in.Visibility, in.Replicas = e.visibility(), pick(e, nil, new(1), new(3))
	})
}

func (e *editor) defaultProfile() {
	switch in := &e.spec.Ingress[0]; e.spec.Product {
	case spec.ARO:
		if e.tune(in); !e.spec.CustomDomain() {
			in.CertificateSecret = ""
		}
	case spec.ROSAHCP:
		in.Visibility = e.visibility()
	default:
		in.Visibility, in.RouteSelector = e.visibility(), pick(e, "", "type notin (a)", "zone notin (b)")
	}
}

func (e *editor) provider() {
	name := pick(e, "local", "hub", "dir", "sso")
	named := func(p spec.IdentityProvider) bool { return p.Name == name }
	e.spec.IdentityProviders = entry(e, e.spec.IdentityProviders, named, spec.IdentityProvider{}, func(p *spec.IdentityProvider) {
		*p = spec.IdentityProvider{Name: name, MappingMethod: pick[spec.MappingMethod](e, "", "lookup")}
		switch name {
		case "local":
			p.MappingMethod, p.HTPasswd = "", &spec.HTPasswd{}
			for _, user := range e.atLeastOne("ann", "bob") {
				p.HTPasswd.Users = append(p.HTPasswd.Users, spec.User{Name: user, Password: pick(e, e.secret(), spec.Secret{})})
			}
		case "hub":
			p.GitHub = e.github()
		case "dir":
			p.LDAP = &spec.LDAP{URL: "ldap://ldap.example.org/dc=" + pick(e, "a", "b"), Insecure: e.coinFlip(),
				Attributes: spec.LDAPAttributes{Email: e.some("mail", "alias")}}
			if e.coinFlip() {
				p.LDAP.BindDN, p.LDAP.BindPassword = "cn=reader", e.secret()
			}
		case "sso":
			p.OpenID = &spec.OpenID{ClientID: pick(e, "a", "b"), ClientSecret: e.secret(), Issuer: "https://sso.example.org",
				ExtraScopes: e.some("email", "profile"), Claims: spec.Claims{Email: e.atLeastOne("email", "upn"), Groups: e.some("groups")}}
		}
	})
}

func (e *editor) github() *spec.GitHub {
	hub := &spec.GitHub{ClientID: pick(e, "a", "b"), ClientSecret: e.secret(), Organizations: e.some("acme", "other")}
	if len(hub.Organizations) == 0 {
		hub.Teams = e.atLeastOne("acme/sre", "acme/dev")
	}
	if e.coinFlip() {
		hub.Hostname, hub.CAFile = "git.example.org", e.certificateFile()
	}
	return hub
}

func (e *editor) members() {
	e.spec.Groups = map[string][]string{
		spec.ClusterAdmins:   e.some("ann", "bob"),
		spec.DedicatedAdmins: e.some("ann", "first last@example.org"),
	}
	maps.DeleteFunc(e.spec.Groups, func(_ string, users []string) bool { return len(users) == 0 })
}

func (e *editor) proxy() {
	address := func() spec.ProxyURL {
		return spec.ParseProxyURL(pick(e, "", "http://a.example.org:3128",
			"http://me:first@a.example.org:3128", "http://me:second@a.example.org:3128"))
	}
	p := spec.Proxy{HTTP: address(), HTTPS: address(), TrustBundleFile: e.certificateFile()}
	if p.Forwards() {
		p.NoProxy = e.some("a.example.org", ".b.example.org")
	}
	e.spec.Network.Proxy = p
}

func copyOf(s spec.Spec) spec.Spec {
	copied := decoded[spec.Spec](string(flowtest.Must(json.Marshal(s))))
	// A URL's password does not pass through JSON.
	copied.Network.Proxy.HTTP, copied.Network.Proxy.HTTPS = s.Network.Proxy.HTTP, s.Network.Proxy.HTTPS
	return copied
}

func shuffled[T any](e *editor, list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return rapid.Permutation(list).Draw(e.T, "order")
}

// typed returns an equivalent spec: its lists are shuffled, and some values that equal those in before are omitted.
func (e *editor) typed(before spec.Spec) spec.Spec {
	s := copyOf(e.spec)
	for i := range s.Pools {
		pool := &s.Pools[i]
		pool.Taints = shuffled(e, pool.Taints)
		size := func(p spec.Pool) [3]int {
			return [3]int{orZero(p.Replicas), orZero(p.MinReplicas), orZero(p.MaxReplicas)}
		}
		unchanged := func(old spec.Pool) bool { return old.Name == pool.Name && size(old) == size(*pool) }
		if slices.ContainsFunc(before.Pools, unchanged) && e.coinFlip() {
			pool.MachineType, pool.Replicas, pool.MinReplicas, pool.MaxReplicas = "", nil, nil, nil
		}
	}
	for i, in := range s.Ingress {
		unchanged := func(old spec.Ingress) bool { return old.Name == in.Name && old.Visibility == in.Visibility }
		if slices.ContainsFunc(before.Ingress, unchanged) && e.coinFlip() {
			s.Ingress[i].Visibility = ""
		}
	}
	setsNothing := func(in spec.Ingress) bool { return in == spec.Ingress{Name: spec.DefaultIngress} }
	s.Ingress = shuffled(e, slices.DeleteFunc(s.Ingress, setsNothing))
	for _, p := range s.IdentityProviders {
		switch {
		case p.HTPasswd != nil:
			p.HTPasswd.Users = shuffled(e, p.HTPasswd.Users)
		case p.GitHub != nil:
			p.GitHub.Organizations, p.GitHub.Teams = shuffled(e, p.GitHub.Organizations), shuffled(e, p.GitHub.Teams)
		case p.OpenID != nil:
			p.OpenID.ExtraScopes = shuffled(e, p.OpenID.ExtraScopes)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(s.Groups)) {
		s.Groups[group] = shuffled(e, s.Groups[group])
	}
	s.IdentityProviders = shuffled(e, s.IdentityProviders)
	s.Network.Subnets, s.Network.Proxy.NoProxy = shuffled(e, s.Network.Subnets), shuffled(e, s.Network.Proxy.NoProxy)
	if len(s.Pools) > 1 {
		s.Pools = append(s.Pools[:1], shuffled(e, s.Pools[1:])...)
	}
	return s
}
