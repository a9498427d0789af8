package ocm_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	awssdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// listens checks the API and then the default ingress.
func (w *world) listens(at, want string) {
	w.Helper()
	listening := func(path string) string { return flowtest.Field(w.ocm(http.MethodGet, path, ""), "listening") }
	if got := listening(at) + " " + listening(at+"/ingresses"); got != want {
		w.Errorf("the API and the ingress listen %s, want %s", got, want)
	}
}

func TestTheAPIsVisibilityChangesInPlace(t *testing.T) {
	t.Parallel()
	for name, product := range map[string]string{"HCP": "", "OSD": "product: osd\n", "OSD CCS": "product: osd\naws: {ccs: true}\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			with := func(visibility string) spec.Spec { return cluster("c", product+"api: {visibility: "+visibility+"}") }
			at := "/clusters/" + w.Ready(with("Public")).Outputs.ClusterID
			p := w.Plans(with("Private"), "update ingress/default visibility", "update settings/c api.visibility")
			w.Mentions(warnings(p), "only from its own network")
			w.Ready(with("Private"))
			w.listens(at, "internal internal")
			w.Plans(cluster("c", product))

			// The ingress, which the file does not mention, stays private.
			w.Plans(with("Public"), "update settings/c api.visibility")
			w.Ready(with("Public"))
			w.listens(at, "external internal")
			w.Clean("c")
		})
	}
}

func TestAnHCPClusterWithoutPublicSubnetsGetsAPublicAPIButNoPublicIngress(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(cluster("c", "api: {visibility: Private}")).Outputs.ClusterID
	w.Refused(cluster("c", "api: {visibility: Public}\ningress: [{name: default, visibility: Public}]"),
		"ingress: the cluster was created without")
	w.Ready(cluster("c", "api: {visibility: Public}"))
	w.listens(at, "external internal")
}

func TestAnAPIThatWasMadePrivateElsewhereIsPublishedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(osd("c", "")).Outputs.ClusterID
	w.ocm(http.MethodPatch, at, `{"api":{"listening":"internal"}}`)
	w.Mentions(warnings(w.Plans(osd("c", ""))), "api.visibility")
	w.Ready(osd("c", ""))
	w.Plans(osd("c", "api: {visibility: Public}"), "update settings/c api.visibility")
}

func TestAVisibilityThatChangesAfterALostCreateTakesEffect(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(w.Once("POST /clusters", w.Die(true)))
	w.Expect(w.Apply(osd("c", "")), state.PhaseInterrupted)
	w.listens("/clusters/"+w.Ready(osd("c", "api: {visibility: Private}")).Outputs.ClusterID, "internal internal")
}

func TestTheBillingAccountChangesInPlace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	billed := cluster("c", "aws: {billingAccount: 210987654321}"+inPreparedVPC)
	at := "/clusters/" + w.Ready(cluster("c", inPreparedVPC)).Outputs.ClusterID
	w.Refused(billed, "aws.billingAccount: 210987654321 is not linked for billing")
	flowtest.Must(0, w.box.LinkBillingAccount("210987654321"))
	w.Plans(billed, "update settings/c aws.billingAccount")
	w.Ready(billed)
	w.Mentions(w.ocm(http.MethodGet, at, ""), `"billing_account_id":"210987654321"`)

	w.Later()
	w.ocm(http.MethodPatch, at, `{"aws":{"billing_account_id":"123456789012"}}`)
	w.Plans(cluster("c", inPreparedVPC))
	w.Plans(billed, "update settings/c aws.billingAccount")
}

func TestAPermissionsBoundaryIsAddedChangedAndRemovedInPlace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(boundary string) spec.Spec {
		return cluster("c", "roles: {permissionsBoundary: '"+boundary+"'}"+inPreparedVPC)
	}
	bounded := func(want string) {
		t.Helper()
		for _, r := range w.tagged("c") {
			if r.Type != "role" {
				continue
			}
			role := flowtest.Must(w.iam().GetRole(t.Context(), &iam.GetRoleInput{RoleName: &r.Name})).Role
			has := cmp.Or(role.PermissionsBoundary, &iamtypes.AttachedPermissionsBoundary{})
			if got := awssdk.ToString(has.PermissionsBoundaryArn); got != want {
				t.Errorf("%s has the boundary %q, want %q", r.Name, got, want)
			}
		}
	}
	w.Ready(with(""))
	w.Refused(with("arn:aws:iam::123456789012:policy/first"), "roles.permissionsBoundary: there is no policy")
	for _, name := range []string{"first", "second"} {
		arn := *flowtest.Must(w.iam().CreatePolicy(t.Context(), &iam.CreatePolicyInput{PolicyName: &name,
			PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}`)})).Policy.Arn
		w.Mentions(fmt.Sprint(w.Plan(with(arn)).Changes), "permissionsBoundary", arn)
		w.Ready(with(arn))
		w.Ready(with(""))
		bounded(arn)
	}
	w.Ready(with("None"))
	w.Ready(with(""))
	bounded("")
	w.lacks(w.Exported("c", "hcl"), "permissions_boundary")
}

func TestARefusalOfAFixedValueNamesItsKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(classic("c", ""))
	for rest, key := range map[string]string{
		"domain: other":                    "domain",
		"network: {cidr: 10.9.0.0/16}":     "network.cidr",
		"fips: true":                       "fips",
		"api: {visibility: Private}":       "api.visibility",
		"aws: {metadataTokens: Optional}":  "aws.metadataTokens",
		"roles: {operatorPrefix: renamed}": "roles.operatorPrefix",
		"roles: {accountPrefix: renamed}":  "roles.accountPrefix",
		"roles: {path: /team/}":            "roles.path",
		"roles: {externalID: agreed}":      "roles.externalID",

		"pools: [{name: workers, machineType: m5.2xlarge}]": "pools[0].machineType",
	} {
		problems := w.Plan(classic("c", rest)).Problems()
		if len(problems) == 0 {
			t.Errorf("%s is not refused", rest)
		}
		for _, p := range problems {
			if p.Path != key || strings.Contains(p.Fix, "destroy") {
				t.Errorf("%s gives %s: %.90s; %s", rest, p.Path, p.Message, p.Fix)
			}
		}
	}
}
