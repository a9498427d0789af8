package aro

import (
	"encoding/json"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/state"
)

// Outputs implements flows.Product.
func (*Product) Outputs(run *state.Run) provision.Outputs {
	in, cluster, ok := provision.Stored(run.Nodes[clusterNode(run.Name)], azure.Cluster{})
	if !ok {
		return provision.Outputs{}
	}
	out := provision.Outputs{ClusterID: string(cluster.ID), APIURL: cluster.APIURL,
		ConsoleURL: cluster.ConsoleURL, Ingress: map[string]provision.IngressOutput{}}
	out.Ingress[spec.DefaultIngress] = provision.IngressOutput{Address: cluster.Address(spec.DefaultIngress),
		Visibility: in.Ingress, Domain: appsDomain(cluster)}
	for _, profile := range cluster.Ingress {
		if profile.Name != spec.DefaultIngress && !oursInJournal(run, profile) {
			out.Ingress[profile.Name] = provision.IngressOutput{Address: profile.Address,
				Visibility: profile.Visibility, Unmanaged: true}
		}
	}
	_, resolved, _ := flows.StoredSpecs(run)
	ingress.NeedRecord(&out, resolved.APIRecord(), cluster.APIAddress)
	ingress.NeedRecord(&out, resolved.IngressRecord(spec.Ingress{Name: spec.DefaultIngress}), out.Ingress[spec.DefaultIngress].Address)
	ingress.Outputs(run, &out)
	for i, record := range out.DNSRecords {
		out.DNSRecords[i].Managed = resolved.Azure.DNSZone.Holds(record.Name)
	}
	return out
}

// oursInJournal reports whether a profile in ARO's list is one that the run has made, or has removed since the list was read.
func oursInJournal(run *state.Run, profile azure.ClusterIngress) bool {
	n := run.Nodes[ingress.Node(profile.Name)]
	var last kube.IngressOut
	if n.Owner == "" || n.Live() || json.Unmarshal(n.Handle, &last) != nil {
		return n.Owner != "" && n.Live()
	}
	return profile.Address == "" || profile.Address == last.Address
}
