package reliability

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	dnsZone    = azureGroups + "rg-dns/providers/Microsoft.Network/dnsZones/example.org"
	dnsVersion = "2018-05-01"
	// basePool is the pool that the cluster is created with. The service gives that pool a different name.
	basePool = "base"
)

var (
	// In these tests, the user's tags have no punctuation, unlike the tags of shiftwiz and the services.
	usersTag      = regexp.MustCompile(`^[A-Za-z]+$`)
	taggableTypes = []string{"role", "policy", "oidc-provider", "bucket", "secret", "resource-group", "virtual-network", "aro-cluster"}
	zoneSuffix    = regexp.MustCompile(`-\d$`)
	serviceName   = regexp.MustCompile(`^workers?$`)
)

type listOf[T any] struct{ Items []T }

// liveFacts reads the facts from the services.
func (o outsider) liveFacts(s spec.Spec) (f facts) {
	o.tags(&f, s.Name)
	if s.Kind == spec.KindRoleConfig {
		return f
	}
	o.controllers(&f, s)
	if s.Product == spec.ARO {
		return f
	}
	call := o.inOCM()
	get := func(path string) string { return call(http.MethodGet, path, "") }
	f.ofCluster(get)
	f.ofPools(get, s.Product)
	if s.Version != "" {
		f.ofVersions(get, s.Product)
	}
	f.ofAccess(get)
	return f
}

// tags adds the user's tags. If only some of the run's resources have a tag, the fact also names those resources.
func (o outsider) tags(f *facts, run string) {
	holders, all := map[string][]string{}, 0
	for _, r := range o.Resources("") {
		if r.Tags["shiftwiz-name"] != run || !slices.Contains(taggableTypes, r.Type) {
			continue
		}
		all++
		for key, value := range r.Tags {
			if usersTag.MatchString(key) {
				holders[key+"="+value] = append(holders[key+"="+value], r.Name)
			}
		}
	}
	for tag, names := range holders {
		if len(names) < all {
			tag += fmt.Sprint(" on ", names)
		}
		f.add("tag", tag)
	}
}

func selectorText(selector *metav1.LabelSelector) string {
	return strings.TrimPrefix(metav1.FormatLabelSelector(selector), "<none>")
}

func (o outsider) controllers(f *facts, s spec.Spec) {
	for _, c := range decoded[listOf[struct {
		Metadata struct{ Name string }
		Spec     struct {
			Domain                           string
			Replicas                         int
			RouteSelector, NamespaceSelector *metav1.LabelSelector
			DefaultCertificate               struct{ Name string }
			EndpointPublishingStrategy       struct{ LoadBalancer struct{ Scope string } }
		}
	}]](o.inCluster(http.MethodGet, controllersPath, "")).Items {
		at, standard := "ingress "+c.Metadata.Name+" ", c.Metadata.Name == spec.DefaultIngress
		if standard && s.Product != spec.ARO {
			continue
		}
		f.add(at+"visibility", visibility(c.Spec.EndpointPublishingStrategy.LoadBalancer.Scope))
		f.add(at+"routes", selectorText(c.Spec.RouteSelector))
		f.add(at+"namespaces", selectorText(c.Spec.NamespaceSelector))
		f.add(at+"certificate", c.Spec.DefaultCertificate.Name)
		if standard {
			continue
		}
		f.add(at+"replicas", c.Spec.Replicas)
		f.add(at+"domain", c.Spec.Domain)
		f.add(at+"is in DNS", s.Product == spec.ARO && o.inDNS(c.Metadata.Name, c.Spec.Domain))
	}
}

// inDNS reports whether a profile's record has the address of its router.
func (o outsider) inDNS(profile, domain string) bool {
	record := dnsZone + "/A/*." + strings.TrimSuffix(domain, ".example.org")
	if !strings.Contains(strings.ToLower(fmt.Sprint(o.Inventory())), strings.ToLower(record)+" ") {
		return false
	}
	router := decoded[struct {
		Status struct {
			LoadBalancer struct{ Ingress []struct{ IP string } }
		}
	}](o.inCluster(http.MethodGet, "/api/v1/namespaces/openshift-ingress/services/router-"+profile, ""))
	address := router.Status.LoadBalancer.Ingress[0].IP
	return strings.Contains(o.inARM(http.MethodGet, record, dnsVersion, ""), `[{"ipv4Address":"`+address+`"}]`)
}

func visibility(scope string) spec.Visibility {
	if strings.EqualFold(scope, "internal") {
		return spec.Private
	}
	return spec.Public
}

func (f *facts) ofCluster(get func(path string) string) {
	cluster := decoded[struct {
		Proxy      map[string]string
		Bundle     string                 `json:"additional_trust_bundle"`
		Protection struct{ Enabled bool } `json:"delete_protection"`
	}](get(""))
	f.add("protected", cluster.Protection.Enabled)
	f.add("has a trust bundle", cluster.Bundle != "")
	f.add("proxy http", cluster.Proxy["http_proxy"])
	f.add("proxy https", cluster.Proxy["https_proxy"])
	for entry := range strings.SplitSeq(cluster.Proxy["no_proxy"], ",") {
		// The service adds the cluster's own names and ranges.
		if strings.HasSuffix(entry, ".example.org") {
			f.add("no proxy for", entry)
		}
	}
	standard := decoded[listOf[struct {
		Listening string
		Routes    map[string]string `json:"route_selectors"`
	}]](get("/ingresses")).Items[0]
	f.add("ingress default visibility", visibility(standard.Listening))
	for key, value := range standard.Routes {
		f.add("ingress default routes", key+" notin ("+value+")")
	}
}

// ofVersions adds a single fact if the control plane and all node pools have the same version.
func (f *facts) ofVersions(get func(path string) string, product spec.Product) {
	type versioned struct {
		Version struct {
			ID string `json:"raw_id"`
		}
	}
	all := []versioned{decoded[versioned](get(""))}
	if product == spec.ROSAHCP {
		all = append(all, decoded[listOf[versioned]](get("/node_pools")).Items...)
	}
	for _, each := range slices.Compact(all) {
		f.add("version", each.Version.ID)
	}
}

// ofPools sums the sizes of a pool's node pools. Any other difference between them becomes an additional fact.
func (f *facts) ofPools(get func(path string) string, product spec.Product) {
	path, sizes := "/machine_pools", map[string][3]int{}
	if product == spec.ROSAHCP {
		path = "/node_pools"
	}
	seen := map[string]facts{}
	for _, pool := range decoded[listOf[struct {
		ID          string
		Replicas    int
		Autoscaling map[string]any
		Labels      map[string]string
		Taints      []spec.Taint
		Type        string `json:"instance_type"`
		AWS         struct {
			Type string `json:"instance_type"`
		} `json:"aws_node_pool"`
	}]](get(path)).Items {
		name := serviceName.ReplaceAllString(zoneSuffix.ReplaceAllString(pool.ID, ""), basePool)
		bound := func(key string) int {
			value, _ := cmp.Or(pool.Autoscaling[key], pool.Autoscaling[key+"s"]).(float64)
			return int(value)
		}
		size := sizes[name]
		sizes[name] = [3]int{size[0] + pool.Replicas, size[1] + bound("min_replica"), size[2] + bound("max_replica")}
		var own facts
		own.add("pool "+name+" machines", pool.Type+pool.AWS.Type)
		own.addEach("pool "+name+" label", pool.Labels)
		for _, taint := range pool.Taints {
			own.add("pool "+name+" taint", taint)
		}
		if first, later := seen[name]; later {
			f.add("pool "+pool.ID+" differs from the first", differences(own, first))
		} else {
			seen[name], *f = own, append(*f, own...)
		}
	}
	for name, size := range sizes {
		f.add("pool "+name+" size", fmt.Sprint(size[0], size[1], size[2]))
	}
}

type providerBlock struct {
	Client               string   `json:"client_id"`
	Bind                 string   `json:"bind_dn"`
	Scopes               []string `json:"extra_scopes"`
	Organizations, Teams []string
	Hostname, CA, URL    string
	Insecure             bool
	Attributes, Claims   map[string][]string
}

func (f *facts) ofAccess(get func(path string) string) {
	for _, group := range []string{spec.ClusterAdmins, spec.DedicatedAdmins} {
		for _, user := range decoded[listOf[struct{ ID string }]](get("/groups/" + group + "/users")).Items {
			f.add("member of "+group, user.ID)
		}
	}
	for _, p := range decoded[listOf[struct {
		ID, Name               string
		Mapping                string `json:"mapping_method"`
		HTPasswd, GitHub, LDAP *providerBlock
		OpenID                 *providerBlock `json:"open_id"`
	}]](get("/identity_providers")).Items {
		at, block := "provider "+p.Name+" ", cmp.Or(p.HTPasswd, p.GitHub, p.LDAP, p.OpenID)
		for what, value := range map[string]any{"mapping": p.Mapping, "client": block.Client,
			"bind": block.Bind, "scopes": inOrder(block.Scopes),
			"organizations": inOrder(block.Organizations), "teams": inOrder(block.Teams), "hostname": block.Hostname,
			"certificates": strings.TrimSpace(block.CA), "url": block.URL, "insecure": block.Insecure,
			"email": slices.Concat(block.Attributes["email"], block.Claims["email"]), "groups": block.Claims["groups"]} {
			f.add(at+what, value)
		}
		if p.HTPasswd != nil {
			for _, user := range decoded[listOf[struct{ Username string }]](get("/identity_providers/" + p.ID + "/htpasswd_users")).Items {
				f.add(at+"user", user.Username)
			}
		}
	}
}
