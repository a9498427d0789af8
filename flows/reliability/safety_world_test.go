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
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// offering is a product, with the first lines of a spec named c.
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

// cheapSpec uses the prepared subnets where the product can, since a new network is most of the cost of an apply.
func (o offering) cheapSpec(rest string) spec.Spec {
	if o == onHCP || o == onClassic || o == onCCS {
		rest = "network: {" + inOneZone + "}\n" + rest
	}
	return o.spec(rest)
}

// onEach runs a test for each product, in its own world.
func onEach(t *testing.T, offerings []offering, variant string, test func(w *world, o offering)) {
	for _, o := range offerings {
		simulated(t, strings.TrimSuffix(o.name+"/"+variant, "/"), func(t *testing.T) { test(newWorld(t), o) })
	}
}

// pollSlowly keeps a wait of many simulated minutes from costing seconds of real time.
func (w *world) pollSlowly(wait time.Duration) { w.Timing.MinPoll, w.Timing.MaxPoll = wait/4, wait/4 }

// commandEnd is how a command ended. The phase is empty if the command was rejected before it started.
type commandEnd struct {
	phase   state.Phase
	message string
}

func endOf(status flows.Status) commandEnd {
	if status.Next == nil {
		return commandEnd{phase: status.Phase}
	}
	return commandEnd{status.Phase, status.Next.Reason + "\n" + status.Next.Command}
}

// attempt runs a preview unless it was rejected.
func (w *world) attempt(p *flows.Preview, err error) commandEnd {
	if err != nil {
		return commandEnd{message: err.Error()}
	}
	if rejection := p.Rejection(); rejection != nil {
		return commandEnd{message: rejection.Error()}
	}
	return endOf(w.within(2*time.Hour, p))
}

func (w *world) tryApply(s spec.Spec) commandEnd {
	w.restart()
	return w.attempt(w.Preview(w.Context(), s))
}

func (w *world) tryResume() commandEnd {
	w.restart()
	return w.attempt(w.PreviewResume(w.Context(), "c"))
}

func (w *world) tryDestroy() commandEnd {
	w.restart()
	return w.attempt(w.PreviewDestroy(w.Context(), "c"))
}

// tryRecover loses the run's state, and rebuilds it with the spec.
func (w *world) tryRecover(s spec.Spec) commandEnd {
	w.Lose("c")
	w.restart()
	adoption, err := w.PreviewRecover(w.Context(), s, "")
	if err != nil {
		return commandEnd{message: err.Error()}
	}
	status, err := w.Record(adoption)
	if err != nil {
		return commandEnd{message: err.Error()}
	}
	return endOf(status)
}

func (w *world) wants(got commandEnd, phase state.Phase, phrases ...string) {
	w.Helper()
	if got.phase != phase {
		w.Fatalf("the command ended %q, want %q: %s", got.phase, phase, got.message)
	}
	w.Mentions(got.message, phrases...)
}

// writesNothing checks that a step sends no write request.
func (w *world) writesNothing(step func()) {
	w.Helper()
	before := len(w.Writes())
	if step(); len(w.Writes()) > before {
		w.Errorf("shiftwiz wrote %v", w.Writes()[before:])
	}
}

// stillHas checks that the inventory still contains every line.
func (w *world) stillHas(lines []string) {
	w.Helper()
	if missing := flowtest.Without(lines, w.Inventory()); len(missing) > 0 {
		w.Errorf("these were deleted: %v", missing)
	}
}

func (w *world) clusters() []flowtest.Resource {
	return slices.DeleteFunc(w.Resources(""), func(r flowtest.Resource) bool { return r.Type != "cluster" && r.Type != "aro-cluster" })
}

// named returns the only resource of a type whose name contains the text.
func (w *world) named(resourceType, text string) flowtest.Resource {
	w.Helper()
	found := slices.DeleteFunc(w.Resources(resourceType), func(r flowtest.Resource) bool { return !strings.Contains(r.Name, text) })
	if len(found) != 1 {
		w.Fatalf("want one %s named like %s, got %v", resourceType, text, found)
	}
	return found[0]
}

// reported returns a plan's problems, warnings and unmanaged resources as text.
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
	address, form := ocmSignIn()
	return w.Outsider(address, form, method, sandbox.OCMURL+"/api/clusters_mgmt/v1"+path, body)
}

// createOIDCConfig creates a managed config as someone else, and returns its id.
func (w *world) createOIDCConfig() string {
	return decoded[struct{ ID string }](w.callOCM(http.MethodPost, "/oidc_configs", `{"managed":true,"reusable":true}`)).ID
}

func (w *world) callGraph(method, path, body string) string {
	w.Helper()
	_, _, graph := sandbox.AzureEndpoints("AzurePublicCloud")
	address, form := azureSignIn(graph)
	return w.Outsider(address, form, method, graph+"/v1.0"+path, body)
}

// iam returns a client that bypasses any transport that a test has put between shiftwiz and the network.
func (w *world) iam() *iam.Client {
	config := outsider{w}.inAWS()
	config.HTTPClient = &http.Client{Transport: w.network.Transport()}
	return iam.NewFromConfig(config)
}

func (w *world) role(name string) *iamtypes.Role {
	return flowtest.Must(w.iam().GetRole(w.Context(), &iam.GetRoleInput{RoleName: &name})).Role
}

func (w *world) trustOf(role string) string {
	return flowtest.Must(url.PathUnescape(*w.role(role).AssumeRolePolicyDocument))
}

func (w *world) attachedTo(role string) (arns []string) {
	listed := flowtest.Must(w.iam().ListAttachedRolePolicies(w.Context(), &iam.ListAttachedRolePoliciesInput{RoleName: &role}))
	for _, policy := range listed.AttachedPolicies {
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

// sampled omits ROSA classic unless -full is set. It is the slowest, and shares its roles with HCP and its pools and access with OSD.
func sampled(offerings []offering) []offering {
	return slices.DeleteFunc(slices.Clone(offerings), func(o offering) bool { return o == onClassic && !*full })
}
