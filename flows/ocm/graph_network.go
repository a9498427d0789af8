package ocm

import (
	"encoding/binary"
	"net/netip"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// The tags by which a cluster finds the subnets for its load balancers.
const (
	publicBalancerTag  = "kubernetes.io/role/elb"
	privateBalancerTag = "kubernetes.io/role/internal-elb"
)

type idRef = provision.Ref[aws.ID]

// subnets is what a cluster takes of its network.
type subnets struct {
	// all are those that the service is told of.
	all []idRef
	// private are the workers', by zone.
	private map[string]idRef
}

func (b builder) network() subnets {
	// An imported cluster without subnets has a VPC that the service made.
	if len(b.spec.Network.Subnets) == 0 && !b.Imported() {
		return b.newVPC()
	}
	s, refs := subnets{private: map[string]idRef{}}, map[string]idRef{}
	for _, id := range b.spec.Network.Subnets {
		refs[id] = provision.Add(b.g, provision.Node{ID: "subnet/" + id, Group: networkGroup, Use: provision.MustExist},
			aws.ExistingSubnet{}, provision.Given(aws.ID{ID: id}))
		s.all = append(s.all, refs[id])
	}
	for zone, id := range b.privateSubnets {
		s.private[zone] = refs[id]
	}
	return s
}

// vpc adds the nodes of a new VPC.
type vpc struct {
	builder
	ref idRef
}

func (b builder) networkNode(kind, part string) (provision.Node, aws.Label) {
	name := b.spec.Name
	if part != "" {
		name += "-" + part
	}
	node := provision.Node{ID: kind + "/" + name, Group: networkGroup, Key: "network"}
	return node, aws.Label{Name: name, Tags: b.spec.Tags, Untag: b.untag(node.ID),
		ServiceTags: b.serviceTags(map[string]string{"service": b.spec.Offering().Service})}
}

// link is the node of something that cannot be tagged, between resources of the run's own.
func (b builder) link(kind, part, partOf string) provision.Node {
	node, _ := b.networkNode(kind, part)
	node.Use, node.PartOf = provision.Share, partOf
	return node
}

// newVPC gives each zone a NAT gateway of its own, so that losing one zone does not cut off the others.
func (b builder) newVPC() subnets {
	s := subnets{private: map[string]idRef{}}
	cidr, err := netip.ParsePrefix(b.spec.Network.CIDR)
	if err != nil || len(b.spec.Network.Zones) == 0 {
		// Preflight has said why.
		return s
	}
	node, label := b.networkNode("vpc", "")
	v := vpc{b, provision.Add(b.g, node, b.vpcKind(), provision.Given(aws.VPCIn{Label: label, CIDR: cidr.String()}))}
	provision.Add(b.g, b.link("vpc-hostnames", "", v.ref.ID), aws.VPCHostnames{Client: b.aws}, v.ref.Get)

	node, label = b.networkNode("internet-gateway", "")
	gateway := provision.Add(b.g, node, aws.Gateway{Client: b.aws}, provision.Given(label))
	attached := provision.Add(b.g, b.link("gateway-attachment", "", ""), aws.GatewayAttachment{Client: b.aws}, func(n *provision.Needs) aws.GatewayAttachmentIn {
		return aws.GatewayAttachmentIn{Gateway: gateway.Get(n).ID, VPC: v.ref.Get(n).ID}
	})
	publicTable := v.routeTable("public", func(n *provision.Needs) aws.RouteIn {
		n.After(attached.ID)
		return aws.RouteIn{Gateway: gateway.Get(n).ID}
	})

	var privateTables []idRef
	for i, zone := range b.spec.Network.Zones {
		// Workers get a quarter of the range in each zone, and the last quarter is split for load balancers.
		public := v.subnet("public-"+zone, zone, quarter(quarter(cidr, 3), i), publicBalancerTag)
		v.associate("public-"+zone, publicTable, public)
		node, addressLabel := b.networkNode("address", zone)
		address := provision.Add(b.g, node, aws.Address{Client: b.aws}, provision.Given(addressLabel))
		node, label := b.networkNode("nat-gateway", zone)
		nat := provision.Add(b.g, node, aws.NAT{Client: b.aws}, func(n *provision.Needs) aws.NATIn {
			// EC2 accepts a NAT gateway in a VPC with no internet gateway, and fails it later.
			n.After(attached.ID)
			return aws.NATIn{Label: label, Subnet: public.Get(n).ID, Address: address.Get(n).ID}
		})

		private := v.subnet("private-"+zone, zone, quarter(cidr, i), privateBalancerTag)
		table := v.routeTable("private-"+zone, func(n *provision.Needs) aws.RouteIn { return aws.RouteIn{NAT: nat.Get(n).ID} })
		v.associate("private-"+zone, table, private)
		privateTables = append(privateTables, table)
		s.private[zone], s.all = private, append(s.all, private)
		if b.spec.NeedsPublicSubnets() {
			s.all = append(s.all, public)
		}
	}
	node, label = b.networkNode("s3-endpoint", "")
	provision.Add(b.g, node, aws.S3Endpoint{Client: b.aws}, func(n *provision.Needs) aws.S3EndpointIn {
		return aws.S3EndpointIn{Label: label, VPC: v.ref.Get(n).ID, Tables: ids(n, privateTables)}
	})
	return s
}

func (v vpc) subnet(part, zone string, cidr netip.Prefix, roleTag string) idRef {
	node, label := v.networkNode("subnet", part)
	label.ServiceTags[roleTag] = "1"
	// From 4.19 the installer refuses a VPC with an untagged subnet that it was not given.
	unmanaged := roleTag == publicBalancerTag && v.spec.Offering().MachinePools && !v.spec.NeedsPublicSubnets()
	if made, _, exists := provision.Stored(v.Run.Nodes[node.ID], aws.Subnet{}); exists && v.established {
		// Only an install needs the tag.
		unmanaged = made.Unmanaged
	}
	return provision.Add(v.g, node, aws.Subnet{Client: v.aws}, func(n *provision.Needs) aws.SubnetIn {
		return aws.SubnetIn{Label: label, VPC: v.ref.Get(n).ID, Zone: zone, CIDR: cidr.String(), Unmanaged: unmanaged}
	})
}

func (v vpc) routeTable(part string, wayOut func(*provision.Needs) aws.RouteIn) idRef {
	node, label := v.networkNode("route-table", part)
	table := provision.Add(v.g, node, aws.RouteTable{Client: v.aws}, func(n *provision.Needs) aws.RouteTableIn {
		return aws.RouteTableIn{Label: label, VPC: v.ref.Get(n).ID}
	})
	provision.Add(v.g, v.link("route", part, table.ID), aws.Route{Client: v.aws}, func(n *provision.Needs) aws.RouteIn {
		in := wayOut(n)
		in.Table = table.Get(n).ID
		return in
	})
	return table
}

func (v vpc) associate(part string, table, subnet idRef) {
	provision.Add(v.g, v.link("route-association", part, ""), aws.Association{Client: v.aws}, func(n *provision.Needs) aws.AssociationIn {
		return aws.AssociationIn{Table: table.Get(n).ID, Subnet: subnet.Get(n).ID}
	})
}

// quarter is the i-th quarter of a range.
func quarter(whole netip.Prefix, i int) netip.Prefix {
	bits := whole.Bits() + 2
	start := whole.Addr().As4()
	binary.BigEndian.PutUint32(start[:], binary.BigEndian.Uint32(start[:])+uint32(i)<<(32-bits))
	return netip.PrefixFrom(netip.AddrFrom4(start), bits)
}

func ids(n *provision.Needs, refs []idRef) []string {
	all := make([]string, len(refs))
	for i, ref := range refs {
		all[i] = ref.Get(n).ID
	}
	return all
}
