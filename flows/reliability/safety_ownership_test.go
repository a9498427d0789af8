package reliability

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

// raceToCreate loses the run's first create of an unnamed resource while someone else creates one, and returns the foreign id.
func (w *world) raceToCreate(o offering) (theirs string) {
	call, create := "POST /oidc_configs", w.createOIDCConfig
	if o == onCCS {
		call, create = "CreateAccessKey", func() string {
			created := flowtest.Must(w.iam().CreateAccessKey(w.Context(), &iam.CreateAccessKeyInput{UserName: new("osdCcsAdmin")}))
			return *created.AccessKey.AccessKeyId
		}
	}
	var lost atomic.Bool
	w.transport = w.World
	w.Inject(flowtest.When(func(c flowtest.Call) bool { return c.Name == call && !lost.Swap(true) },
		func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
			theirs = create()
			return flowtest.LoseRequest(c, send)
		}))
	stopped := w.tryApply(o.cheapSpec(""))
	w.wants(stopped, state.PhaseWaiting, theirs, "--adopt")
	return theirs
}

func (w *world) hasOnly(theirs string) {
	w.Helper()
	if more := flowtest.Without(w.Inventory(), w.Before); len(more) != 1 || !strings.Contains(more[0], theirs) {
		w.Errorf("want only %s to be left, got %v", theirs, more)
	}
}

func TestUserIsAskedAboutAResourceThatAppearsDuringALostCreate(t *testing.T) {
	t.Parallel()
	unnamed := sampled([]offering{onHCP, onClassic, onRoleConfig, onCCS})
	onEach(t, unnamed, "disowned", func(w *world, o offering) {
		theirs := w.raceToCreate(o)
		time.Sleep(time.Hour)
		w.wants(w.tryResume(), state.PhaseWaiting, theirs, "--adopt")
		w.Adopt = "none"
		w.wants(w.tryResume(), state.PhaseReady)
		w.Adopt = ""
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.hasOnly(theirs)
	})
	onEach(t, unnamed, "destroyed", func(w *world, o offering) {
		theirs := w.raceToCreate(o)
		if first := w.tryDestroy(); first.phase != state.PhaseDestroyed {
			w.wants(first, state.PhaseWaiting, theirs, "--adopt")
			w.Adopt = "none"
			w.wants(w.tryDestroy(), state.PhaseDestroyed)
		}
		w.hasOnly(theirs)
	})
	onEach(t, []offering{onRoleConfig, onCCS}, "adopted", func(w *world, o offering) {
		w.Adopt = w.raceToCreate(o)
		w.wants(w.tryResume(), state.PhaseReady)
		w.Adopt = ""
		w.Clean("c")
	})
}

// replacePool deletes a pool and creates another with the same id. It returns a function that reads the new pool.
func (w *world) replacePool(o offering, name, machineType string) (read func() string) {
	poolType, path, machines := "machine-pool", "/machine_pools", fmt.Sprintf(`"instance_type":%q`, machineType)
	if o == onHCP {
		poolType, path, machines = "node-pool", "/node_pools", `"subnet":"subnet-0a000000000000001","aws_node_pool":{`+machines+`}`
	}
	id, path := w.named(poolType, name).Name, "/clusters/"+w.clusters()[0].ID+path
	w.callOCM(http.MethodDelete, path+"/"+id, "")
	w.callOCM(http.MethodPost, path, fmt.Sprintf(`{"id":%q,"replicas":5,%s}`, id, machines))
	return func() string { return w.callOCM(http.MethodGet, path+"/"+id, "") }
}

func TestAPoolThatSomeoneElseReplacedIsReportedAndLeftAlone(t *testing.T) {
	t.Parallel()
	const base, gpu = "{name: base, machineType: m5.xlarge, replicas: 4}", "{name: gpu, machineType: m5.xlarge, replicas: 4}"
	for _, c := range []struct {
		name, pool, machineType, remaining string
		on                                 []offering
	}{
		{"another machine type", "gpu", "r5.xlarge", base, ocmOfferings},
		{"the default pool", "worker", "r5.xlarge", gpu, ocmOfferings},
		// Only a tag can tell these apart, and OSD's pools have none.
		{"the same machine type", "gpu", "m5.xlarge", base, []offering{onHCP, onClassic}},
	} {
		onEach(t, c.on, c.name, func(w *world, o offering) {
			before, after := o.cheapSpec("pools: ["+base+", "+gpu+"]"), o.cheapSpec("pools: ["+c.remaining+"]")
			w.wants(w.tryApply(before), state.PhaseReady)
			time.Sleep(time.Minute)
			read := w.replacePool(o, c.pool, c.machineType)
			theirs := read()

			w.writesNothing(func() {
				if got := w.tryApply(before); got.phase == state.PhaseReady {
					w.Error("the run is ready with someone else's pool in place of its own")
				}
			})
			w.Mentions(reported(w.Plan(after)), "pool/")
			for range 2 {
				w.wants(w.tryApply(after), state.PhaseReady)
			}
			if now := read(); now != theirs {
				w.Errorf("their pool was %s, and is %s", theirs, now)
			}
			w.Mentions(reported(w.Plan(after)), "pool/", c.machineType)
		})
	}
}

func TestSubnetsOfAVnetThatSomeoneElseReplacedAreLeftAlone(t *testing.T) {
	t.Parallel()
	const version = "2024-05-01"
	onEach(t, []offering{onARO}, "", func(w *world, o offering) {
		w.wants(w.tryApply(o.spec("")), state.PhaseReady)
		time.Sleep(time.Hour)
		w.deleteClusterByHand()
		all, other := w.Resources("virtual-network"), outsider{w}
		id := all[slices.IndexFunc(all, func(r flowtest.Resource) bool { return r.Tags["shiftwiz-name"] == "c" })].ID
		var subnets []string
		for _, subnet := range decoded[struct {
			Value []struct {
				Name       string
				Properties struct{ AddressPrefix string }
			}
		}](other.inARM(http.MethodGet, id+"/subnets", version, "")).Value {
			subnets = append(subnets,
				fmt.Sprintf(`{"name":%q,"properties":{"addressPrefix":%q}}`, subnet.Name, subnet.Properties.AddressPrefix))
		}
		other.inARM(http.MethodDelete, id, version, "")
		without := w.Inventory()
		other.inARM(http.MethodPut, id, version,
			`{"location":"eastus","properties":{"addressSpace":{"addressPrefixes":["10.0.0.0/8"]},`+
				`"subnets":[`+strings.Join(subnets, ",")+`]}}`)
		theirs, whole := flowtest.Without(w.Inventory(), without), other.inARM(http.MethodGet, id, version, "")
		if len(subnets) != 2 {
			w.Fatalf("the subnets are %v", subnets)
		}

		for range 2 {
			w.wants(w.tryDestroy(), state.PhaseDestroyed)
			w.stillHas(theirs)
		}
		if now := other.inARM(http.MethodGet, id, version, ""); now != whole {
			w.Errorf("their vnet was %s, and is %s", whole, now)
		}
	})
}

func TestAnAccountRoleThatSomeoneElseReplacedKeepsItsPolicies(t *testing.T) {
	t.Parallel()
	onEach(t, roleOfferings, "", func(w *world, o offering) {
		w.wants(w.tryApply(o.cheapSpec("")), state.PhaseReady)
		time.Sleep(time.Hour)
		role := w.named("role", "Worker-Role").Name
		trust, policies := w.trustOf(role), w.attachedTo(role)
		w.deleteRoleByHand(role)
		flowtest.Must(w.iam().CreateRole(w.Context(), &iam.CreateRoleInput{RoleName: &role, AssumeRolePolicyDocument: &trust}))
		policies = inOrder(append(policies, administratorAccess))
		for _, arn := range policies {
			w.attach(role, arn)
		}

		w.Prune = new(true)
		w.writesNothing(func() { w.tryApply(o.cheapSpec("")) })
		w.Prune = nil
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		if theirs := w.named("role", role); len(theirs.Tags) > 0 || !slices.Equal(w.attachedTo(role), policies) {
			w.Errorf("their role has the tags %v and the policies %v, want none and %v", theirs.Tags, w.attachedTo(role), policies)
		}
	})
}
