package ocm_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

// inOwnAccount starts a spec of each product that runs in the user's AWS account.
var inOwnAccount = []string{"product: rosa-hcp\n", "product: rosa-classic\n", "product: osd\naws: {ccs: true}\n"}

func TestSubnetsMustMatchTheVisibilityAndZones(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	vpc, otherSubnet := w.addVPC()
	// Private subnets start with a, and public subnets with b. The digit is the zone.
	in := func(subnets ...string) string {
		for i, short := range subnets {
			subnets[i] = "subnet-0" + short[:1] + "00000000000000" + short[1:]
		}
		return "\nnetwork: {subnets: [" + strings.Join(subnets, ", ") + "]}"
	}
	for _, p := range inOwnAccount {
		w.Refused(cluster("c", p+"network: {subnets: [subnet-0a000000000000001, "+otherSubnet+"]}"),
			otherSubnet+" is in "+vpc+", but the other subnets are in vpc-0a000000000000001")
		w.Refused(cluster("c", p+in("a1")), "a public API needs a public subnet")
	}
	const private = "api: {visibility: Private}"
	w.Refused(cluster("c", private+"\ningress: [{name: default, visibility: Public}]"+in("a1")), "a public ingress needs a public subnet")
	w.Refused(osd("c", private+"\naws: {ccs: true}\ningress: [{name: default, visibility: Public}]"+in("a1")),
		"a public ingress needs a public subnet")
	w.Refused(osd("c", private+"\naws: {ccs: true}"+in("a1")),
		"a cluster without PrivateLink needs a public subnet, but all of these subnets are private; "+
			"add a public subnet, or make the API Private and set aws.privateLink")
	w.Refused(classic("c", private+in("a1", "b1")), "cannot use a public subnet")
	w.Refused(classic("c", in("a1", "b2")), "one public subnet for each private subnet")
	w.Refused(classic("c", in("a1", "a2", "b1", "b2")), "ROSA classic cannot span 2 zones")
	w.Ready(osd("c", "aws: {ccs: true, privateLink: true}"+in("a1")))
	w.Ready(osd("d", private+"\naws: {ccs: true}"+in("a1", "b1")))
}

func TestZonesComeFromTheService(t *testing.T) {
	t.Parallel()
	for _, p := range inOwnAccount {
		t.Run(strings.Fields(p)[1], func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			id := w.Ready(cluster("c", p+"region: ap-northeast-1\nnetwork: {multiAZ: true}")).Outputs.ClusterID
			w.Mentions(w.ocm(http.MethodGet, "/clusters/"+id, ""),
				`"availability_zones":["ap-northeast-1a","ap-northeast-1c","ap-northeast-1d"]`)
			w.Clean("c")
		})
	}
}

func TestGovCloudHasItsOwnPartitionAndGateway(t *testing.T) {
	t.Parallel()
	const gov = "region: us-gov-west-1\n"
	w := newWorld(t)
	key := w.newKey("us-gov-west-1")
	w.Before = w.Inventory()
	requests := w.sent("")
	w.Refused(cluster("c", gov), "aws.etcdKMSKeyARN: is missing, and FIPS on ROSA HCP")

	w.Ready(classic("classic", gov+"roles: {oidc: {type: Unmanaged}}"))
	hcp := cluster("hcp", gov+"aws: {etcdKMSKeyARN: '"+key+"'}")
	w.setKeyPolicy(key)
	w.grant(key, w.Expect(w.Apply(hcp), state.PhaseWaiting).Outputs.Roles)
	status := w.Ready(hcp)
	w.Mentions(requests(), "arn%3Aaws-us-gov%3Aiam%3A%3A448648337690%3Arole", "arn%3Aaws-us-gov%3Aiam%3A%3Aaws%3Apolicy", `"fips":true`,
		`"private_link":true`, "client_id=console-dot")
	w.lacks(requests()+w.journal("hcp")+w.journal("classic")+fmt.Sprint(status), "arn:aws:", "arn%3Aaws%3A", "billing_account",
		"quota_cost", "POST /auth")
	if !slices.ContainsFunc(w.Resources("role"), func(r flowtest.Resource) bool {
		return r.ID == "arn:aws-us-gov:iam::123456789012:role/classic-Installer-Role"
	}) {
		t.Errorf("the roles are %v", w.Resources("role"))
	}
	w.Inject(flowtest.On("GetCallerIdentity", flowtest.Rewrite("arn:aws-us-gov:", "arn:aws:")))
	w.Refused(classic("other", gov), "you are signed in to partition aws, which does not have us-gov-west-1")
	w.Inject(nil)
	w.Expect(w.Destroy("hcp"), state.PhaseDestroyed)
	w.Expect(w.Destroy("classic"), state.PhaseDestroyed)
	w.Holds(w.Before)
}
