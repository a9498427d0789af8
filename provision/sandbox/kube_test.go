package sandbox_test

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	kubeerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// api is client-go, connected to a cluster.
type api struct {
	*client
	controllers, services dynamic.ResourceInterface
}

func (c *client) reach(config *rest.Config) api {
	config.Dial, config.Proxy, config.QPS = c.connection.Dial, http.ProxyURL(nil), -1
	if config.CAData == nil {
		config.CAData = c.connection.Roots()
	}
	d := must(dynamic.NewForConfig(config))
	return api{
		c, d.Resource(schema.GroupVersionResource{Group: "operator.openshift.io", Version: "v1",
			Resource: "ingresscontrollers"}).Namespace("openshift-ingress-operator"),
		d.Resource(schema.GroupVersionResource{Version: "v1", Resource: "services"}).Namespace("openshift-ingress"),
	}
}

func (c *client) inside() api {
	return c.reach(must(clientcmd.RESTConfigFromKubeConfig(must(c.Kubeconfig("demo")))))
}

func (s aroScene) adminConfig() *rest.Config {
	encoded := s.arm("POST", aroClusters+"demo/listAdminCredentials", "").at("kubeconfig")
	return must(clientcmd.RESTConfigFromKubeConfig(must(base64.StdEncoding.DecodeString(encoded))))
}

func controller(name, patch string) *unstructured.Unstructured {
	base := `{"apiVersion": "operator.openshift.io/v1", "kind": "IngressController", "metadata": {"name": "` + name +
		`"}, "spec": {"domain": "x.example.org"}}`
	object := &unstructured.Unstructured{}
	check(json.Unmarshal(merge([]byte(base), []byte(patch)), object))
	return object
}

func scoped(scope string) string {
	return `"spec": {"endpointPublishingStrategy": {"type": "LoadBalancerService", "loadBalancer": {"scope": "` + scope + `"}}}`
}

func (a api) apply(manager string, force bool, patch string) error {
	return errOf(a.controllers.Apply(a.Context(), "extra", controller("extra", "{"+patch+"}"),
		metav1.ApplyOptions{FieldManager: manager, Force: force}))
}

func (a api) get(name string) answer {
	return answer{body: must(json.Marshal(must(a.controllers.Get(a.Context(), name, metav1.GetOptions{}))))}
}

func (a api) address(kind string) string {
	return answer{body: must(json.Marshal(must(a.services.Get(a.Context(), "router-extra",
		metav1.GetOptions{}))))}.at("status.loadBalancer.ingress.0." + kind)
}

func (a api) probe() error { return errOf(a.controllers.List(a.Context(), metav1.ListOptions{})) }

func TestWhoCanReachAClustersAPI(t *testing.T) {
	scene := func(properties string) aroScene {
		s := startAzure(t, instant).prepareARO()
		s.create(properties)
		check(s.inside().probe())
		return s
	}
	public := scene("")
	check(public.reach(public.adminConfig()).probe())
	public.want(kubeerrors.IsUnauthorized(public.reach(rest.AnonymousClientConfig(public.adminConfig())).probe()), true)

	private := scene(privateARO)
	private.want(errors.Is(private.reach(private.adminConfig()).probe(), os.ErrDeadlineExceeded), true)

	custom := scene(`"clusterProfile": {"domain": "demo.example.org"}`)
	_, unresolved := errors.AsType[*net.DNSError](custom.reach(custom.adminConfig()).probe())
	ip := custom.arm("GET", aroClusters+"demo", "").at("properties.apiserverProfile.ip")
	custom.arm("PUT", publicZone+"/A/api.demo", `{"properties": {"TTL": 60, "ARecords": [{"ipv4Address": "`+ip+`"}]}}`)
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](custom.reach(custom.adminConfig()).probe())
	custom.want([]bool{unresolved, untrusted}, []bool{true, true})

	public.createCluster(public.prepare(), "{}")
	for name, problem := range map[string]string{"demo": "ambiguous", "none": "no cluster"} {
		if _, err := public.Kubeconfig(name); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want it to say %q", err, problem)
		}
	}
}

func TestDialPassesLoopbackAndResolvesNoName(t *testing.T) {
	c, server := start(t, instant), httptest.NewServer(nil)
	defer server.Close()
	address := server.Listener.Addr().String()
	check(must(c.connection.Dial(t.Context(), "tcp", address)).Close())
	if _, err := c.connection.Dial(t.Context(), "tcp", strings.Replace(address, "127.0.0.1", "localhost", 1)); err == nil {
		t.Error("a name was resolved")
	}
}

func TestAServedSandboxAlsoServesTLS(t *testing.T) {
	c := start(t, instant)
	ctx, stop := context.WithCancel(t.Context())
	check(c.Serve(ctx, func(string) {
		defer stop()
		s := c.at(frozen).azure().prepareARO()
		s.want(s.ending(s.create("")), "Succeeded")
		check(s.reach(s.adminConfig()).probe())
	}))
}

func TestServerSideApply(t *testing.T) {
	s := startAzure(t, instant).prepareARO()
	s.create("")
	a := s.inside()
	check(a.apply("one", false, `"spec": {"replicas": 3, "routeSelector": {"matchLabels": {"a": "1"}}}`))
	const selector = `"spec": {"routeSelector": {"matchLabels": {"b": "2"}}}`
	a.want(kubeerrors.IsConflict(a.apply("two", false, selector)), true)
	check(a.apply("two", true, selector))
	check(a.apply("one", false, ""))
	got := a.get("extra")
	a.want([]string{got.at("spec.replicas"), got.at("spec.routeSelector"), got.at("metadata.generation"),
		got.at("status.observedGeneration")},
		[]string{"", `{"matchLabels":{"b":"2"}}`, "3", "3"})
	check(a.apply("one", false, ""))
	a.want(a.get("extra").body, got.body)

	for patch, reason := range map[string]string{
		`"spec": {"domain": "y.example.org"}`:        "Invalid",
		`"spec": {"replicas": "two"}`:                "Invalid",
		`"spec": {"colour": "red"}`:                  "BadRequest",
		`"metadata": {"labels": {"a": "two words"}}`: "Invalid",
		`"metadata": {"resourceVersion": "1"}`:       "Conflict",
		scoped("Public"):                             "Invalid",
	} {
		a.want(kubeerrors.ReasonForError(a.apply("two", true, patch)), reason)
	}
	duplicate := controller("a-duplicate", `{"spec": {"colour": "red"}}`)
	strict := metav1.CreateOptions{FieldValidation: "Strict"}
	a.want(kubeerrors.IsBadRequest(errOf(a.controllers.Create(t.Context(), duplicate, strict))), true)
	must(a.controllers.Create(t.Context(), duplicate, metav1.CreateOptions{}))
	a.want(a.get("a-duplicate").at("status.conditions.0.status"), "False")
	cluster := s.arm("GET", aroClusters+"demo", "")
	a.want([]string{cluster.at("properties.ingressProfiles.0.name"), cluster.at("properties.ingressProfiles.2.ip")},
		[]string{"a-duplicate", a.address("ip")})

	stale := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(types.UID("stale"))}}
	a.want(kubeerrors.IsConflict(a.controllers.Delete(t.Context(), "extra", stale)), true)
	check(a.controllers.Delete(t.Context(), "extra", metav1.DeleteOptions{}))
	check(a.controllers.Delete(t.Context(), "default", metav1.DeleteOptions{}))
	a.want([]string{a.get("a-duplicate").at("status.conditions.0.status"), a.get("default").at("status.domain")},
		[]string{"True", "apps.demo.eastus.aroapp.io"})
}

func TestAChangeOfScopeReplacesTheAddressLater(t *testing.T) {
	s := startAzure(t, instant).prepareARO()
	s.create("")
	fast, slow := s.inside(), s.at(frozen).inside()
	check(fast.apply("one", false, scoped("External")))
	old := fast.address("ip")
	check(slow.apply("one", false, scoped("Internal")))
	s.want([]bool{slow.address("ip") == old, strings.HasPrefix(fast.address("ip"), "10.30.2.")}, []bool{true, true})

	check(slow.controllers.Delete(t.Context(), "extra", metav1.DeleteOptions{}))
	s.want([]int{slow.count("ingress-controller"), fast.count("ingress-controller")}, []int{2, 1})
}

func TestOnAWSAChangeOfScopeNeedsTheAnnotation(t *testing.T) {
	c := start(t, instant)
	id := c.createCluster(c.prepare(), "{}")
	a := c.inside()
	c.want(a.get("default").at("status.domain"), must(c.cluster(id).Ingresses().List().Send()).Items().Get(0).DNSName())
	check(a.apply("one", false, scoped("External")))
	old := a.address("hostname")
	check(a.apply("one", false, scoped("Internal")))
	c.want(a.address("hostname"), old)
	check(a.apply("one", false,
		scoped("Internal")+`, "metadata": {"annotations": {"ingress.operator.openshift.io/auto-delete-load-balancer": ""}}`))
	c.want(a.address("hostname") == old, false)

	must(c.cluster(id).Delete().Send())
	c.want(c.count("ingress-controller"), 0)
}
