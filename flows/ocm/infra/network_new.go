package infra

import (
	"encoding/binary"
	"net/netip"

	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// A cluster finds the subnets for its load balancers by these tags.
const (
	publicBalancerTag  = "kubernetes.io/role/elb"
	privateBalancerTag = "kubernetes.io/role/internal-elb"
)

func vpcKind(env base.Env) aws.VPC {
	return aws.NewVPC(env.AWS, func() string {
		// The journal is read again, because a destroy may have just found a cluster whose create reply was lost.
		run, err := env.Home.Read(env.Typed.Name)
		if err != nil {
			return ""
		}
		return run.Nodes[base.ClusterNode(env.Typed.Name)].CloudID
	})
}

// newVPC adds the nodes of a VPC that the run creates.
type newVPC struct {
	env  base.Env
	g    *provision.Graph
	spec spec.Spec
	ref  idRef
}

// add creates a NAT gateway in each zone, so that the loss of one zone does not disconnect the others.
func (v newVPC) add() Subnets {
	g, client, subnets := v.g, v.env.AWS, Subnets{Private: map[string]base.Subnet{}}
	cidr, err := netip.ParsePrefix(v.spec.Network.CIDR)
	if err != nil || len(v.spec.Network.Zones) == 0 {
		// A check has reported the reason.
		return subnets
	}
	node, label := v.node("vpc", "")
	v.ref = provision.Add(g, node, vpcKind(v.env), provision.Given(aws.VPCIn{Label: label, CIDR: cidr.String()}))
	provision.Add(g, v.link("vpc-hostnames", "", v.ref.ID), aws.VPCHostnames{Client: client}, v.ref.Get)

	node, label = v.node("internet-gateway", "")
	gateway := provision.Add(g, node, aws.NewGateway(client), provision.Given(label))
	node = v.link("gateway-attachment", "", "")
	attached := provision.Add(g, node, aws.GatewayAttachment{Client: client}, func(n *provision.Needs) aws.GatewayAttachmentIn {
		return aws.GatewayAttachmentIn{Gateway: gateway.Get(n).ID, VPC: v.ref.Get(n).ID}
	})
	publicTable := v.routeTable("public", func(n *provision.Needs) aws.RouteIn {
		n.After(attached.ID)
		return aws.RouteIn{Gateway: gateway.Get(n).ID}
	})

	var privateTables []idRef
	for i, zone := range v.spec.Network.Zones {
		// The workers get a quarter of the range in each zone, and the last quarter is split for load balancers.
		public := v.subnet("public-"+zone, zone, quarter(quarter(cidr, 3), i), publicBalancerTag).Ref
		v.associate("public-"+zone, publicTable, public)
		node, addressLabel := v.node("address", zone)
		address := provision.Add(g, node, aws.NewAddress(client), provision.Given(addressLabel))
		node, label := v.node("nat-gateway", zone)
		nat := provision.Add(g, node, aws.NewNAT(client), func(n *provision.Needs) aws.NATIn {
			// EC2 accepts a NAT gateway in a VPC with no internet gateway, and fails it later.
			n.After(attached.ID)
			return aws.NATIn{Label: label, Subnet: public.Get(n).ID, Address: address.Get(n).ID}
		})
		private := v.subnet("private-"+zone, zone, quarter(cidr, i), privateBalancerTag)
		table := v.routeTable("private-"+zone, func(n *provision.Needs) aws.RouteIn { return aws.RouteIn{NAT: nat.Get(n).ID} })
		v.associate("private-"+zone, table, private.Ref)
		privateTables = append(privateTables, table)
		subnets.Private[zone], subnets.all = private, append(subnets.all, private.Ref)
		if v.spec.NeedsPublicSubnets() {
			subnets.all = append(subnets.all, public)
		}
	}
	node, label = v.node("s3-endpoint", "")
	provision.Add(g, node, aws.NewS3Endpoint(client), func(n *provision.Needs) aws.S3EndpointIn {
		return aws.S3EndpointIn{Label: label, VPC: v.ref.Get(n).ID, Tables: ids(n, privateTables)}
	})
	return subnets
}

func (v newVPC) node(kind, part string) (provision.Node, aws.Label) {
	name := v.spec.Name
	if part != "" {
		name += "-" + part
	}
	node := provision.Node{ID: kind + "/" + name, Group: networkGroup, Key: "network"}
	return node, aws.Label{Name: name, Tags: v.spec.Tags, Untag: removedTags(v.env.Run.Nodes[node.ID], v.spec),
		ServiceTags: serviceTags(v.spec, map[string]string{"service": v.spec.Offering().Service})}
}

// link returns the node of something that connects the run's own resources, and that cannot be tagged.
func (v newVPC) link(kind, part, partOf string) provision.Node {
	node, _ := v.node(kind, part)
	node.Use, node.PartOf = provision.Share, partOf
	return node
}

func (v newVPC) subnet(part, zone string, cidr netip.Prefix, roleTag string) base.Subnet {
	node, label := v.node("subnet", part)
	label.ServiceTags[roleTag] = "1"
	// From 4.19, the OpenShift installer refuses a VPC that has an untagged subnet which the cluster does not use.
	unmanaged := roleTag == publicBalancerTag && !v.spec.Offering().Hosted && !v.spec.NeedsPublicSubnets()
	old, created, exists := provision.Stored(v.env.Run.Nodes[node.ID], aws.Subnet{})
	if exists && v.env.Established {
		// Only an install needs the tag.
		unmanaged = old.Unmanaged
	}
	return base.Subnet{ID: created.ID, Ref: provision.Add(v.g, node, aws.NewSubnet(v.env.AWS), func(n *provision.Needs) aws.SubnetIn {
		return aws.SubnetIn{Label: label, VPC: v.ref.Get(n).ID, Zone: zone, CIDR: cidr.String(), Unmanaged: unmanaged}
	})}
}

func (v newVPC) routeTable(part string, defaultRoute func(*provision.Needs) aws.RouteIn) idRef {
	node, label := v.node("route-table", part)
	table := provision.Add(v.g, node, aws.NewRouteTable(v.env.AWS), func(n *provision.Needs) aws.RouteTableIn {
		return aws.RouteTableIn{Label: label, VPC: v.ref.Get(n).ID}
	})
	provision.Add(v.g, v.link("route", part, table.ID), aws.Route{Client: v.env.AWS}, func(n *provision.Needs) aws.RouteIn {
		in := defaultRoute(n)
		in.Table = table.Get(n).ID
		return in
	})
	return table
}

func (v newVPC) associate(part string, table, subnet idRef) {
	node := v.link("route-association", part, "")
	provision.Add(v.g, node, aws.Association{Client: v.env.AWS}, func(n *provision.Needs) aws.AssociationIn {
		return aws.AssociationIn{Table: table.Get(n).ID, Subnet: subnet.Get(n).ID}
	})
}

// quarter returns the i-th quarter of a range.
func quarter(whole netip.Prefix, i int) netip.Prefix {
	bits := whole.Bits() + 2
	start := whole.Addr().As4()
	binary.BigEndian.PutUint32(start[:], binary.BigEndian.Uint32(start[:])+uint32(i)<<(32-bits))
	return netip.PrefixFrom(netip.AddrFrom4(start), bits)
}
