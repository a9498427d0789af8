package ocm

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
	var providers []ocm.IdentityProviderIn
	for _, n := range run.LiveNodes() {
		if _, cluster, ok := provision.Stored(n, ocm.Cluster{}); ok {
			out.ClusterID = cluster.ID
			out.APIURL, out.ConsoleURL = cluster.APIURL, cluster.ConsoleURL
			if cluster.Hibernating {
				out.ClusterState = "hibernating"
			}
		}
		if in, standard, ok := provision.Stored(n, ocm.Ingress{}); ok {
			out.Ingress = map[string]provision.IngressOutput{spec.DefaultIngress: {Address: standard.Address, Visibility: string(in.Visibility)}}
		}
		if in, _, ok := provision.Stored(n, ocm.IdentityProvider{}); ok {
			providers = append(providers, in)
		}
		// What an earlier destroy kept is not part of a run that has started afresh.
		if n.Stage == state.Kept && run.Operation == state.Apply {
			continue
		}
		if in, role, ok := provision.Stored(n, aws.Role{}); ok && in.Purpose != "" {
			out.Roles[in.Purpose] = role.ARN
		}
		if isConfig(n) {
			out.OIDCID = n.CloudID
		}
	}
	if len(providers) > 0 {
		in, cluster, _ := provision.Stored(run.Nodes[clusterNode(run.Name)], ocm.Cluster{})
		out.IdentityProviders = map[string]provision.ProviderOutput{}
		for _, p := range providers {
			out.IdentityProviders[p.Name] = provision.ProviderOutput{Type: string(p.Type), CallbackURL: p.CallbackURL(in.Product, cluster)}
		}
	}
	ingress.Outputs(run, &out)
	return out
}
