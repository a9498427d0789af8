package ocm_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/internal/teamtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	manualIAM       = "manual: [iam]\n"
	manualInstaller = "c-HCP-ROSA-Installer-Role"
	manualWorker    = "c-HCP-ROSA-Worker-Role"
)

// handOffWorld fails the test if shiftwiz sends an IAM write. Only its team may.
type handOffWorld struct {
	*world
	team teamtest.Team
}

func newHandOffWorld(t *testing.T, bare bool) handOffWorld {
	t.Parallel()
	w := openWorld(t, bare)
	direct := flowtest.New(t, flowtest.Over(w.box, write))
	h := handOffWorld{w, teamtest.New(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, direct)}
	h.forbidIAM()
	return h
}

func (w handOffWorld) forbidIAM() {
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		reads := slices.ContainsFunc([]string{"Get", "List", "Simulate"}, func(verb string) bool { return strings.HasPrefix(c.Name, verb) })
		if strings.Contains(c.Request.Header.Get("Authorization"), "/iam/") && !reads {
			w.Errorf("shiftwiz sent %s", c.Name)
		}
		return send(), nil
	})
}

func (w handOffWorld) act(name string) { w.team.Act(w.Context(), flowtest.Must(w.Home.Read(name))) }

// oneRound requires that the run waits for the team, and reaches the phase after the team has acted once.
func (w handOffWorld) oneRound(status flows.Status, phase state.Phase) flows.Status {
	w.Helper()
	w.Expect(status, state.PhaseWaiting, "is waiting for another team", "shiftwiz export "+status.Name+" --format script")
	w.act(status.Name)
	return w.Expect(w.Resume(status.Name), phase)
}

func (w handOffWorld) awaits(status flows.Status, want ...string) {
	w.Helper()
	var got []string
	for _, q := range status.Awaiting {
		got = append(got, string(q.Action)+" "+q.Resource)
	}
	if !slices.Equal(got, want) {
		w.Errorf("the run awaits %q, want %q", got, want)
	}
}

func TestOneHandOffCreatesAndOneDestroys(t *testing.T) {
	for name, s := range map[string]spec.Spec{"hcp": cluster("c", manualIAM), "classic": classic("c", manualIAM)} {
		t.Run(name, func(t *testing.T) {
			w := newHandOffWorld(t, false)
			p := w.Plan(s)
			for _, c := range p.Changes {
				kind, _, _ := strings.Cut(c.Resource, "/")
				inIAM := slices.Contains([]string{"role", "policy", "attachment", "oidc-provider"}, kind)
				if inIAM != (c.Manual == provision.IAM) {
					t.Errorf("%s has the area %q", c.Resource, c.Manual)
				}
			}
			waiting := w.Operate(p)
			if len(w.Resources("cluster")) > 0 || waiting.Outputs.OIDCID == "" || !flowtest.Must(w.Home.Read("c")).Nodes["vpc/c"].Live() {
				t.Errorf("before the hand-off, the account has %s", w.Counts())
			}
			if early := w.Resume("c"); len(early.Awaiting) != len(waiting.Awaiting) {
				t.Errorf("an early resume awaits %v", early.Awaiting)
			}
			w.oneRound(waiting, state.PhaseReady)
			w.Plans(s)
			destroying := w.Expect(w.Destroy("c"), state.PhaseWaiting, "destroy.sh")
			if run := flowtest.Must(w.Home.Read("c")); run.Nodes["cluster/c"].Live() || run.Nodes["vpc/c"].Live() {
				t.Errorf("the destroy has left %s", w.Counts())
			}
			w.Expect(w.Resume("c"), state.PhaseWaiting)
			w.oneRound(destroying, state.PhaseDestroyed)
			w.Holds(w.Before)
		})
	}
}

func TestAccountWideRolesAreHandedOffAndKept(t *testing.T) {
	w := newHandOffWorld(t, true)
	w.oneRound(w.Apply(cluster("c", manualIAM)), state.PhaseReady)
	w.oneRound(w.Destroy("c"), state.PhaseDestroyed)
	w.Mentions(strings.Join(w.Inventory(), "\n"), "AWSServiceRoleForElasticLoadBalancing", "ManagedOpenShift-OCM-Role")
}

func TestAnUnmanagedIssuerNeedsOneHandOff(t *testing.T) {
	w := newHandOffWorld(t, false)
	w.oneRound(w.Apply(roleConfig("c", manualIAM+"roles: {oidc: {type: Unmanaged}}")), state.PhaseReady)
	w.Team = w.team.Act
	w.Clean("c")
}

func TestResumeNamesEachDifferenceAndCreatesNoCluster(t *testing.T) {
	w := newHandOffWorld(t, false)
	ctx, client, support := t.Context(), w.team.IAM, "c-HCP-ROSA-Support-Role"
	w.Apply(cluster("c", manualIAM+"tags: {team: a}"))
	w.act("c")
	flowtest.Must(client.UpdateAssumeRolePolicy(ctx,
		&iam.UpdateAssumeRolePolicyInput{RoleName: new(manualInstaller), PolicyDocument: new(trustsEC2)}))
	flowtest.Must(client.UntagRole(ctx, &iam.UntagRoleInput{RoleName: new(manualWorker), TagKeys: []string{"team", "rosa_role_type"}}))
	flowtest.Must(client.UntagRole(ctx, &iam.UntagRoleInput{RoleName: &support, TagKeys: []string{provision.OwnerKey}}))
	attached := flowtest.Must(client.ListAttachedRolePolicies(ctx, &iam.ListAttachedRolePoliciesInput{RoleName: new(manualWorker)}))
	flowtest.Must(client.DetachRolePolicy(ctx,
		&iam.DetachRolePolicyInput{RoleName: new(manualWorker), PolicyArn: attached.AttachedPolicies[0].PolicyArn}))

	status := w.Expect(w.Resume("c"), state.PhaseWaiting, "does not trust arn:aws:iam::", "trust.ec2.amazonaws.com is a trust entry",
		"tags.team is not set, but must be a", "tags.rosa_role_type is not set", "tags.shiftwiz-run is not set")
	w.awaits(status, "update role/"+manualInstaller, "update role/"+support, "update role/"+manualWorker,
		"create attachment/"+manualWorker+"/ROSAWorkerInstancePolicy")
	if status.Outputs.ClusterID != "" {
		t.Error("the cluster was created")
	}
	w.oneRound(status, state.PhaseReady)
}

func TestADestroyBeforeTheResumeOrphansNothing(t *testing.T) {
	s := roleConfig("c", manualIAM)
	t.Run("the team has not acted, but does so later", func(t *testing.T) {
		w := newHandOffWorld(t, false)
		w.Apply(s)
		requested := flowtest.Must(w.Home.Read("c"))
		w.Mentions(warnings(flowtest.Must(w.PreviewDestroy(t.Context(), "c"))), "not to run apply.sh")
		w.Clean("c")
		w.team.Act(t.Context(), requested)
		w.oneRound(w.Destroy("c"), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
	t.Run("the team has acted", func(t *testing.T) {
		w := newHandOffWorld(t, false)
		w.Apply(s)
		w.act("c")
		w.oneRound(w.Destroy("c"), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestAnUpgradeOfClassicRolesIsHandedOff(t *testing.T) {
	w := newHandOffWorld(t, false)
	w.oneRound(w.Apply(classic("c", manualIAM+"version: 4.18.9")), state.PhaseReady)
	status := w.Expect(w.Apply(classic("c", manualIAM+`version: "4.19"`)), state.PhaseWaiting, "version is 4.18, but must be 4.19")
	if status.Cluster.Version != "4.18.9" {
		t.Errorf("the cluster is at %s before its roles", status.Cluster.Version)
	}
	w.oneRound(status, state.PhaseReady)
}

func TestAPruneIsHandedOff(t *testing.T) {
	w, s := newHandOffWorld(t, false), roleConfig("c", manualIAM)
	w.oneRound(w.Apply(s), state.PhaseReady)
	const document = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`
	flowtest.Must(w.team.IAM.PutRolePolicy(t.Context(),
		&iam.PutRolePolicyInput{RoleName: new(manualWorker), PolicyName: new("extra"), PolicyDocument: new(document)}))
	w.Prune = new(true)
	w.awaits(w.Expect(w.Apply(s), state.PhaseWaiting), "delete role/"+manualWorker+"/inline-policy/extra")
	w.Mentions(w.Exported("c", export.Script), "\ndelete_inline_policy "+manualWorker+" extra\n")
	w.Prune = nil
	w.Expect(w.Resume("c"), state.PhaseWaiting)
	flowtest.Must(w.team.IAM.DeleteRolePolicy(t.Context(),
		&iam.DeleteRolePolicyInput{RoleName: new(manualWorker), PolicyName: new("extra")}))
	w.awaits(w.Expect(w.Resume("c"), state.PhaseReady))
}

func TestAChangedPrefixWithdrawsTheOldRequests(t *testing.T) {
	w := newHandOffWorld(t, false)
	w.Apply(roleConfig("c", manualIAM+"roles: {accountPrefix: old}"))
	status := w.Apply(roleConfig("c", manualIAM+"roles: {accountPrefix: new}"))
	w.lacks(w.Exported("c", export.Script), "old-HCP")
	w.oneRound(status, state.PhaseReady)
	w.lacks(strings.Join(w.Inventory(), "\n"), "old-HCP")
}

func TestSharedRolesAreKeptAndNotHandedOff(t *testing.T) {
	w := newHandOffWorld(t, false)
	onPrefix := func(name string) spec.Spec { return classic(name, manualIAM+"roles: {accountPrefix: both}") }
	// Both runs request the account roles, and the second then uses those of the first.
	first, second := w.Apply(onPrefix("a")), w.Apply(onPrefix("b"))
	w.oneRound(first, state.PhaseReady)
	w.Expect(second, state.PhaseWaiting)
	w.oneRound(w.Resume("b"), state.PhaseReady)
	destroying := w.Destroy("a")
	w.lacks(w.Exported("a", export.Script), "both-")
	w.oneRound(destroying, state.PhaseDestroyed)
	w.Plans(onPrefix("b"))
	w.Team = w.team.Act
	w.Clean("b", "a")
}

func TestManualCanBeAddedAndRemoved(t *testing.T) {
	w := newHandOffWorld(t, false)
	w.Expect(w.Apply(roleConfig("c", manualIAM)), state.PhaseWaiting)
	w.Inject(nil)
	w.awaits(w.Ready(roleConfig("c", "")))
	w.forbidIAM()
	w.Ready(roleConfig("c", manualIAM))
	w.oneRound(w.Apply(roleConfig("c", manualIAM+"tags: {team: a}")), state.PhaseReady)
	w.Inject(nil)
	w.Ready(roleConfig("c", ""))

	w.forbidIAM()
	w.Manual = []string{"iam"}
	destroying := w.Destroy("c")
	w.Manual = nil
	w.oneRound(destroying, state.PhaseDestroyed)
	w.Holds(w.Before)
}

func TestAPolicyThatSomeoneElseUsesIsKept(t *testing.T) {
	w := newHandOffWorld(t, false)
	w.oneRound(w.Apply(classicRoles("c", manualIAM)), state.PhaseReady)
	policy := flowtest.Must(w.Home.Read("c")).Nodes["policy/c-Worker-Role-Policy"].CloudID
	flowtest.Must(w.team.IAM.CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: new("theirs"), AssumeRolePolicyDocument: new(trustsEC2),
		Tags: []types.Tag{{Key: new("team"), Value: new("other")}}}))
	flowtest.Must(w.team.IAM.AttachRolePolicy(t.Context(), &iam.AttachRolePolicyInput{RoleName: new("theirs"), PolicyArn: &policy}))
	destroying := w.Destroy("c")
	w.lacks(w.Exported("c", export.Script), "c-Worker-Role-Policy")
	w.Mentions(w.oneRound(destroying, state.PhaseDestroyed).Next.Reason, "kept")
}

func TestTheAccessKeyOfOSDIsNeverRequested(t *testing.T) {
	w := newHandOffWorld(t, false)
	const ccs = "aws: {ccs: true}\n"
	w.Refused(osd("c", ccs+manualIAM), "manual: cannot include iam")
	w.Inject(nil)
	w.Ready(osd("c", ccs))
	w.forbidIAM()
	w.Ready(osd("c", ccs+manualIAM))
	w.awaits(w.Expect(w.Destroy("c"), state.PhaseWaiting), "delete access-key/osdCcsAdmin")
	w.Mentions(w.Exported("c", export.Script), "\ndelete_access_key osdCcsAdmin AKIA")
}

func TestANetworkIsRequestedInOneRoundAndCanBeWithdrawn(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "manual: [network]")
	p := w.Plan(s)
	requested := slices.DeleteFunc(slices.Clone(p.Changes), func(c provision.Change) bool { return c.Group != "Network" })
	if status := w.Expect(w.Operate(p), state.PhaseWaiting); len(status.Awaiting) != len(requested) || len(requested) == 0 {
		t.Errorf("%d of %d changes are awaited", len(status.Awaiting), len(requested))
	}
	w.Mentions(w.journal("c"), provision.Placeholder{Node: "vpc/c", Key: "id"}.String())
	w.Expect(w.Resume("c"), state.PhaseWaiting)
	w.Clean("c")
	w.lacks(strings.Join(w.Writes(), "\n"), "Vpc", "Subnet", "Route", "Gateway", "Address")

	w.Apply(s)
	w.Ready(cluster("c", ""))
}
