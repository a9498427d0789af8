package ocm_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// cannotRecover checks that the recovery is refused with each phrase, and leaves no run.
func (w *world) cannotRecover(s spec.Spec, phrases ...string) {
	w.Helper()
	adoption, err := w.PreviewRecover(w.Context(), s, "")
	if err == nil {
		_, err = w.Record(adoption)
	}
	if w.Mentions(fmt.Sprint(err), phrases...); w.Home.Has(s.Name) {
		w.Errorf("the state directory has %s", s.Name)
	}
}

func TestAfterARecoveryTheFilesSecretsAreSentAndGeneratedOnesStay(t *testing.T) {
	eachInOwnAccount(t, func(w *world, p string) {
		const secret = "Marker-of-a-secret-1"
		file := w.file(secret)
		s := cluster("c", p+`network:
  subnets: [subnet-0a000000000000001, subnet-0b000000000000001]
  proxy: {http: "http://me:`+secret+`@proxy.example.org:3128", trustBundleFile: `+w.file(certificate())+`}
identityProviders:
  - {name: local, htpasswd: {users: [{name: admin}]}}
  - {name: hub, github: {clientID: a, clientSecret: {file: `+file+`}, teams: [acme/sre]}}`)
		w.Ready(s)
		password := w.logins()[0].Password.Reveal()
		w.Lose("c")

		local := s.IdentityProviders[0].HTPasswd
		local.Users = append(local.Users, spec.User{Name: "guest"})
		w.Expect(w.Recover(s), state.PhaseInterrupted)
		w.Operate(w.Plans(s, "update proxy/c http.password trustBundleFile", "update identity-provider/local users.guest",
			"update identity-provider/hub secret"))
		w.Plans(s)
		if logins := w.logins(); len(logins) != 1 {
			w.Errorf("it knows the logins %v", logins)
		} else {
			w.logsIn("guest", logins[0].Password.Reveal(), true)
		}
		w.logsIn("admin", password, true)
		w.lacks(w.journal("c"), secret)

		// A colleague who lacks a secret can still take over, and shiftwiz sends the secret when it becomes available.
		w.Lose("c")
		flowtest.Must(0, os.Remove(file))
		w.Expect(w.Recover(s), state.PhaseInterrupted)
		w.Operate(w.Plans(s, "update proxy/c http.password trustBundleFile"))
		flowtest.Must(0, os.WriteFile(file, []byte(secret), 0o600))
		w.Plans(s, "update identity-provider/hub secret")
		w.Clean("c")
	})
}

func TestARunnerWithoutADiskAppliesEachCommit(t *testing.T) {
	t.Parallel()
	for _, p := range []string{"product: rosa-hcp", "product: rosa-classic"} {
		t.Run(p, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Ready(cluster("c", p+inPreparedVPC+"pools: [{name: a, machineType: r5.xlarge, replicas: 3}, {name: b}, {name: c}]"))
			for _, commit := range []struct{ pools, plan string }{
				{"[{name: c}, {name: b}, {name: a}]", "[]"},
				{"[{name: d}, {name: a, replicas: 4}, {name: b}]", "[update a create d delete c]"},
				{"[{name: d}, {name: b}]", "[delete a]"},
				{"[{name: d}, {name: b}]", "[]"},
			} {
				s := cluster("c", p+inPreparedVPC+"pools: "+commit.pools)
				w.Runner = w.newHome()
				w.Recover(s)
				var got []string
				for _, change := range w.Plan(s).Changes {
					got = append(got, string(change.Action), strings.Split(change.Resource, "/")[1])
				}
				if fmt.Sprint(got) != commit.plan {
					t.Fatalf("for %s the plan is %v, want %s", commit.pools, got, commit.plan)
				}
				w.Ready(s)
			}
			w.Clean("c")
		})
	}
}

func TestARecoveryRefusesAFileThatDoesNotMatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.cannotRecover(cluster("c", ""), "nothing to recover")
	w.Ready(cluster("c", "tags: {team: sre}"))
	w.Ready(roleConfig("r", "roles: {accountPrefix: one}"))
	w.Runner = w.newHome()
	w.cannotRecover(cluster("c", "tags: {team: sre}\nnetwork: {podCIDR: 10.64.0.0/14}"),
		"network.podCIDR from 10.128.0.0/14 to 10.64.0.0/14")
	w.cannotRecover(cluster("c", "tags: {team: sre}\npools: [{name: workers, machineType: r5.xlarge}]"),
		"machineType from m5.xlarge to r5.xlarge")
	w.cannotRecover(classic("c", ""), "exists as a cluster of ROSA HCP")
	w.cannotRecover(roleConfig("r", ""), "does not describe", "one-HCP-ROSA-Installer-Role")
	w.Refused(cluster("c", inPreparedVPC+"roles: {ref: r}"), "shiftwiz recover")
}

func TestARecoveryDoesNotClaimForeignResources(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Elsewhere(w.newHome(), func() { w.Ready(roleConfig("theirs", "product: rosa-classic\nroles: {accountPrefix: shared}")) })
	config := flowtest.Field(w.ocm(http.MethodPost, "/oidc_configs", `{"managed":true}`), "id")
	w.Before = w.Inventory()
	s := classic("c", inPreparedVPC+"roles: {accountPrefix: shared, oidc: {id: "+config+"}}")
	w.Ready(s)
	w.Lose("c")

	// Without the id, the file says that the run created the config, but no tag on its provider confirms that.
	w.cannotRecover(classic("c", inPreparedVPC+"roles: {accountPrefix: shared}"), "whether shiftwiz created "+config, "--adopt")
	w.Expect(w.Recover(s), state.PhaseReady)
	w.Clean("c")
}

func TestSeveralRunsOfOneName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first, second := roleConfig("r", "roles: {accountPrefix: one, operatorPrefix: one}"), roleConfig("r",
		"roles: {accountPrefix: two, operatorPrefix: two}")
	w.Ready(first)
	w.Before, w.Runner = w.Inventory(), w.newHome()
	w.Ready(second)
	id := flowtest.Must(w.Home.Read("r")).RunID
	w.Lose("r")
	w.cannotRecover(second, "shiftwiz-name=r have several run ids", "--run "+id)
	w.Refused(cluster("c", inPreparedVPC+"roles: {ref: r}"), "several RoleConfigs or clusters named r")
	w.Expect(flowtest.Must(w.Record(flowtest.Must(w.PreviewRecover(t.Context(), second, id)))), state.PhaseReady)
	w.Clean("r")
}

func TestARecoveryAsksAboutAnAccessKeyThatNothingIdentifies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := osd("c", inPreparedVPC+"aws: {ccs: true}")
	id := w.Ready(s).Outputs.ClusterID
	key := flowtest.Field(w.ocm(http.MethodGet, "/clusters/"+id, ""), "shiftwiz-access-key")
	w.Lose("c")
	// An earlier release created the cluster, without these properties.
	w.Inject(flowtest.On("GET /clusters", func(_ flowtest.Call, send func() *http.Response) (*http.Response, error) {
		reply := send()
		older := regexp.MustCompile(`shiftwiz-(access-key|default-pool)`).ReplaceAll(flowtest.Must(io.ReadAll(reply.Body)),
			[]byte("other-$1"))
		reply.Body = io.NopCloser(bytes.NewReader(older))
		return reply, nil
	}))
	w.cannotRecover(s, "whether shiftwiz created "+key, "--adopt")
	w.Adopt = key
	w.Expect(w.Recover(s), state.PhaseReady)
	w.Plans(s)
	w.Clean("c")
}

func TestARefIsFoundByItsTags(t *testing.T) {
	t.Parallel()
	for _, p := range []string{"product: rosa-hcp\n", "product: rosa-classic\n"} {
		t.Run(p, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			security := w.newHome()
			w.Elsewhere(security, func() {
				w.Ready(roleConfig("r", p+"roles: {accountPrefix: a, operatorPrefix: o, path: /platform/, externalID: secret-handshake}"))
				w.Ready(cluster("whole", p+inPreparedVPC))
			})
			w.Refused(cluster("c", p+inPreparedVPC+"roles: {ref: whole}"), "is a cluster, not a RoleConfig")
			w.Refused(cluster("c", p+inPreparedVPC+"roles: {ref: q}"), "the RoleConfig q was not found")
			s := cluster("c", p+inPreparedVPC+"roles: {ref: r}")
			w.Mentions(fmt.Sprint(w.Ready(s).Outputs.Roles), "role/platform/a-", "role/platform/o-openshift-ingress")

			w.Lose("c")
			w.Expect(w.Recover(s), state.PhaseReady)
			w.Plans(s)
			w.Elsewhere(security, func() {
				w.Mentions(flowtest.Must(w.PreviewDestroy(t.Context(), "r")).Problems().Error(), "used by cluster c")
			})
			w.Expect(w.Destroy("c"), state.PhaseDestroyed)
			w.Elsewhere(security, func() { w.Clean("r", "whole") })
		})
	}
}

func TestARecoveryDoesNotOfferAConfigThatHasSomeoneElsesProvider(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Elsewhere(w.newHome(), func() { w.Ready(roleConfig("theirs", "")) })
	s := roleConfig("r", "")
	w.Inject(flowtest.On("POST /oidc_configs", flowtest.Answer(http.StatusForbidden, "application/json", `{"kind":"Error","reason":"no"}`)))
	w.Expect(w.Apply(s), state.PhaseFailed)
	w.Inject(nil)
	w.Lose("r")
	w.Expect(w.Recover(s), state.PhaseInterrupted)
	w.Ready(s)
}
