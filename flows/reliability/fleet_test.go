package reliability

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestTenClustersAreDestroyedNearlyAsFastAsOne(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{"own roles": hcpInOhio + preparedSubnets, "shared account roles": onSharedRoles} {
		simulated(t, name, func(t *testing.T) {
			// At this speed an uninstall takes a minute, so requests weigh ten times as much as they really do.
			w := openWorld(t, t.TempDir(), sandbox.Options{Speed: 10, Latency: roundTrip})
			w.Timing.MinPoll = time.Second
			timeDestroy := func(names ...string) time.Duration {
				w.expectAll(w.planFleet(clusterFiles(text, names...)), state.PhaseReady)
				time.Sleep(time.Hour)
				began := time.Now()
				if len(names) == 1 {
					w.restart()
					w.Expect(w.Destroy(names[0]), state.PhaseDestroyed)
				} else {
					w.expectAll(w.planTeardown(names...), state.PhaseDestroyed)
				}
				return time.Since(began)
			}
			one, ten := timeDestroy("alone"), timeDestroy(strings.Fields("c0 c1 c2 c3 c4 c5 c6 c7 c8 c9")...)
			figure := fmt.Sprintf("one: %s; ten: %s, which is %.2f times as long", one, ten, ten.Seconds()/one.Seconds())
			if t.Log(figure); ten > one*3/2 {
				t.Error("that is over 1.5 times")
			}
			w.Holds(w.Before)
		})
	}
}

// counting records how many requests to IAM are in flight at most.
type counting struct {
	next http.RoundTripper

	mu        sync.Mutex
	now, most int
}

func (c *counting) add(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now += n
	c.most = max(c.most, c.now)
}

func (c *counting) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.Contains(r.Header.Get("Authorization"), "/iam/") {
		c.add(1)
		defer c.add(-1)
	}
	return c.next.RoundTrip(r)
}

func TestAFleetSharesOneSignInAndOneLimitAcrossRegions(t *testing.T) {
	t.Parallel()
	all := slices.Concat(files(spec.KindRoleConfig, hcpInOhio, "a", "b"),
		files(spec.KindRoleConfig, "product: rosa-hcp\nregion: us-west-2", "c", "d"))
	simulated(t, "in flight", func(t *testing.T) {
		w := withLatency(t, subject{})
		iam := &counting{next: w.transport}
		w.transport = iam
		w.expectAll(w.planFleet(all), state.PhaseReady)
		if signIns := len(w.requests(func(r sandbox.Request) bool { return r.Service == "sso" })); iam.most != 16 || signIns != 1 {
			t.Errorf("%d requests to IAM were in flight, and there were %d sign-ins", iam.most, signIns)
		}
	})
	simulated(t, "throttled", func(t *testing.T) {
		w := withLatency(t, subject{})
		iam := &limited{next: w.transport, admits: tenASecond["in any second"]}
		w.transport = iam
		began := time.Now()
		w.expectAll(w.planFleet(all), state.PhaseReady)
		if took, least := time.Since(began), iam.admits.soonest(len(iam.admitted)); took > least*13/10 {
			t.Errorf("the fleet took %s, and its requests to IAM need %s", took, least)
		}
	})
}

// sharers are fleets whose runs all need the same resources, which do not exist yet.
func sharers() map[string][]*spec.File {
	const inOneGroup = "product: aro\nregion: eastus\nazure: {resourceGroup: team}"
	const onOneVnet = "product: aro\nregion: eastus\ndomain: aro-%[1]s.corp.example.org\nazure:\n" +
		"  dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}\n" +
		"  controlPlaneSubnet: %[2]s/control-plane%[3]s\n  workerSubnet: %[2]s/workers%[3]s"
	const subnets = "/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/rg-network/providers/" +
		"Microsoft.Network/virtualNetworks/vnet-shared/subnets"
	const classic = "product: rosa-classic\nregion: us-east-2\nroles: {accountPrefix: shared}\n"
	inVnet := func(name, pair string) []*spec.File {
		return clusterFiles(fmt.Sprintf(onOneVnet, name, subnets, pair), name)
	}
	return map[string][]*spec.File{
		"account roles": clusterFiles(onSharedRoles, "a", "b", "c"),
		"classic policies": slices.Concat(files(spec.KindRoleConfig, classic+`version: "4.18"`, "a", "b"),
			clusterFiles(classic, "c")),
		"a RoleConfig":            slices.Concat(clusterFiles(onTheRoleConfig, "a", "b"), theRoleConfig()),
		"the CCS user":            clusterFiles("product: osd\nregion: us-east-2\naws: {ccs: true}", "a", "b"),
		"a resource group":        clusterFiles(inOneGroup, "a", "b"),
		"a role and a zone link":  slices.Concat(inVnet("a", ""), inVnet("b", "-2")),
		"bare: the OCM role":      clusterFiles(hcpInOhio, "a", "b"),
		"bare: Azure's providers": clusterFiles(inOneGroup, "a", "b"),
	}
}

func TestSharedResourcesAreCreatedOnceAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	for name, all := range sharers() {
		simulated(t, name, func(t *testing.T) {
			bare := strings.HasPrefix(name, "bare")
			w := withLatency(t, subject{bare: bare})
			w.expectAll(w.planFleet(all), state.PhaseReady)
			for _, r := range w.requests(func(r sandbox.Request) bool { return r.Mutating && r.Status == http.StatusConflict }) {
				t.Errorf("%s %s conflicted with another run", r.Action, r.Path)
			}
			time.Sleep(time.Hour)
			w.expectNoChanges(namesOf(all)...)
			if w.expectAll(w.planTeardown(namesOf(all)...), state.PhaseDestroyed); !bare {
				w.Holds(w.Before)
			}
			for _, left := range flowtest.Without(w.Inventory(), w.Before) {
				if strings.Contains(left, "shiftwiz-run") && !strings.Contains(left, "OCM-Role") {
					t.Errorf("left over: %s", left)
				}
			}
		})
	}
}

func TestNothingIsDeletedFromUnderAClusterWhoseDeleteFails(t *testing.T) {
	t.Parallel()
	// The second cluster uses what the first one owns, and is the one that stays.
	for name, c := range map[string]struct{ owner, user []*spec.File }{
		"account roles":    {clusterFiles(onSharedRoles, "owner"), clusterFiles(onSharedRoles, "user")},
		"a vnet":           {sharers()["a role and a zone link"][:1], sharers()["a role and a zone link"][1:]},
		"a resource group": {sharers()["a resource group"][:1], sharers()["a resource group"][1:]},
	} {
		simulated(t, name, func(t *testing.T) {
			w, owner, user := withLatency(t, subject{}), c.owner[0].Spec.Name, c.user[0].Spec.Name
			w.expectAll(w.planFleet(c.owner), state.PhaseReady)
			w.expectAll(w.planFleet(c.user), state.PhaseReady)
			time.Sleep(time.Hour)
			borrowed := flowtest.Must(w.Home.Read(user)).LiveNodes()
			id := flowtest.Must(w.Status(user)).Outputs.ClusterID
			direct := w.transport
			w.transport = refusingDelete{direct, id}
			f := w.expectFleet(w.planTeardown(owner, user), owner+" destroyed, "+user+" failed")
			if f.Runs[0].Status.Next == nil {
				t.Errorf("%s kept nothing", owner)
			}
			inventory := strings.ToLower(strings.Join(w.Inventory(), "\n"))
			for _, n := range borrowed {
				if n.Owner == "" && slices.Contains([]string{"aws.role", "azure.group", "azure.assignment", "azure.zone-link"}, n.Kind) {
					w.Mentions(inventory, strings.ToLower(n.CloudID)+" ")
				}
			}
			w.transport = direct
			w.expectAll(w.planTeardown(owner, user), state.PhaseDestroyed)
			w.Holds(w.Before)
		})
	}
}

// refusingDelete refuses to delete one cluster, in the words of both OCM and Azure.
type refusingDelete struct {
	next http.RoundTripper
	id   string
}

func (d refusingDelete) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodDelete && strings.HasSuffix(strings.ToLower(r.URL.Path), strings.ToLower(d.id)) {
		body := `{"kind":"Error","code":"CLUSTERS-MGMT-400","reason":"refused","error":{"code":"BadRequest","message":"refused"}}`
		return &http.Response{StatusCode: http.StatusBadRequest, Header: http.Header{"Content-Type": {"application/json"}},
			Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
	}
	return d.next.RoundTrip(r)
}

func TestStaleListingsDoNotMakeAFleetKeepItsRoles(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := withLatency(t, subject{})
		w.expectAll(w.planFleet(clusterFiles(onSharedRoles, "owner"), theRoleConfig()), state.PhaseReady)
		w.expectAll(w.planFleet(clusterFiles(onSharedRoles, "guest"), clusterFiles(onTheRoleConfig, "user")), state.PhaseReady)
		time.Sleep(time.Hour)
		w.fault(sandbox.Fault{Action: "ListClusters", Seconds: 90}, "stale")
		w.expectAll(w.planTeardown("owner", "roles", "guest", "user"), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestAFailureHoldsUpOnlyTheRunsThatDependOnIt(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		w.fault(sandbox.Fault{Action: "CreateRole"}, "deny")
		osd := "product: osd\nregion: us-east-2\n"
		f := w.planFleet(clusterFiles(onTheRoleConfig, "user"), theRoleConfig(), clusterFiles(osd+"version: 4.1.1", "bad"),
			clusterFiles(osd, "busy", "other"))
		held := flowtest.Must(w.Home.Open("busy"))
		w.expectFleet(f, "roles failed, user not-started, bad not-started, busy not-started, other ready")
		flowtest.Must(0, held.Close())
		if blocked, _ := errors.AsType[*fleet.Blocked](f.Runs[1].Err); blocked == nil || !errors.Is(f.Runs[3].Err, state.ErrBusy) {
			t.Errorf("the errors are %v and %v", f.Runs[1].Err, f.Runs[3].Err)
		}
		w.clearFaults()
		w.expectAll(w.planFleet(clusterFiles(onTheRoleConfig, "user"), theRoleConfig()), state.PhaseReady)
		w.fault(sandbox.Fault{Action: "DeleteCluster"}, "deny")
		w.expectFleet(w.planTeardown("roles", "user"), "user failed, roles not-started")
		w.expectNoChanges("roles")
	})
}

func TestAClusterIsPlannedBeforeItsRoleConfigAndDoesOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		user := clusterFiles(onTheRoleConfig+"\npools: [{name: a, replicas: 2}]", "user")
		f := w.planFleet(user, theRoleConfig())
		shown := f.Runs[1].Preview
		if f.Runs[1].Err != nil || len(shown.Changes) != 3 || len(w.Writes()) > 0 {
			t.Fatalf("the plan has the error %v and the changes %v, and wrote %v", f.Runs[1].Err, shown.Changes, w.Writes())
		}
		if _, err := w.Start(shown); err == nil {
			t.Fatal("a plan that assumes its roles was started")
		}
		w.expectAll(f, state.PhaseReady)
		time.Sleep(time.Hour)

		// The RoleConfig changes, so the cluster is planned twice. Someone resizes its pool in between.
		f = w.planFleet(user, files(spec.KindRoleConfig, hcpInOhio+"tags: {team: a}", "roles"))
		if r := f.Runs[1]; r.Err != nil || len(r.Preview.Changes) > 0 {
			t.Fatalf("the unchanged cluster has the error %v, or changes: %+v", r.Err, r.Preview)
		}
		resized := clusterFiles(onTheRoleConfig+"\npools: [{name: a, replicas: 3}]", "user")[0].Spec
		w.Ready(resized)
		w.expectFleet(f, "roles ready, user not-started")
		w.Mentions(f.Runs[1].Err.Error(), "has changed since it was shown", "update node-pool/a")
		w.Plans(resized)
	})
}

func TestPlansThatPassAloneAreCheckedTogether(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		// The account has one VPC already.
		flowtest.Must(0, w.box.SetQuota("L-F678F1CE", 5))
		f := w.planFleet(clusterFiles(hcpInOhio, "a", "b", "c", "d", "e"), clusterFiles("product: rosa-hcp\nregion: us-west-2", "west"),
			files(spec.KindRoleConfig, hcpInOhio+"roles: {operatorPrefix: same}", "first", "second"))
		var refused []string
		for _, r := range f.Runs {
			if r.Err != nil {
				refused = append(refused, r.Name+": "+r.Err.Error())
			}
		}
		if len(refused) != 2 {
			t.Fatalf("refused: %q", refused)
		}
		w.Mentions(refused[0], "second: second.yaml:6:", "first has the prefix same too")
		w.Mentions(refused[1], "e: ", "VPCs in us-east-2 has 4 free, of which this command needs 4 for a, b, c and 1 more")
	})
}

func TestAHandOffLeavesSharedRolesToARunThatCreatesThem(t *testing.T) {
	t.Parallel()
	const classic = "product: rosa-classic\nregion: us-east-2\nroles: {accountPrefix: shared}\n"
	for name, text := range map[string]string{"hosted": onSharedRoles + "\n", "classic": classic} {
		simulated(t, name, func(t *testing.T) {
			w := withLatency(t, subject{})
			f := w.planFleet(clusterFiles(text+"manual: [iam]", "asks"), clusterFiles(text, "makes"))
			w.expectFleet(f, "asks waiting, makes ready")
			for _, request := range f.Runs[0].Status.Awaiting {
				if strings.Contains(request.Resource, "/shared-") && !strings.Contains(request.Resource, "/asks-") {
					t.Errorf("the other team is asked for %s, which the command has created", request.Resource)
				}
			}
		})
	}
	simulated(t, "for an older version", func(t *testing.T) {
		w := newWorld(t)
		f := w.planFleet(clusterFiles(classic+"manual: [iam]\nversion: 4.20.10", "asks"), clusterFiles(classic+"version: 4.19.18", "makes"))
		w.expectFleet(f, "asks not-started, makes ready")
		w.Mentions(f.Runs[0].Err.Error(), "roles.accountPrefix: makes creates", "for OpenShift 4.19")
	})
}

func TestARunThatIsExtendedDuringADestroyOfExpiredRunsIsSpared(t *testing.T) {
	t.Parallel()
	for _, busy := range []bool{false, true} {
		simulated(t, fmt.Sprint("busy ", busy), func(t *testing.T) {
			w := newWorld(t)
			const expiring = "\nexpiresAfter: 1h"
			users := clusterFiles(onTheRoleConfig+expiring, "extended", "other")
			w.expectAll(w.planFleet(users, files(spec.KindRoleConfig, hcpInOhio+expiring, "roles")), state.PhaseReady)
			time.Sleep(2 * time.Hour)
			w.OnlyExpired = true
			f := flowtest.Must(fleet.PlanDestroy(w.Context(), w.storedRuns("extended", "other", "roles")))
			w.Ready(flowtest.Expiring(users[0].Spec, "3d"))
			if busy {
				held := flowtest.Must(w.Home.Open("extended"))
				defer func() { flowtest.Must(0, held.Close()) }()
			}
			w.expectFleet(f, "extended spared, other destroyed, roles spared")
		})
	}
}

func TestAnInterruptedFleetStartsNothingMore(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := withLatency(t, subject{})
		all := sharers()["a RoleConfig"]
		f := w.planFleet(all)
		ctx, cancel := context.WithTimeoutCause(w.Context(), 3*roundTrip/2, flows.ErrInterrupted)
		defer cancel()
		if got := w.operateFleet(ctx, f); got != "roles interrupted, a not-started, b not-started" {
			t.Error(got)
		}
	})
}

func TestAKilledFleetIsFinishedByTheSameCommand(t *testing.T) {
	t.Parallel()
	all := slices.Concat(clusterFiles(onSharedRoles, "a", "b"), clusterFiles(onTheRoleConfig, "c"), theRoleConfig())
	var crashes []crash
	var whole, empty []string
	simulate(t, func(t *testing.T) {
		r := &recorder{recording: recording{subject: subject{spec: theRoleConfig()[0].Spec}}, arrived: make(chan struct{}, 1)}
		r.world = openWorld(t, t.TempDir(), sandbox.Options{Speed: instant, Around: r.hold})
		empty, r.holding = r.shape(), true
		r.follow(state.Apply, func() { r.expectAll(r.planFleet(all), state.PhaseReady) })
		whole = r.shape()
		time.Sleep(time.Hour)
		r.follow(state.Destroy, func() { r.expectAll(r.planTeardown(namesOf(all)...), state.PhaseDestroyed) })
		crashes = slices.DeleteFunc(r.crashes, func(c crash) bool { return c.moment == beforeTheRecord })
	})
	for i := 0; i < len(crashes); i += sampleOrFull(31, 1) {
		c := crashes[i]
		simulated(t, c.String(), func(t *testing.T) {
			w := c.reopen(t)
			if c.operation == state.Apply {
				f := w.planFleet(all)
				w.operateFleet(w.Context(), f)
				// Only the user can say who created a managed OIDC config whose reply was lost.
				for _, r := range f.Runs {
					if r.Status.Phase == state.PhaseWaiting {
						w.answering(flowtest.Must(w.PreviewResume(w.Context(), r.Name)))
					}
				}
				if slices.ContainsFunc(f.Runs, func(r *fleet.Run) bool { return r.Status.Phase == state.PhaseWaiting }) {
					f = w.planFleet(all)
					w.operateFleet(w.Context(), f)
				}
				if slices.ContainsFunc(f.Runs, func(r *fleet.Run) bool { return !r.Succeeded() }) || len(w.shape()) != len(whole) {
					t.Fatalf("after the second apply: %v", differences(w.shape(), whole))
				}
			}
			w.expectAll(w.planTeardown(namesOf(all)...), state.PhaseDestroyed)
			if left := differences(w.shape(), empty); len(left) > 0 {
				t.Error(left)
			}
		})
	}
}
