package ocm_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestResourcesAreKeptWhileAnotherClusterUsesThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	oidc := w.Ready(cluster("maker", "")).Outputs.OIDCID
	var subnets []string
	for _, subnet := range w.Resources("subnet") {
		if subnet.Tags["shiftwiz-name"] == "maker" {
			subnets = append(subnets, subnet.ID)
		}
	}
	guest := cluster("guest",
		fmt.Sprintf("roles: {accountPrefix: maker, oidc: {id: %s}}\nnetwork: {subnets: [%s]}", oidc, strings.Join(subnets, ",")))
	laptop := w.newHome()
	w.Elsewhere(laptop, func() { w.Ready(guest) })

	status := w.Expect(w.Destroy("maker"), state.PhaseDestroyed, "were kept", "shiftwiz destroy maker")
	w.Mentions(fmt.Sprint(status.Steps), "role/maker-HCP-ROSA-Worker-Role Account roles kept used by cluster guest",
		"oidc-config/managed OIDC kept used by cluster guest", "vpc/maker Network kept used by cluster guest",
		"role/maker-kube-system-kms-provider Operator roles done")
	w.Elsewhere(laptop, func() {
		w.Ready(guest)
		w.Expect(w.Destroy("guest"), state.PhaseDestroyed)
	})
	w.Clean("maker")
}

func TestAFreshStartTakesOverWhatWasKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("maker", inPreparedVPC))
	// The RoleConfig has no cluster, so only its journal shows that it needs the roles.
	w.Ready(roleConfig("guest", "roles: {accountPrefix: maker}"))
	w.Mentions(fmt.Sprint(w.Destroy("maker").Steps), "kept used by guest (in the state directory)")
	w.Ready(cluster("maker", inPreparedVPC))
	w.Clean("guest", "maker")
}

func TestAListingThatFailsKeepsEverything(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", ""))
	// A first page that is not the last, and then no second one.
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		switch {
		case c.Name != "GET /clusters" || c.Request.URL.Query().Has("search"):
			return send(), nil
		case c.Request.URL.Query().Get("page") == "1":
			return flowtest.Answer(http.StatusOK, "application/json", `{"page":1,"size":1,"total":130,"items":[{"id":"x"}]}`)(c, send)
		default:
			return ocmError(http.StatusInternalServerError, "down")(c, send)
		}
	})
	writes := len(w.Writes())
	w.Expect(w.Destroy("c"), state.PhaseFailed, "could not make sure that nothing else uses it")
	unexpected := func(write string) bool { return !strings.HasSuffix(write, "DeleteCluster") }
	if later := w.Writes()[writes:]; len(later) == 0 || slices.ContainsFunc(later, unexpected) {
		t.Errorf("want only the cluster's delete, got %v", later)
	}
	w.Inject(nil)
	if _, err := w.Preview(t.Context(), cluster("c", "")); err == nil || !strings.Contains(err.Error(), "partly destroyed") {
		t.Errorf("an apply during a destroy: %v", err)
	}
	w.Expect(w.Resume("c"), state.PhaseDestroyed)
	w.Holds(w.Before)
}

func TestOnlyTheServicesOwnNotFoundMeansGone(t *testing.T) {
	t.Parallel()
	for name, f := range map[string]flowtest.Fault{
		"a server error":      ocmError(http.StatusInternalServerError, "down"),
		"unauthorized":        ocmError(http.StatusUnauthorized, "who?"),
		"a proxy's 404":       flowtest.Answer(http.StatusNotFound, "text/html", "<h1>Not Found</h1>"),
		"an error of no body": flowtest.Answer(http.StatusNotFound, "application/json", ""),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Ready(cluster("c", inPreparedVPC))
			made := w.Inventory()
			w.Inject(flowtest.On("GET /clusters/", f))
			w.Expect(w.Destroy("c"), state.PhaseFailed, "cluster/c: ", "shiftwiz resume c")
			w.Holds(made)
			w.Inject(nil)
			w.Clean("c")
		})
	}
}

func TestADeniedDeleteIsAFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(roleConfig("r", ""))
	w.Inject(flowtest.On("DeleteOpenIDConnectProvider", iamError("AccessDenied")))
	w.Expect(w.Destroy("r"), state.PhaseFailed, "oidc-provider/managed: ", "DeleteOpenIDConnectProvider, AccessDenied: no (request r-1)")
	w.Mentions(w.Counts(), "1 oidc-config", "1 oidc-provider")
	w.Inject(nil)
	w.Clean("r")
}

func TestAVPCIsDeletedOnlyWhenItContainsNoForeignResources(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.Ready(cluster("c", "")).Outputs.ClusterID
	vpc := flowtest.Must(w.Home.Read("c")).Nodes["vpc/c"].CloudID
	group := func(name string) string {
		return *flowtest.Must(w.ec2().CreateSecurityGroup(t.Context(),
			&ec2.CreateSecurityGroupInput{VpcId: &vpc, GroupName: &name, Description: &name})).GroupId
	}
	attached := flowtest.Answer(http.StatusBadRequest, "text/xml",
		"<Response><Errors><Error><Code>DependencyViolation</Code><Message>in use</Message></Error></Errors></Response>")
	leftover, foreign := group(id+"-vpce-private-router"), group("database")
	// The cluster's group stays attached for three tries.
	var tries atomic.Int32
	w.Inject(flowtest.When(func(c flowtest.Call) bool { return c.Name == "DeleteSecurityGroup" && tries.Add(1) <= 3 }, attached))
	status := w.Expect(w.Destroy("c"), state.PhaseFailed, "vpc/c: contains resources that shiftwiz did not create: "+foreign)
	if strings.Contains(status.Next.Reason, leftover) {
		t.Errorf("the cluster's own group is blamed: %s", status.Next.Reason)
	}
	if groups := fmt.Sprint(w.Resources("security-group")); strings.Contains(groups, leftover) || !strings.Contains(groups, foreign) {
		t.Errorf("want the foreign group and not the cluster's, got %s", groups)
	}
	flowtest.Must(w.ec2().DeleteSecurityGroup(t.Context(), &ec2.DeleteSecurityGroupInput{GroupId: &foreign}))
	w.Inject(flowtest.On("DeleteVpc", attached))
	w.Expect(w.Resume("c"), state.PhaseFailed, "vpc/c: ", "DependencyViolation", "shiftwiz resume c")
	w.Inject(nil)
	w.Clean("c")
}

func TestABucketIsDeletedOnlyWhenItContainsNoForeignObjects(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(flowtest.Example("rosa-role-config"))
	client := s3.NewFromConfig(w.awsConfig(), func(o *s3.Options) { o.UsePathStyle = true })
	bucket, key := w.Resources("bucket")[0].Name, "notes.txt"
	flowtest.Must(client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader("mine")}))
	w.Expect(w.Destroy("platform-roles"), state.PhaseFailed, `contains resources that shiftwiz did not create: "notes.txt"`)
	flowtest.Must(client.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &bucket, Key: &key}))
	w.Clean("platform-roles")
}

func TestARoleThatSomeoneReplacedIsNotDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(roleConfig("r", ""))
	ctx, client, name := t.Context(), w.iam(), "r-HCP-ROSA-Worker-Role"
	flowtest.Must(client.DetachRolePolicy(ctx,
		&iam.DetachRolePolicyInput{RoleName: &name, PolicyArn: new("arn:aws:iam::aws:policy/service-role/ROSAWorkerInstancePolicy")}))
	flowtest.Must(client.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &name}))
	flowtest.Must(client.CreateRole(ctx, &iam.CreateRoleInput{RoleName: &name,
		AssumeRolePolicyDocument: new(trustsEC2)}))
	// An inline policy on an owned role is deleted with the role.
	flowtest.Must(client.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: new("r-HCP-ROSA-Support-Role"), PolicyName: new("extra"),
		PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`)}))
	w.Expect(w.Destroy("r"), state.PhaseDestroyed)
	if left := flowtest.Without(w.Inventory(), w.Before); len(left) != 1 || !strings.Contains(left[0], name) {
		t.Errorf("want only the foreign role, got %v", left)
	}
}

func TestAccountRolesStayWhileAnotherOrganizationsNodesHaveTheWorkerRole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(roleConfig("r", ""))
	profile, role := new("theirs-worker-profile"), new("r-HCP-ROSA-Worker-Role")
	flowtest.Must(w.iam().CreateInstanceProfile(t.Context(), &iam.CreateInstanceProfileInput{InstanceProfileName: profile}))
	flowtest.Must(w.iam().AddRoleToInstanceProfile(t.Context(),
		&iam.AddRoleToInstanceProfileInput{InstanceProfileName: profile, RoleName: role}))
	w.Mentions(fmt.Sprint(w.Expect(w.Destroy("r"), state.PhaseDestroyed, "were kept").Steps),
		"role/r-HCP-ROSA-Installer-Role Account roles kept used by instance profile theirs-worker-profile")
	flowtest.Must(w.iam().RemoveRoleFromInstanceProfile(t.Context(),
		&iam.RemoveRoleFromInstanceProfileInput{InstanceProfileName: profile, RoleName: role}))
	w.Clean("r")
}
