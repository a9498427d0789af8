package reliability

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// offering is a product, as the first lines of a spec named c.
type offering struct {
	name, head string
	roleConfig bool
}

var (
	onHCP        = offering{name: "hcp", head: "product: rosa-hcp\nregion: us-east-2\n"}
	onClassic    = offering{name: "classic", head: "product: rosa-classic\nregion: us-east-2\n"}
	onOSD        = offering{name: "osd", head: "product: osd\nregion: us-east-2\n"}
	onCCS        = offering{name: "osd-ccs", head: "product: osd\nregion: us-east-2\naws: {ccs: true}\n"}
	onARO        = offering{name: "aro", head: "product: aro\nregion: eastus\n"}
	onRoleConfig = offering{name: "role-config", head: "product: rosa-hcp\n", roleConfig: true}

	ocmOfferings     = []offering{onHCP, onClassic, onOSD, onCCS}
	roleOfferings    = []offering{onHCP, onClassic, onRoleConfig}
	clusterOfferings = []offering{onHCP, onClassic, onOSD, onCCS, onARO}
	allOfferings     = []offering{onHCP, onClassic, onOSD, onCCS, onARO, onRoleConfig}
)

func (o offering) spec(rest string) spec.Spec {
	if o.roleConfig {
		return roleConfigOf(o.head + rest)
	}
	return parse(o.head + rest)
}

// lean uses the prepared subnets where the product can, since a new network is most of the cost of an apply.
func (o offering) lean(rest string) spec.Spec {
	if o == onHCP || o == onClassic || o == onCCS {
		rest = "network: {" + inOneZone + "}\n" + rest
	}
	return o.spec(rest)
}

// onEach runs a test for each product, in a world of its own.
func onEach(t *testing.T, offerings []offering, variant string, test func(w *world, o offering)) {
	for _, o := range offerings {
		simulated(t, strings.TrimSuffix(o.name+"/"+variant, "/"), func(t *testing.T) { test(newWorld(t), o) })
	}
}

// pollSlowly keeps a wait of many simulated minutes from costing seconds of real time.
func (w *world) pollSlowly(wait time.Duration) { w.Timing.MinPoll, w.Timing.MaxPoll = wait/4, wait/4 }

// ending is how a command ended. The phase is empty if it was refused before it began.
type ending struct {
	phase state.Phase
	says  string
}

func endingOf(status flows.Status) ending {
	if status.Next == nil {
		return ending{phase: status.Phase}
	}
	return ending{status.Phase, status.Next.Reason + "\n" + status.Next.Command}
}

// attempt carries out a preview if that is allowed.
func (w *world) attempt(p *flows.Preview, err error) ending {
	if err != nil {
		return ending{says: err.Error()}
	}
	if rejection := p.Rejection(); rejection != nil {
		return ending{says: rejection.Error()}
	}
	return endingOf(w.within(2*time.Hour, p))
}

func (w *world) tryApply(s spec.Spec) ending {
	w.restart()
	return w.attempt(w.Preview(w.Context(), s))
}

func (w *world) tryResume() ending {
	w.restart()
	return w.attempt(w.PreviewResume(w.Context(), "c"))
}

func (w *world) tryDestroy() ending {
	w.restart()
	return w.attempt(w.PreviewDestroy(w.Context(), "c"))
}

// tryRecover loses the run's state, and rebuilds it with the spec.
func (w *world) tryRecover(s spec.Spec) ending {
	w.Lose("c")
	w.restart()
	adoption, err := w.PreviewRecover(w.Context(), s, "")
	if err != nil {
		return ending{says: err.Error()}
	}
	status, err := w.Record(adoption)
	if err != nil {
		return ending{says: err.Error()}
	}
	return endingOf(status)
}

func (w *world) wants(got ending, phase state.Phase, phrases ...string) {
	w.Helper()
	if got.phase != phase {
		w.Fatalf("it ended %q, want %q: %s", got.phase, phase, got.says)
	}
	w.Mentions(got.says, phrases...)
}

// writesNothing checks that no change is asked for during a step.
func (w *world) writesNothing(step func()) {
	w.Helper()
	before := len(w.Writes())
	if step(); len(w.Writes()) > before {
		w.Errorf("it wrote %v", w.Writes()[before:])
	}
}

// stillHas checks that no line has left the inventory.
func (w *world) stillHas(lines []string) {
	w.Helper()
	if missing := flowtest.Without(lines, w.Inventory()); len(missing) > 0 {
		w.Errorf("these are gone: %v", missing)
	}
}

func (w *world) clusters() []flowtest.Resource {
	return slices.DeleteFunc(w.Resources(""), func(r flowtest.Resource) bool { return r.Type != "cluster" && r.Type != "aro-cluster" })
}

// named gives the one resource of a type whose name has the text.
func (w *world) named(resourceType, text string) flowtest.Resource {
	w.Helper()
	found := slices.DeleteFunc(w.Resources(resourceType), func(r flowtest.Resource) bool { return !strings.Contains(r.Name, text) })
	if len(found) != 1 {
		w.Fatalf("want one %s named like %s, got %v", resourceType, text, found)
	}
	return found[0]
}

// reported is all that a plan says besides its changes.
func reported(p *flows.Preview) string {
	text := fmt.Sprint(p.Problems())
	for _, check := range p.Checks {
		text += "\n" + check.Warning
	}
	for _, u := range p.Unmanaged {
		text += "\n" + u.Resource + " " + u.Detail
	}
	return text
}

func (w *world) callOCM(method, path, body string) string {
	w.Helper()
	return w.Outsider(sandbox.OCMTokenURL, url.Values{"grant_type": {"refresh_token"}, "client_id": {"cloud-services"}, "refresh_token": {sandbox.OCMToken}},
		method, sandbox.OCMURL+"/api/clusters_mgmt/v1"+path, body)
}

func (w *world) callGraph(method, path, body string) string {
	w.Helper()
	login, _, graph := sandbox.AzureEndpoints("AzurePublicCloud")
	return w.Outsider(login+"/"+sandbox.AzureTenantID+"/oauth2/v2.0/token", url.Values{"grant_type": {"client_credentials"},
		"client_id": {sandbox.AzureClientID}, "client_secret": {sandbox.AzureClientSecret}, "scope": {graph + "/.default"}},
		method, graph+"/v1.0"+path, body)
}

// iam goes past anything that a test has put between shiftwiz and the network.
func (w *world) iam() *iam.Client {
	config := outsider{w}.inAWS()
	config.HTTPClient = &http.Client{Transport: w.network.Transport()}
	return iam.NewFromConfig(config)
}

func (w *world) trustOf(role string) string {
	return flowtest.Must(url.PathUnescape(*flowtest.Must(w.iam().GetRole(w.Context(), &iam.GetRoleInput{RoleName: &role})).Role.AssumeRolePolicyDocument))
}

func (w *world) attachedTo(role string) (arns []string) {
	for _, policy := range flowtest.Must(w.iam().ListAttachedRolePolicies(w.Context(), &iam.ListAttachedRolePoliciesInput{RoleName: &role})).AttachedPolicies {
		arns = append(arns, *policy.PolicyArn)
	}
	return inOrder(arns)
}

func (w *world) attach(role, arn string) {
	flowtest.Must(w.iam().AttachRolePolicy(w.Context(), &iam.AttachRolePolicyInput{RoleName: &role, PolicyArn: &arn}))
}

func (w *world) deleteRoleByHand(role string) {
	for _, arn := range w.attachedTo(role) {
		flowtest.Must(w.iam().DetachRolePolicy(w.Context(), &iam.DetachRolePolicyInput{RoleName: &role, PolicyArn: &arn}))
	}
	flowtest.Must(w.iam().DeleteRole(w.Context(), &iam.DeleteRoleInput{RoleName: &role}))
}

func (w *world) deleteClusterByHand() {
	w.Helper()
	if cluster := w.clusters()[0]; cluster.Type == "cluster" {
		w.callOCM(http.MethodDelete, "/clusters/"+cluster.ID, "")
	} else {
		outsider{w}.inARM(http.MethodDelete, cluster.ID, "2023-11-22", "")
	}
	if left := w.clusters(); len(left) > 0 {
		w.Fatalf("the sandbox still has %v", left)
	}
}

// sampled leaves ROSA classic to the full run. It costs the most, and shares its roles with HCP and its pools and access with OSD.
func sampled(offerings []offering) []offering {
	return slices.DeleteFunc(slices.Clone(offerings), func(o offering) bool { return o == onClassic && !*full })
}
