package aws

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const (
	allProtocols = "-1"
	tcpProtocol  = "6"
	lastRule     = 32767
)

// aclEntry is a rule of a VPC's default network ACL. The simulator has no other ACLs.
type aclEntry struct {
	Number        int
	Egress, Allow bool
	Protocol      string
	CIDR          netip.Prefix
	From, To      int
}

func (v *vpc) aclID() string { return aclKind.prefix + strings.TrimPrefix(v.ID, vpcKind.prefix) }

// aclEntries returns the rules in the order in which EC2 evaluates them.
func (v *vpc) aclEntries() []aclEntry {
	entries := slices.Clone(v.ACL)
	for _, egress := range []bool{false, true} {
		entries = append(entries, aclEntry{Number: 100, Egress: egress, Allow: true, Protocol: allProtocols, CIDR: everywhere},
			aclEntry{Number: lastRule, Egress: egress, Protocol: allProtocols, CIDR: everywhere})
	}
	slices.SortStableFunc(entries, func(a, b aclEntry) int { return cmp.Compare(a.Number, b.Number) })
	return entries
}

// passesHTTPS reports whether the ACL lets a request out to the internet, and its reply back in.
func (v *vpc) passesHTTPS() bool {
	const https, ephemeral = 443, 40000
	remote, entries := netip.AddrFrom4([4]byte{203, 0, 113, 1}), v.aclEntries()
	passes := func(egress bool, port int) bool {
		return entries[slices.IndexFunc(entries, func(e aclEntry) bool {
			covers := e.Protocol == allProtocols || e.Protocol == tcpProtocol && e.From <= port && port <= e.To
			return e.Egress == egress && covers && e.CIDR.Contains(remote)
		})].Allow
	}
	return passes(true, https) && passes(false, ephemeral)
}

func (n *network) aclRow(v *vpc) row {
	entries, associations := element("entrySet"), element("associationSet")
	for _, e := range v.aclEntries() {
		action := "deny"
		if e.Allow {
			action = "allow"
		}
		item := element("item", number("ruleNumber", e.Number), text("protocol", e.Protocol), text("ruleAction", action),
			boolean("egress", e.Egress), text("cidrBlock", e.CIDR.String()))
		if e.Protocol != allProtocols {
			item.children = append(item.children, element("portRange", number("from", e.From), number("to", e.To)))
		}
		entries.children = append(entries.children, item)
	}
	for _, s := range n.Subnets {
		if s.VPC == v.ID {
			associations.children = append(associations.children, element("item", text("networkAclId", v.aclID()), text("subnetId", s.ID)))
		}
	}
	return row{id: v.aclID(), nested: []node{entries, associations},
		fields: []field{{"network-acl-id", "networkAclId", v.aclID()}, {"vpc-id", "vpcId", v.ID}, {"default", "default", "true"}}}
}

func describeNetworkACLs(c *call) ([]node, error) {
	return c.describe(listing{"networkAclSet", "NetworkAclId", aclKind.missing, "network-acl-id vpc-id default"},
		rowsOf(c.network.VPCs, c.network.aclRow))
}

func createACLEntry(c *call) error {
	v := first(c.network.VPCs, func(v *vpc) bool { return v.aclID() == c.get("NetworkAclId") })
	if v == nil {
		return aclKind.missing(c.get("NetworkAclId"))
	}
	block, err := c.cidr("CidrBlock")
	integer := func(name string) int {
		value, _ := strconv.Atoi(c.get(name))
		return value
	}
	e := aclEntry{Number: integer("RuleNumber"), Egress: c.get("Egress") == "true", Allow: c.get("RuleAction") == "allow",
		Protocol: c.get("Protocol"), CIDR: block, From: integer("PortRange.From"), To: integer("PortRange.To")}
	switch {
	case err != nil:
		return err
	case e.Number < 1 || e.Number >= lastRule:
		return invalidValue("rule number")(c.get("RuleNumber"))
	case slices.ContainsFunc(v.aclEntries(), func(o aclEntry) bool { return o.Number == e.Number && o.Egress == e.Egress }):
		return invalid("NetworkAclEntryAlreadyExists", "The network acl entry identified by %d already exists.", e.Number)
	}
	v.ACL = append(v.ACL, e)
	return nil
}
