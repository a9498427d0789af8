package rosa

import (
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Outputs implements flows.Product.
func (*Product) Outputs(run *state.Run) provision.Outputs { return outputs(run) }

func outputs(run *state.Run) provision.Outputs {
	out := provision.Outputs{Roles: map[string]string{}}
	for _, n := range run.LiveNodes() {
		if _, cluster, ok := provision.Stored(n, ocm.Cluster{}); ok {
			out.ClusterID = provision.Printable(cluster.ID)
			out.APIURL, out.ConsoleURL = provision.Printable(cluster.APIURL), provision.Printable(cluster.ConsoleURL)
		}
		if in, standard, ok := provision.Stored(n, ocm.Ingress{}); ok {
			out.Ingress = map[string]provision.IngressOutput{spec.DefaultIngress: {Address: provision.Printable(standard.Address), Visibility: string(in.Visibility)}}
		}
		// What an earlier destroy kept is not part of a run that has started afresh.
		if n.Stage == state.Kept && run.Operation == state.Apply {
			continue
		}
		if in, role, ok := provision.Stored(n, aws.Role{}); ok && in.Purpose != "" {
			out.Roles[in.Purpose] = role.ARN
		}
		switch n.Kind {
		case ocm.ManagedOIDC{}.Name(), ocm.UnmanagedOIDC{}.Name(), ocm.ExistingOIDC{}.Name():
			out.OIDCID = provision.Printable(n.CloudID)
		}
	}
	ingress.Outputs(run, &out)
	return out
}
