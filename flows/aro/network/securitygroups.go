package network

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// securityGroup is a preconfigured security group, with the ranges of the cluster's subnets that it is attached to.
type securityGroup struct {
	id       azure.ID
	rules    []azure.TrafficRule
	attached []netip.Prefix
}

// checkSecurityGroups checks the rules of preconfigured security groups. ARO neither checks nor adds rules in them.
func checkSecurityGroups(ctx context.Context, check *flows.Check, client *azure.Client, subnets []Subnet) {
	var cluster []netip.Prefix
	var groups []*securityGroup
	byID := map[string]*securityGroup{}
	for _, subnet := range subnets {
		id, ranges := subnet.SecurityGroup, Prefixes(append([]string{subnet.Value}, subnet.CIDRs...))
		if cluster = append(cluster, ranges...); id == "" {
			continue
		}
		if byID[id.Key()] == nil {
			rules, err := provision.ReadWith(ctx, client.TrafficRules, id)
			if err != nil {
				check.Warn(fmt.Sprintf("could not check the security group %s: %v", id.Name(), err))
				continue
			}
			byID[id.Key()] = &securityGroup{id: id, rules: rules}
			groups = append(groups, byID[id.Key()])
		}
		byID[id.Key()].attached = append(byID[id.Key()].attached, ranges...)
	}
	for _, g := range groups {
		g.checkInternalTraffic(check, cluster, true)
		g.checkInternalTraffic(check, cluster, false)
	}
	for _, subnet := range subnets {
		if g := byID[subnet.SecurityGroup.Key()]; g != nil && subnet.Public.Name != "" {
			g.checkPublicPort(check, subnet.Public.Name, subnet.Public.TLSPort)
		}
	}
}

func (g *securityGroup) checkInternalTraffic(check *flows.Check, cluster []netip.Prefix, inbound bool) {
	var worst azure.TrafficRule
	var blocked coverage
	for _, own := range g.attached {
		for _, peer := range cluster {
			if rule, part := g.firstDenial(inbound, own, peer); part > blocked {
				worst, blocked = rule, part
			}
		}
	}
	direction := map[bool]string{true: "inbound", false: "outbound"}[inbound]
	rule := fmt.Sprintf("the rule %s of the security group %s", worst.Name, g.id.Name())
	fix := "run: " + g.allowCommand(direction, worst.Priority-1, fmt.Sprintf(
		"--direction %s --protocol '*' --source-address-prefixes %s --destination-address-prefixes %[2]s --destination-port-ranges '*'",
		strings.ToUpper(direction[:1])+direction[1:], joined(cluster)))
	switch blocked {
	case whole:
		check.Problems.Add("azure.preconfiguredNSG", rule+" blocks "+direction+" traffic between the cluster's machines", fix)
	case partial:
		check.Warn(rule + " may block some " + direction + " traffic between the cluster's machines, which ARO does not support; " + fix)
	}
}

// firstDenial returns the first rule that denies traffic between an attached subnet and a peer, and how much traffic it denies.
func (g *securityGroup) firstDenial(inbound bool, own, peer netip.Prefix) (azure.TrafficRule, coverage) {
	from, to, undecided := own, peer, whole
	if inbound {
		from, to = peer, own
	}
	for _, rule := range g.rules {
		part := min(covers(rule.Sources, from), covers(rule.Destinations, to))
		if rule.Protocol != "*" || !hasPorts(rule.Ports, 1, lastPort) || !hasPorts(rule.SourcePorts, 1, lastPort) {
			part = min(part, partial)
		}
		switch {
		case rule.Inbound != inbound || part == none:
		case !rule.Allow:
			return rule, min(part, undecided)
		case part == whole:
			return rule, none
		default:
			undecided = partial
		}
	}
	return azure.TrafficRule{}, none
}

// checkPublicPort accepts any rule that allows an address outside the vnet, because the user may have restricted who can connect.
func (g *securityGroup) checkPublicPort(check *flows.Check, endpoint string, port int) {
	outside := func(source string) bool {
		return source != "" && !strings.EqualFold(source, "VirtualNetwork") && !strings.EqualFold(source, "AzureLoadBalancer")
	}
	priority := 1000
	for _, rule := range g.rules {
		matches := rule.Inbound && (rule.Protocol == "*" || rule.Protocol == "tcp") && hasPorts(rule.Ports, port, port) &&
			slices.ContainsFunc(rule.Sources, outside)
		if matches && rule.Allow {
			return
		} else if matches {
			priority = min(priority, rule.Priority-1)
		}
	}
	flags := fmt.Sprintf("--protocol Tcp --source-address-prefixes Internet --destination-port-ranges %d", port)
	check.Warn(fmt.Sprintf("the security group %s does not open port %d, so the public %s will be unreachable; run: %s",
		g.id.Name(), port, endpoint, g.allowCommand(endpoint, priority, flags)))
}

// allowCommand returns the command that adds a rule at the priority, or at the nearest free priority before it.
func (g *securityGroup) allowCommand(purpose string, priority int, flags string) string {
	const first = 100
	for slices.ContainsFunc(g.rules, func(rule azure.TrafficRule) bool { return rule.Priority == priority }) {
		priority--
	}
	return fmt.Sprintf("az network nsg rule create --resource-group %s --nsg-name %s --name allow-aro-%s --priority %d %s",
		spec.ShellWord(g.id.GroupName()), g.id.Name(), purpose, max(priority, first), flags)
}

// coverage is how much of some traffic a rule applies to.
type coverage int

const (
	none coverage = iota
	partial
	whole
)

func covers(addresses []string, subnet netip.Prefix) (most coverage) {
	for _, text := range addresses {
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			prefix, _ = netip.ParsePrefix(text + "/32")
		}
		if text == "*" || strings.EqualFold(text, "VirtualNetwork") || prefix.Overlaps(subnet) && prefix.Bits() <= subnet.Bits() {
			return whole
		} else if prefix.Overlaps(subnet) {
			most = partial
		}
	}
	return most
}

const lastPort = 65535

func hasPorts(ranges []string, first, last int) bool {
	return slices.ContainsFunc(ranges, func(text string) bool {
		start, end, _ := strings.Cut(text, "-")
		low, _ := strconv.Atoi(start)
		high, _ := strconv.Atoi(cmp.Or(end, start))
		return text == "*" || low <= first && last <= high
	})
}
