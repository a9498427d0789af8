package ocm_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestEveryCreatedResourceHasTheRunTagsAndTheUserTags(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("tagged", "tags: {team: pay/ments}\nroles: {oidc: {type: Unmanaged}}"))
	id := flowtest.Must(w.Home.Read("tagged")).RunID
	// The service creates these itself, or they cannot be tagged.
	bare := []string{"ingress-controller", "oidc-config", "ingress", "node-pool", "security-group", "network-interface"}
	untagged := 0
	for _, r := range flowtest.Must(w.box.Inventory()) {
		switch {
		case slices.Contains(w.Before, fmt.Sprint(r.Type, " ", r.ID, " ", r.Tags)), slices.Contains(bare, r.Type):
		case r.Type == "route-table" && len(r.Tags) == 0:
			untagged++
		case r.Tags["shiftwiz-run"] != id || r.Tags["shiftwiz-name"] != "tagged":
			t.Errorf("%s %s has the tags %v", r.Type, r.ID, r.Tags)
		case r.Type != "object" && r.Type != "cluster" && r.Tags["team"] != "pay/ments":
			t.Errorf("%s %s lacks the user's tag: %v", r.Type, r.ID, r.Tags)
		}
	}
	if untagged > 1 {
		t.Errorf("%d route tables have no tags, and only the VPC's main one may", untagged)
	}
	w.Clean("tagged")
}

func TestThreeZonesWithSeveralPools(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	status := w.Ready(cluster("wide", `
region: ap-northeast-1
version: 4.19
domain: wide-x
network: {multiAZ: true, cidr: 10.9.8.0/24}
pools:
  - {name: main, minReplicas: 3, maxReplicas: 9, diskGiB: 120, labels: {tier: web}}
  - {name: batch, replicas: 4, machineType: m5.2xlarge, taints: ["batch=yes:NoSchedule"]}
  - {name: solo, replicas: 1, zones: [ap-northeast-1d]}`))
	path := "/clusters/" + status.Outputs.ClusterID
	w.Mentions(w.ocm(http.MethodGet, path, ""), `"ap-northeast-1a","ap-northeast-1c","ap-northeast-1d"`, "openshift-v4.19.18",
		`"domain_prefix":"wide-x"`, `"ec2_metadata_http_tokens":"required"`)
	for pool, want := range map[string][]string{
		"workers-2": {`"min_replica":1`, `"max_replica":3`, `"tier":"web"`, `"size":120`},
		"batch-0":   {`"replicas":2`, `"current_replicas":2`, "m5.2xlarge", `"effect":"NoSchedule"`},
		"batch-2":   {`"replicas":1`},
		"solo":      {`"availability_zone":"ap-northeast-1d"`},
	} {
		w.Mentions(w.ocm(http.MethodGet, path+"/node_pools/"+pool, ""), want...)
	}
	w.Mentions(w.Counts(), "4 natgateway", "7 node-pool")
	w.Clean("wide")
}

func TestAFullyPrivateCluster(t *testing.T) {
	t.Parallel()
	for name, rest := range map[string]string{
		"new-vpc": "",
		"own-vpc": "network: {subnets: [subnet-0a000000000000002, subnet-0a000000000000001]}\n" +
			"pools: [{name: a, securityGroups: [sg-0c000000000000001]}, {name: b, securityGroups: [sg-0c000000000000002]}]",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			path := "/clusters/" + w.Ready(cluster(name, "api: {visibility: Private}\n"+rest)).Outputs.ClusterID
			w.Mentions(w.ocm(http.MethodGet, path, ""), `"private_link":true`, `"listening":"internal"`)
			w.Mentions(w.ocm(http.MethodGet, path+"/ingresses", ""), `"listening":"internal"`)
			if rest != "" {
				w.Mentions(w.ocm(http.MethodGet, path+"/node_pools/workers-0", ""), "sg-0c000000000000001")
				w.Mentions(w.ocm(http.MethodGet, path+"/node_pools/b-1", ""), "sg-0c000000000000002")
			}
			w.Clean(name)
		})
	}
}

func TestPathBoundaryAndExternalID(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Refused(roleConfig("r", "roles: {permissionsBoundary: 'arn:aws:iam::123456789012:policy/edge'}"),
		"roles.permissionsBoundary: there is no policy")
	boundary := *flowtest.Must(w.iam().CreatePolicy(t.Context(), &iam.CreatePolicyInput{PolicyName: new("edge"),
		PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}`)})).Policy.Arn
	w.Before = w.Inventory()
	status := w.Ready(cluster("strict",
		"roles: {path: /plat/form/, externalID: 'a+b=c', permissionsBoundary: '"+boundary+"'}"+inPreparedVPC))
	if len(status.Outputs.Roles) != 11 {
		t.Fatalf("roles: %v", status.Outputs.Roles)
	}
	for purpose, arn := range status.Outputs.Roles {
		role := flowtest.Must(w.iam().GetRole(t.Context(), &iam.GetRoleInput{RoleName: new(arn[strings.LastIndex(arn, "/")+1:])})).Role
		if *role.Path != "/plat/form/" || *role.PermissionsBoundary.PermissionsBoundaryArn != boundary {
			t.Errorf("%s: %+v", purpose, role)
		}
		demands := strings.Contains(flowtest.Must(url.PathUnescape(*role.AssumeRolePolicyDocument)), `"sts:ExternalId":"a+b=c"`)
		if demands != (purpose == "installer" || purpose == "support") {
			t.Errorf("%s demands the external id: %t", purpose, demands)
		}
	}
	w.Clean("strict")
}

func TestABoundaryThatTheSpecDoesNotMentionStays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	boundary := *flowtest.Must(w.iam().CreatePolicy(t.Context(), &iam.CreatePolicyInput{PolicyName: new("edge"),
		PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}`)})).Policy.Arn
	w.Ready(roleConfig("r", "roles: {permissionsBoundary: '"+boundary+"'}"))
	// Once for the run's own roles, and once for a run that uses them as existing roles.
	w.Ready(roleConfig("r", ""))
	w.Ready(cluster("c", "roles: {accountPrefix: r}"+inPreparedVPC))
	role := flowtest.Must(w.iam().GetRole(t.Context(), &iam.GetRoleInput{RoleName: new("r-HCP-ROSA-Installer-Role")})).Role
	if role.PermissionsBoundary == nil || *role.PermissionsBoundary.PermissionsBoundaryArn != boundary {
		t.Errorf("the boundary is now %+v", role.PermissionsBoundary)
	}
}

func TestAnEmptyAccountIsSetUpOnlyOnce(t *testing.T) {
	t.Parallel()
	w := openWorld(t, true)
	w.Ready(cluster("first", ""))
	var kept []string
	for _, step := range w.Expect(w.Destroy("first"), state.PhaseDestroyed).Steps {
		if step.State == provision.StepKept {
			kept = append(kept, step.ID)
		}
	}
	w.Mentions(strings.Join(kept, " "), "role/AWSServiceRoleForElasticLoadBalancing", "role/ManagedOpenShift-OCM-Role-12345678",
		"ocm-role-link/")
	if got := w.Counts(); got != "1 organization-label, 1 policy, 2 role" {
		t.Errorf("the account holds %s", got)
	}
	for _, change := range w.Plan(cluster("second", "")).Changes {
		if change.Group == "Account set-up" {
			t.Errorf("a second cluster would %s %s", change.Action, change.Resource)
		}
	}
}

func TestAPartialSetOfRolesIsCompleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	trust := `{"Version":"2012-10-17","Statement":{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}}}`
	flowtest.Must(w.iam().CreateRole(t.Context(),
		&iam.CreateRoleInput{RoleName: new("half-HCP-ROSA-Worker-Role"), AssumeRolePolicyDocument: &trust}))
	w.Before = w.Inventory()
	plan := fmt.Sprint(w.Plan(cluster("half", inPreparedVPC)).Changes)
	w.Mentions(plan, "create role/half-HCP-ROSA-Installer-Role", "create attachment/half-HCP-ROSA-Worker-Role/")
	if strings.Contains(plan, "create role/half-HCP-ROSA-Worker-Role") {
		t.Errorf("the plan creates the role that exists")
	}
	w.Ready(cluster("half", inPreparedVPC))
	w.Clean("half")
	worker := &iam.ListAttachedRolePoliciesInput{RoleName: new("half-HCP-ROSA-Worker-Role")}
	if left := flowtest.Must(w.iam().ListAttachedRolePolicies(t.Context(), worker)); len(left.AttachedPolicies) > 0 {
		t.Errorf("the existing role keeps %v", left.AttachedPolicies)
	}
}

func TestExistingRolesAreOnlyChecked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var made provision.Outputs
	w.Elsewhere(w.newHome(), func() { made = w.Ready(roleConfig("sec", "roles: {path: /sec/, externalID: xid}")).Outputs })
	w.Before = w.Inventory()
	existing := func(more string) spec.Spec {
		return cluster("app",
			fmt.Sprintf("roles: {existing: {installerRoleARN: '%s', supportRoleARN: '%s', workerRoleARN: '%s', oidcID: %s, %s}}%s",
				made.Roles["installer"], made.Roles["support"], made.Roles["worker"], made.OIDCID, more, inPreparedVPC))
	}
	w.Refused(existing("operatorPrefix: sec"), "Installer-Role requires an external id", "Support-Role requires an external id")
	w.Mentions(w.Plan(existing("externalID: xid, operatorPrefix: other")).Problems().Error(),
		"role/other-kube-system-kms-provider does not exist")

	var listed []string
	for purpose, arn := range made.Roles {
		if namespace, name, ok := strings.Cut(purpose, "/"); ok {
			listed = append(listed, fmt.Sprintf("{namespace: %s, name: %s, arn: '%s'}", namespace, name, arn))
		}
	}
	w.Refused(existing("externalID: xid, operatorRoles: ["+strings.Join(listed[1:], ",")+"]"), "there is no role for the operator")
	for _, more := range []string{"operatorPrefix: sec", "operatorRoles: [" + strings.Join(listed, ",") + "]"} {
		writes := len(w.Writes())
		w.Ready(existing("externalID: xid, " + more))
		w.Clean("app")
		if later := w.Writes()[writes:]; len(later) != 2 {
			t.Errorf("want only the cluster's create and delete, got %v", later)
		}
	}
}

func TestAnExistingOIDCConfigGetsAProviderAndIsNotDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Refused(roleConfig("r", "roles: {oidc: {id: nothing}}"), "roles.oidc.id: oidc-config/nothing does not exist")
	id := flowtest.Field(w.ocm(http.MethodPost, "/oidc_configs", `{"managed":true}`), "id")
	w.Before = w.Inventory()
	if got := w.Ready(cluster("c", "roles: {oidc: {type: Unmanaged, id: "+id+"}}"+inPreparedVPC)).Outputs.OIDCID; got != id {
		t.Errorf("the cluster uses %s, not %s", got, id)
	}
	w.Clean("c")
}

func TestNamingItsOwnOIDCConfigByIDDeletesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.Ready(roleConfig("r", "")).Outputs.OIDCID
	made := w.Inventory()
	if status := w.Ready(roleConfig("r", "roles: {oidc: {id: "+id+"}}")); status.Next != nil {
		t.Errorf("a ready run suggests %+v", status.Next)
	}
	w.Holds(made)
	w.Clean("r")
}

func TestWhatChangesInPlaceAndWhatIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.Ready(cluster("c", "deleteProtection: true\npools: [{name: a}, {name: b}]"+inPreparedVPC)).Outputs.ClusterID
	w.Mentions(flowtest.Must(w.PreviewDestroy(t.Context(), "c")).Problems().Error(), "c is protected from deletion")

	for rest, problem := range map[string]string{
		"version: 4.18":                    "cannot change version from 4.19.18 to 4.18,",
		"domain: other":                    "domain: cannot change from none to other",
		"roles: {operatorPrefix: renamed}": "roles.operatorPrefix: cannot change",
		"region: us-west-2":                `was created with region "us-east-2", not "us-west-2"`,
	} {
		w.Mentions(w.Plan(cluster("c", rest+inPreparedVPC)).Problems().Error(), problem)
	}

	edited := cluster("c", "deleteProtection: false\ningress: [{name: default, visibility: Private}]\n"+
		"pools: [{name: d, replicas: 2}, {name: a, minReplicas: 2, maxReplicas: 4}]"+inPreparedVPC)
	var changes []string
	for _, change := range w.Plan(edited).Changes {
		changes = append(changes, string(change.Action)+" "+change.Resource)
	}
	want := []string{"update node-pool/a/us-east-2a", "create node-pool/d/us-east-2a", "update ingress/default",
		"update delete-protection/c", "delete node-pool/b/us-east-2a"}
	if !slices.Equal(changes, want) {
		t.Errorf("the plan is %v, want %v", changes, want)
	}
	if got := w.Ready(edited).Outputs.ClusterID; got != id {
		t.Errorf("the cluster's id went from %s to %s", id, got)
	}
	w.Mentions(w.Counts(), "2 node-pool")
	w.Clean("c")
}

func TestTheTrustPolicyOfAnOwnedRoleIsRepaired(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(roleConfig("r", ""))
	flowtest.Must(w.iam().UpdateAssumeRolePolicy(t.Context(), &iam.UpdateAssumeRolePolicyInput{RoleName: new("r-kube-system-kms-provider"),
		PolicyDocument: new(trustsEC2)}))
	if changes := w.Plan(roleConfig("r", "")).Changes; len(changes) != 1 || changes[0].Action != provision.Update {
		t.Errorf("the plan is %+v", changes)
	}
	w.Ready(roleConfig("r", ""))
}

func TestOutputsContainNoControlCharacters(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.Rewrite(".sandbox.invalid", `.sandbox.invalid\u001b[2J\u009b`))
	out := fmt.Sprint(w.Expect(w.Apply(osd("c", "")), state.PhaseReady).Outputs)
	w.Mentions(out, "https://console-openshift-console.apps.c.")
	w.lacks(out, "\x1b", "\u009b")
}

func TestAFailedInstallIsFinal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	flowtest.Must(0, w.box.FailNextInstall("OCM3055", "no \x1b[31mcapacity"))
	demo := flowtest.Example("rosa-hcp")
	w.Expect(w.Apply(demo), state.PhaseFailed, "OCM3055 no capacity", "shiftwiz resume demo --reinstall")
	writes, firstID := len(w.Writes()), flowtest.Must(w.Home.Read("demo")).RunID
	w.Expect(w.Resume("demo"), state.PhaseFailed, "OCM3055 no capacity", "shiftwiz resume demo --reinstall")
	if later := w.Writes()[writes:]; len(later) > 0 {
		t.Errorf("resume wrote %v", later)
	}
	w.Clean("demo")
	w.Ready(demo)
	if flowtest.Must(w.Home.Read("demo")).RunID == firstID {
		t.Errorf("a fresh start kept the run's id")
	}
}

func TestADeletedRouteTableIsRecreatedWithItsRouteAndAssociation(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	w.Ready(s)
	whole, nodes := w.Counts(), flowtest.Must(w.Home.Read("c")).Nodes
	association := flowtest.Field(string(nodes["route-association/c-public-us-east-2a"].Handle), "id")
	flowtest.Must(w.ec2().DisassociateRouteTable(t.Context(), &ec2.DisassociateRouteTableInput{AssociationId: &association}))
	flowtest.Must(w.ec2().DeleteRouteTable(t.Context(),
		&ec2.DeleteRouteTableInput{RouteTableId: new(nodes["route-table/c-public"].CloudID)}))
	w.Plans(s, "create route-table/c-public", "create route/c-public", "create route-association/c-public-us-east-2a")
	if w.Ready(s); w.Counts() != whole {
		t.Errorf("got  %s\nwant %s", w.Counts(), whole)
	}
	w.Clean("c")
}

func TestADeletedClusterIsNotRecreated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := cluster("c", inPreparedVPC)
	w.ocm(http.MethodDelete, "/clusters/"+w.Ready(s).Outputs.ClusterID, "")
	w.Mentions(w.Plan(s).Problems().Error(), "cluster/c no longer exists")
	w.Clean("c")
}

func TestARefusedClusterLeavesStepsThatACorrectedSpecReuses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.On("POST /clusters", ocmError(http.StatusBadRequest, "The domain is not allowed")))
	w.Expect(w.Apply(cluster("c", "domain: bad")), state.PhaseFailed,
		"cluster/c: CLUSTERS-MGMT-400: The domain is not allowed (operation op-1)")
	w.Inject(nil)
	writes := len(w.Writes())
	status := w.Ready(cluster("c", ""))
	if later := w.Writes()[writes:]; len(later) != 1 || strings.Contains(status.Outputs.APIURL, ".bad.") {
		t.Errorf("the corrected spec wrote %v, and gave %s", later, status.Outputs.APIURL)
	}
	w.Clean("c")
}
