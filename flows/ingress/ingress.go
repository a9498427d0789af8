// Package ingress is what the products share of named ingress profiles: their nodes, their
// check and their outputs. It imports no UI.
package ingress

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/flows/spec/yamlfile"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/state"
)

// group is stored in journals, as node ids are, so it never changes.
const group = "Ingress profiles"

// Node is the id of a profile's node.
func Node(profile string) string { return "ingress/" + profile }

// Profiles reaches one cluster's.
type Profiles struct {
	api *kube.API
	req flows.Request
	// given is the --kubeconfig file, if there is one.
	given    kube.Config
	givenErr error
}

// Open uses the request's kubeconfig if it has one, and otherwise the one that the service hands out.
// The advice says how to get one that works.
func Open(req flows.Request, access kube.Access, handedOut func(ctx context.Context, clusterID string) (kube.Config, error),
	advice string, log *slog.Logger) *Profiles {
	p, config := &Profiles{req: req}, handedOut
	if req.Kubeconfig != "" {
		p.given, p.givenErr = kube.Load(req.Kubeconfig, func(text []byte) error {
			_, err := yamlfile.Read(bytes.NewReader(text))
			return err
		})
		config = func(context.Context, string) (kube.Config, error) {
			if p.givenErr != nil {
				// Check reports it once.
				return p.given, kube.Ask("the kubeconfig cannot be read", advice)
			}
			return p.given, nil
		}
	}
	p.api = access.Open(config, advice, log)
	return p
}

// Kinds are those that its nodes have.
func (p *Profiles) Kinds() []provision.Driver {
	return []provision.Driver{provision.Drive(kube.Ingress{API: p.api}), provision.Drive(kube.DefaultIngress{API: p.api})}
}

// HintDefault serves a recovery. The default controller records which of its settings a run has set, so one that has
// left the file since is cleared, as the original run would clear it.
func (p *Profiles) HintDefault(ctx context.Context, clusterNode string, cluster kube.Cluster) []state.Node {
	kind, in := kube.DefaultIngress{API: p.api}, kube.DefaultIngressIn{Cluster: cluster}
	// If the API is out of reach, the plan says so of any setting that the file has.
	if seen, err := kind.Observe(ctx, provision.Op[kube.Rollout]{Adopting: true}, in); err != nil || seen.Status != provision.Drifted {
		return nil
	}
	node := provision.Node{ID: Node(spec.DefaultIngress), Group: group, PartOf: clusterNode}
	return []state.Node{provision.Hint(node, state.Done, p.req.RunID, kind, in, kube.Rollout{}, "")}
}

// Survey has the plan list the profiles that the spec does not name. Listed gives the names that the service itself
// knows of, or is nil if it knows none. The cluster's own API is asked only if one of those is not the spec's.
func (p *Profiles) Survey(g *provision.Graph, clusterNode string, cluster func(*provision.Needs) kube.Cluster, listed func(*provision.Needs) []string) {
	if listed == nil && p.req.Kubeconfig == "" {
		return
	}
	g.Survey(clusterNode, func(ctx context.Context, n *provision.Needs) (all []provision.Unmanaged, err error) {
		var names []string
		if listed != nil {
			names = slices.DeleteFunc(listed(n), func(name string) bool { return name == spec.DefaultIngress || slices.Contains(g.IDs(), Node(name)) })
		}
		if listed == nil || len(names) > 0 {
			all, err = p.api.Unmanaged(ctx, cluster(n))
		}
		if unreachable, asked := errors.AsType[*provision.ActionRequired](err); asked {
			err = nil
			for _, name := range names {
				all = append(all, provision.Unmanaged{Resource: name, Detail: "ingress profile", Delete: func(context.Context) error { return unreachable }})
			}
		}
		for i, profile := range all {
			all[i].Resource, all[i].Group = Node(profile.Resource), group
		}
		return all, err
	})
}

// Check judges the kubeconfig, and passes on the spec's warnings.
func (p *Profiles) Check(resolved spec.Spec) flows.Check {
	check := flows.Check{Name: "Ingress profiles"}
	switch {
	case p.givenErr != nil:
		check.Problems.Add("", "--kubeconfig: "+p.givenErr.Error(), "give the file that oc uses for this cluster")
	case p.req.Kubeconfig != "" && !p.given.Verifies():
		check.Warn(p.req.Kubeconfig + " turns TLS verification off, so the cluster's API is not verified")
	}
	if warning := p.accessWarning(resolved); warning != "" {
		check.Warn(warning)
	}
	for _, warning := range spec.Warnings(resolved) {
		// Its path is in the resolved spec, which may list a profile that the file does not.
		check.Warn(warning.Message + "; " + warning.Fix)
	}
	return check
}

// accessWarning is for a profile that is yet to be created, on a cluster whose administrators may be unable to create it.
func (p *Profiles) accessWarning(s spec.Spec) string {
	const need = "only a member of cluster-admins can create an additional ingress profile, not one of dedicated-admins; "
	pending := slices.ContainsFunc(s.Ingress, func(profile spec.Ingress) bool {
		return profile.Name != spec.DefaultIngress && !p.req.Run.Nodes[Node(profile.Name)].Live()
	})
	switch {
	case !pending:
		return ""
	case s.Offering().Subscription && !spec.On(s.AWS.CCS):
		return need + "OSD documents that group only with aws.ccs, so ask Red Hat support whether this cluster can have it"
	case len(s.Groups[spec.ClusterAdmins]) == 0 && len(s.Groups[spec.DedicatedAdmins]) > 0:
		return need + "add a user to groups.cluster-admins"
	default:
		return ""
	}
}

// Inputs describes a profile's controller, in no cluster yet.
func Inputs(product spec.Product, profile spec.Ingress) kube.IngressIn {
	return kube.IngressIn{Name: profile.Name, Domain: profile.Domain, Visibility: string(profile.Visibility), OnAWS: product.Offering().OnAWS(),
		Settings: kube.Settings{RouteSelector: profile.RouteSelector, NamespaceSelector: profile.NamespaceSelector,
			Replicas: *cmp.Or(profile.Replicas, new(0)), CertificateSecret: profile.CertificateSecret}}
}

// Add puts in a node for each further profile, and for ARO's default one if it has, or has had, settings.
// They go with the cluster's node. It gives the further ones by name.
func (p *Profiles) Add(g *provision.Graph, s spec.Spec, clusterNode string, cluster func(*provision.Needs) kube.Cluster) map[string]provision.Ref[kube.IngressOut] {
	refs := map[string]provision.Ref[kube.IngressOut]{}
	for i, profile := range s.Ingress {
		node := provision.Node{ID: Node(profile.Name), Group: group, Use: provision.Share, PartOf: clusterNode, Key: fmt.Sprintf("ingress[%d]", i),
			MayChangeExisting: true, Fix: "someone else added it, so see and confirm the change with apply -f", Remake: "rename the profile, so that it is made anew"}
		in, standard := Inputs(s.Product, profile), kube.DefaultIngress{API: p.api}
		if profile.Name != spec.DefaultIngress {
			stated := slices.ContainsFunc(p.req.Typed.Ingress, func(typed spec.Ingress) bool { return typed.Name == profile.Name && typed.Visibility != "" })
			refs[profile.Name] = provision.Add(g, node, kube.Ingress{API: p.api, Unstated: !stated}, func(n *provision.Needs) kube.IngressIn {
				in := in
				in.Cluster = cluster(n)
				return in
			})
		} else if old := p.req.Run.Nodes[node.ID]; profile.Customized() && s.Offering().DefaultIngress == spec.WholeController || old.Live() && old.Kind == standard.Name() {
			provision.Add(g, node, standard, func(n *provision.Needs) kube.DefaultIngressIn {
				return kube.DefaultIngressIn{Cluster: cluster(n), Settings: in.Settings}
			})
		}
	}
	return refs
}

// Outputs adds the further profiles of a journal, and the wildcard record that each needs.
func Outputs(run *state.Run, out *provision.Outputs) {
	for _, n := range run.LiveNodes() {
		in, profile, ok := provision.Stored(n, kube.Ingress{})
		if !ok {
			continue
		}
		if out.Ingress == nil {
			out.Ingress = map[string]provision.IngressOutput{}
		}
		address := profile.Address
		out.Ingress[in.Name] = provision.IngressOutput{Address: address, Visibility: in.Visibility, Domain: in.Domain}
		NeedRecord(out, "*."+in.Domain, address)
	}
}

// NeedRecord lists a record that has a name, once its value is known.
func NeedRecord(out *provision.Outputs, name, address string) {
	record := provision.DNSRecord{Name: name, Type: "A", Value: address}
	if _, err := netip.ParseAddr(address); err != nil {
		record.Type = "CNAME"
	}
	if name != "" && address != "" {
		out.DNSRecords = append(out.DNSRecords, record)
	}
}
