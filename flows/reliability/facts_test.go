package reliability

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// facts has one line for each setting that can change in place. The tests compare a spec's facts with the services' facts.
type facts []string

// add omits a value that is not set.
func (f *facts) add(what string, value any) {
	if text := fmt.Sprint(value); !slices.Contains([]string{"", "0", "false", "[]"}, text) {
		*f = append(*f, what+": "+text)
	}
}

func (f *facts) addEach(what string, values map[string]string) {
	for key, value := range values {
		f.add(what, key+"="+value)
	}
}

func orZero(n *int) int { return *cmp.Or(n, new(0)) }

func inOrder(values []string) []string { return slices.Sorted(slices.Values(values)) }

func contents(path spec.Path) string {
	if path == "" {
		return ""
	}
	return strings.TrimSpace(string(flowtest.Must(os.ReadFile(string(path)))))
}

// wantedFacts returns the facts of a spec that sets every size and visibility.
func wantedFacts(s spec.Spec) (f facts) {
	f.addEach("tag", s.Tags)
	for _, in := range s.Ingress {
		at := "ingress " + in.Name + " "
		f.add(at+"visibility", in.Visibility)
		f.add(at+"routes", in.RouteSelector)
		f.add(at+"namespaces", in.NamespaceSelector)
		f.add(at+"certificate", in.CertificateSecret)
		f.add(at+"replicas", orZero(in.Replicas))
		f.add(at+"domain", in.Domain)
		f.add(at+"is in DNS", s.Product == spec.ARO && in.Domain != "")
	}
	if s.Product == spec.ARO {
		return f
	}
	f.add("protected", spec.On(s.DeleteProtection))
	f.add("version", s.Version)
	for _, pool := range s.Pools {
		at := "pool " + pool.Name + " "
		f.add(at+"machines", pool.MachineType)
		f.add(at+"size", fmt.Sprint(orZero(pool.Replicas), orZero(pool.MinReplicas), orZero(pool.MaxReplicas)))
		f.addEach(at+"label", pool.Labels)
		for _, taint := range pool.Taints {
			f.add(at+"taint", taint)
		}
	}
	for group, users := range s.Groups {
		for _, user := range users {
			f.add("member of "+group, user)
		}
	}
	f.ofProxy(s.Network.Proxy)
	for _, p := range s.IdentityProviders {
		f.ofProvider(p)
	}
	return f
}

func (f *facts) ofProxy(p spec.Proxy) {
	for key, address := range map[string]spec.ProxyURL{"http": p.HTTP, "https": p.HTTPS} {
		password, _ := address.Password()
		f.add("proxy "+key, strings.Replace(address.String(), "[redacted]", password, 1))
	}
	for _, entry := range p.NoProxy {
		f.add("no proxy for", entry)
	}
	f.add("has a trust bundle", p.TrustBundleFile != "")
}

func (f *facts) ofProvider(p spec.IdentityProvider) {
	at := "provider " + p.Name + " "
	f.add(at+"mapping", cmp.Or(p.MappingMethod, "claim"))
	switch {
	case p.HTPasswd != nil:
		for _, user := range p.HTPasswd.Users {
			f.add(at+"user", user.Name)
		}
	case p.GitHub != nil:
		f.add(at+"client", p.GitHub.ClientID)
		f.add(at+"organizations", inOrder(p.GitHub.Organizations))
		f.add(at+"teams", inOrder(p.GitHub.Teams))
		f.add(at+"hostname", p.GitHub.Hostname)
		f.add(at+"certificates", contents(p.GitHub.CAFile))
	case p.LDAP != nil:
		f.add(at+"url", p.LDAP.URL)
		f.add(at+"bind", p.LDAP.BindDN)
		f.add(at+"insecure", p.LDAP.Insecure)
		f.add(at+"email", p.LDAP.Attributes.Email)
	case p.OpenID != nil:
		f.add(at+"client", p.OpenID.ClientID)
		f.add(at+"scopes", inOrder(p.OpenID.ExtraScopes))
		f.add(at+"email", p.OpenID.Claims.Email)
		f.add(at+"groups", p.OpenID.Claims.Groups)
	}
}

// mismatches lists how the services differ from a spec plus the facts that others have added.
func (w *world) mismatches(s spec.Spec, theirs ...string) []string {
	wrong := differences(outsider{w}.liveFacts(s), append(wantedFacts(s), theirs...))
	for _, p := range s.IdentityProviders {
		for _, user := range cmp.Or(p.HTPasswd, &spec.HTPasswd{}).Users {
			password := contents(spec.Path(user.Password.File))
			if password != "" && !flowtest.Must(w.box.CanLogIn(s.Name, user.Name, password)) {
				wrong = append(wrong, user.Name+" cannot log in with the spec's password")
			}
		}
	}
	return wrong
}
