package ocm

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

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
		if i.Run.RunID != "" && i.Typed.Domain == "" {
			// The stored spec has left it to the service.
			i.cluster.In.Domain = ""
		}
		i.readCluster(i.RunID)
		i.hintPools(pools)
		i.readSettings(ctx)
		if i.Spec.Roles = i.Typed.Roles; len(i.Typed.Network.Subnets) == 0 {
			// They are the run's own, which a spec does not name.
			i.Spec.Network.Subnets = nil
		}
	}
	if i.cluster.In.Product == ocm.DedicatedCCS || i.product == ocm.DedicatedCCS {
		i.hintAccessKey(ctx, resources)
	} else if r := i.Typed.Roles; i.Typed.Offering().STS && r.MakesOperatorRoles() && r.OIDC.ID == "" && r.OIDC.Type != spec.Unmanaged {
		i.hintManagedConfig(ctx, resources)
	}
	if i.Typed.Offering().STS && i.Typed.Roles.MakesOperatorRoles() {
		i.readLimits(ctx, resources)
	}
	if i.Run.RunID != "" {
		i.hintProviders(resources)
	}
}

// readSettings reads what the original run would have kept as it was, if the file leaves it out.
func (i *inspection) readSettings(ctx context.Context) {
	if !i.cluster.Ready() {
		return
	}
	standard, err := about(ctx, i, i.ocm.LiveIngress)()
	if !i.check.Fail("read the default ingress", err) && standard.Visibility != "" {
		i.Spec.Ingress = []spec.Ingress{{Name: spec.DefaultIngress, Visibility: spec.Visibility(standard.Visibility)}}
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
		if live.ID == pool.Name || i.Typed.Offering().Hosted && live.ID == spec.NodePoolName(pool.Name, at, len(zones)) {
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
	if i.Typed.Offering().Hosted {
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
	if i.Typed.Offering().Hosted {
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

// adopted gives the one of the ids that the user has said is the run's, and whether the user has answered at all.
func (i *inspection) adopted(ids []string) (id string, answered bool) {
	if at := slices.IndexFunc(ids, func(id string) bool { return slices.Contains(i.Adopt, id) }); at >= 0 {
		return ids[at], true
	}
	return "", slices.Contains(i.Adopt, provision.AdoptNone)
}

// mayHaveMade reports whether a node's resource could be out there without a record. A journal that says nothing of
// it is believed, unless tagged resources have shown that it is not whole.
func (i *inspection) mayHaveMade(node string, resources []provision.Tagged) bool {
	return i.Run.Nodes[node].Stage == "" && slices.ContainsFunc(resources, func(t provision.Tagged) bool {
		return !slices.ContainsFunc(i.Run.LiveNodes(), func(n state.Node) bool { return n.CloudID == t.ID || n.Stage == state.Intended })
	})
}

// hintAccessKey goes by the cluster, which names the key that it was given.
func (i *inspection) hintAccessKey(ctx context.Context, resources []provision.Tagged) {
	id := i.cluster.In.AccessKey
	if id == "" && i.mayHaveMade(accessKeyNode, resources) {
		// A key that no cluster has been given cannot have been used.
		list := i.accessKeyKind().UnusedKeys
		if i.cluster.Out.ID != "" {
			list = i.accessKeyKind().KeyIDs
		}
		keys, err := provision.Read(ctx, list)
		var answered bool
		if id, answered = i.adopted(keys); !i.check.Fail("list the access keys", err) && !answered && len(keys) > 0 {
			i.check.Ask("aws.ccs", "an access key has no tags, so nothing shows whether the run created "+strings.Join(keys, " or ")+" of "+ccsUser,
				"add --adopt with the id of the run's key, or --adopt none")
		}
	}
	if id != "" {
		i.Hints = append(i.Hints, provision.Hint(provision.Node{ID: accessKeyNode, Group: accountGroup}, state.Done, i.RunID,
			aws.AccessKey{}, aws.UserIn{Name: ccsUser}, aws.AccessKeyOut{ID: id}, id))
	}
}

// hintManagedConfig goes by the tag that the run's provider has for it, since a config takes none.
func (i *inspection) hintManagedConfig(ctx context.Context, resources []provision.Tagged) {
	hasProvider, stored := slices.ContainsFunc(resources, isProvider), i.Run.Nodes[managedConfigNode]
	if !hasProvider && !i.mayHaveMade(managedConfigNode, resources) {
		return
	}
	configs, err := provision.Read(ctx, i.ocm.LiveConfigs)
	if i.check.Fail("list the OIDC configs", err) {
		return
	}
	var id string
	var candidates []string
	for _, config := range slices.DeleteFunc(slices.Clone(configs), func(c ocm.LiveConfig) bool { return !c.Managed }) {
		switch at := slices.IndexFunc(resources, func(t provision.Tagged) bool { return isProvider(t) && isProviderOf(t.ID, config) }); {
		case at >= 0 && resources[at].Tags[aws.ConfigTag] == config.ID:
			id = config.ID
		case at >= 0:
			candidates = append(candidates, config.ID)
		case !hasProvider:
			user, err := provision.Read(ctx, func(ctx context.Context) (string, error) { return i.configUser(ctx, config.OIDCConfig) })
			if !i.check.Fail("look for the provider of "+config.ID, err) && user == "" {
				candidates = append(candidates, config.ID)
			}
		}
	}
	if id == "" && len(candidates) > 0 && !stored.Live() {
		var answered bool
		if id, answered = i.adopted(candidates); !answered {
			i.check.Ask("roles.oidc", "a managed OIDC config has no tags, so nothing shows whether the run created "+strings.Join(candidates, " or "),
				"add --adopt with the id of the run's config, or --adopt none; if the run uses someone else's, put its id in roles.oidc.id")
		}
	}
	if at := slices.IndexFunc(configs, func(c ocm.LiveConfig) bool { return c.ID == id }); at >= 0 {
		i.Hints = append(i.Hints, provision.Hint(provision.Node{ID: managedConfigNode, Group: oidcGroup}, state.Done, i.RunID,
			ocm.ManagedOIDC{}, provision.None{}, configs[at].OIDCConfig, id))
	}
}

// hintProviders is for a stored run. A newer copy of it may have made a provider for a config that is gone by now.
func (i *inspection) hintProviders(resources []provision.Tagged) {
	for _, t := range resources {
		if isProvider(t) {
			i.Hints = append(i.Hints, provision.Hint(provision.Node{ID: "oidc-provider/" + path.Base(t.ID), Group: oidcGroup}, state.Done, i.RunID,
				aws.Provider{}, aws.ProviderIn{ARN: t.ID}, aws.ARN{ARN: t.ID}, t.ID))
		}
	}
}

func isProvider(t provision.Tagged) bool { return t.Type == aws.ProviderType }

// readLimits reads what restricts the run's roles. A file may leave those keys out, and must not thereby lift them.
func (i *inspection) readLimits(ctx context.Context, resources []provision.Tagged) {
	at := slices.IndexFunc(resources, func(t provision.Tagged) bool {
		return t.Tags["rosa_role_type"] == string(spec.Installer) && t.Type == aws.RoleType
	})
	if at < 0 {
		at = slices.IndexFunc(resources, func(t provision.Tagged) bool { return t.Type == aws.RoleType })
	}
	if at < 0 {
		return
	}
	trusted, err := provision.Read(ctx, func(ctx context.Context) (aws.Trusted, error) { return i.aws.Trusts(ctx, resources[at].ID) })
	if !i.check.Fail("read the role "+resources[at].ID, err) {
		i.Spec.Roles.PermissionsBoundary, i.Spec.Roles.ExternalID = trusted.Boundary, cmp.Or(i.cluster.In.ExternalID, trusted.ExternalID)
	}
}

func isProviderOf(arn string, config ocm.LiveConfig) bool {
	return strings.HasSuffix(arn, ":oidc-provider/"+strings.TrimPrefix(config.Issuer, "https://"))
}
