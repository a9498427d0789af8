package ocm_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestPreflightReportsEveryProblemAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Elsewhere(w.newHome(), func() {
		w.Ready(cluster("taken", "domain: held\nroles: {accountPrefix: theirs, operatorPrefix: theirs}"+inPreparedVPC))
	})
	for _, name := range []string{"taken-HCP-ROSA-Installer-Role", "taken-openshift-ingress-operator-cloud-credentials"} {
		flowtest.Must(w.iam().CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: &name, AssumeRolePolicyDocument: new(trustsEC2)}))
	}
	flowtest.Must(0, errors.Join(w.box.SetQuota("L-F678F1CE", 1), w.box.SetQuota("L-0263D0A3", 3)))
	w.Refused(cluster("taken",
		"version: 4.20.11\naws: {billingAccount: 999999999999}\nnetwork: {multiAZ: true}\npools: [{name: a, machineType: m5.xlarg}]"),
		"name: cluster/taken already exists, and shiftwiz has no record of creating it for this spec",
		"version: 4.20.11 is not offered for ROSA HCP; the newest patches are 4.20.10, 4.19.18, 4.18.28",
		"aws.billingAccount: 999999999999 is not linked for billing",
		"pools[0].machineType: ROSA does not offer m5.xlarg; did you mean m5.xlarge?",
		"roles.accountPrefix: role/taken-HCP-ROSA-Installer-Role does not trust "+
			"arn:aws:iam::765374464689:role/RH-Managed-OpenShift-Installer",
		"roles.operatorPrefix: role/taken-openshift-ingress-operator-cloud-credentials already exists, and shiftwiz has no record",
		"1 of the quota of 1 VPCs are in use, and the cluster needs 1 more",
		"1 of the quota of 3 Elastic IP addresses are in use, and the cluster needs 3 more")
	w.Refused(cluster("other", "domain: held"+inPreparedVPC), `domain: cluster "taken" already uses the prefix held`)
	if names := flowtest.Must(w.Home.Names()); len(names) > 0 {
		t.Errorf("preflight left the runs %v", names)
	}
}

func TestPreflightOfRegionsZonesAndSubnets(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	vpc, otherSubnet := w.addVPC()
	const private, public = "subnet-0a000000000000001", "subnet-0b000000000000001"
	refused := func(rest string, problems ...string) {
		t.Helper()
		w.Refused(cluster("c", rest), problems...)
	}
	refused("region: us-west-1\nversion: 3.11", "ROSA HCP is not offered in us-west-1", "3.11 is not offered")
	refused("region: us-esat-2", "did you mean us-east-2?")
	refused("aws: {accountID: 111122223333}", "you are signed in to account 123456789012, not 111122223333")
	refused("region: ap-northeast-1\nnetwork: {zones: [ap-northeast-1b]}", "network.zones[0]: ap-northeast-1 has no zone ap-northeast-1b")
	refused("region: us-east-1\nnetwork: {zones: [us-east-1e]}", "AWS does not offer m5.xlarge in us-east-1e")
	refused("network: {subnets: [subnet-0fffffffffffffff1]}", "us-east-2 has no subnet subnet-0fffffffffffffff1")
	refused("network: {subnets: ["+private+", "+otherSubnet+"]}", "network.subnets[1]: "+otherSubnet+" is in "+vpc)
	refused("network: {subnets: ["+public+"]}", "workers need a private subnet")
	refused("network: {subnets: ["+private+"]}", "a public API needs a public subnet")
	refused("api: {visibility: Private}\nnetwork: {subnets: ["+otherSubnet+"]}", "--enable-dns-hostnames", "role/internal-elb")
	refused("api: {visibility: Private}"+inPreparedVPC, "cannot use a public subnet; remove "+public)
	refused("pools: [{name: a, securityGroups: [sg-0123456789]}]"+inPreparedVPC, "has no security group sg-0123456789")
	refused("network: {cidr: 10.0.0.0/16, subnets: ["+private+","+public+"]}", "subnets[0]: the subnet's range",
		"subnets[1]: the subnet's range")
	refused("network: {multiAZ: true, subnets: ["+private+","+public+"]}", "network.multiAZ: is true, but the cluster has 1 zone")
	refused("network: {podCIDR: 10.20.0.0/14, subnets: ["+private+","+public+"]}", "overlaps network.cidr, 10.20.0.0/16")
	refused("api: {visibility: Private}\ningress: [{name: default, visibility: Public}]\nnetwork: {subnets: ["+private+"]}",
		"a public ingress needs a public subnet")
}

func TestARefIsNotFoundOrNotReady(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	user := cluster("c", "roles: {ref: r}"+inPreparedVPC)
	w.Refused(user, "roles.ref: the RoleConfig r was not found")
	w.Inject(flowtest.On("CreateOpenIDConnectProvider", w.Die(true)))
	w.Expect(w.Apply(roleConfig("r", "")), state.PhaseInterrupted)
	w.Inject(nil)
	w.Refused(user, "roles.ref: the RoleConfig r is not ready: its apply has not finished")
	w.Expect(w.Resume("r"), state.PhaseReady)
	w.Ready(user)
	w.Refused(cluster("d", "roles: {ref: c}"+inPreparedVPC), "c is a cluster, not a RoleConfig")
	w.Clean("c", "r")
	w.Refused(user, "the RoleConfig r is not ready: it is destroyed")
}

func TestQuotasThatCannotBeReadAreAWarning(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.On("GetServiceQuota",
		flowtest.Answer(http.StatusBadRequest, "application/x-amz-json-1.1", `{"__type":"AccessDeniedException","Message":"no"}`)))
	p := w.Plan(cluster("c", ""))
	if last := p.Checks[len(p.Checks)-1]; p.Rejection() != nil || !strings.Contains(last.Warning, "AccessDeniedException") {
		t.Errorf("the checks are %+v", p.Checks)
	}
}

func TestBothSignInsAreReportedTogether(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		if c.Name == "GetCallerIdentity" {
			return iamError("ExpiredToken")(c, send)
		}
		return flowtest.Answer(http.StatusBadRequest, "application/json",
			`{"error":"invalid_grant","error_description":"session is over"}`)(c, send)
	})
	w.Refused(cluster("c", ""), "ExpiredToken: no (request r-1); sign in with `aws sso login`",
		"invalid_grant: session is over; sign in with `rosa login`")
	if !w.Plan(cluster("c", "")).Rejection().SignIn {
		t.Errorf("the rejection is not about signing in")
	}
}

func TestAnotherCallerCanResumeButAnotherAccountCannot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	as := func(arn string) flowtest.Fault {
		return flowtest.On("GetCallerIdentity", flowtest.Rewrite("arn:aws:iam::123456789012:user/sandbox", arn))
	}
	w.NoWait = true
	w.Inject(as("arn:aws:sts::123456789012:assumed-role/ci/run-1"))
	id := w.Expect(w.Apply(cluster("c", inPreparedVPC)), state.PhaseWaiting, "shiftwiz resume c").Outputs.ClusterID
	w.Mentions(w.ocm(http.MethodGet, "/clusters/"+id, ""), `"rosa_creator_arn":"arn:aws:iam::123456789012:role/ci"`)

	w.NoWait = false
	w.Inject(as("arn:aws:sts::444455556666:assumed-role/ci/run-2"))
	resume, destroy := flowtest.Must(w.PreviewResume(t.Context(), "c")), flowtest.Must(w.PreviewDestroy(t.Context(), "c"))
	for _, p := range []*flows.Preview{resume, destroy} {
		_, err := w.Start(p)
		if err == nil || !strings.Contains(err.Error(), `c was created with awsAccount "123456789012", not "444455556666"`) {
			t.Errorf("from another account: %v", err)
		}
	}
	w.Inject(as("arn:aws:sts::123456789012:assumed-role/ci/run-2"))
	w.Expect(w.Resume("c"), state.PhaseReady)

	w.Inject(flowtest.On("DELETE /clusters/", w.Die(true)))
	w.Expect(w.Destroy("c"), state.PhaseInterrupted)
	if flowtest.Must(w.PreviewResume(t.Context(), "c")).NewCaller {
		t.Errorf("the caller who began the destroy would be asked again")
	}
	w.Inject(as("arn:aws:sts::123456789012:assumed-role/ci/run-3"))
	if !flowtest.Must(w.PreviewResume(t.Context(), "c")).NewCaller {
		t.Errorf("another caller would not be asked")
	}
}

func TestAPreviewGoesStaleWhenTheRunChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stale := w.Plan(roleConfig("r", ""))
	w.Ready(roleConfig("r", ""))
	if _, err := w.Start(stale); err == nil || !strings.Contains(err.Error(), "in the meantime") {
		t.Errorf("a stale preview started: %v", err)
	}
	_, err := w.Preview(t.Context(), cluster("r", ""))
	if err == nil || !strings.Contains(err.Error(), "r is already a rosa-hcp RoleConfig in the state directory") {
		t.Errorf("a cluster took a RoleConfig's name: %v", err)
	}
}
