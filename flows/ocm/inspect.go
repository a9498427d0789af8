package ocm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// inspection reads what exists, for a run that has no journal.
type inspection struct {
	*session
	flows.Inspection
	check   flows.Check
	cluster ocm.LiveCluster
}

func productOf(c ocm.LiveCluster) spec.Product {
	return map[ocm.Product]spec.Product{ocm.HCP: spec.ROSAHCP, ocm.Classic: spec.ROSAClassic, ocm.Dedicated: spec.OSD, ocm.DedicatedCCS: spec.OSD}[c.In.Product]
}

// Clusters implements flows.Product.
func (p *Product) Clusters(ctx context.Context, req flows.Request) (all []flows.Listed, _ []flows.Check) {
	s, err := p.session(req)
	if err != nil {
		return nil, flows.Unreachable(err).Checks
	}
	check := flows.Check{Name: "Clusters"}
	clusters, err := s.liveClusters(ctx, "")
	check.Fail("list the clusters", err)
	for _, c := range clusters {
		if c.Foreign == "" && productOf(c) == req.Typed.Product && cmp.Or(req.Typed.Region, c.In.Region) == c.In.Region {
			all = append(all, flows.Listed{Name: c.In.Name, Region: c.In.Region, Version: c.In.Version, State: c.State})
		}
	}
	return all, []flows.Check{check}
}

// Inspect implements flows.Product.
func (p *Product) Inspect(ctx context.Context, req flows.Request, resources []provision.Tagged) (flows.Inspection, []flows.Check) {
	s, err := p.session(req)
	if err != nil {
		return flows.Inspection{}, flows.Unreachable(err).Checks
	}
	i := &inspection{session: s, check: flows.Check{Name: "What exists"}}
	clusters, err := s.liveClusters(ctx, req.Typed.Name)
	switch {
	case i.check.Fail("look for the cluster", err):
	case req.Adopting == provision.Importing:
		i.forImport(ctx, clusters)
	default:
		i.forRecovery(ctx, clusters, resources)
	}
	return i.Inspection, []flows.Check{i.check}
}

// about starts a read of the cluster.
func about[T any](ctx context.Context, i *inspection, read func(context.Context, string) (T, error)) func() (T, error) {
	return provision.Later(ctx, func(ctx context.Context) (T, error) { return read(ctx, i.cluster.Out.ID) })
}

func (i *inspection) livePools(ctx context.Context) []ocm.LivePool {
	pools, err := provision.Read(ctx, func(ctx context.Context) ([]ocm.LivePool, error) { return i.ocm.LivePools(ctx, i.cluster) })
	i.check.Fail("list the pools", err)
	return pools
}

// readCluster gives the spec all that is fixed of the cluster but its roles, and hints at the cluster.
func (i *inspection) readCluster(owner string) {
	in := &i.cluster.In
	s := spec.Spec{APIVersion: spec.APIVersion, Kind: spec.KindCluster, Name: in.Name, Product: productOf(i.cluster), Region: in.Region,
		Version: in.Version, Domain: in.Domain, API: spec.API{Visibility: spec.Visibility(in.API)},
		Network: spec.Network{CIDR: in.CIDR, PodCIDR: in.PodCIDR, ServiceCIDR: in.ServiceCIDR, HostPrefix: new(in.HostPrefix), Zones: in.Zones, Subnets: in.Subnets},
		AWS:     spec.AWS{AccountID: in.Account, BillingAccount: in.BillingAccount, KMSKeyARN: in.Key, EtcdKMSKeyARN: in.EtcdKey}}
	if in.FIPS {
		s.FIPS = new(true)
	}
	switch in.Product {
	case ocm.Dedicated:
		s.Network.MultiAZ = new(in.MultiAZ)
	case ocm.DedicatedCCS:
		s.AWS.CCS, s.AWS.PrivateLink = new(true), new(in.PrivateLink)
	}
	if tokens := in.MetadataTokens; tokens != "" {
		s.AWS.MetadataTokens = spec.MetadataTokens(strings.ToUpper(tokens[:1]) + tokens[1:])
	}
	in.Tags = spec.FitTags(s, in.Tags)
	i.Spec = s
	i.Spec.Tags = in.Tags
	i.Hints = append(i.Hints, provision.Hint(provision.Node{ID: clusterNode(in.Name), Group: clusterGroup}, state.Created, owner,
		ocm.Cluster{}, *in, i.cluster.Out, i.cluster.Out.ID))
}

// unfit says what the rules have against a key of a running cluster's spec, or is empty.
func unfit(s spec.Spec, key string) string {
	problems := spec.ValidateExisting(s, "")
	at := slices.IndexFunc(problems, func(p spec.Problem) bool { return strings.HasPrefix(p.Path, key) })
	if at < 0 {
		return ""
	}
	return fmt.Sprintf("%s: %s", problems[at].Path, problems[at].Message)
}

// specPool describes workers that span some zones.
func specPool(name string, shares ...ocm.LivePool) spec.Pool {
	first := shares[0]
	pool := spec.Pool{Name: name, MachineType: first.MachineType, SecurityGroups: first.SecurityGroups}
	var total ocm.Size
	for _, share := range shares {
		total = ocm.Size{Replicas: total.Replicas + share.Replicas, MinReplicas: total.MinReplicas + share.MinReplicas, MaxReplicas: total.MaxReplicas + share.MaxReplicas}
		pool.Zones = append(pool.Zones, share.Zones...)
	}
	if pool.Replicas = &total.Replicas; total.MaxReplicas > 0 {
		pool.Replicas, pool.MinReplicas, pool.MaxReplicas = nil, &total.MinReplicas, &total.MaxReplicas
	}
	if first.DiskGiB > 0 {
		pool.DiskGiB = &first.DiskGiB
	}
	if len(first.Labels) > 0 {
		pool.Labels = first.Labels
	}
	for _, taint := range first.Taints {
		pool.Taints = append(pool.Taints, spec.Taint{Key: taint.Key, Value: taint.Value, Effect: spec.TaintEffect(taint.Effect)})
	}
	return pool
}
