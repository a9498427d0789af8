package feature

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// DeleteProtection makes the service refuse to delete the cluster.
var DeleteProtection = Feature{Preflight: planProtection, Import: importProtection, CheckDestroy: checkUnprotected}

func planProtection(_ context.Context, in Input) Plan {
	return Plan{Nodes: func(g *provision.Graph, cluster base.ClusterRef) {
		if enabled := in.Spec.DeleteProtection; enabled != nil {
			node := settingNode("delete-protection/"+in.Spec.Name, "deleteProtection", cluster)
			provision.Add(g, node, ocm.Protection{Client: in.OCM}, func(n *provision.Needs) ocm.ProtectionIn {
				return ocm.ProtectionIn{Cluster: cluster.Get(n).ID, Enabled: *enabled}
			})
		}
	}}
}

func importProtection(ctx context.Context, client *ocm.Client, cluster ocm.LiveCluster) func(*base.Readback) {
	read := provision.LaterWith(ctx, client.Protected, cluster.Out.ID)
	return func(r *base.Readback) {
		if on, err := read(); !r.Check.Fail("read the delete protection", err) && on {
			r.Spec.DeleteProtection = &on
		}
	}
}

func checkUnprotected(ctx context.Context, env base.Env, check *flows.Check) {
	// The rosa CLI manages only the products that use STS.
	name, edit := env.Typed.Name, "ocm edit cluster "
	if env.Typed.Offering().STS {
		edit = "rosa edit cluster -c "
	}
	// If the read fails, the service still refuses the delete request.
	if protected, _ := env.OCM.Protected(ctx, env.Cluster.Node.CloudID); protected {
		check.Problems.Add("deleteProtection", name+" is protected from deletion",
			"set it to false and apply the spec first, or run: "+edit+name+" --enable-delete-protection=false")
	}
}
