package reliability

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	simulateAction = "SimulatePrincipalPolicy"
	allowReads     = `{"Effect":"Allow","Resource":"*","Action":["iam:Get*","iam:List*","iam:Simulate*","ec2:Describe*","kms:*",` +
		`"servicequotas:*","s3:Get*","s3:List*","secretsmanager:Describe*","secretsmanager:List*"]}`
)

func policyOf(statements ...string) string {
	return `{"Version":"2012-10-17","Statement":[` + strings.Join(statements, ",") + `]}`
}

func (w *world) restrict(caller sandbox.Caller) { flowtest.Must(0, w.box.SetCaller(caller)) }

// declared has a statement for each simulation request, which allows what the request asked about.
type declared struct {
	mu                  sync.Mutex
	statements, actions []string
}

func (d *declared) note(body string) string {
	form, _ := url.ParseQuery(body)
	if form.Get("Action") != simulateAction {
		return body
	}
	statement := struct {
		Effect           string
		Action, Resource []string
	}{Effect: "Allow"}
	for key, values := range form {
		if strings.HasPrefix(key, "ActionNames.") {
			statement.Action = append(statement.Action, values[0])
		} else if strings.HasPrefix(key, "ResourceArns.") {
			statement.Resource = append(statement.Resource, values[0])
		}
	}
	if strings.HasPrefix(statement.Action[0], "ec2:") {
		// EC2 also authorizes a write against the other resources that it names, such as a new subnet's VPC.
		statement.Resource = []string{"*"}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.statements = append(d.statements, string(flowtest.Must(json.Marshal(statement))))
	d.actions = append(d.actions, statement.Action...)
	return body
}

// withOnlyWhatIsDeclared previews an operation, and runs it as a caller who may read, and write only what the preview simulated.
func (w *world) withOnlyWhatIsDeclared(phase state.Phase, preview func() *flows.Preview) {
	w.Helper()
	time.Sleep(time.Hour)
	var d declared
	w.restrict(sandbox.Caller{})
	w.transport = editing{w.network.Transport(), d.note}
	w.restart()
	p := preview()
	w.restrict(sandbox.Caller{Policy: policyOf(append(d.statements, allowReads)...)})
	began := time.Now()
	w.Expect(w.Operate(p), phase)

	// These actions have no request of their own name.
	sent := []string{"iam:TagRole", "iam:TagPolicy", "iam:TagUser", "iam:TagOpenIDConnectProvider", "ec2:CreateTags",
		"secretsmanager:TagResource", "s3:PutObjectTagging", "s3:PutBucketPublicAccessBlock"}
	for _, r := range w.requests(func(r sandbox.Request) bool { return !r.Time.Before(began) }) {
		if sent = append(sent, callOf(r)); r.Status == 403 {
			w.Errorf("%s was sent, but not declared", callOf(r))
		}
	}
	if unused := flowtest.Without(d.actions, sent); len(unused) > 0 {
		w.Errorf("declared, but not sent: %v", unused)
	}
}

func TestTheKindsDeclareExactlyThePermissionsThatTheyUse(t *testing.T) {
	t.Parallel()
	for _, s := range subjects() {
		if s.spec.Offering().Cloud != spec.CloudAWS || !s.spec.WithDefaults().OwnAccount() || len(s.spec.Manual) > 0 {
			continue
		}
		simulated(t, s.name, func(t *testing.T) {
			w := openWorld(t, t.TempDir(), s.options())
			w.prepare(s)
			for _, tags := range []map[string]string{{"old": "1"}, {"new": "2"}} {
				// A cluster's own tags are fixed.
				if s.spec.Tags = tags; s.spec.Kind == spec.KindRoleConfig || tags["old"] != "" {
					w.withOnlyWhatIsDeclared(state.PhaseReady, func() *flows.Preview { return w.Plan(s.spec) })
				}
			}
			w.withOnlyWhatIsDeclared(state.PhaseDestroyed, func() *flows.Preview {
				return flowtest.Must(w.PreviewDestroy(t.Context(), s.spec.Name))
			})
		})
	}
}

func TestChangesToRolesDeclareTheirPermissions(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		for _, keys := range []string{`version: "4.19"`, `version: "4.20"`,
			"version: \"4.20\"\nroles: {permissionsBoundary: 'arn:aws:iam::aws:policy/PowerUserAccess'}",
			"version: \"4.20\"\nroles: {permissionsBoundary: None}",
		} {
			s := roleConfigOf("product: rosa-classic\n" + keys)
			w.withOnlyWhatIsDeclared(state.PhaseReady, func() *flows.Preview { return w.Plan(s) })
		}
	})
}

func TestTheGuidesPolicyIsEnoughForACluster(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		_, guide, _ := strings.Cut(string(flowtest.Must(os.ReadFile("../../docs/guide.md"))), "```json")
		policy, _, _ := strings.Cut(guide, "```")
		w, s := newWorld(t), flowtest.Example("rosa-hcp")
		w.restrict(sandbox.Caller{Policy: policy, Role: "/aws-reserved/sso.amazonaws.com/Developer"})
		p := w.Plan(s)
		w.expectPermissionWarning(p)
		w.Expect(w.Operate(p), state.PhaseReady)
		p = flowtest.Must(w.PreviewDestroy(t.Context(), s.Name))
		w.expectPermissionWarning(p)
		w.Expect(w.Operate(p), state.PhaseDestroyed)
	})
}

func (w *world) expectPermissionWarning(p *flows.Preview, lines ...string) {
	w.Helper()
	var got string
	if at := slices.IndexFunc(p.Checks, func(c flows.Check) bool { return c.Name == "Permissions" }); at >= 0 {
		got = requestID.ReplaceAllString(p.Checks[at].Warning, "(request ID)")
	}
	if want := strings.Join(lines, "\n"); got != want || p.Rejection() != nil {
		w.Errorf("got:\n%s\nwant:\n%s\nproblems: %v", got, want, p.Problems())
	}
}

func (w *world) simulations() int {
	return len(w.requests(func(r sandbox.Request) bool { return r.Action == simulateAction }))
}

func TestTheWarningNamesWhatIsMissingAndWhy(t *testing.T) {
	t.Parallel()
	const (
		all       = `{"Effect":"Allow","Action":"*","Resource":"*"}`
		exceptIAM = allowReads + `,{"Effect":"Allow","NotAction":"iam:*","Resource":"*"}`
		boundary  = "arn:aws:iam::aws:policy/PowerUserAccess"
		roles     = " on arn:aws:iam::123456789012:role/c-HCP-ROSA-Installer-Role and 10 other resources"
		goesOn    = "IAM's simulation can be wrong, so this does not stop the apply"
		handOff   = goesOn + "; to leave the IAM changes to another team, set `manual: [iam]` in the spec and apply it"
		provider  = "could not tell whether you have iam:CreateOpenIDConnectProvider, iam:TagOpenIDConnectProvider on " +
			"arn:aws:iam::123456789012:oidc-provider/*, because the resource's name is not known yet"
	)
	rule := func(effect, action, resource, condition string) string {
		return fmt.Sprintf(`{"Effect":%q,"Action":%s,"Resource":%q,"Condition":{%s}}`, effect, action, resource, condition)
	}
	providers := rule("Allow", `"iam:*OpenIDConnect*"`, "*", "")
	underPath := policyOf(exceptIAM, providers, rule("Allow", `"iam:*"`, "arn:aws:iam::*:role/team/*", ""))
	delegated := policyOf(exceptIAM, providers, rule("Allow", `"iam:TagRole"`, "*", ""),
		rule("Allow", `["iam:CreateRole","iam:AttachRolePolicy"]`, "*", `"StringEquals":{"iam:PermissionsBoundary":"`+boundary+`"}`))
	tagged := policyOf(all, rule("Deny", `["iam:CreateRole","ec2:CreateVpc"]`, "*", `"Null":{"aws:RequestTag/team":"true"}`))
	for name, c := range map[string]struct {
		caller sandbox.Caller
		keys   string
		// requests is the number of simulations.
		requests int
		want     []string
	}{
		"an administrator": {requests: 2},
		"no IAM": {sandbox.Caller{Policy: policyOf(exceptIAM), Role: "/sso/dev"}, "", 2,
			[]string{"you seem to lack iam:AttachRolePolicy, iam:CreateRole, iam:TagRole" + roles, provider, handOff}},
		"no IAM, handed off":     {sandbox.Caller{Policy: policyOf(exceptIAM)}, "manual: [iam]", 1, nil},
		"under the allowed path": {sandbox.Caller{Policy: underPath}, "roles: {path: /team/}", 2, nil},
		"outside the allowed path": {sandbox.Caller{Policy: underPath}, "", 2,
			[]string{"you seem to lack iam:AttachRolePolicy, iam:CreateRole, iam:TagRole" + roles, handOff}},
		"with the required boundary": {sandbox.Caller{Policy: delegated}, "roles: {permissionsBoundary: '" + boundary + "'}", 3, nil},
		"without the required boundary": {sandbox.Caller{Policy: delegated}, "", 2, []string{"you seem to lack iam:AttachRolePolicy, " +
			"iam:CreateRole" + roles + "; your policies test iam:PermissionsBoundary, which the request will not have", handOff}},
		"one forbidden policy": {sandbox.Caller{Policy: policyOf(all,
			rule("Deny", `"iam:AttachRolePolicy"`, "*", `"ArnLike":{"iam:PolicyARN":"*/ROSASRESupportPolicy"}`))}, "", 13,
			[]string{"you seem to lack iam:AttachRolePolicy on arn:aws:iam::123456789012:role/c-HCP-ROSA-Support-Role", handOff}},
		"with the tag that an SCP requires": {sandbox.Caller{SCP: tagged}, "tags: {team: a}", 4, nil},
		"without the tag that an SCP requires": {sandbox.Caller{SCP: tagged}, "", 4, []string{"a service control policy seems to deny " +
			"ec2:CreateVpc on arn:aws:ec2:us-east-2:123456789012:vpc/*, and " +
			"iam:CreateRole on arn:aws:iam::123456789012:role/c-HCP-ROSA-Installer-Role",
			goesOn + "; to leave the IAM and network changes to another team, set `manual: [iam, network]` in the spec and apply it"}},
		"in an allowed region": {sandbox.Caller{SCP: policyOf(all,
			rule("Deny", `"ec2:*"`, "*", `"StringNotEquals":{"aws:RequestedRegion":"us-east-2"}`))}, "", 2, nil},
		"a boundary": {sandbox.Caller{Boundary: policyOf(`{"Effect":"Allow","NotAction":"ec2:CreateRoute","Resource":"*"}`)},
			"manual: [iam]", 1,
			[]string{"your permissions boundary seems to deny ec2:CreateRoute on arn:aws:ec2:us-east-2:123456789012:route-table/*",
				goesOn + "; to leave the network changes to another team, set `manual: [iam, network]` in the spec and apply it"}},
		"an unknown condition": {sandbox.Caller{Policy: policyOf(all,
			rule("Deny", `"iam:CreateRole"`, "*", `"BoolIfExists":{"aws:MultiFactorAuthPresent":"false"}`))}, "", 2,
			[]string{"could not tell whether you have iam:CreateRole" + roles +
				", because the result depends on aws:MultiFactorAuthPresent"}},
	} {
		simulated(t, name, func(t *testing.T) {
			w := newWorld(t)
			w.restrict(c.caller)
			p := w.Plan(parse("product: rosa-hcp\nregion: us-east-2\n" + c.keys))
			if w.expectPermissionWarning(p, c.want...); w.simulations() != c.requests {
				t.Errorf("%d simulations were sent, want %d", w.simulations(), c.requests)
			}
			// The real requests agree with the simulation.
			if status := w.Operate(p); (status.Phase == state.PhaseFailed) != (c.want != nil) {
				t.Errorf("the apply is %s: %+v", status.Phase, status.Next)
			}
		})
	}
}

func TestASimulationAddsLittleToAPlan(t *testing.T) {
	t.Parallel()
	const failed = "could not check your permissions"
	for name, c := range map[string]struct {
		fault, role string
		delay       time.Duration
		want        []string
	}{
		"a user": {},
		"a role": {role: "/sso/dev"},
		"denied": {fault: "deny", want: []string{failed + ", because you were denied iam:" + simulateAction}},
		"failing": {fault: "error", want: []string{failed + ": operation error IAM: " + simulateAction + ", " +
			"ServiceFailure: No (request ID)"}},
		"hanging": {fault: "hang", delay: time.Second},
	} {
		simulated(t, name, func(t *testing.T) {
			s := subject{spec: roleConfigOf("product: rosa-hcp")}
			w := withLatency(t, s)
			if w.restrict(sandbox.Caller{Role: c.role}); c.fault != "" {
				w.fault(sandbox.Fault{Action: simulateAction, Message: "No"}, c.fault)
			}
			p, took, _ := w.timePlan(s)
			// The token, the sign-in and the roles take one round trip each.
			if w.expectPermissionWarning(p, c.want...); took != 3*roundTrip+c.delay || w.simulations() != 1 {
				t.Errorf("the plan took %s, with %d simulations", took, w.simulations())
			}
			w.Expect(w.Operate(p), state.PhaseReady)
			if w.Plans(s.spec); w.simulations() != 1 {
				t.Error("an unchanged plan sent a simulation")
			}
		})
	}
}

func TestADestroyIsSimulatedDuringItsSignIn(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := withLatency(t, subject{})
		w.Expect(w.Apply(roleConfigOf("product: rosa-hcp")), state.PhaseReady)
		// With a valid token, the sign-in takes one round trip. Another caller's role is read and simulated after that.
		for _, c := range []struct {
			role       string
			roundTrips time.Duration
		}{{"", 1}, {"/sso/dev", 3}} {
			w.restrict(sandbox.Caller{Role: c.role, Policy: policyOf(`{"Effect":"Allow","NotAction":"iam:Detach*","Resource":"*"}`)})
			began := time.Now()
			p := flowtest.Must(w.PreviewDestroy(t.Context(), "c"))
			if w.Mentions(fmt.Sprint(p.Checks), "you seem to lack iam:DetachRolePolicy on"); time.Since(began) != c.roundTrips*roundTrip {
				t.Errorf("as %q, the preview took %s", c.role, time.Since(began))
			}
		}
	})
}

func TestOnlyAPruneNeedsThePermissionToDeleteWhatIsUnmanaged(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w, s := newWorld(t), roleConfigOf("product: rosa-hcp")
		w.Expect(w.Apply(s), state.PhaseReady)
		w.attach("c-HCP-ROSA-Worker-Role", "arn:aws:iam::aws:policy/ReadOnlyAccess")
		w.restrict(sandbox.Caller{Policy: policyOf(allowReads)})
		w.expectPermissionWarning(w.Plan(s))
		w.Prune = new(true)
		w.Mentions(fmt.Sprint(w.Plan(s).Checks), "you seem to lack iam:DetachRolePolicy on", "role/c-HCP-ROSA-Worker-Role")
		w.withOnlyWhatIsDeclared(state.PhaseReady, func() *flows.Preview { return w.Plan(s) })
	})
}

func TestASimulationIsReadToItsLastPage(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		w.transport = editing{w.transport, func(body string) string { return strings.Replace(body, "MaxItems=1000", "MaxItems=2", 1) }}
		w.restart()
		w.fault(sandbox.Fault{Action: "TagRole"}, "deny")
		p := w.Plan(roleConfigOf("product: rosa-hcp"))
		if w.Mentions(p.Checks[len(p.Checks)-1].Warning, "you seem to lack iam:TagRole on"); w.simulations() != 3 {
			t.Errorf("five actions took %d pages", w.simulations())
		}
	})
}

func TestARealDenialSaysHowToGoOn(t *testing.T) {
	t.Parallel()
	deny := func(action string) sandbox.Caller {
		return sandbox.Caller{SCP: policyOf(`{"Effect":"Allow","NotAction":"` + action + `","Resource":"*"}`)}
	}
	simulated(t, "AWS", func(t *testing.T) {
		w, s := newWorld(t), parse("product: rosa-hcp\nregion: us-east-2")
		// The request is CreateRole, but the missing permission is the one for its tags.
		w.restrict(deny("iam:TagRole"))
		w.Expect(w.Apply(s), state.PhaseFailed, "You were denied iam:TagRole on arn:aws:iam::123456789012:role/c-",
			"by a service control policy",
			"set `manual: [iam]` in the spec and apply it")
		w.restrict(deny("ec2:CreateNatGateway"))
		w.Expect(w.Resume("c"), state.PhaseFailed, "UnauthorizedOperation", "`manual: [network]`",
			"You were denied ec2:CreateNatGateway on arn:aws:ec2:us-east-2:123456789012:natgateway/*")
		w.restrict(deny("iam:DeleteRole"))
		w.Expect(w.Resume("c"), state.PhaseReady)
		p := flowtest.Must(w.PreviewDestroy(t.Context(), "c"))
		w.Mentions(fmt.Sprint(p.Checks), "seems to deny iam:DeleteRole on", "run the destroy with --manual iam")
		w.Expect(w.Operate(p), state.PhaseFailed, "You were denied iam:DeleteRole on", "run the destroy with --manual iam")
		w.Manual = []string{"iam"}
		p = flowtest.Must(w.PreviewDestroy(t.Context(), "c"))
		w.expectPermissionWarning(p)
		w.Expect(w.Operate(p), state.PhaseWaiting)
	})
	for action, c := range map[string]struct{ spec, denied, manual string }{
		"CreateRole":        {"product: rosa-hcp\nregion: us-east-2", "iam:CreateRole on role/c-", "iam"},
		"CreateAccessKey":   {"product: osd\nregion: us-east-2\naws: {ccs: true}", "iam:CreateAccessKey on ", ""},
		"PutRoleAssignment": {"product: aro\nregion: eastus", "write access on ", "iam"},
		"*Application":      {"product: aro\nregion: eastus", "write access in Microsoft Entra on ", "iam"},
		"PutVirtualNetwork": {"product: aro\nregion: eastus", "write access on ", "network"},
		"PutCluster":        {"product: aro\nregion: eastus", "write access on cluster/c", ""},
	} {
		simulated(t, action, func(t *testing.T) {
			w := newWorld(t)
			w.fault(sandbox.Fault{Action: action, Writes: true}, "deny")
			reason := w.Expect(w.Apply(parse(c.spec)), state.PhaseFailed, "You were denied "+c.denied).Next.Reason
			if c.manual == "" {
				if strings.Contains(reason, "manual") {
					t.Errorf("a hand-off would not help: %s", reason)
				}
				return
			}
			w.Mentions(reason, "`manual: ["+c.manual+"]`")
			w.Expect(w.Apply(parse(c.spec+"\nmanual: ["+c.manual+"]")), state.PhaseWaiting)
		})
	}
}
