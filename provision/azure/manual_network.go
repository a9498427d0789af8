package azure

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// This file has what the network kinds need when another team writes them.

// The keys of state.Manual.Values.
const (
	nameValue   = "name"
	rangesValue = "ranges"
	// untagValue is followed by the key of a tag to remove.
	untagValue = "untag/"
)

// Predict needs no client, because the inputs contain the id.
func (NetworkResource) Predict(in ResourceIn) (ResourceOut, string) {
	return ResourceOut{}, in.ID.Key()
}

// Predict needs no client, because the inputs contain the id.
func (Subnet) Predict(in SubnetIn) (ResourceOut, string) { return ResourceOut{}, in.ID.Key() }

// Predict needs no client, because the inputs contain the id.
func (SecurityRule) Predict(in SecurityRuleIn) (ResourceOut, string) {
	return ResourceOut{}, in.ID.Key()
}

// Brief returns the tags that Update and a prune would remove, and the ranges that Update would give a vnet.
func (k NetworkResource) Brief(ctx context.Context, op resourceOp, in ResourceIn) (map[string]string, error) {
	if op.Known == nil {
		return nil, nil
	}
	// A resource of another type has the same tags, and no ranges.
	live, err := get[armnetwork.VirtualNetwork](ctx, k.networkURL(in.ID))
	values, wanted := map[string]string{}, toTags(op.Tags(in.Tags)).folded()
	for key, value := range live.Tags {
		folded := strings.ToLower(key)
		if _, stays := wanted[folded]; !stays && (slices.Contains(op.Known.TagKeys, folded) || op.Prunes("tag/"+folded)) {
			values[untagValue+key] = val(value)
		}
	}
	if in.CIDR != "" {
		values[rangesValue] = strings.Join(withRange(readNetwork(live).CIDRs, in.CIDR), " ")
	}
	return values, err
}

// Brief returns the name that Create would give the link.
func (ZoneLink) Brief(_ context.Context, op resourceOp, _ ZoneLinkIn) (map[string]string, error) {
	if name := val(op.Known).Name; name != "" {
		return map[string]string{nameValue: name}, nil
	}
	return map[string]string{nameValue: linkName(op)}, nil
}

// ManualURL is the URL of a network resource for `az rest`, which adds the cloud's host.
func (id ID) ManualURL() string { return string(id) + "?api-version=" + networkVersion(id.Type()) }

// ManualName is the name that another team must give a zone link, or the unique name of an application.
func ManualName(m *state.Manual) string { return m.Values[nameValue] }

// ManualRanges are the ranges that another team must give a vnet. The spec's is first, and the rest are those that others have added.
func (in ResourceIn) ManualRanges(m *state.Manual) []string {
	if ranges := strings.Fields(m.Values[rangesValue]); len(ranges) > 0 {
		return ranges
	}
	return []string{in.CIDR}
}

// ManualRemovedTags are the tags that another team must remove from a network resource, with their last values.
func ManualRemovedTags(m *state.Manual) map[string]string {
	removed := map[string]string{}
	for key, value := range m.Values {
		if tag, ok := strings.CutPrefix(key, untagValue); ok {
			removed[tag] = value
		}
	}
	return removed
}

// CheckUnused also returns the run's own subnets. The engine ignores those that the team is to delete first.
func (k NetworkResource) CheckUnused(ctx context.Context, _ resourceOp, in ResourceIn) error {
	return k.checkUnused(ctx, in.ID, "used by")
}

// CheckUnused also returns the run's own subnets. The engine ignores those that the team is to delete first.
func (k Vnet) CheckUnused(ctx context.Context, _ resourceOp, in ResourceIn) error {
	return k.checkUnused(ctx, in.ID, "contains")
}

// CheckUnused ignores the addresses of the run's cluster, which a stale read may still show.
func (k Subnet) CheckUnused(ctx context.Context, _ resourceOp, in SubnetIn) error {
	users, err := k.users(ctx, in.ID)
	if err != nil {
		return err
	}
	return inUse("used by", slices.DeleteFunc(users, func(r reference) bool { return strings.EqualFold(r.ID.GroupName(), k.ClusterGroup) }))
}

// CheckUnused keeps the link while another cluster or run uses the vnet.
func (k ZoneLink) CheckUnused(ctx context.Context, _ resourceOp, in ZoneLinkIn) error {
	return k.UsedBy.unused(ctx, in.Vnet)
}

// unaccepted reports whether an observation must compare what only a create sets, because another team has created the resource.
func unaccepted(op resourceOp, seen resourceSeen) bool {
	return op.Unaccepted() && !op.Removing && (seen.Status == provision.Ready || seen.Status == provision.Drifted)
}

// require records a difference unless the values are equal, in any letter case. Only a difference that needs advice has a detail.
func require[T ~string](seen *resourceSeen, path string, live, wanted T, detail string) {
	if strings.EqualFold(string(live), string(wanted)) {
		return
	}
	if seen.Status == provision.Ready {
		// The detail was the provisioning state.
		seen.Detail = ""
	}
	seen.Status, seen.Fields = provision.Drifted, append(seen.Fields, provision.Field{Path: path, From: string(live), To: string(wanted)})
	if detail != "" {
		seen.Detail = strings.TrimPrefix(seen.Detail+"; "+detail, "; ")
	}
}

func checkRequestedRegion(op resourceOp, seen *resourceSeen, live string, in ResourceIn) {
	if unaccepted(op, *seen) && seen.Owner != provision.Other {
		require(seen, "region", strings.ReplaceAll(live, " ", ""), in.Region,
			"is in another region, which Azure cannot change, so it must be deleted and created again")
	}
}

func checkRequestedSubnet(seen *resourceSeen, live NetworkSubnet, in SubnetIn) {
	require(seen, "cidr", strings.Join(live.CIDRs, ", "), in.CIDR, "")
	if in.RouteTable != "" {
		require(seen, "routeTable", live.RouteTable, in.RouteTable, "")
	}
	advice := ""
	if in.SecurityGroup == "" {
		// An old script would otherwise detach the group that ARO attaches later.
		advice = "ARO attaches its own security group, so this one must be detached, which the script does not do"
	}
	require(seen, "securityGroup", live.SecurityGroup, in.SecurityGroup, advice)
	require(seen, "delegations", strings.Join(live.Delegations, ", "), "",
		"a delegated subnet cannot contain machines, and the script does not remove delegations")
}

// checkRequestedRule accepts any sources, because the team may restrict who can connect.
func checkRequestedRule(seen *resourceSeen, p armnetwork.SecurityRulePropertiesFormat, in SecurityRuleIn) {
	sorted := func(ports []string) string { return strings.Join(slices.Sorted(slices.Values(ports)), ", ") }
	require(seen, "access", val(p.Access), armnetwork.SecurityRuleAccessAllow, "")
	require(seen, "direction", val(p.Direction), armnetwork.SecurityRuleDirectionInbound, "")
	require(seen, "protocol", val(p.Protocol), armnetwork.SecurityRuleProtocolTCP, "")
	require(seen, "priority", strconv.Itoa(int(val(p.Priority))), strconv.Itoa(int(in.Priority)), "")
	ports := slices.DeleteFunc(texts(append(p.DestinationPortRanges, p.DestinationPortRange)), func(port string) bool { return port == "" })
	require(seen, "ports", sorted(ports), sorted(in.Ports), "")
}
