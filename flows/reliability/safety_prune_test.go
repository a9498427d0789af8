package reliability

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	administratorAccess = "arn:aws:iam::aws:policy/AdministratorAccess"
	addedAccount        = "111122223333"
	deniedAccount       = "444455556666"
)

// widenRoles adds a policy, an inline policy, a trusted account and a denied account to a run's roles.
func (w *world) widenRoles(prefix string) (worker, installer string) {
	for _, role := range w.Resources("role") {
		if strings.HasPrefix(role.Name, prefix+"-") && strings.HasSuffix(role.Name, "Worker-Role") {
			worker, installer = role.Name, strings.Replace(role.Name, "Worker", "Installer", 1)
		}
	}
	w.attach(worker, administratorAccess)
	flowtest.Must(w.iam().PutRolePolicy(w.Context(), &iam.PutRolePolicyInput{RoleName: &worker, PolicyName: new("theirs"),
		PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:*","Resource":"*"}]}`)}))
	trust := decoded[struct {
		Version   string
		Statement []json.RawMessage
	}](w.trustOf(installer))
	for _, entry := range [][2]string{{"Allow", addedAccount}, {"Deny", deniedAccount}} {
		trust.Statement = append(trust.Statement,
			json.RawMessage(`{"Effect":"`+entry[0]+`","Action":"sts:AssumeRole","Principal":{"AWS":"arn:aws:iam::`+entry[1]+`:root"}}`))
	}
	flowtest.Must(w.iam().UpdateAssumeRolePolicy(w.Context(),
		&iam.UpdateAssumeRolePolicyInput{RoleName: &installer, PolicyDocument: new(string(flowtest.Must(json.Marshal(trust))))}))
	return worker, installer
}

func (w *world) addAdministrator(cluster, user string) {
	w.callOCM(http.MethodPost, "/clusters/"+w.named("cluster", cluster).ID+"/groups/cluster-admins/users", `{"id":"`+user+`"}`)
}

func TestForeignAdditionsToARoleAreListedAndDeletedOnlyWithPrune(t *testing.T) {
	t.Parallel()
	onEach(t, roleOfferings, "", func(w *world, o offering) {
		s := o.cheapSpec("")
		w.applyNew(s)
		w.Lists(s)
		policies := w.attachedTo(w.named("role", "Worker-Role").Name)
		worker, installer := w.widenRoles("c")
		time.Sleep(time.Minute)
		p := w.Plans(s)
		if w.Mentions(reported(p), "AdministratorAccess", "inline-policy/theirs", addedAccount); len(p.Unmanaged) != 3 {
			w.Errorf("the plan lists %s", reported(p))
		}
		for _, w.Prune = range []*bool{nil, new(false)} {
			w.writesNothing(func() { w.wants(w.tryApply(s), state.PhaseReady) })
		}

		w.Prune = new(true)
		w.wants(w.tryApply(s), state.PhaseReady)
		inline := flowtest.Must(w.iam().ListRolePolicies(w.Context(), &iam.ListRolePoliciesInput{RoleName: &worker})).PolicyNames
		if got := w.attachedTo(worker); !slices.Equal(got, policies) || len(inline) > 0 {
			w.Errorf("the worker role has %v and %v, want %v", got, inline, policies)
		}
		w.Mentions(w.trustOf(installer), "RH-Managed-OpenShift-Installer", `"Deny"`, deniedAccount)
		if strings.Contains(w.trustOf(installer), addedAccount) {
			w.Errorf("the account is still trusted: %s", w.trustOf(installer))
		}
		w.Lists(s)
		w.Clean("c")
	})
}

func TestPruneRemovesAnAddedAdministratorAndLeavesAnotherClusterAlone(t *testing.T) {
	t.Parallel()
	onEach(t, sampled(ocmOfferings), "", func(w *world, o offering) {
		s, neighbour := o.cheapSpec("groups: {cluster-admins: [ann]}"), o.cheapSpec("")
		neighbour.Name = "d"
		w.wants(w.tryApply(s), state.PhaseReady)
		w.wants(w.tryApply(neighbour), state.PhaseReady)
		if w.addAdministrator("d", "theirs"); s.Product != spec.OSD {
			w.widenRoles("d")
		}
		inventory := w.Inventory()
		w.addAdministrator("c", "theirs")
		w.Lists(s, "group-member/cluster-admins/theirs")
		w.writesNothing(func() { w.wants(w.tryApply(s), state.PhaseReady) })

		w.Prune = new(true)
		writes := len(w.Writes())
		w.wants(w.tryApply(s), state.PhaseReady)
		if w.Holds(inventory); len(w.Writes()) != writes+1 {
			w.Errorf("want one delete, got %v", w.Writes()[writes:])
		}
	})
}

func TestPruneLeavesRolesThatTheRunDidNotCreateAlone(t *testing.T) {
	t.Parallel()
	prunesNothing := func(w *world, s spec.Spec) {
		w.Prune = new(true)
		w.Lists(s)
		w.writesNothing(func() { w.wants(w.tryApply(s), state.PhaseReady) })
	}
	onEach(t, []offering{onHCP, onClassic}, "of a RoleConfig", func(w *world, o offering) {
		s, roles := o.cheapSpec("roles: {ref: shared}"), onRoleConfig.spec("")
		roles.Name, roles.Product = "shared", s.Product
		w.wants(w.tryApply(roles), state.PhaseReady)
		w.wants(w.tryApply(s), state.PhaseReady)
		w.widenRoles("shared")
		prunesNothing(w, s)
	})
	onEach(t, []offering{onHCP, onClassic}, "of an imported cluster", func(w *world, o offering) {
		w.wants(w.tryApply(o.cheapSpec("")), state.PhaseReady)
		w.widenRoles("c")
		w.Lose("c")
		w.Expect(w.Import(o.cheapSpec("")), state.PhaseReady)
		prunesNothing(w, w.Reloaded("c"))
	})
}

func TestImportedResourcesRemovedFromTheSpecAreDeletedOnlyWithPrune(t *testing.T) {
	t.Parallel()
	files := saveUserFiles(t)
	onEach(t, sampled(clusterOfferings), "", func(w *world, o offering) {
		made, _ := specsWithRemovals(o, files)
		names := []string{"ingress/goes"}
		if made.Network.Proxy = (spec.Proxy{}); o != onARO {
			made.Pools[1] = spec.Pool{Name: "goes", MachineType: "m5.xlarge", Replicas: new(1)}
			names = append(names, "user/goes", "cluster-admins/goes", "identity-provider/goes", "pool/goes")
		}
		w.applyNew(made)
		had := outsider{w}.liveFacts(made)
		w.Lose("c")
		w.restart()
		w.Expect(w.Import(made), state.PhaseReady)
		s := w.Reloaded("c")
		w.wants(w.tryApply(s), state.PhaseReady)

		s.Ingress = slices.DeleteFunc(s.Ingress, func(in spec.Ingress) bool { return in.Name == "goes" })
		s.Pools = slices.DeleteFunc(s.Pools, func(p spec.Pool) bool { return p.Name == "goes" })
		s.IdentityProviders = slices.DeleteFunc(s.IdentityProviders, func(p spec.IdentityProvider) bool { return p.Name == "goes" })
		for _, p := range s.IdentityProviders {
			p.HTPasswd.Users = slices.DeleteFunc(p.HTPasswd.Users, func(u spec.User) bool { return u.Name == "goes" })
		}
		for group := range s.Groups {
			s.Groups[group] = []string{"stays"}
		}
		// The first apply changes the journal, so the second starts from other records.
		for range 2 {
			w.Mentions(reported(w.Plan(s)), names...)
			w.writesNothing(func() { w.wants(w.tryApply(s), state.PhaseReady) })
		}
		w.shows(made, had)

		w.Prune = new(true)
		w.wants(w.tryApply(s), state.PhaseReady)
		w.shows(made, withoutRemoved(had))
	})
}
