package infra

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

const networkGroup = "Network"

// Network is what preflight has resolved about a cluster's network.
type Network struct {
	// Resolved is the spec's network with its zones, and with the range of an existing VPC.
	Resolved spec.Network
	// private maps each zone to the id of its existing private subnet.
	private map[string]string
}

// placed reports whether the cluster exists, its zones are known, and each pool already runs its instance type.
// The zones and types that are offered then decide nothing, and OCM's list of types takes several pages.
func placed(env base.Env, s spec.Spec) bool {
	added := func(pool spec.Pool) bool { return !running(env, pool) }
	return env.Cluster.ID != "" && env.Established && (len(s.Network.Zones) > 0 || !s.OwnAccount()) &&
		!slices.ContainsFunc(s.WithDefaults().Pools, added)
}

// running reports whether the last apply had the pool, with the same instance type.
func running(env base.Env, pool spec.Pool) bool {
	return env.Established && slices.ContainsFunc(env.Before.Resolved.Pools, func(p spec.Pool) bool {
		return p.Name == pool.Name && p.MachineType == pool.MachineType
	})
}

// startOffer starts to read what a service offers. For a cluster that is placed, it reads nothing and the result is zero.
func startOffer[T any](ctx context.Context, env base.Env, s spec.Spec, read func(context.Context) (T, error)) func() (T, error) {
	if placed(env, s) {
		return func() (none T, _ error) { return none, nil }
	}
	return provision.Later(ctx, read)
}

// StartMachineTypes starts to list the instance types that the checks need.
func StartMachineTypes(ctx context.Context, env base.Env, s spec.Spec) func() ([]ocm.MachineType, error) {
	return startOffer(ctx, env, s, env.OCM.MachineTypes)
}

// CheckNetwork resolves the zones, from the subnets or from the region, and checks that the instance types are offered there.
func CheckNetwork(ctx context.Context, env base.Env, s spec.Spec, machines func() ([]ocm.MachineType, error)) (Network, flows.Check) {
	if !s.OwnAccount() {
		check := flows.Check{Name: "Machines"}
		if known, err := machines(); !check.Fail("list the instance types", err) {
			checkMachines(env, s, known, nil, &check)
		}
		return Network{Resolved: s.Network}, check
	}
	types := slice.Map(s.WithDefaults().Pools, func(pool spec.Pool) string { return pool.MachineType })
	offerings := startOffer(ctx, env, s, func(ctx context.Context) (map[string][]string, error) {
		return env.AWS.Offerings(ctx, slice.Distinct(types))
	})
	zones := startOffer(ctx, env, s, env.AWS.Zones)
	network, check := Network{Resolved: s.Network}, flows.Check{Name: "Network and machines"}
	if len(s.Network.Subnets) == 0 {
		offered, _ := offerings()
		if all, err := zones(); !check.Fail("list the zones", err) {
			network.Resolved.Zones = chooseZones(env, s, all, offered, &check)
		}
		checkPublicProfiles(env, s, hasOwnPublicSubnet(env, s), &check)
	} else if vpcs, err := provision.Read(ctx, env.AWS.Networks); !check.Fail("list the VPCs", err) {
		if vpc, ok := findVPC(env, s, vpcs, &check); ok {
			network = vpc.resolve(ctx, zones)
		}
	}
	offered, err := offerings()
	known, knownErr := machines()
	if s.Network = network.Resolved; !check.Fail("list the instance types", cmp.Or(err, knownErr)) {
		checkMachines(env, s, known, offered, &check)
	}
	return network, check
}

// chooseZones returns the spec's zones in order. If the spec names none, it picks from the region's zones.
func chooseZones(env base.Env, s spec.Spec, all []string, offered map[string][]string, check *flows.Check) []string {
	for i, zone := range s.Network.Zones {
		if !env.Established && !slices.Contains(all, zone) {
			check.Problems.Add(fmt.Sprintf("network.zones[%d]", i), s.Region+" has no zone "+zone, "use "+strings.Join(all, ", "))
		}
	}
	if len(s.Network.Zones) > 0 {
		return slice.Sorted(s.Network.Zones)
	}
	count := s.Network.ZoneCount()
	if len(all) < count {
		check.Problems.Add("network.multiAZ", fmt.Sprintf("%s has only %d zones", s.Region, len(all)), "use one zone, or another region")
		return nil
	}
	// Zones that a pool names come first, and then zones that offer every instance type.
	rank := func(zone string) (missing int) {
		if slices.ContainsFunc(s.Pools, func(p spec.Pool) bool { return slices.Contains(p.Zones, zone) }) {
			return -1
		}
		for _, zones := range offered {
			if !slices.Contains(zones, zone) {
				missing++
			}
		}
		return missing
	}
	best := slices.SortedStableFunc(slices.Values(all), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return slice.Sorted(best[:count])
}

func checkMachines(env base.Env, s spec.Spec, known []ocm.MachineType, offered map[string][]string, check *flows.Check) {
	ids := slice.Map(known, func(m ocm.MachineType) string { return m.ID })
	badZones := slices.ContainsFunc(check.Problems, func(p spec.Problem) bool { return strings.HasPrefix(p.Path, "network.zones") })
	for i, pool := range s.WithDefaults().Pools {
		key, machine := fmt.Sprintf("pools[%d].machineType", i), pool.MachineType
		offers := func(zone string) bool { return slices.Contains(offered[machine], zone) }
		switch missing := slices.DeleteFunc(base.PoolZones(pool, s.Network.Zones), offers); {
		case running(env, pool):
		case !slices.Contains(ids, machine):
			check.Problems.Add(key, s.Offering().Service+" does not offer "+machine+base.WithoutCCS(s),
				spec.DidYouMean("%s", machine, ids, "use a type that `rosa list instance-types` shows"))
		case len(missing) > 0 && !badZones:
			check.Problems.Add(key, "AWS does not offer "+machine+" in "+strings.Join(missing, ", "), "choose another type or other zones")
		}
	}
}

// hasOwnPublicSubnet reports whether a cluster without network.subnets has, or will have, a public subnet.
func hasOwnPublicSubnet(env base.Env, s spec.Spec) bool {
	if env.Cluster.ID == "" {
		return s.WithDefaults().NeedsPublicSubnets()
	}
	// A cluster has one private subnet in each zone. If it lists no subnets, the service created its VPC, with both types.
	return len(env.Cluster.In.Subnets) != len(env.Cluster.In.Zones)
}

// checkPublicProfiles refuses a new public ingress profile whose load balancer would have no subnet.
func checkPublicProfiles(env base.Env, s spec.Spec, hasPublicSubnet bool, check *flows.Check) {
	if hasPublicSubnet || env.Adopting != provision.NotAdopting {
		return
	}
	for _, profile := range s.WithDefaults().Ingress {
		named := func(other spec.Ingress) bool { return other.Name == profile.Name }
		wasPublic := func(old spec.Ingress) bool { return named(old) && old.Visibility == spec.Public }
		exists := env.Run.Nodes[ingress.Node(profile.Name)].Live() && slices.ContainsFunc(env.Before.Resolved.Ingress, wasPublic)
		if profile.Name != spec.DefaultIngress && profile.Visibility == spec.Public && !exists {
			check.Problems.NoPublicSubnet(slices.IndexFunc(env.Typed.Ingress, named), profile.Name)
		}
	}
}

// FixedSubnets reports whether the cluster is an existing hosted cluster in the run's own VPC. The visibilities of its API
// and ingress chose its subnets at creation. The visibilities can change afterwards, but the subnets cannot.
func FixedSubnets(env base.Env, s spec.Spec) bool {
	return env.Cluster.ID != "" && s.Offering().Hosted && len(s.Network.Subnets) == 0 && env.Run.Nodes["vpc/"+s.Name].Live()
}

type idRef = provision.Ref[aws.ID]

// Subnets is what a cluster and its pools need to know about the network.
type Subnets struct {
	// Private maps each zone to the subnet of its workers.
	Private map[string]base.Subnet
	all     []idRef
}

// IDs returns the subnets of the cluster's create request.
func (s Subnets) IDs(n *provision.Needs) []string { return ids(n, s.all) }

func ids(n *provision.Needs, refs []idRef) []string {
	return slice.Map(refs, func(ref idRef) string { return ref.Get(n).ID })
}

// Add adds a new VPC, or nodes that check the spec's existing subnets.
func (network Network) Add(g *provision.Graph, env base.Env, s spec.Spec) Subnets {
	// An imported cluster without subnets has a VPC that the service created.
	if len(s.Network.Subnets) == 0 && !env.Imported() {
		return newVPC{env: env, g: g, spec: s}.add()
	}
	subnets := Subnets{Private: map[string]base.Subnet{}}
	for _, id := range s.Network.Subnets {
		node := provision.Node{ID: "subnet/" + id, Group: networkGroup, Use: provision.MustExist}
		subnets.all = append(subnets.all, provision.Add(g, node, aws.ExistingSubnet{}, provision.Given(aws.ID{ID: id})))
	}
	for zone, id := range network.private {
		subnets.Private[zone] = base.Subnet{Ref: idRef{ID: "subnet/" + id}, ID: id}
	}
	return subnets
}
