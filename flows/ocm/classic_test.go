package ocm_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func classicRoles(name, rest string) spec.Spec {
	return roleConfig(name, rest+"\nproduct: rosa-classic")
}

func TestTwoClassicClustersOnOnePrefix(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"maker", "guest"} {
		for _, apart := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s is destroyed first, separate state directories %t", first, apart), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				own, other := w.Runner, w.Runner
				if apart {
					other = w.newHome()
				}
				in := func(name string, do func(spec.Spec)) {
					if w.Runner = own; name == "guest" {
						w.Runner = other
					}
					do(classic(name, "roles: {accountPrefix: team}"+inPreparedVPC))
				}
				in("maker", func(s spec.Spec) { w.Ready(s) })
				in("guest", func(s spec.Spec) { w.Ready(s) })
				policies := w.Resources("policy")
				second := map[string]string{"maker": "guest", "guest": "maker"}[first]

				in(first, func(spec.Spec) {
					status := w.Expect(w.Destroy(first), state.PhaseDestroyed)
					if first == "maker" {
						w.Mentions(fmt.Sprint(status.Steps), "role/team-ControlPlane-Role Account roles kept used by cluster guest",
							"policy/team-openshift-machine-api-aws-cloud-credentials Operator policies kept used by "+
								map[bool]string{false: "guest (in the state directory)",
									true: "role guest-openshift-machine-api-aws-cloud-credentials"}[apart])
					}
				})
				w.lacks(fmt.Sprint(w.Resources("role")), "role/"+first+"-openshift")
				if now := w.Resources("policy"); len(now) != len(policies) {
					t.Errorf("%d of %d policies are left", len(now), len(policies))
				}
				in(second, func(s spec.Spec) {
					w.Plans(s)
					w.Expect(w.Destroy(second), state.PhaseDestroyed)
				})
				in("maker", func(spec.Spec) { w.Clean("maker") })
			})
		}
	}
}

func TestExistingAccountRolesAreFoundCheckedAndUsed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Elsewhere(w.newHome(), func() {
		w.Ready(classicRoles("r", "version: 4.19\nroles: {accountPrefix: ManagedOpenShift, path: /rosa/}"))
	})
	// The owner has replaced the worker role's standard policy with an inline policy.
	const worker = "ManagedOpenShift-Worker-Role"
	flowtest.Must(w.iam().DetachRolePolicy(t.Context(), &iam.DetachRolePolicyInput{RoleName: new(worker),
		PolicyArn: new("arn:aws:iam::123456789012:policy/rosa/" + worker + "-Policy")}))
	flowtest.Must(w.iam().PutRolePolicy(t.Context(), &iam.PutRolePolicyInput{RoleName: new(worker), PolicyName: new("own"),
		PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"ec2:Describe*","Resource":"*"}]}`)}))
	w.Before = w.Inventory()

	found := catalog.AccountRoles{Prefix: "ManagedOpenShift", Path: "/rosa/", Version: "4.19"}
	for p, want := range map[spec.Product][]catalog.AccountRoles{spec.ROSAClassic: {found}, spec.ROSAHCP: nil} {
		got := flowtest.Must(w.Lookup(t.Context(), catalog.Query{List: spec.ListAccountRoles, Product: p})).RoleSets
		if !slices.Equal(got, want) {
			t.Errorf("%s is offered %v", p, got)
		}
	}

	const existingRoles = "\nroles: {accountPrefix: ManagedOpenShift}" + inPreparedVPC
	w.Mentions(w.Plan(classic("c", "version: 4.20"+existingRoles)).Problems().Error(),
		"role/ManagedOpenShift-Installer-Role supports OpenShift up to 4.19, but not 4.20", "rosa upgrade account-roles")
	p := w.Plan(classic("c", "version: 4.18"+existingRoles))
	w.Mentions(warnings(p), worker+" keeps its existing policies")
	for _, change := range p.Changes {
		if change.Group == "Account roles" || change.Group == "Operator policies" {
			t.Errorf("the plan would %s %s", change.Action, change.Resource)
		}
	}
	w.Mentions(w.Ready(classic("c", "version: 4.18"+existingRoles)).Outputs.Roles["controlplane"],
		"role/rosa/ManagedOpenShift-ControlPlane-Role")
	w.Clean("c")
}

func TestAClassicRoleConfigSupportsClassicClustersAndCanBeUpgraded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(classicRoles("r", "version: 4.18"))
	w.Refused(cluster("c", "roles: {ref: r}"), "the RoleConfig r is for ROSA classic")
	w.Mentions(w.Plan(classic("c", "roles: {ref: r}")).Problems().Error(),
		"roles.ref: role/r-Installer-Role supports OpenShift up to 4.18, but not 4.19")
	w.Ready(classicRoles("r", "version: 4.20"))
	w.lacks(fmt.Sprint(w.Resources("role"), w.Resources("policy")), "rosa_openshift_version:4.18")
	w.Ready(classic("c", "roles: {ref: r}"+inPreparedVPC))
	w.Clean("c", "r")
}

func TestClassicPoolsIngressAndNoWait(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(ingress, pools string) spec.Spec {
		return classic("c",
			"fips: true\nnetwork: {multiAZ: true}\ningress: [{name: default, visibility: Private"+ingress+"}]\npools: ["+pools+"]")
	}
	const additional = "{name: db, zones: [us-east-2b], replicas: 1, labels: {tier: db}, taints: ['db=1:NoSchedule'], diskGiB: 200}"
	w.NoWait = true
	w.Expect(w.Apply(with(", routeSelector: 'b!=2, a notin (1)'", "{name: main}, "+additional)), state.PhaseWaiting, "accepted the cluster")
	w.NoWait = false
	id := w.Expect(w.Resume("c"), state.PhaseReady).Outputs.ClusterID
	live := func(path string) string { return w.ocm(http.MethodGet, "/clusters/"+id+path, "") }
	w.Mentions(live(""), `"multi_az":true`, `"fips":true`, `"etcd_encryption":true`, `"compute":3`)
	w.Mentions(live("/ingresses"), `"listening":"internal"`, `"route_selectors":{"a":"1","b":"2"}`)
	w.Mentions(live("/machine_pools/db"), `"availability_zones":["us-east-2b"]`, `"tier":"db"`, `"effect":"NoSchedule"`, `"size":200`,
		"shiftwiz-run")

	changed := with("", "{name: main, minReplicas: 3, maxReplicas: 9}")
	w.Plans(changed, "update machine-pool/main maxReplicas minReplicas replicas", "update ingress/default routeSelector",
		"delete machine-pool/db")
	w.Ready(changed)
	w.lacks(live("/ingresses"), `"a":"1"`)
	w.Clean("c")
}

func TestAnOperatorRoleThatTrustsAnIssuerThatIsGone(t *testing.T) {
	t.Parallel()
	for _, p := range []string{"rosa-hcp", "rosa-classic"} {
		for _, oidc := range []string{"Managed", "Unmanaged"} {
			t.Run(p+" "+oidc, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				s := cluster("demo", "product: "+p+"\nroles: {oidc: {type: "+oidc+"}}"+inPreparedVPC)
				w.Inject(flowtest.On("POST /clusters", ocmError(http.StatusBadRequest, "not today")))
				gone := w.Expect(w.Apply(s), state.PhaseFailed).Outputs.OIDCID
				w.Inject(nil)
				w.Later()
				w.ocm(http.MethodDelete, "/oidc_configs/"+gone, "")

				w.Elsewhere(w.newHome(), func() {
					w.Mentions(w.Plan(s).Problems().Error(),
						"role/demo-openshift-ingress-operator-cloud-credentials already exists, and shiftwiz has no record")
				})
				// The sandbox installs no cluster whose roles trust another issuer.
				if now := w.Ready(s).Outputs.OIDCID; now == gone || len(w.Resources("oidc-provider")) != 1 {
					t.Errorf("config %s has the providers %v", now, w.Resources("oidc-provider"))
				}
				w.Clean("demo")
			})
		}
	}
}

func TestAnIssuerThatStillExistsIsNotReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(roleConfig("r", ""))
	w.Refused(roleConfig("r", "roles: {oidc: {type: Unmanaged}}"),
		"roles.oidc: cannot change, because the operator roles trust the issuer https://")

	// Roles that a destroy kept for someone else's cluster are also protected from a fresh start.
	out := w.Ready(cluster("maker", inPreparedVPC)).Outputs
	existing := fmt.Sprintf("{installerRoleARN: '%s', supportRoleARN: '%s', workerRoleARN: '%s', oidcID: %s, operatorPrefix: maker}",
		out.Roles["installer"], out.Roles["support"], out.Roles["worker"], out.OIDCID)
	w.Ready(cluster("guest", "roles: {existing: "+existing+"}"+inPreparedVPC))
	w.Expect(w.Destroy("maker"), state.PhaseDestroyed, "were kept")
	w.Refused(cluster("maker", "roles: {oidc: {type: Unmanaged}}"+inPreparedVPC), "roles.oidc: cannot change")
}

func TestRolesAreKeptForAClusterOnTheSecondPageOfTheListing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(classic("c", inPreparedVPC))
	clusters := make([]string, 130)
	for i := range clusters {
		clusters[i] = fmt.Sprintf(`{"id":"id%d","name":"other-%[1]d"}`, i+1)
	}
	const shared = "arn:aws:iam::123456789012:role/c-ControlPlane-Role"
	clusters[116] = `{"id":"id117","name":"other-117","aws":{"sts":{"instance_iam_roles":{"master_role_arn":"` + shared + `"}}}}`
	listing := func(secondPage flowtest.Fault) {
		page := func(items []string) flowtest.Fault {
			return flowtest.Answer(http.StatusOK, "application/json",
				fmt.Sprintf(`{"size":%d,"total":130,"items":[%s]}`, len(items), strings.Join(items, ",")))
		}
		w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
			switch {
			case c.Name != "GET /clusters" || c.Request.URL.Query().Has("search"):
				return send(), nil
			case c.Request.URL.Query().Get("page") == "1":
				return page(clusters[:100])(c, send)
			case secondPage != nil:
				return secondPage(c, send)
			default:
				return page(clusters[100:])(c, send)
			}
		})
	}
	roles, policies := len(w.Resources("role")), len(w.Resources("policy"))
	listing(ocmError(http.StatusInternalServerError, "down"))
	w.Expect(w.Destroy("c"), state.PhaseFailed, "could not make sure that nothing else uses it")
	if len(w.Resources("role")) != roles || len(w.Resources("policy")) != policies {
		t.Errorf("something was deleted though the listing failed: %s", w.Counts())
	}
	listing(nil)
	w.Mentions(fmt.Sprint(w.Expect(w.Resume("c"), state.PhaseDestroyed).Steps),
		"role/c-Installer-Role Account roles kept used by cluster other-117",
		"policy/c-Installer-Role-Policy Account roles kept", "role/c-openshift-machine-api-aws-cloud-credentials Operator roles done")
	w.Inject(nil)
	w.Clean("c")
}
