package aro_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	internal    = "name: internal, visibility: Private, domain: internal.example.org"
	theirsApps2 = `{"domain":"apps2.example.org","replicas":4,` +
		`"endpointPublishingStrategy":{"type":"LoadBalancerService","loadBalancer":{"scope":"Internal"}}}`
)

func profiles(list ...string) spec.Spec {
	text := "azure: {" + inPublicZone + "}\ningress:\n"
	for _, profile := range list {
		text += "  - {" + profile + "}\n"
	}
	return cluster("c", text)
}

func (w *world) record(name string) string {
	return flowtest.Field(w.arm(http.MethodGet, publicZone+"/A/"+name, "2018-05-01", ""), "ipv4Address")
}

func TestAProfileIsAddedChangedAndRemovedAlone(t *testing.T) {
	t.Parallel()
	w := openWorld(t, "3000", false)
	w.Ready(profiles())
	created, clusterWrites := w.Inventory(), w.count("openShiftClusters")

	s := profiles(internal + ", routeSelector: 'type=internal, tier != web', replicas: 3")
	w.Mentions(w.warnings(w.Plans(s, "create ingress/internal", "create dns-record/*.internal.example.org")),
		"the public profile default would also serve")
	out := w.Ready(s).Outputs
	private := out.Ingress["internal"].Address
	want := []provision.DNSRecord{{Name: "*.internal.example.org", Type: "A", Value: private, Managed: true}}
	if !netip.MustParseAddr(private).IsPrivate() || w.record("*.internal") != private || fmt.Sprint(out.DNSRecords) != fmt.Sprint(want) {
		t.Errorf("the outputs are %+v", out)
	}
	w.Mentions(w.controllerSpec("internal"), `"matchLabels":{"type":"internal"}`, `{"key":"tier","operator":"NotIn","values":["web"]}`,
		`"replicas":3`, `"dnsManagementPolicy":"Unmanaged"`)
	w.Plans(profiles("name: default", internal+", replicas: 3, routeSelector: 'tier notin (web),type in (internal)'"))

	s = profiles(strings.Replace(internal, "Private", "Public", 1) + ", namespaceSelector: team")
	w.Plans(s, "update ingress/internal namespaceSelector replicas routeSelector visibility",
		"update dns-record/*.internal.example.org address")
	public := w.Ready(s).Outputs.Ingress["internal"].Address
	if netip.MustParseAddr(public).IsPrivate() || w.record("*.internal") != public {
		t.Errorf("the address is %s, and the record %s", public, w.record("*.internal"))
	}
	if live := w.controllerSpec("internal"); strings.Contains(live, "routeSelector") || strings.Contains(live, `"replicas":3`) {
		t.Errorf("what left the spec is still set: %s", live)
	}

	w.Refused(profiles("name: internal, domain: other.example.org"),
		"domain: cannot change from internal.example.org to other.example.org; put the value back, or rename the profile")
	w.Refused(profiles("name: renamed, domain: internal.example.org"), "because the profile internal uses it")

	w.Plans(profiles(), "delete dns-record/*.internal.example.org", "delete ingress/internal")
	if out := w.Ready(profiles()).Outputs; len(out.Ingress) != 1 || len(out.DNSRecords) > 0 {
		t.Errorf("the outputs are %+v", out)
	}
	if w.Holds(created); w.count("openShiftClusters") != clusterWrites {
		t.Errorf("the cluster was written to: %v", w.Writes())
	}
}

func TestTheDefaultProfilesSettingsAreSetAndCleared(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(profiles())
	before := w.controllerSpec("default")
	s := profiles("name: default, routeSelector: type notin (internal)")
	w.Plans(s, "update ingress/default routeSelector")
	w.Ready(s)
	w.Mentions(w.controllerSpec("default"), `"operator":"NotIn"`)
	w.Plans(profiles(), "update ingress/default routeSelector")
	if w.Ready(profiles()); w.controllerSpec("default") != before {
		t.Errorf("got  %s\nwant %s", w.controllerSpec("default"), before)
	}
	w.Clean("c")
}

func TestSomeoneElsesProfileIsShownAndLeftAlone(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), profiles()
	standard := w.Ready(s).Outputs.Ingress["default"]
	w.addController("apps2", theirsApps2)
	w.Lists(s, "ingress/apps2")
	shown := func() {
		t.Helper()
		w.Ready(s)
		got := flowtest.Must(w.Status("c")).Outputs.Ingress
		if theirs := got["apps2"]; len(got) != 2 || got["default"] != standard || !theirs.Unmanaged || theirs.Visibility != "Private" ||
			theirs.Address == "" {
			t.Errorf("status has %+v", got)
		}
	}
	shown()
	// ARO's list is silently stale, or empty, when it cannot reach the cluster.
	w.Inject(flowtest.Edit(func(body []byte) []byte {
		return regexp.MustCompile(`"ingressProfiles":\[.*?\]`).ReplaceAll(body, []byte(`"ingressProfiles":[]`))
	}))
	shown()
	w.Inject(nil)
	w.Ready(cluster("c", "tags: {a: b}"))
	w.Clean("c")
}

func TestNamingSomeoneElsesProfileUsesItWithoutOwningIt(t *testing.T) {
	t.Parallel()
	const named = "name: apps2, visibility: Private, domain: apps2.example.org"
	w := newWorld(t)
	w.Ready(profiles())
	w.addController("apps2", theirsApps2)
	w.Refused(profiles("name: apps2, visibility: Private, domain: other.example.org"),
		`ingress[0]: ingress/apps2 exists with the domain "apps2.example.org"`)
	w.Plans(profiles(named), "create dns-record/*.apps2.example.org")
	if theirs := w.Ready(profiles(named)).Outputs.Ingress["apps2"]; theirs.Unmanaged || theirs.Address == "" ||
		w.count("ingresscontrollers") != 1 {
		t.Errorf("got %+v after %v", theirs, w.Writes())
	}
	w.Plans(profiles(named+", routeSelector: a=b"), "update ingress/apps2 routeSelector")
	w.Ready(profiles(named + ", routeSelector: a=b"))
	w.Plans(profiles(), "delete dns-record/*.apps2.example.org")
	if theirs := w.Ready(profiles()).Outputs.Ingress["apps2"]; !theirs.Unmanaged || len(w.controller("apps2").GetLabels()) > 0 {
		t.Errorf("got %+v", theirs)
	}
	w.Mentions(w.controllerSpec("apps2"), `"replicas":4`)
}

func TestAPrivateAPIWaitsForAKubeconfigWithAllElseDone(t *testing.T) {
	t.Parallel()
	private := func(rest string) spec.Spec { return cluster("c", "api: {visibility: Private}\n"+rest) }
	w, s := newWorld(t), private("ingress: [{"+internal+"}]")
	status := w.Expect(w.Apply(s), state.PhaseWaiting, "cannot be reached", "shiftwiz resume c --kubeconfig FILE")
	if status.Outputs.APIURL == "" {
		t.Errorf("the outputs are %+v", status.Outputs)
	}
	w.Expect(w.Resume("c"), state.PhaseWaiting)

	w.Elsewhere(w.newHome(), func() { w.Ready(cluster("other", "")) })
	for path, want := range map[string]string{
		w.kubeconfig("other"):            "which is not the cluster whose applications are at",
		w.file("bad", "token: [hunter2"): "is not a kubeconfig",
		w.file("empty", ""):              "no current context",
	} {
		w.Kubeconfig = path
		w.Refused(s, want)
	}
	w.Kubeconfig = w.kubeconfig("c")
	out := w.Expect(w.Resume("c"), state.PhaseReady).Outputs
	if len(out.DNSRecords) != 1 || out.DNSRecords[0].Managed || out.DNSRecords[0].Value != out.Ingress["internal"].Address {
		t.Errorf("the outputs are %+v", out)
	}

	// A profile that is not changing needs no kubeconfig, and is reported as unchecked.
	w.Kubeconfig = ""
	w.Mentions(w.warnings(w.Plans(s)), "could not check ingress/internal")
	w.Ready(private("tags: {a: b}\ningress: [{" + internal + "}]"))
	w.Plans(private("tags: {a: b}\ningress: [{"+internal+", replicas: 3}]"), "update ingress/internal replicas")
	w.Refused(private("tags: {a: b}\ningress: [{name: internal, domain: other.example.org}]"), "domain: cannot change")
	w.Expect(w.Apply(private("tags: {a: c}")), state.PhaseWaiting, "--kubeconfig FILE")
	w.Kubeconfig = w.kubeconfig("c")
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.Mentions(w.Counts(), "2 ingress-controller")
}

func TestAKubeconfigThatHasExpiredWaitsForAnother(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(profiles())
	config := flowtest.Must(clientcmd.Load(flowtest.Must(w.box.Kubeconfig("c"))))
	for name := range config.AuthInfos {
		config.AuthInfos[name] = &api.AuthInfo{Token: "expired-token"}
	}
	w.Kubeconfig = w.file("expired", string(flowtest.Must(clientcmd.Write(*config))))
	w.Expect(w.Apply(profiles(internal)), state.PhaseWaiting, "refuses the kubeconfig", "log in again", "--kubeconfig FILE")
	if files := w.filesWith("expired-token"); len(files) > 0 {
		t.Errorf("the token is in %v", files)
	}
}

func TestResumeChangesNoProfileThatAPlanHasNotShown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := cluster("c", "api: {visibility: Private}\ningress: [{name: apps2, visibility: Public, domain: apps2.example.org}]")
	w.Expect(w.Apply(s), state.PhaseWaiting)
	w.addController("apps2", theirsApps2)
	w.Kubeconfig = w.kubeconfig("c")
	w.Mentions(flowtest.Must(w.PreviewResume(w.Context(), "c")).Problems().Error(),
		"differs from the spec in visibility; someone else added this profile")
	w.Plans(s, "update ingress/apps2 visibility")
}

func TestACustomDomainsCertificateIsNeverTrustedSilently(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := cluster("c", "domain: aro.example.org\nazure: {"+inPublicZone+"}\ningress: [{"+internal+"}]")
	out := w.Expect(w.Apply(s), state.PhaseWaiting, "certificate of the cluster's API cannot be verified", "--kubeconfig FILE").Outputs
	if len(out.DNSRecords) != 2 || w.record("api.aro") != out.DNSRecords[0].Value ||
		w.record("*.apps.aro") != out.Ingress["default"].Address {
		t.Errorf("the outputs are %+v", out)
	}
	trusting := string(flowtest.Must(os.ReadFile(w.kubeconfig("c"))))
	authority := regexp.MustCompile(`("?)certificate-authority-data"?: *"?[\w+/=]+"?`)
	w.Kubeconfig = w.file("careless", authority.ReplaceAllString(trusting, "${1}insecure-skip-tls-verify${1}: true"))
	w.Mentions(w.warnings(w.Plan(s)), "turns TLS verification off")
	w.Ready(s)
	w.Kubeconfig = ""
	w.Clean("c")
}

func TestManyProfilesInAnyOrder(t *testing.T) {
	t.Parallel()
	var list []string
	for i := range 12 {
		list = append(list, fmt.Sprintf("name: p%d, domain: p%d.example.org, routeSelector: shard=%d", i, i, i))
	}
	w := newWorld(t)
	if out := w.Ready(profiles(list...)).Outputs; len(out.Ingress) != 13 || len(out.DNSRecords) != 12 {
		t.Errorf("the outputs are %+v", out)
	}
	w.Plans(profiles(append(list[6:], list[:6]...)...))
	w.Clean("c")
}
