// Package ingress has the nodes, check and outputs of named ingress profiles, for every product. It imports no UI.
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

// Node returns the id of a profile's node.
func Node(profile string) string { return "ingress/" + profile }

// Profiles manages the ingress profiles of one cluster.
type Profiles struct {
	api *kube.API
	req flows.Request
	// given is the --kubeconfig file, if there is one.
	given    kube.Config
	givenErr error
}

// Target returns the cluster that contains the profiles, from the outputs of other nodes.
type Target func(*provision.Needs) kube.Cluster

// Open uses the request's kubeconfig if it has one, and otherwise the kubeconfig that the service provides. The advice says how to get a
// kubeconfig that works.
func Open(req flows.Request, access kube.Access, provided func(ctx context.Context, clusterID string) (kube.Config, error),
	advice string, log *slog.Logger) *Profiles {
	p, config := &Profiles{req: req}, provided
	if req.Kubeconfig != "" {
		p.given, p.givenErr = kube.Load(req.Kubeconfig, func(text []byte) error {
			_, err := yamlfile.Read(bytes.NewReader(text))
			return err
		})
		config = func(context.Context, string) (kube.Config, error) {
			if p.givenErr != nil {
				// Check reports the cause once.
				return p.given, kube.NeedKubeconfig("the kubeconfig cannot be read", advice)
			}
			return p.given, nil
		}
	}
	p.api = access.Open(config, advice, log)
	return p
}

// Kinds returns the kinds of the profiles' nodes.
func (p *Profiles) Kinds() []provision.Driver {
	return []provision.Driver{provision.Drive(kube.Ingress{API: p.api}), provision.Drive(kube.DefaultIngress{API: p.api})}
}

// HintDefault returns a recovery's hint for the default controller. The controller records which settings a run has applied, so a setting
// that has since been removed from the file is cleared, as the original run would have done.
func (p *Profiles) HintDefault(ctx context.Context, clusterNode string, cluster kube.Cluster) []state.Node {
	kind, in := kube.DefaultIngress{API: p.api}, kube.DefaultIngressIn{Cluster: cluster}
	// If the API is unreachable, the plan reports that for any setting in the file.
	if seen, err := kind.Observe(ctx, provision.Op[kube.Rollout]{Adopting: true}, in); err != nil || seen.Status != provision.Drifted {
		return nil
	}
	node := provision.Node{ID: Node(spec.DefaultIngress), Group: group, PartOf: clusterNode}
	return []state.Node{provision.Hint(node, state.Done, p.req.RunID, kind, in, kube.Rollout{}, "")}
}

// ListUnmanaged makes the plan list the profiles that the spec does not name. The listed function returns the names that the service
// knows, and is nil if the service has no such list. The cluster's own API is called only if one of those names is not in the spec.
func (p *Profiles) ListUnmanaged(g *provision.Graph, clusterNode string, cluster Target, listed func(*provision.Needs) []string) {
	if listed == nil && p.req.Kubeconfig == "" {
		return
	}
	g.ListUnmanaged(clusterNode, func(ctx context.Context, n *provision.Needs) (all []provision.Unmanaged, err error) {
		inSpec := func(name string) bool { return name == spec.DefaultIngress || slices.Contains(g.IDs(), Node(name)) }
		var names []string
		if listed != nil {
			names = slices.DeleteFunc(listed(n), inSpec)
		}
		if listed == nil || len(names) > 0 {
			all, err = p.api.Unmanaged(ctx, cluster(n))
		}
		if unreachable, asked := errors.AsType[*provision.ActionRequired](err); asked {
			err = nil
			for _, name := range names {
				all = append(all, provision.Unmanaged{Resource: name, Detail: "ingress profile",
					Delete: func(context.Context) error { return unreachable }})
			}
		}
		for i, profile := range all {
			all[i].Resource, all[i].Group = Node(profile.Resource), group
		}
		return all, err
	})
}

// Check checks the kubeconfig, and adds the spec's warnings.
func (p *Profiles) Check(resolved spec.Spec) flows.Check {
	check := flows.Check{Name: "Ingress profiles"}
	switch {
	case p.givenErr != nil:
		check.Problems.Add("", "--kubeconfig: "+p.givenErr.Error(), "specify the file that oc uses for this cluster")
	case p.req.Kubeconfig != "" && !p.given.Verifies():
		check.Warn(p.req.Kubeconfig + " turns TLS verification off, so the cluster's API is not verified")
	}
	if warning := p.accessWarning(resolved); warning != "" {
		check.Warn(warning)
	}
	for _, warning := range spec.Warnings(resolved) {
		// The warning's path refers to the resolved spec, which may list a profile that the file does not.
		check.Warn(warning.Message + "; " + warning.Fix)
	}
	return check
}

// accessWarning warns if a profile has yet to be created and the cluster's administrators may not be allowed to create it.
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

// Inputs returns the inputs of a profile's controller, without a cluster.
func Inputs(product spec.Product, profile spec.Ingress) kube.IngressIn {
	return kube.IngressIn{Name: profile.Name, Domain: profile.Domain, Visibility: string(profile.Visibility),
		OnAWS: product.Offering().OnAWS(),
		Settings: kube.Settings{RouteSelector: profile.RouteSelector, NamespaceSelector: profile.NamespaceSelector,
			Replicas: *cmp.Or(profile.Replicas, new(0)), CertificateSecret: profile.CertificateSecret}}
}

// Add adds a node for each additional profile, and for ARO's default profile if it has or had settings. The nodes are deleted with
// the cluster's node. Add returns the additional profiles by name.
func (p *Profiles) Add(g *provision.Graph, s spec.Spec, clusterNode string, cluster Target) map[string]provision.Ref[kube.IngressOut] {
	refs := map[string]provision.Ref[kube.IngressOut]{}
	for i, profile := range s.Ingress {
		node := provision.Node{ID: Node(profile.Name), Group: group, Use: provision.Share, PartOf: clusterNode, MayChangeExisting: true,
			Key: fmt.Sprintf("ingress[%d]", i), ReplaceAdvice: "rename the profile to create a new one",
			Fix: "someone else added this profile, so review and confirm the change with `shiftwiz apply -f FILE`"}
		in, stored, defaultKind := Inputs(s.Product, profile), p.req.Run.Nodes[node.ID], kube.DefaultIngress{API: p.api}
		switch {
		case profile.Name != spec.DefaultIngress:
			stated := func(typed spec.Ingress) bool { return typed.Name == profile.Name && typed.Visibility != "" }
			kind := kube.Ingress{API: p.api, VisibilityOmitted: !slices.ContainsFunc(p.req.Typed.Ingress, stated)}
			refs[profile.Name] = provision.Add(g, node, kind, func(n *provision.Needs) kube.IngressIn {
				in := in
				in.Cluster = cluster(n)
				return in
			})
		case profile.Customized() && s.Offering().DefaultIngress == spec.WholeController,
			stored.Live() && stored.Kind == defaultKind.Name():
			provision.Add(g, node, defaultKind, func(n *provision.Needs) kube.DefaultIngressIn {
				return kube.DefaultIngressIn{Cluster: cluster(n), Settings: in.Settings}
			})
		}
	}
	return refs
}

// Outputs adds a journal's additional profiles, and the wildcard record that each needs.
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

// NeedRecord adds a DNS record to the outputs, if both its name and its address are known.
func NeedRecord(out *provision.Outputs, name, address string) {
	record := provision.DNSRecord{Name: name, Type: "A", Value: address}
	if _, err := netip.ParseAddr(address); err != nil {
		record.Type = "CNAME"
	}
	if name != "" && address != "" {
		out.DNSRecords = append(out.DNSRecords, record)
	}
}
