package flows

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Diagnosis is the JSON of `doctor`.
type Diagnosis struct {
	Checks []Check `json:"checks"`
	// Usable are the products whose sign-ins all work, and InUse are those that have a run in the state directory.
	Usable []spec.Product `json:"usable"`
	InUse  []spec.Product `json:"inUse"`
	// Unknown are the tagged resources that no journal in the state directory accounts for.
	Unknown []provision.Tagged `json:"unknown"`
}

// Diagnose checks each cloud's sign-in, and searches for resources from other state directories. The spec says where to search.
func (r *Runner) Diagnose(ctx context.Context, where spec.Spec) (Diagnosis, error) {
	clouds := slices.Sorted(maps.Keys(r.Products))
	tagged, checks := make([][]provision.Tagged, len(clouds)), make([][]Check, len(clouds))
	var sweeps sync.WaitGroup
	for i, cloud := range clouds {
		req := Request{Home: r.Home, Run: &state.Run{}, Typed: SearchIn(cloud, where)}
		sweeps.Go(func() { tagged[i], checks[i] = r.Products[cloud].Sweep(ctx, req) })
	}
	sweeps.Wait()
	// The journals are read last, because a run's id is journalled before any resource is tagged with it.
	d := Diagnosis{Checks: slices.Concat(checks...), Usable: []spec.Product{}, InUse: []spec.Product{}, Unknown: []provision.Tagged{}}
	known := r.readHome(&d)
	for _, o := range spec.AllOfferings() {
		at := slices.Index(clouds, o.Cloud)
		if at < 0 || len(checks[at]) == 0 {
			continue
		}
		needed := checks[at]
		if o.Subscription {
			// OCM's check is the last, and a cluster in Red Hat's account needs no other.
			needed = needed[len(needed)-1:]
		}
		if rejected(needed) == nil {
			d.Usable = append(d.Usable, o.Product)
		}
	}
	for _, t := range slices.Concat(tagged...) {
		if !known[t.Run] && !known[t.ID] {
			d.Unknown = append(d.Unknown, t)
		}
	}
	slices.SortFunc(d.Unknown, func(a, b provision.Tagged) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Run, b.Run), cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID))
	})
	return provision.Escaped(d), context.Cause(ctx)
}

// SearchIn returns the part of where that applies to a cloud. A sweep for any offering of a cloud finds the resources of all of them.
func SearchIn(cloud spec.Cloud, where spec.Spec) spec.Spec {
	offerings := spec.AllOfferings()
	first := offerings[slices.IndexFunc(offerings, func(o spec.Offering) bool { return o.Cloud == cloud })]
	if first.OnAzure() {
		return spec.Spec{Product: first.Product, Azure: where.Azure}
	}
	return spec.Spec{Product: first.Product, Region: where.Region}
}

// readHome adds the state directory's check and products. It returns the ids of active runs, and of all owned resources.
func (r *Runner) readHome(d *Diagnosis) map[string]bool {
	check, known := Check{Name: "Home", Found: r.Home.String()}, map[string]bool{}
	home, names, err := r.Home.ReadAll()
	check.Fail("list "+home.Noun(), err)
	for _, name := range names {
		run, err := home.Read(name)
		if errors.Is(err, state.ErrNotFound) || check.Fail("read "+name, err) {
			continue
		}
		if known[run.RunID] = Active(run); Active(run) && !slices.Contains(d.InUse, spec.Product(run.Product)) {
			d.InUse = append(d.InUse, spec.Product(run.Product))
		}
		for _, n := range run.LiveNodes() {
			if n.Owner != "" {
				known[n.CloudID] = true
			}
		}
	}
	d.Checks = append(d.Checks, check)
	return known
}
