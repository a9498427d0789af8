package ocm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// upgrade is what preflight has settled about the version of a cluster that exists.
type upgrade struct {
	// outcome is the version that the cluster has after this apply.
	outcome string
	// plane is the version that this apply brings the control plane to, and pools the one that the spec's
	// pools must have. Either is empty if there is none.
	plane, pools string
	// channel is the one that the cluster must be moved to before plane is on offer, or empty.
	channel string
	gates   []provision.UpgradeGate
	// lagging are the pools that are behind, by node.
	lagging map[string]laggingPool
}

type laggingPool struct {
	id        string
	stopovers []string
}

// lastUpgrade is what the journal has of an upgrade of this cluster, even one that is long over.
func (f *preflight) lastUpgrade(node string) (out ocm.UpgradeOut) {
	var in ocm.UpgradeIn
	if n := f.Run.Nodes[node]; json.Unmarshal(n.Inputs, &in) != nil || in.Cluster != f.origin.id || json.Unmarshal(n.Handle, &out) != nil {
		return ocm.UpgradeOut{}
	}
	return out
}

// versionCheck starts to read what the version is resolved against: the cluster, or else the service's offer.
func (f *preflight) versionCheck(ctx context.Context) func() flows.Check {
	if f.origin.id == "" {
		offer := provision.Later(ctx, f.ocm.Versions)
		return func() flows.Check { return f.resolveVersion(offer) }
	}
	read := provision.Later(ctx, func(ctx context.Context) (ocm.Release, error) { return f.ocm.Release(ctx, f.origin.id) })
	return func() flows.Check {
		check := flows.Check{Name: "Version"}
		f.upgrade.outcome = f.Before.Resolved.Version
		// The plan reports a cluster that has vanished.
		if live, err := read(); !provision.Is(err, provision.Missing) && !check.Fail("read the cluster's version", err) {
			f.live = &live
			f.settleUpgrade(ctx, &check, live)
		}
		// The roles follow the run's own upgrades only, so that someone else's leaves the plan empty.
		f.spec.Version = cmp.Or(f.upgrade.pools, f.origin.Version, f.upgrade.outcome)
		return check
	}
}

func (f *preflight) settleUpgrade(ctx context.Context, check *flows.Check, live ocm.Release) {
	u, last := &f.upgrade, f.lastUpgrade(upgradeNode(f.spec.Name))
	if live.Version == "" {
		check.Warn("the service does not say which version the cluster has, so that is not checked")
		return
	}
	own := slices.IndexFunc(live.Policies, func(p ocm.UpgradePolicy) bool { return last.Made(p) && !p.Failed() })
	switch {
	case own < 0:
		u.plane = f.chooseVersion(ctx, check, live)
	case spec.MatchesVersion(last.Version, f.Typed.Version):
		u.plane = last.Version
	default:
		check.Problems.Add("version", fmt.Sprintf("cannot change from %s to %s while the cluster has %s", last.Version, f.Typed.Version, live.Policies[own]),
			"put it back until that is through, or delete the policy in OCM")
	}
	u.outcome, u.pools = cmp.Or(u.plane, live.Version), u.plane
	if begun := last.Reached || !last.First.IsZero(); u.plane == "" && begun && spec.CompareVersions(live.Version, last.Version) >= 0 {
		u.pools = last.Version
	}
	switch {
	case own >= 0, live.Hibernating:
	case u.outcome == live.Version:
		for _, p := range live.Policies {
			check.Warn("the cluster has " + p.String() + "; it is left alone")
		}
	// A policy that is in the way is the plan's to report.
	case len(live.Policies) == 0:
		if last.Policy != "" && last.Version == u.plane {
			check.Warn("the upgrade to " + u.plane + " that this run scheduled was cancelled; put the version back unless it is still wanted")
		}
		f.tryUpgrade(ctx, check)
	}
}

// chooseVersion gives the version that the spec asks the cluster to be brought to, if it asks for one.
func (f *preflight) chooseVersion(ctx context.Context, check *flows.Check, live ocm.Release) string {
	asked, before, resolved := f.Typed.Version, f.Before.Typed.Version, f.Before.Resolved.Version
	raised := before != "" && spec.CompareVersions(asked, before) > 0
	switch order := spec.CompareVersions(asked, live.Version); {
	case order == 0 && raised:
		// The spec catches up with an upgrade made elsewhere, and the roles and pools are to follow.
		return live.Version
	case order == 0:
		return ""
	case order < 0 && asked != before && !raised && spec.CompareVersions(asked, resolved) < 0:
		check.Problems.Add("version", fmt.Sprintf("cannot change version from %s to %s, as no cluster can be downgraded", live.Version, asked), "put the value back")
		return ""
	case order < 0:
		check.Warn(fmt.Sprintf("the cluster is at %s, past the spec's version %s, and stays there", live.Version, asked))
		return ""
	}
	pick := func(versions []string) string {
		if spec.MatchesVersion(resolved, asked) && slices.Contains(versions, resolved) {
			// It was resolved by an apply that has stopped, and a newer patch must not move it.
			return resolved
		}
		if i := slices.IndexFunc(versions, func(v string) bool { return spec.MatchesVersion(v, asked) }); i >= 0 {
			return versions[i]
		}
		return ""
	}
	if version := pick(live.Offered); version != "" {
		return version
	}
	next, err := provision.Read(ctx, func(ctx context.Context) (ocm.NextChannel, error) { return f.ocm.NextChannel(ctx, live) })
	if check.Fail("read the cluster's update channels", err) {
		return ""
	}
	// The channel is no cure if the next minor version is on offer already.
	if version := pick(next.Expected); version != "" && !slices.ContainsFunc(live.Offered, func(v string) bool {
		return spec.MinorVersion(v) == spec.MinorVersion(version)
	}) {
		f.upgrade.channel = next.Name
		return version
	}
	fix := "the service offers none at present"
	if all := slices.Compact(slices.Concat(next.Expected, live.Offered)); len(all) > 0 {
		fix = "the service offers " + strings.Join(all, ", ")
	}
	check.Problems.Add("version", fmt.Sprintf("%s is not offered as an upgrade from %s", asked, live.Version), fix)
	return ""
}

// tryUpgrade asks the service what it has against the upgrade, without making it.
func (f *preflight) tryUpgrade(ctx context.Context, check *flows.Check) {
	gates, err := provision.Read(ctx, func(ctx context.Context) ([]provision.UpgradeGate, error) {
		if f.upgrade.channel != "" {
			return f.ocm.ListedGates(ctx, f.origin.id, f.upgrade.plane)
		}
		return f.ocm.MissingGates(ctx, f.origin.id, f.upgrade.plane)
	})
	if f.spec.Offering().CustomerPolicies && provision.Is(err, provision.Permanent) && provision.Mentions(err, "role") {
		// The plan raises the run's own roles first, and refuses borrowed ones that are too old.
		return
	}
	check.Fail("try the upgrade to "+f.upgrade.plane, err)
	f.upgrade.gates = gates
}

// findLaggingPools must follow the check of the pools.
func (f *preflight) findLaggingPools(ctx context.Context) (check flows.Check) {
	to := f.upgrade.pools
	if to == "" || f.spec.Offering().MachinePools {
		return check
	}
	check.Name, f.upgrade.lagging = "Pool versions", map[string]laggingPool{}
	ways := map[string][]string{}
	for _, pool := range f.spec.Pools {
		for _, node := range f.poolNodes(pool) {
			live, found := f.livePool(node)
			// A pool can show the new version while its machines are still being replaced.
			unfinished := f.Run.Nodes[upgradeNode(node)].Stage == state.Created
			if !found || spec.CompareVersions(live.Version, to) >= 0 && !unfinished {
				continue
			}
			if _, known := ways[live.Version]; !known {
				way, err := provision.Read(ctx, func(ctx context.Context) ([]string, error) { return f.ocm.Stopovers(ctx, live, to) })
				check.Fail("read the upgrades of version "+live.Version, err)
				ways[live.Version] = way
			}
			f.upgrade.lagging[node] = laggingPool{live.ID, ways[live.Version]}
		}
	}
	return check
}
