package ocm_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// connect lets the product reach the clusters' own APIs. It returns a function that reads a cluster's
// IngressControllers, and says which of three routes each admits.
func (w *world) connect() (admitted func(cluster string) string) {
	network := w.reachClusters()
	routes := []labels.Set{{}, {"type": "internal"}, {"type": "public"}}
	return func(cluster string) string {
		config := flowtest.Must(clientcmd.RESTConfigFromKubeConfig(flowtest.Must(w.box.Kubeconfig(cluster))))
		config.Dial = network.Dial
		request := flowtest.Must(http.NewRequestWithContext(w.Context(), http.MethodGet,
			config.Host+"/apis/operator.openshift.io/v1/namespaces/openshift-ingress-operator/ingresscontrollers", nil))
		reply, err := flowtest.Must(rest.HTTPClientFor(config)).Do(request)
		if err != nil {
			w.Fatal(err)
		}
		defer reply.Body.Close() //nolint:errcheck // It was only read.
		var list struct {
			Items []struct {
				Metadata struct{ Name string }
				Spec     struct{ RouteSelector metav1.LabelSelector }
			}
		}
		flowtest.Must(0, json.NewDecoder(reply.Body).Decode(&list))
		var lines []string
		for _, router := range list.Items {
			selector := flowtest.Must(metav1.LabelSelectorAsSelector(&router.Spec.RouteSelector))
			served := slices.DeleteFunc(slices.Clone(routes), func(route labels.Set) bool { return !selector.Matches(route) })
			lines = append(lines, fmt.Sprintf("%s %q", router.Metadata.Name, served))
		}
		return strings.Join(lines, "; ")
	}
}

func TestThePublicRouterDoesNotAdmitInternalRoutes(t *testing.T) {
	t.Parallel()
	for _, product := range []string{"rosa-classic", "osd"} {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			admitted := w.connect()
			with := func(selector string) spec.Spec {
				return cluster("c", "product: "+product+"\ningress:\n- {name: default, routeSelector: '"+selector+"'}\n"+
					"- {name: inner, visibility: Private, domain: inner.example.org, routeSelector: type=internal}")
			}
			s := with("type notin (internal)")
			w.lacks(warnings(w.Plan(s)), "would also serve")
			w.Expect(w.Apply(s), state.PhaseWaiting)
			w.Kubeconfig = w.file(string(flowtest.Must(w.box.Kubeconfig("c"))))
			w.Ready(s)
			if got, want := admitted("c"), `default ["" "type=public"]; inner ["type=internal"]`; got != want {
				t.Errorf("the routers admit %s, want %s", got, want)
			}
			w.Plans(with("type != internal"))

			product := w.Products[spec.CloudAWS]
			w.Elsewhere(w.newHome(), func() {
				w.Products[spec.CloudAWS] = product
				w.Import(s)
				if got := w.Reloaded("c").Ingress[0].RouteSelector; got != "type notin (internal)" {
					t.Errorf("import read the selector as %q", got)
				}
			})

			open := with("")
			w.Mentions(warnings(w.Plans(open, "update ingress/default routeSelector")),
				"would also serve routes of the private profile inner")
			w.Ready(open)
			w.Mentions(admitted("c"), `default ["" "type=internal" "type=public"]`)
			w.Clean("c")
		})
	}
}

// rewriteJournal replaces a text throughout a run's stored spec and inputs.
func (w *world) rewriteJournal(name, from, to string) {
	journal := flowtest.Must(w.Home.Open(name))
	run := journal.Run()
	rewritten := func(text json.RawMessage) json.RawMessage {
		return json.RawMessage(strings.ReplaceAll(string(text), from, to))
	}
	begin := run.Begin
	begin.Typed, begin.Resolved = rewritten(begin.Typed), rewritten(begin.Resolved)
	records := []state.Record{{Begin: &begin}}
	for _, n := range run.LiveNodes() {
		n.Inputs = rewritten(n.Inputs)
		records = append(records, state.Record{Node: &n})
	}
	flowtest.Must(0, journal.Append(append(records, state.Record{End: run.End})...))
	flowtest.Must(0, journal.Close())
}

func TestAStoredSelectorThatReadsAsAnInclusionChangesNothingUntilItIsRewritten(t *testing.T) {
	t.Parallel()
	for _, corrected := range []bool{true, false} {
		w := newWorld(t)
		admitted := w.connect()
		same := osd("c", "ingress: [{name: default, routeSelector: type notin (public)}]")
		w.Ready(same)
		w.Later()
		w.rewriteJournal("c", "type notin (public)", "type=public")
		before, writes := admitted("c"), len(w.Writes())

		w.Expect(flowtest.Must(w.Verify(t.Context(), "c")), state.PhaseReady)
		stored, _, _ := flows.StoredSpecs(flowtest.Must(w.Home.Read("c")))
		w.Refused(stored, "write `routeSelector: type notin (public)`")
		w.Mentions(flowtest.Must(w.PreviewResume(t.Context(), "c")).Problems().Error(), "serves all others")
		if corrected {
			w.Plans(same)
			w.Ready(same)
		}
		if now := admitted("c"); now != before || len(w.Writes()) != writes {
			t.Errorf("the routers went from %s to %s, after %v", before, now, w.Writes()[writes:])
		}
		if corrected {
			w.Ready(osd("c", "ingress: [{name: default, routeSelector: type notin (internal)}]"))
			w.Mentions(admitted("c"), `default ["" "type=public"]`)
		}
		w.Clean("c")
	}
}

func TestLegacyIngressRefusesASelector(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(selector string) spec.Spec {
		return osd("c", "ingress: [{name: default, routeSelector: '"+selector+"'}]")
	}
	ingresses := "/clusters/" + w.Ready(with("")).Outputs.ClusterID + "/ingresses"
	w.ocm(http.MethodPatch, ingresses+"/"+flowtest.Field(w.ocm(http.MethodGet, ingresses, ""), "id"),
		`{"route_selectors": {"type": "internal"}}`)
	w.Lists(with(""), "ingress/default/route-selector")
	flowtest.Must(0, w.box.UseLegacyIngress("c"))
	w.Refused(with("type!=internal"), "legacy ingress support")
	w.Lists(with(""))
	w.Clean("c")
}

func TestAPlanReadsTheLegacyIngressLabelOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := osd("c", "ingress: [{name: default, routeSelector: type!=internal}]")
	w.Ready(s)
	before := len(flowtest.Must(w.box.Requests()))
	w.Plans(s)
	if reads := strings.Count(fmt.Sprint(flowtest.Must(w.box.Requests())[before:]), "external_configuration/labels"); reads != 1 {
		t.Errorf("the plan read the cluster's labels %d times, want 1", reads)
	}
}

func TestAPrivateLinkClusterAcceptsASelector(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.Ready(classic("c", "api: {visibility: Private}\ningress: [{name: default, routeSelector: type!=test}]")).Outputs.ClusterID
	w.Mentions(w.ocm(http.MethodGet, "/clusters/"+id+"/ingresses", ""), `"route_selectors":{"type":"test"}`)
}

func TestThePlanSaysThatTheOCMRoleRulesOutTheWebConsole(t *testing.T) {
	t.Parallel()
	w, s := openWorld(t, true), cluster("c", "")
	w.Mentions(warnings(w.Plan(s)), "the web console cannot create clusters", "rosa delete ocm-role --role-arn arn:aws:iam::")
	w.Ready(s)
	w.lacks(warnings(w.Plan(s)), "web console")
}
