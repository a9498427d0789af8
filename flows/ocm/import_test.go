package ocm_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// importFromElsewhere creates the cluster from another state directory, and imports it.
func (w *world) importFromElsewhere(s spec.Spec) (id string) {
	w.Helper()
	w.Elsewhere(w.newHome(), func() { id = w.Expect(w.Apply(s), state.PhaseReady).Outputs.ClusterID })
	w.Expect(w.Import(s), state.PhaseReady)
	return id
}

func TestAnImportedClusterChangesInPlaceAndLosesNothing(t *testing.T) {
	eachInOwnAccount(t, func(w *world, p string) {
		const secret = "Marker-of-a-secret-1"
		id := w.importFromElsewhere(cluster("c",
			p+strings.NewReplacer("SECRET", "{file: "+w.file(secret)+"}", "CERTS", w.file(certificate())).Replace(`
tags: {team: sre}
network:
  subnets: [subnet-0a000000000000001, subnet-0b000000000000001]
  proxy: {http: "http://me:`+secret+`@proxy.example.org:3128", noProxy: [.example.org], trustBundleFile: CERTS}
pools: [{name: a}, {name: gpu, replicas: 1, labels: {for: ml}, taints: ["for=ml:NoSchedule"]}, {name: old}]
identityProviders:
  - {name: local, htpasswd: {users: [{name: admin, password: SECRET}]}}
  - {name: hub, github: {clientID: a, clientSecret: SECRET, teams: [acme/sre]}}
  - {name: dir, ldap: {url: "ldaps://ldap.example.org/dc=example?uid", bindDN: cn=reader, bindPassword: SECRET}}
  - {name: sso, openid: {clientID: a, clientSecret: SECRET, issuer: "https://sso.example.org", claims: {groups: [groups]}}}
groups: {dedicated-admins: [admin]}`)))
		text := w.Exported("c", export.Spec)
		w.Mentions(text, "team: sre", "for: ml", "acme/sre", "C_HUB_SECRET", "dedicated-admins", "proxy.example.org")
		w.lacks(text+w.journal("c"), secret, "REDACTED", "red-hat-")
		s := w.Reloaded("c")
		if got := warnings(w.Plans(s)); got != "" {
			w.Errorf("every plan would warn: %s", got)
		}

		s.Pools[1].Replicas, s.Pools[1].Labels, s.Pools[2] = new(3), nil, spec.Pool{Name: "new"}
		local := s.IdentityProviders[slices.IndexFunc(s.IdentityProviders,
			func(p spec.IdentityProvider) bool { return p.HTPasswd != nil })].HTPasswd
		local.Users, s.DeleteProtection = append(local.Users, spec.User{Name: "guest"}), new(true)
		plan := w.Plan(s)
		w.Mentions(fmt.Sprint(plan.Unmanaged), "pool/old")
		if got := w.Expect(w.Operate(plan), state.PhaseReady); got.Outputs.ClusterID != id {
			w.Errorf("the cluster is %s, and was %s", got.Outputs.ClusterID, id)
		}
		w.Plans(s)
		w.logsIn("admin", secret, true)
		w.logsIn("guest", w.logins()[0].Password.Reveal(), true)
		pools := map[bool]string{true: "/node_pools/", false: "/machine_pools/"}[s.Product == spec.ROSAHCP]
		gpu := w.ocm(http.MethodGet, "/clusters/"+id+pools+"gpu", "")
		w.Mentions(gpu+w.ocm(http.MethodGet, "/clusters/"+id, ""), `"replicas":3`, `"additional_trust_bundle":"REDACTED"`,
			`"delete_protection":{"enabled":true}`)
		w.lacks(gpu, `"for":"ml"`)
		w.ocm(http.MethodGet, "/clusters/"+id+pools+"old", "")

		// shiftwiz owns the pool that it added after the import.
		s.Pools = s.Pools[:2]
		w.Expect(w.Apply(s), state.PhaseReady)
		w.lacks(strings.Join(w.Inventory(), "\n"), "/new ")

		s.Network.PodCIDR = "10.64.0.0/14"
		w.Refused(s, "network.podCIDR: cannot change from 10.128.0.0/14 to 10.64.0.0/14")
		s.Network.PodCIDR, s.Pools[1].MachineType = "", "r5.xlarge"
		w.Refused(s, "pools[1].machineType: cannot change from m5.xlarge to r5.xlarge")
	})
}

func TestAPoolOverSeveralZonesIsImportedAsOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.importFromElsewhere(cluster("c",
		"network: {multiAZ: true}\npools: [{name: a}, {name: b, replicas: 5}, {name: c, zones: [us-east-2b]}]"))
	s := w.Reloaded("c")
	var got []string
	for _, pool := range s.Pools {
		got = append(got, fmt.Sprint(pool.Name, *pool.Replicas, pool.Zones))
	}
	if want := "[workers3 [] b5 [] c2 [us-east-2b]]"; fmt.Sprint(got) != want {
		t.Errorf("the pools are %v, want %v", got, want)
	}
	w.Plans(s)
}

func TestNoVPCIsCreatedForAnImportedClusterInAServiceVPC(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var body string
	w.Elsewhere(w.newHome(), func() {
		w.Inject(flowtest.On("POST /clusters", func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
			body = c.Body
			return send(), nil
		}))
		w.Ready(classic("first", ""))
		w.Inject(nil)
	})
	// The cluster is created as the rosa CLI creates one without subnets.
	body = regexp.MustCompile(`"subnet_ids":\[[^\]]*\],?|"shiftwiz-[-a-z]+":"[^"]*",?`).ReplaceAllString(compact(body), "")
	w.ocm(http.MethodPost, "/clusters", strings.NewReplacer(`"name":"first"`, `"name":"c"`, ",}", "}").Replace(body))

	w.Expect(w.Import(classic("c", "")), state.PhaseReady)
	w.Plans(w.Reloaded("c"))
	w.lacks(w.Exported("c", export.HCL), `resource "aws_`, "subnet_ids")
}

func TestWhatCannotBeImportedSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Elsewhere(w.newHome(), func() { w.Ready(osd("c", "")) })
	for which, why := range map[*spec.Spec]string{
		{Product: spec.ROSAHCP, Name: "c"}: "use --product osd",
		{Product: spec.OSD, Name: "d"}:     "there is no cluster d",
	} {
		_, err := w.Record(flowtest.Must(w.PreviewImport(t.Context(), *which)))
		w.Mentions(fmt.Sprint(err), why)
	}
	w.Import(osd("c", ""))
	_, err := w.PreviewImport(t.Context(), osd("c", ""))
	w.Mentions(fmt.Sprint(err), "c is already in the state directory")
}

func TestAnImportedClusterIsNotConfusedWithALaterClusterOfTheSameName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s, other := osd("c", ""), w.newHome()
	w.Elsewhere(other, func() { w.Ready(s) })
	w.Import(s)
	w.Elsewhere(other, func() {
		w.Clean("c")
		w.Ready(s)
	})
	w.Refused(w.Reloaded("c"), "no longer exists")
}
