package aws

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// regionalDHCPOptions is the option set that EC2 assigns to a new VPC.
	regionalDHCPOptions = "dopt-0a000000000000001"
	// noDHCPOptions is the id that EC2 reports for a VPC without an option set.
	noDHCPOptions = "default"
)

type dhcpOptions struct {
	entity
	Values map[string][]string
}

func (v *vpc) dhcpOptionsID() string { return cmp.Or(v.DHCPOptions, regionalDHCPOptions) }

func (n *network) allDHCPOptions(region string) []*dhcpOptions {
	domain := region + ".compute.internal"
	if region == "us-east-1" {
		domain = "ec2.internal"
	}
	values := map[string][]string{"domain-name": {domain}, "domain-name-servers": {"AmazonProvidedDNS"}}
	return append([]*dhcpOptions{{entity{ID: regionalDHCPOptions}, values}}, n.DHCPOptions...)
}

func (o *dhcpOptions) row() row {
	r, set := o.newRow(field{"dhcp-options-id", "dhcpOptionsId", o.ID}), element("dhcpConfigurationSet")
	for _, key := range slices.Sorted(maps.Keys(o.Values)) {
		values := element("valueSet")
		for _, value := range o.Values[key] {
			values.children = append(values.children, element("item", text("value", value)))
		}
		set.children = append(set.children, element("item", text("key", key), values))
	}
	r.nested = []node{set}
	return r
}

func createDHCPOptions(c *call) ([]node, error) {
	e, err := c.newEntity(dhcpKind)
	if err != nil {
		return nil, err
	}
	o := &dhcpOptions{e, map[string][]string{}}
	for _, option := range c.members("DhcpConfiguration", ".Key") {
		o.Values[c.get(option+".Key")] = c.list(option + ".Value")
	}
	if len(o.Values) == 0 {
		return nil, missingParameter("dhcpConfigurations")
	}
	c.network.DHCPOptions = append(c.network.DHCPOptions, o)
	return []node{o.row().xml("dhcpOptions")}, nil
}

func describeDHCPOptions(c *call) ([]node, error) {
	return c.describe(listing{"dhcpOptionsSet", "DhcpOptionsId", dhcpKind.missing, "tag dhcp-options-id"},
		rowsOf(c.network.allDHCPOptions(c.region.Name), (*dhcpOptions).row))
}

func associateDHCPOptions(c *call) error {
	v, err := c.vpc()
	if err != nil {
		return err
	}
	if v.DHCPOptions = c.get("DhcpOptionsId"); v.DHCPOptions != noDHCPOptions {
		_, err = find(dhcpKind, c.network.allDHCPOptions(c.region.Name), v.DHCPOptions)
	}
	return err
}
