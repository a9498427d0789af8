package classic

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/url"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/state"
)

// OpenProfiles reaches the cluster's ingress profiles with the request's kubeconfig, or else with the one that ARO provides.
func OpenProfiles(s subscription.Session, access kube.Access, log *slog.Logger) *ingress.Profiles {
	advice := "provide a kubeconfig that can reach and verify the API: `shiftwiz credentials " + spec.ShellWord(s.Spec.Name) +
		" --kubeconfig FILE` writes one, to which you can add a proxy or a CA"
	return ingress.Open(s.Request, access, func(ctx context.Context, cluster string) (kube.Config, error) {
		switch text, err := s.Azure.Kubeconfig(ctx, azure.ID(cluster)); {
		case provision.Is(err, provision.Permanent):
			return kube.Config{}, kube.NeedKubeconfig("ARO did not return a kubeconfig: "+err.Error(),
				"log in to the cluster with oc, as an administrator")
		case provision.Is(err, provision.Missing):
			// The cluster was seen a moment ago, and this error says nothing about the resources in it.
			return kube.Config{}, &provision.Fault{Class: provision.Transient, Message: err.Error()}
		case err != nil:
			return kube.Config{}, err
		default:
			return kube.Parse(text)
		}
	}, advice, log)
}

// kubeCluster identifies the cluster to provision/kube. The console is a host in the domain of the default ingress.
func kubeCluster(cluster azure.ClusterOut) kube.Cluster {
	c := kube.Cluster{ID: string(cluster.ID)}
	if console, err := url.Parse(cluster.ConsoleURL); err == nil {
		_, c.Apps, _ = strings.Cut(console.Hostname(), ".")
	}
	return c
}

// AddEndpoints adds the DNS records and the ingress profiles. The profiles depend on the API's record, and their own records
// depend on them.
func AddEndpoints(g subscription.Graph, s subscription.Session, profiles *ingress.Profiles, cluster provision.Ref[azure.ClusterOut]) {
	var apiRecords []string
	var additional []spec.Record
	for _, r := range s.Spec.Records() {
		switch {
		case !s.Spec.Azure.DNSZone.Holds(r.Name):
		case r.Profile == "":
			apiRecords = append(apiRecords, addRecord(g, s, r, func(n *provision.Needs) string { return cluster.Get(n).APIAddress }))
		case r.Profile == spec.DefaultIngress:
			addRecord(g, s, r, func(n *provision.Needs) string { return cluster.Get(n).Address(spec.DefaultIngress) })
		default:
			additional = append(additional, r)
		}
	}
	api := func(n *provision.Needs) kube.Cluster {
		n.After(apiRecords...)
		return kubeCluster(cluster.Get(n))
	}
	added := profiles.Add(g.Graph, s.Spec, cluster.ID, api)
	profiles.ListUnmanaged(g.Graph, cluster.ID, api, func(n *provision.Needs) (names []string) {
		for _, profile := range cluster.Get(n).Ingress {
			names = append(names, profile.Name)
		}
		return names
	})
	for _, r := range additional {
		addRecord(g, s, r, func(n *provision.Needs) string { return added[r.Profile].Get(n).Address })
	}
	g.ListUnmanaged(cluster.ID, func(ctx context.Context, _ *provision.Needs) ([]provision.Unmanaged, error) {
		return keptRecords(ctx, s)
	})
}

// Outputs reads the cluster's URLs, ingress addresses and DNS records from a journal.
func Outputs(run *state.Run) provision.Outputs {
	in, cluster, ok := provision.Stored(run.Nodes[nodeID(run.Name)], azure.Cluster{})
	if !ok {
		return provision.Outputs{}
	}
	out := provision.Outputs{ClusterID: string(cluster.ID), APIURL: cluster.APIURL,
		ConsoleURL: cluster.ConsoleURL, Ingress: map[string]provision.IngressOutput{}}
	out.Ingress[spec.DefaultIngress] = provision.IngressOutput{Address: cluster.Address(spec.DefaultIngress),
		Visibility: in.Ingress, Domain: kubeCluster(cluster).Apps}
	for _, profile := range cluster.Ingress {
		if profile.Name != spec.DefaultIngress && !managedProfile(run, profile) {
			out.Ingress[profile.Name] = provision.IngressOutput{Address: profile.Address, Visibility: profile.Visibility, Unmanaged: true}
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

// managedProfile reports whether the run created a profile in ARO's list, or has deleted it since the list was read.
func managedProfile(run *state.Run, profile azure.ClusterIngress) bool {
	n := run.Nodes[ingress.Node(profile.Name)]
	var last kube.IngressOut
	if n.Owner == "" || n.Live() || json.Unmarshal(n.Handle, &last) != nil {
		return n.Owner != "" && n.Live()
	}
	return profile.Address == "" || profile.Address == last.Address
}
