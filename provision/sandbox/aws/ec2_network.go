package aws

import (
	"iter"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// network contains all EC2 resources in one region.
type network struct {
	VPCs        []*vpc              `json:",omitempty"`
	Subnets     []*subnet           `json:",omitempty"`
	Gateways    []*internetGateway  `json:",omitempty"`
	Addresses   []*address          `json:",omitempty"`
	NATGateways []*natGateway       `json:",omitempty"`
	RouteTables []*routeTable       `json:",omitempty"`
	Endpoints   []*endpoint         `json:",omitempty"`
	Groups      []*securityGroup    `json:",omitempty"`
	Interfaces  []*networkInterface `json:",omitempty"`
	DHCPOptions []*dhcpOptions      `json:",omitempty"`
	Tokens      map[string]tokenUse `json:",omitempty"`
}

// entity contains the fields that every EC2 resource has.
type entity struct {
	ID   string
	Tags tags `json:",omitempty"`
}

func (e *entity) base() *entity { return e }

type resource interface{ base() *entity }

// kind is a type of EC2 resource, under the name that tag specifications use.
type kind struct{ name, prefix, notFound string }

var (
	vpcKind        = kind{"vpc", "vpc-", "InvalidVpcID.NotFound"}
	subnetKind     = kind{"subnet", "subnet-", "InvalidSubnetID.NotFound"}
	gatewayKind    = kind{"internet-gateway", "igw-", "InvalidInternetGatewayID.NotFound"}
	addressKind    = kind{"elastic-ip", "eipalloc-", "InvalidAllocationID.NotFound"}
	natKind        = kind{"natgateway", "nat-", "NatGatewayNotFound"}
	routeTableKind = kind{"route-table", "rtb-", "InvalidRouteTableID.NotFound"}
	endpointKind   = kind{"vpc-endpoint", "vpce-", "InvalidVpcEndpointId.NotFound"}
	groupKind      = kind{"security-group", "sg-", "InvalidGroup.NotFound"}
	interfaceKind  = kind{"network-interface", "eni-", "InvalidNetworkInterfaceID.NotFound"}
	dhcpKind       = kind{"dhcp-options", "dopt-", "InvalidDhcpOptionID.NotFound"}
	aclKind        = kind{"network-acl", "acl-", "InvalidNetworkAclID.NotFound"}
)

func ec2ID(prefix string) string { return prefix + "0" + wire.RandomID("0123456789abcdef", 16) }

func (k kind) newID() string { return ec2ID(k.prefix) }

func (k kind) missing(id string) error {
	if id == "" {
		return missingParameter(k.name + " ID")
	}
	return invalid(k.notFound, "The %s ID '%s' does not exist", k.name, id)
}

func missingByPrefix(id string) error {
	taggable := []kind{vpcKind, subnetKind, gatewayKind, addressKind, natKind, routeTableKind, endpointKind, groupKind, interfaceKind}
	for _, k := range taggable {
		if strings.HasPrefix(id, k.prefix) {
			return k.missing(id)
		}
	}
	return nil
}

// first returns the first item that matches, or nil.
func first[T any](all []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

func find[T resource](k kind, all []T, id string) (found T, err error) {
	for _, each := range all {
		if each.base().ID == id {
			return each, nil
		}
	}
	return found, k.missing(id)
}

func remove[T resource](all *[]T, id string) {
	*all = slices.DeleteFunc(*all, func(each T) bool { return each.base().ID == id })
}

func yieldAll[T resource](yield func(string, *entity) bool, k kind, all []T) bool {
	return !slices.ContainsFunc(all, func(each T) bool { return !yield(k.name, each.base()) })
}

// live yields every resource that has not been deleted, with its kind's name.
func (n *network) live() iter.Seq2[string, *entity] {
	return func(yield func(string, *entity) bool) {
		nats := slices.DeleteFunc(slices.Clone(n.NATGateways), func(g *natGateway) bool { return g.State == natDeleted })
		_ = yieldAll(yield, vpcKind, n.VPCs) && yieldAll(yield, subnetKind, n.Subnets) &&
			yieldAll(yield, gatewayKind, n.Gateways) && yieldAll(yield, addressKind, n.Addresses) &&
			yieldAll(yield, natKind, nats) && yieldAll(yield, routeTableKind, n.RouteTables) &&
			yieldAll(yield, endpointKind, n.Endpoints) && yieldAll(yield, groupKind, n.Groups) &&
			yieldAll(yield, interfaceKind, n.Interfaces)
	}
}
