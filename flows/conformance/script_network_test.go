//go:build conformance

package conformance

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/flows/internal/teamtest"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// unreliableEC2 loses the reply to the first create of a VPC and of a NAT gateway. Its reads then hide that resource until
// the create is repeated.
func unreliableEC2(t *testing.T, box http.Handler) http.Handler {
	var mu sync.Mutex
	sent := map[string]int{}
	hiding := map[string]string{"DescribeVpcs": "CreateVpc", "DescribeNatGateways": "CreateNatGateway"}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Error(err)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		form, _ := url.ParseQuery(string(body))
		action := form.Get("Action")
		switch sent[action]++; {
		case sent[hiding[action]] == 1:
			_, _ = fmt.Fprintf(w, "<%[1]sResponse><vpcSet/><natGatewaySet/></%[1]sResponse>", action)
		case sent[action] == 1 && (action == "CreateVpc" || action == "CreateNatGateway"):
			box.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusInternalServerError)
			_, _ = io.WriteString(w, "<Response><Errors><Error><Code>InternalError</Code></Error></Errors></Response>")
		default:
			box.ServeHTTP(w, r)
		}
	})
}

// ec2Inventory describes the run's EC2 resources, without the values that differ between runs.
func ec2Inventory(t *testing.T, box *sandbox.Sandbox, runID string) (all []string) {
	resources, err := box.Inventory()
	must(t, err)
	for _, r := range resources {
		if r.Service == "ec2" && r.Tags[provision.OwnerKey] == runID {
			delete(r.Tags, provision.OwnerKey)
			all = append(all, fmt.Sprint(r.Type, r.Tags))
		}
	}
	slices.Sort(all)
	return all
}

// addGuardDuty leaves in a VPC what GuardDuty does.
func addGuardDuty(t *testing.T, client *ec2.Client, vpc, subnet string) {
	tags := func(resource types.ResourceType) []types.TagSpecification {
		return []types.TagSpecification{{ResourceType: resource, Tags: []types.Tag{{Key: new("GuardDutyManaged"), Value: new("true")}}}}
	}
	group, err := client.CreateSecurityGroup(t.Context(), &ec2.CreateSecurityGroupInput{VpcId: &vpc, Description: new("GuardDuty"),
		GroupName: new("GuardDutyManagedSecurityGroup-" + vpc), TagSpecifications: tags(types.ResourceTypeSecurityGroup)})
	must(t, err)
	_, err = client.CreateVpcEndpoint(t.Context(), &ec2.CreateVpcEndpointInput{VpcId: &vpc, SubnetIds: []string{subnet},
		VpcEndpointType: types.VpcEndpointTypeInterface, ServiceName: new("com.amazonaws.us-east-2.guardduty-data"),
		SecurityGroupIds: []string{*group.GroupId}, TagSpecifications: tags(types.ResourceTypeVpcEndpoint)})
	must(t, err)
}

// checkSubnetGuard enables a destroy.sh that was exported while the cluster still runs. The script must stop by itself.
func checkSubnetGuard(t *testing.T, dir string, env []string) {
	text, err := os.ReadFile(filepath.Join(dir, "destroy.sh"))
	must(t, err)
	output, err := tryScript(t, writeFile(t, t.TempDir(), "destroy.sh", strings.Replace(string(text), "may_run=no", "may_run=yes", 1)), env)
	if err == nil || !strings.Contains(output, "something still uses subnet-") || strings.Contains(output, "Deleting") {
		t.Fatalf("destroy.sh returned %v:\n%s", err, output)
	}
}

func TestTheAWSCLIRunsTheScriptsOfAManualNetwork(t *testing.T) {
	t.Parallel()
	const yaml = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: demo\nproduct: rosa-hcp\nregion: us-east-2\ntags: {note: a=b}\n"
	box, address, env := serveSandbox(t)
	shiftwiz, dir := newROSA(t, address, address), t.TempDir()
	team := teamtest.New(address, sandbox.AccessKeyID, sandbox.SecretAccessKey, loopback(t)).EC2
	before, err := box.Inventory()
	must(t, err)
	ec2Writes := func() int {
		requests, err := box.Requests()
		must(t, err)
		return len(slices.DeleteFunc(requests, func(r sandbox.Request) bool { return r.Service != "ec2" || !r.Mutating }))
	}
	shiftwiz.apply(yaml)
	want := ec2Inventory(t, box, shiftwiz.journal("demo").RunID)
	same(t, "the tagged resources of an apply", len(want), 9)
	shiftwiz.destroy("demo")

	writes := ec2Writes()
	shiftwiz.applyWaiting(yaml + "manual: [network]\n")
	same(t, "EC2 writes before the script", ec2Writes()-writes, 0)
	shiftwiz.exportScripts("demo", dir)
	unreliable := []string{"AWS_ENDPOINT_URL=" + serve(t, unreliableEC2(t, box)),
		"AWS_ACCESS_KEY_ID=" + sandbox.AccessKeyID, "AWS_SECRET_ACCESS_KEY=" + sandbox.SecretAccessKey}
	for _, stopsAt := range []string{"create-vpc", "create-nat-gateway"} {
		output, err := tryScript(t, filepath.Join(dir, "apply.sh"), unreliable)
		if err == nil || !strings.Contains(output, "ec2 "+stopsAt) {
			t.Fatalf("apply.sh must stop at %s, but returned %v:\n%s", stopsAt, err, output)
		}
	}
	runScript(t, filepath.Join(dir, "apply.sh"), unreliable)
	same(t, "against an apply", ec2Inventory(t, box, shiftwiz.journal("demo").RunID), want)
	writes = ec2Writes()
	shiftwiz.run(shiftwiz.planResume("demo"), state.PhaseReady)
	same(t, "EC2 writes of the resume", ec2Writes()-writes, 0)

	// A later run must recognise a renamed VPC, replace a deleted gateway whose token is spent, and repair what refers to it.
	id := func(node string) string { return shiftwiz.journal("demo").Nodes[node].CloudID }
	shiftwiz.exportScripts("demo", dir)
	checkSubnetGuard(t, dir, env)
	_, err = team.CreateTags(t.Context(),
		&ec2.CreateTagsInput{Resources: []string{id("vpc/demo")}, Tags: []types.Tag{{Key: new("Name"), Value: new("renamed")}}})
	must(t, err)
	_, err = team.DeleteNatGateway(t.Context(), &ec2.DeleteNatGatewayInput{NatGatewayId: new(id("nat-gateway/demo-us-east-2a"))})
	must(t, err)
	runScript(t, filepath.Join(dir, "apply.sh"), env)
	same(t, "after a later run", ec2Inventory(t, box, shiftwiz.journal("demo").RunID), want)
	shiftwiz.apply(yaml + "manual: [network]\n")

	addGuardDuty(t, team, id("vpc/demo"), id("subnet/demo-private-us-east-2a"))
	writes = ec2Writes()
	shiftwiz.run(shiftwiz.planDestroy("demo"), state.PhaseWaiting)
	same(t, "EC2 writes of the destroy", ec2Writes()-writes, 0)
	shiftwiz.exportScripts("demo", dir)
	runScript(t, filepath.Join(dir, "destroy.sh"), env)
	after, err := box.Inventory()
	must(t, err)
	same(t, "the inventory", fmt.Sprint(after), fmt.Sprint(before))
	runScript(t, filepath.Join(dir, "destroy.sh"), env)
	shiftwiz.run(shiftwiz.planResume("demo"), state.PhaseDestroyed)
}
