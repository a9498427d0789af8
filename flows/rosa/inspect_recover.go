package rosa

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// forRecovery reads what the file leaves to be resolved, and hints at what has no tags.
func (i *inspection) forRecovery(ctx context.Context, named []ocm.LiveCluster, resources []provision.Tagged) {
	at := slices.IndexFunc(named, func(c ocm.LiveCluster) bool { return i.bearsOurTag(c.Properties) })
	if at >= 0 {
		i.cluster = named[at]
		if has := productOf(i.cluster); has != i.Typed.Product || i.Typed.Kind != spec.KindCluster {
			i.check.Problems.Add("product", fmt.Sprintf("the run %s has a cluster of %s", i.Typed.Name, has.Title()), "give the file that was applied")
			return
		}
		pools := i.livePools(ctx)
		i.cluster.In.FirstPoolName = cmp.Or(i.cluster.In.FirstPoolName, i.likelyDefault(pools))
		i.readCluster(i.RunID)
		i.hintPools(pools)
		if i.Spec.Roles = i.Typed.Roles; len(i.Typed.Network.Subnets) == 0 {
			// They are the run's own, which a spec does not name.
			i.Spec.Network.Subnets = nil
		}
	}
	if i.cluster.In.Product == ocm.DedicatedCCS || i.product == ocm.DedicatedCCS {
		i.hintAccessKey()
	} else if r := i.Typed.Roles; i.Typed.Product != spec.OSD && r.MadeHere() && r.OIDC.ID == "" && r.OIDC.Type != spec.Unmanaged {
		i.hintManagedConfig(ctx, resources)
	}
}

func (i *inspection) bearsOurTag(tags map[string]string) bool {
	return tags[provision.OwnerKey] == i.RunID
}

// filePools are the file's, or the one that a file without any gets.
func (i *inspection) filePools() []spec.Pool {
	if len(i.Typed.Pools) > 0 {
		return i.Typed.Pools
	}
	return i.Typed.WithDefaults().Pools
}

// poolOf names the file's pool that has a live pool's id, or is empty.
func (i *inspection) poolOf(live ocm.LivePool) string {
	for _, pool := range i.filePools() {
		zones := poolZones(pool, spec.Network{Zones: i.cluster.In.Zones})
		at := slices.IndexFunc(zones, func(zone string) bool { return slices.Contains(live.Zones, zone) })
		if live.ID == pool.Name || i.Typed.Product == spec.ROSAHCP && live.ID == spec.NodePoolName(pool.Name, at, len(zones)) {
			return pool.Name
		}
	}
	return ""
}

// likelyDefault serves a cluster whose properties do not name its default pool: it is the first that is not there under its own name.
func (i *inspection) likelyDefault(live []ocm.LivePool) string {
	for _, pool := range i.filePools() {
		if !slices.ContainsFunc(live, func(p ocm.LivePool) bool { return !i.cameWithCluster(p) && i.poolOf(p) == pool.Name }) {
			return pool.Name
		}
	}
	return ""
}

func (i *inspection) cameWithCluster(pool ocm.LivePool) bool {
	if i.Typed.Product == spec.ROSAHCP {
		return ocm.PoolSummary{ID: pool.ID, Subnet: pool.Subnet}.DefaultIn(pool.Subnet) && !i.bearsOurTag(pool.Tags)
	}
	return pool.ID == ocm.DefaultMachinePoolID && !i.bearsOurTag(pool.Tags)
}

// hintPools has the file compared with the pools as they are. One of the run's that has left the file is the next apply's to delete.
func (i *inspection) hintPools(live []ocm.LivePool) {
	shares := map[string][]ocm.LivePool{}
	var names []string
	for _, pool := range live {
		name := i.poolOf(pool)
		switch {
		case i.cameWithCluster(pool):
			name = i.cluster.In.FirstPoolName
		case i.bearsOurTag(pool.Tags):
			name = cmp.Or(name, pool.ID)
		}
		if name == "" {
			continue
		}
		if shares[name] = append(shares[name], pool); len(shares[name]) == 1 {
			names = append(names, name)
		}
		i.Hints = append(i.Hints, i.poolHint(name, pool))
	}
	for _, name := range names {
		pool, at := specPool(name, shares[name]...), len(i.Spec.Pools)
		if name == i.cluster.In.FirstPoolName {
			at = 0
		}
		// A file without pools inherits these. It has never had others, or labels or taints.
		if pool.Zones, pool.Labels, pool.Taints = nil, nil, nil; at == 0 || len(i.Typed.Pools) > 0 {
			i.Spec.Pools = slices.Insert(i.Spec.Pools, at, pool)
		}
	}
}

func (i *inspection) poolHint(name string, pool ocm.LivePool) state.Node {
	// Which labels and taints were the spec's is not known, so only those of the file count as its own.
	w := ocm.Workers{Size: pool.Size, MachineType: pool.MachineType, DiskGiB: pool.DiskGiB, SecurityGroups: sorted(pool.SecurityGroups)}
	if at := slices.IndexFunc(i.Typed.Pools, func(p spec.Pool) bool { return p.Name == name }); at >= 0 {
		// The service does not show these of every pool.
		typed := workers(i.Typed.Pools[at], 0, 1)
		if w.DiskGiB = cmp.Or(w.DiskGiB, typed.DiskGiB); len(w.SecurityGroups) == 0 {
			w.SecurityGroups = typed.SecurityGroups
		}
	}
	node := provision.Node{ID: machinePoolNode(name), Group: workersGroup, PartOf: clusterNode(i.Typed.Name)}
	out, zone := ocm.NodePoolOut{ID: pool.ID}, strings.Join(pool.Zones, ",")
	if i.Typed.Product == spec.ROSAHCP {
		node.ID = nodePoolNode(name, zone)
		in := ocm.NodePoolIn{Workers: w, Cluster: i.cluster.Out.ID, Subnet: pool.Subnet, MetadataTokens: i.cluster.In.MetadataTokens}
		if i.cameWithCluster(pool) {
			return provision.Hint(node, state.Done, i.RunID, ocm.DefaultPool{}, in, out, "")
		}
		in.ID = pool.ID
		return provision.Hint(node, state.Done, i.RunID, ocm.NodePool{}, in, out, "")
	}
	in := ocm.MachinePoolIn{Workers: w, Cluster: i.cluster.Out.ID, ID: pool.ID}
	if len(pool.Zones) == 1 && len(i.cluster.In.Zones) > 1 {
		in.Zone = zone
	}
	if i.cameWithCluster(pool) {
		return provision.Hint(node, state.Done, i.RunID, ocm.DefaultMachinePool{}, in, out, "")
	}
	return provision.Hint(node, state.Done, i.RunID, ocm.MachinePool{}, in, out, "")
}

func (i *inspection) hintAccessKey() {
	switch id := cmp.Or(i.Adopt, i.cluster.In.AccessKey); {
	case id == provision.AdoptNone:
	case id != "":
		i.Hints = append(i.Hints, provision.Hint(provision.Node{ID: accessKeyNode, Group: accountGroup}, state.Done, i.RunID,
			aws.AccessKey{}, aws.UserIn{Name: ccsUser}, aws.AccessKeyOut{ID: id}, id))
	case i.cluster.Out.ID != "":
		i.check.Problems.Add("aws.ccs", "nothing tells which access key of "+ccsUser+" the run made",
			"see them with `aws iam list-access-keys --user-name "+ccsUser+"`, and give --adopt with its id, or --adopt none")
	default:
		i.check.Warn("an access key of " + ccsUser + " has no tags, so if the run made one, it is not found; --adopt takes its id")
	}
}

// configLead is the longest that a config of the run's own is taken to be older than its provider. An apply makes one right after the other.
const configLead = 10 * time.Minute

// hintManagedConfig goes by the run's provider, since a config has no tags.
func (i *inspection) hintManagedConfig(ctx context.Context, resources []provision.Tagged) {
	configs, err := provision.Read(ctx, i.ocm.LiveConfigs)
	if i.check.Fail("list the OIDC configs", err) {
		return
	}
	for _, config := range configs {
		at := slices.IndexFunc(resources, func(t provision.Tagged) bool { return t.Type == aws.ProviderType && isProviderOf(t.ID, config) })
		if !config.Managed || at < 0 && config.ID != i.Adopt {
			continue
		}
		if config.ID != i.Adopt {
			made, err := provision.Read(ctx, func(ctx context.Context) (time.Time, error) { return i.aws.ProviderMade(ctx, resources[at].ID) })
			if !i.check.Fail("read the OIDC provider", err) && made.Sub(config.Made) > configLead {
				i.check.Problems.Add("roles.oidc", provision.Printable("the OIDC config "+config.ID+" is much older than the run's provider for it, so it may be someone else's"),
					"if the run made it, give --adopt with its id; if not, put that in roles.oidc.id")
			}
		}
		config.Adopted = true
		i.Hints = append(i.Hints, provision.Hint(provision.Node{ID: managedConfigNode, Group: oidcGroup}, state.Done, i.RunID,
			ocm.ManagedOIDC{}, provision.None{}, config.OIDCConfig, config.ID))
		return
	}
	i.check.Warn("a managed OIDC config has no tags, and the run has no provider to find one by; if it made one, --adopt takes its id")
}

func isProviderOf(arn string, config ocm.LiveConfig) bool {
	return strings.HasSuffix(arn, ":oidc-provider/"+strings.TrimPrefix(config.Issuer, "https://"))
}
