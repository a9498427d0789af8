package reliability

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// withLatency returns a world for the subject in which each request takes a round trip.
func withLatency(t *testing.T, s subject) *world {
	options := s.options()
	options.Latency = roundTrip
	return openWorld(t, t.TempDir(), options)
}

// ready applies the subject, and lets an hour pass.
func (w *world) ready(s subject) *world {
	w.prepare(s)
	w.Expect(w.Apply(s.spec), state.PhaseReady)
	time.Sleep(time.Hour)
	return w
}

// timePlan plans as a new process would, and returns the duration and the calls. It fails if a request comes after the plan.
func (w *world) timePlan(s subject) (p *flows.Preview, took time.Duration, calls []string) {
	w.restart()
	began := time.Now()
	p = w.Plan(s.spec)
	took = time.Since(began)
	time.Sleep(time.Hour)
	for _, r := range w.requests(func(r sandbox.Request) bool { return !r.Time.Before(began) }) {
		if calls = append(calls, callOf(r)); r.Time.Sub(began) > took {
			w.Errorf("%s was sent after the plan had ended", callOf(r))
		}
	}
	return p, took, calls
}

// The count includes signing in: one round trip for OCM's token, or two for Entra's configuration and token.
func TestAnUnchangedRunIsPlannedInFewRoundTrips(t *testing.T) {
	t.Parallel()
	large := subject{name: "hcp-in-three-zones", spec: parse(`product: rosa-hcp
region: us-east-2
network: {multiAZ: true}
deleteProtection: true
pools: [{name: a, replicas: 3}, {name: b, replicas: 3}, {name: c, replicas: 3}]
identityProviders: [{name: local, htpasswd: {users: [{name: ann}]}}]
groups: {cluster-admins: [ann]}`)}
	for _, s := range append(subjects(), large) {
		simulated(t, s.name, func(t *testing.T) { withLatency(t, s).ready(s).expectQuickPlan(s) })
	}
	simulated(t, "aro-on-the-users-resources", func(t *testing.T) {
		w := withLatency(t, subject{})
		s := w.aroOnTheUsersResources()
		w.ready(s).expectQuickPlan(s)
	})
}

func (w *world) expectQuickPlan(s subject) {
	p, took, calls := w.timePlan(s)
	if p.Rejection() != nil || len(p.Changes) > 0 {
		w.Fatalf("the plan has the changes %v and the problems %v", p.Changes, p.Problems())
	}
	figure := fmt.Sprintf("%g round trips, %d requests", float64(took)/float64(roundTrip), len(calls))
	if printFigure(w.T, figure); took > 5*roundTrip {
		w.Errorf("%s: %v", figure, calls)
	}
}

// aroOnTheUsersResources returns a cluster with an existing vnet, encryption set and service principal, which only preflight reads.
func (w *world) aroOnTheUsersResources() subject {
	_, _, graph := sandbox.AzureEndpoints("AzurePublicCloud")
	user := outsider{w}
	token := user.bearer(azureSignIn(graph))
	post := func(path, body string) string {
		return user.send(http.MethodPost, graph+"/v1.0"+path, "application/json", body, token)
	}
	app := decoded[struct{ ID, AppID string }](post("/applications", `{"displayName":"theirs"}`))
	post("/servicePrincipals", `{"appId":"`+app.AppID+`"}`)
	secret, file := post("/applications/"+app.ID+"/addPassword", `{"passwordCredential":{}}`), filepath.Join(w.dir, "secret")
	flowtest.Must(0, os.WriteFile(file, []byte(flowtest.Field(secret, "secretText")), 0o600))
	return subject{spec: parse(fmt.Sprintf(`product: aro
region: eastus
azure:
  controlPlaneSubnet: %[1]s/Microsoft.Network/virtualNetworks/vnet-shared/subnets/control-plane
  workerSubnet: %[1]s/Microsoft.Network/virtualNetworks/vnet-shared/subnets/workers
  diskEncryptionSet: %[1]s/Microsoft.Compute/diskEncryptionSets/des-shared
  encryptionAtHost: true
  servicePrincipal: {clientID: %s, clientSecret: {file: %q}}`,
		"/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/rg-network/providers", app.AppID, file))}
}

func TestNothingIsPrefetchedFromAnotherAccount(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		example string
		move    func(*state.Target)
		// reads are calls that only the observations and listings send.
		reads []string
	}{
		"AWS account": {"rosa-hcp", func(at *state.Target) { at.AWSAccount = "999999999999" },
			[]string{"iam:ListRolePolicies", "ec2:DescribeNatGateways", "ocm:GetNodePool", "ocm:ListGroupUsers"}},
		"region": {"rosa-hcp", func(at *state.Target) { at.Region = "us-west-2" },
			[]string{"ec2:DescribeNatGateways", "ocm:GetNodePool"}},
		"organization": {"osd", func(at *state.Target) { at.Organization = "another" },
			[]string{"ocm:GetMachinePool", "ocm:ListGroupUsers"}},
		"subscription": {"aro-two-ingresses", func(at *state.Target) { at.AzureSubscription = "another" },
			[]string{"arm:GetCluster", "arm:ListAdminCredentials", "graph:GetApplication"}},
	} {
		simulated(t, name, func(t *testing.T) {
			s := example(c.example)
			w := withLatency(t, s).ready(s)
			_, _, atHome := w.timePlan(s)

			journal := flowtest.Must(w.Home.Open(s.spec.Name))
			begin := journal.Run().Begin
			c.move(&begin.Target)
			flowtest.Must(0, journal.Append(state.Record{Begin: &begin}, state.Record{End: &state.End{Phase: state.PhaseReady}}))
			flowtest.Must(0, journal.Close())
			p, _, elsewhere := w.timePlan(s)
			w.Mentions(p.Problems().Error(), "was created with")
			for _, call := range c.reads {
				if !slices.Contains(atHome, call) || slices.Contains(elsewhere, call) {
					t.Errorf("only the first plan should send %s:\n%v\n%v", call, atHome, elsewhere)
				}
			}
		})
	}
}

func TestAPlanDoesNotSignInToSomeoneElsesClusterOfTheSameName(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		s := example("aro-two-ingresses")
		w, old := withLatency(t, s).ready(s), t.TempDir()
		flowtest.Must(0, os.CopyFS(old, os.DirFS(w.Home.Dir())))
		w.Expect(w.Destroy(s.spec.Name), state.PhaseDestroyed)
		time.Sleep(time.Hour)
		signsIn := func(call string) bool { return call == "arm:ListAdminCredentials" || strings.HasPrefix(call, "kube:") }
		if _, _, calls := w.ready(s).timePlan(s); !slices.ContainsFunc(calls, signsIn) {
			t.Errorf("the plan of the cluster's own run sent only %v", calls)
		}
		w.Home = state.InDirectory(old)
		if p, _, calls := w.timePlan(s); p.Rejection() == nil || slices.ContainsFunc(calls, signsIn) {
			t.Errorf("the plan of the earlier run has the problems %v, and sent %v", p.Problems(), calls)
		}
	})
}
