package ocm

import (
	"context"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// legacyIngressCheck refuses a selector for the default profile of a cluster on which it would include routes, and not exclude them.
func (f *preflight) legacyIngressCheck(ctx context.Context) func() flows.Check {
	at := slices.IndexFunc(f.Typed.Ingress, func(in spec.Ingress) bool { return in.Name == spec.DefaultIngress && in.RouteSelector != "" })
	// A new cluster never has legacy ingress, but its label for that may be missing until it is installed.
	if at < 0 || f.Run.Nodes[clusterNode(f.spec.Name)].Stage != state.Done {
		return func() flows.Check { return flows.Check{} }
	}
	read := provision.Later(ctx, func(ctx context.Context) (bool, error) { return f.ocm.HasLegacyIngress(ctx, f.origin.id) })
	return func() flows.Check {
		check := flows.Check{Name: "Default ingress"}
		// The plan reports a cluster that has vanished.
		if legacy, err := read(); !provision.Is(err, provision.Missing) && !check.Fail("read the cluster's labels", err) && legacy {
			check.Problems.Add(fmt.Sprintf("ingress[%d].routeSelector", at), "the cluster has legacy ingress support, so its default profile takes no selector",
				"remove it, or ask Red Hat support to turn legacy ingress support off")
		}
		return check
	}
}
