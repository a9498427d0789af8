package rosa_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/shiftwiz/shiftwiz/state"
)

func TestWhatAnotherClusterUsesIsKeptUntilItIsFree(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	oidc := w.ready(cluster("maker", "")).Outputs.OIDCID
	var subnets []string
	for _, subnet := range w.resources("subnet") {
		if subnet.Tags["shiftwiz-name"] == "maker" {
			subnets = append(subnets, subnet.ID)
		}
	}
	guest := cluster("guest", fmt.Sprintf("roles: {accountPrefix: maker, oidc: {id: %s}}\nnetwork: {subnets: [%s]}", oidc, strings.Join(subnets, ",")))
	laptop := w.newHome()
	w.elsewhere(laptop, func() { w.ready(guest) })

	status := w.expect(w.destroy("maker"), state.PhaseDestroyed, "were kept", "shiftwiz destroy maker")
	w.mentions(fmt.Sprint(status.Steps), "role/maker-HCP-ROSA-Worker-Role Account roles kept used by cluster guest",
		"oidc-config/managed OIDC kept used by cluster guest", "vpc/maker Network kept used by cluster guest",
		"role/maker-kube-system-kms-provider Operator roles done")
	w.elsewhere(laptop, func() {
		w.ready(guest)
		w.expect(w.destroy("guest"), state.PhaseDestroyed)
	})
	w.clean("maker")
}

func TestAFreshStartTakesOverWhatWasKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ready(cluster("maker", inPreparedVPC))
	// It has no cluster, so only its journal shows that it needs the roles.
	w.ready(roleConfig("guest", "roles: {accountPrefix: maker}"))
	w.mentions(fmt.Sprint(w.destroy("maker").Steps), "kept used by run guest")
	w.ready(cluster("maker", inPreparedVPC))
	w.clean("guest", "maker")
}

func TestAListingThatFailsKeepsEverything(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ready(cluster("c", ""))
	// A first page that is not the last, and then no second one.
	w.inject(func(c call, send func() *http.Response) (*http.Response, error) {
		switch {
		case c.name != "GET /clusters":
			return send(), nil
		case c.request.URL.Query().Get("page") == "1":
			return answer(http.StatusOK, "application/json", `{"page":1,"size":1,"total":130,"items":[{"id":"x"}]}`)(c, send)
		default:
			return ocmError(http.StatusInternalServerError, "down")(c, send)
		}
	})
	writes := len(w.writes())
	w.expect(w.destroy("c"), state.PhaseFailed, "could not make sure that nothing else uses it")
	if later := w.writes()[writes:]; len(later) != 1 {
		t.Errorf("want only the cluster's delete, got %v", later)
	}
	w.inject(nil)
	if _, err := w.Preview(t.Context(), cluster("c", "")); err == nil || !strings.Contains(err.Error(), "partly destroyed") {
		t.Errorf("an apply during a destroy: %v", err)
	}
	w.expect(w.resume("c"), state.PhaseDestroyed)
	w.holds(w.before)
}

func TestOnlyTheServicesOwnNotFoundMeansGone(t *testing.T) {
	t.Parallel()
	for name, f := range map[string]fault{
		"a server error":      ocmError(http.StatusInternalServerError, "down"),
		"unauthorized":        ocmError(http.StatusUnauthorized, "who?"),
		"a proxy's 404":       answer(http.StatusNotFound, "text/html", "<h1>Not Found</h1>"),
		"an error of no body": answer(http.StatusNotFound, "application/json", ""),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.ready(cluster("c", inPreparedVPC))
			made := w.inventory()
			w.inject(on("GET /clusters/", f))
			w.expect(w.destroy("c"), state.PhaseFailed, "cluster/c: ", "shiftwiz resume c")
			w.holds(made)
			w.inject(nil)
			w.clean("c")
		})
	}
}

func TestADeniedDeleteIsAFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ready(roleConfig("r", ""))
	w.inject(on("DeleteOpenIDConnectProvider", iamError("AccessDenied")))
	w.expect(w.destroy("r"), state.PhaseFailed, "oidc-provider/managed: ", "DeleteOpenIDConnectProvider, AccessDenied: no (request r-1)")
	w.mentions(w.census(), "1 oidc-config", "1 oidc-provider")
	w.inject(nil)
	w.clean("r")
}

func TestAVPCGoesOnlyWhenNothingOfOthersIsInIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.ready(cluster("c", "")).Outputs.ClusterID
	vpc := must(w.Home.Read("c")).Nodes["vpc/c"].CloudID
	group := func(name string) string {
		return *must(w.ec2().CreateSecurityGroup(t.Context(), &ec2.CreateSecurityGroupInput{VpcId: &vpc, GroupName: &name, Description: &name})).GroupId
	}
	leftover, strangers := group(id+"-vpce-private-router"), group("database")
	status := w.expect(w.destroy("c"), state.PhaseFailed, "vpc/c: holds what this run did not make: "+strangers)
	if strings.Contains(status.Next.Reason, leftover) {
		t.Errorf("the cluster's own group is blamed: %s", status.Next.Reason)
	}
	must(w.ec2().DeleteSecurityGroup(t.Context(), &ec2.DeleteSecurityGroupInput{GroupId: &strangers}))
	w.clean("c")
}

func TestABucketGoesOnlyWhenNothingOfOthersIsInIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ready(example("rosa-role-config"))
	client := s3.NewFromConfig(w.awsConfig(), func(o *s3.Options) { o.UsePathStyle = true })
	bucket, key := w.resources("bucket")[0].Name, "notes.txt"
	must(client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader("mine")}))
	w.expect(w.destroy("platform-roles"), state.PhaseFailed, `holds what this run did not make: "notes.txt"`)
	must(client.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &bucket, Key: &key}))
	w.clean("platform-roles")
}

func TestARoleThatSomeoneReplacedIsNotDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ready(roleConfig("r", ""))
	ctx, client, name := t.Context(), w.iam(), "r-HCP-ROSA-Worker-Role"
	must(client.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &name, PolicyArn: new("arn:aws:iam::aws:policy/service-role/ROSAWorkerInstancePolicy")}))
	must(client.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &name}))
	must(client.CreateRole(ctx, &iam.CreateRoleInput{RoleName: &name,
		AssumeRolePolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}}]}`)}))
	// An inline policy on a role that is ours cannot outlive it.
	must(client.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: new("r-HCP-ROSA-Support-Role"), PolicyName: new("extra"),
		PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`)}))
	w.expect(w.destroy("r"), state.PhaseDestroyed)
	if left := without(w.inventory(), w.before); len(left) != 1 || !strings.Contains(left[0], name) {
		t.Errorf("want only the stranger's role, got %v", left)
	}
}
