package home

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// troubled has a run in each state in which its spec does not say what it has or costs.
func troubled() *cloud {
	c := &cloud{damaged: map[string]error{"broken": errors.New("runs/broken/journal.jsonl is damaged at line 2")}}
	for _, name := range []string{"asleep", "denied", "error", "given", "gone", "half", "well"} {
		c.runs = append(c.runs, run(name, spec.ROSAHCP, "us-east-2", "4.20.8", state.PhaseReady, 2))
	}
	fail := func(name, reason, command string) *flows.Status {
		s := c.run(name)
		*s = run(name, spec.ROSAHCP, "us-east-2", "4.20.8", state.PhaseFailed, 2)
		s.Next = &state.Next{Reason: reason, Command: command}
		return s
	}
	fail("error", "cluster/error: the install failed", "shiftwiz resume error --reinstall")
	fail("denied", strings.Repeat("role/installer: AccessDenied\n", 3)+"vpc/denied: AccessDenied", "shiftwiz resume denied").Cluster = nil
	half := fail("half", "vpc/half: it is in use", "shiftwiz resume half")
	half.Operation, half.Cluster = state.Destroy, nil
	c.run("given").Exported = "hcl"
	c.health = map[string]flows.Health{"gone": {State: flows.ClusterGone},
		"asleep": {State: "hibernating", Cluster: *c.run("asleep").Cluster}}
	return c
}

func TestOnlyWhatIsRunningIsCountedAndAddedUp(t *testing.T) {
	d := show(t, troubled().screen(), false)
	golden(t, "troubled", d)
	d.shows("4 clusters · at least $861 a month", "2 ($431) hibernating", "- ($431) failed", "($431) install failed",
		"unknown no longer exists", "unknown partly destroyed", "$431 ready · exported")
	d.on("gone").press("enter").shows("Destroy it").hides("https://").hides("$431").press("d").shows("Type gone").hides("saves")
}

func TestTheCostIsThatOfTheLivePools(t *testing.T) {
	c := newCloud()
	c.health["payments"] = flows.Health{Cluster: flows.ClusterSummary{Version: "4.20.8", Pools: []flows.PoolSummary{
		{Name: "workers", MachineType: "m5.xlarge", Replicas: 9}, {Name: "added", Replicas: 1, MinReplicas: 1, MaxReplicas: 4}}}}
	show(t, c.screen(), false).shows("10-13 $1,424 ready")
}

func TestAlerts(t *testing.T) {
	for want, health := range map[string]flows.Health{
		"limited support":  {LimitedSupport: []string{"The worker role was deleted"}, EndOfLife: today},
		"end of life soon": {EndOfLife: today.AddDate(0, 0, 59)},
		"end of life ":     {EndOfLife: today.AddDate(0, 0, -1)},
		"hibernating":      {State: "hibernating"},
		flows.ClusterGone:  {State: flows.ClusterGone},
	} {
		c := newCloud()
		c.health["payments"] = health
		show(t, c.screen(), false).shows(want).on("payments").press("enter").shows(append(health.LimitedSupport, want)...)
	}
}

func TestReadyAloneMeansThatAServiceHasSaidSoRecently(t *testing.T) {
	s := manyRuns(1).screen()
	d := show(t, s, true).shows("ready · checking")
	d.resume()
	d.hides("checking")
	s.now = func() time.Time { return today.Add(time.Hour) }
	show(t, s, true).shows("ready · checking")
	show(t, troubled().screen(), true).hides("ready · exported")
}

func TestAFailedCheckIsNotShownAsHealthy(t *testing.T) {
	c := newCloud()
	c.health["payments"] = flows.Health{State: "hibernating"}
	d := show(t, c.screen(), false).on("payments").shows("1 change")
	c.refusal = errors.New("the token has \x1b[31mexpired")
	d.press("ctrl+r").shows("Could not check it: the token has").hides("1 change")
	d.shows("When last checked: The service reports it as hibernating")
	if strings.Count(d.text(), "check failed") != 2 || strings.Contains(d.frame(), "\x1b[31m") {
		t.Errorf("both checks should have failed, with the service's text escaped:\n%s", d.frame())
	}
	d.on("shop").press("enter").shows("Drift unknown").press("esc")
	c.refusal, d.paused = nil, true
	d.press("ctrl+r").shows("check failed", "Checking every cluster").resume()
	d.hides("check failed").hides("Checking").shows("1 change")
}

func TestAPlanShowsWarningsAndFailedResources(t *testing.T) {
	c := newCloud()
	c.checks = []flows.Check{{Warning: "the quota could not be read"}}
	show(t, c.screen(), false).on("shop").press("p").shows("the quota could not be read")
	c.failure = errors.New("the ingress has failed")
	show(t, c.screen(), false).on("payments").shows("the ingress has failed").press("p").shows("the ingress has failed").hides("No changes")
}

func TestOnlyTheKeysThatCanWorkAreOffered(t *testing.T) {
	for name, keys := range map[string]string{"given": "esud", "gone": "sulc", "half": "resulcp", "denied": "sulc", "broken": "resudlxcp"} {
		for _, key := range keys {
			c := troubled()
			d := show(t, c.screen(), false).on(name)
			before := len(c.calls)
			if d.hides("· " + string(key) + " ").press(string(key)); d.done || len(c.calls) > before {
				t.Errorf("%c on %s ended in %+v, after the calls %v", key, name, d.action, c.calls[before:])
			}
		}
	}
	show(t, troubled().screen(), false).on("error").shows("r reinstall")
}

func TestAnExportThatHandsARunOverIsShown(t *testing.T) {
	c := newCloud()
	d := show(t, c.screen(), false).on("payments")
	c.run("payments").Exported = "hcl"
	d.send(pollMsg{})
	d.shows("ready · exported", "shiftwiz forget payments")
}

func TestAnUnreadableJournalHasARow(t *testing.T) {
	show(t, troubled().screen(), false).shows("well", "unknown unreadable").hides("is damaged").on("broken").shows("is damaged at line 2")
}

func TestTheReasonUsesTheRoomThatThereIs(t *testing.T) {
	show(t, troubled().screen(), false).on("denied").shows("vpc/denied: AccessDenied")
}

func TestAnExpiryIsShown(t *testing.T) {
	c := newCloud()
	c.run("payments").ExpiresAt, c.run("shop").ExpiresAt = today.Add(5*time.Hour), today.Add(-time.Hour)
	d := show(t, c.screen(), false).shows("expires in 5h", "expired")
	d.on("shop").press("enter").shows("the next destroy --expired deletes it", "Expired 2027-01-01 11:00 UTC (60m ago)")
}
