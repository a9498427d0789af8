package rosa

import (
	"slices"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const networkFile = "aws_network.tf"

// network is what a cluster takes of its VPC. In Red Hat's account it has only a range and a count.
type network struct {
	cidr, zones, subnets tf.Expr
	// count is that of the zones, or 0 if only a plan can tell.
	count int
	// private is the workers' subnet in a zone.
	private func(zone tf.Expr) tf.Expr
}

// multiAZ is left out for one zone.
func (n network) multiAZ() tf.Expr {
	if n.count == 0 {
		return tf.Code("length(%s) > 1", n.zones)
	}
	return tf.If(n.count > 1, "true")
}

func (w *writer) network() network {
	n := w.spec.Network
	switch {
	case !w.spec.OwnAccount():
		return network{cidr: tf.String(n.CIDR), count: n.ZoneCount()}
	case len(n.Subnets) > 0:
		return w.existingSubnets()
	case !w.anew && w.subject.Run.Imported():
		// The service made its VPC, and deletes that with it.
		return network{cidr: tf.String(n.CIDR), count: n.ZoneCount(), zones: tf.Strings(n.Zones)}
	default:
		return w.newVPC()
	}
}

func (w *writer) existingSubnets() network {
	n, file := w.spec.Network, w.File(networkFile)
	net := network{cidr: tf.Optional(n.CIDR), count: n.ZoneCount(), subnets: file.Local("subnet_ids", tf.Strings(sorted(n.Subnets)))}
	subnets := sync.OnceValue(func() *tf.Block {
		return file.Data("aws_subnet", "cluster").Set("for_each", tf.Code("toset(%s)", net.subnets)).Set("id", "each.key")
	})
	zones := tf.Strings(n.Zones)
	if zones == "" {
		zones = tf.Code("sort(distinct([for subnet in %s : subnet.availability_zone]))", subnets().Address())
	}
	if net.zones = file.Local("zones", zones); net.cidr == "" {
		vpc := tf.Code("%s[%s[0]].vpc_id", subnets().Address(), net.subnets)
		net.cidr = file.Data("aws_vpc", "cluster").Set("id", vpc).Ref("cidr_block")
	}
	byZone := sync.OnceValue(func() tf.Expr {
		if !w.spec.NeedsPublicSubnets() {
			return file.Local("private_subnet_ids", tf.Code("{ for subnet in %s : subnet.availability_zone => subnet.id }", subnets().Address()))
		}
		return w.Variable(tf.Variable{Name: "private_subnet_ids", Type: "map(string)", Description: "Which of the cluster's subnets is the private one, by zone."})
	})
	net.private = func(zone tf.Expr) tf.Expr { return tf.Code("%s[%s]", byZone(), zone) }
	return net
}

// vpc writes one as the engine lays it out, with a NAT gateway in each zone.
type vpc struct {
	*writer
	file *tf.File
	// eachZone is for for_each, and gives each zone's number.
	eachZone tf.Expr
}

func (w *writer) newVPC() network {
	file := w.File(networkFile)
	net := network{count: w.spec.Network.ZoneCount(), zones: w.newZones()}
	v := vpc{w, file, file.Local("zone_numbers", tf.Code("{ for i, zone in %s : zone => i }", net.zones))}

	own := v.one("aws_vpc", "this", "", labelled(w, aws.VPC{}, func(in aws.VPCIn) string { return in.Name }), func(b *tf.Block) {
		b.Set("cidr_block", tf.String(w.spec.Network.CIDR)).Set("enable_dns_hostnames", "true")
	})
	inVPC := func(b *tf.Block) { b.Set("vpc_id", own.Ref("id")) }
	gateway := v.one("aws_internet_gateway", "this", "", labelled(w, aws.Gateway{}, func(in aws.Label) string { return in.Name }), inVPC)
	subnetIDs := labelled(w, aws.Subnet{}, func(in aws.SubnetIn) string { return in.Name })
	tableIDs := labelled(w, aws.RouteTable{}, func(in aws.RouteTableIn) string { return in.Name })
	subnet := func(side, roleTag string, part tf.Expr, tags ...tf.Attr) *tf.Block {
		return v.each("aws_subnet", side, side+"-", subnetIDs, func(b *tf.Block) {
			inVPC(b)
			b.Set("availability_zone", "each.key").Set("cidr_block", tf.Code("cidrsubnet(%s, %s)", own.Ref("cidr_block"), part))
		}, append(tags, tf.Key("kubernetes.io/role/"+roleTag, `"1"`))...)
	}
	associate := func(side string, subnets *tf.Block, table tf.Expr, tableName func(zone string) string) *tf.Block {
		b := file.Resource("aws_route_table_association", side).Set("for_each", v.eachZone).Set("subnet_id", here(subnets)).Set("route_table_id", table)
		return v.importZones(b, func(zone string) string { return subnetIDs(side+"-"+zone) + "/" + tableIDs(tableName(zone)) })
	}

	// From 4.19 the installer refuses a VPC with an untagged subnet that it was not given.
	unmanaged := tf.Key(aws.UnmanagedSubnetTag, tf.If(w.spec.Offering().MachinePools && !w.spec.NeedsPublicSubnets(), `"true"`))
	public := subnet("public", "elb", "4, 12 + each.value", unmanaged).
		Comment("Workers get a quarter of the range in each zone, and the last quarter is split for load balancers.")
	publicTable := v.one("aws_route_table", "public", "public", tableIDs, inVPC)
	wayOut := file.Resource("aws_route", "public").Set("route_table_id", publicTable.Ref("id")).Set("destination_cidr_block", tf.String(everywhere)).
		Set("gateway_id", gateway.Ref("id")).Import(!w.anew, tableIDs("public")+"_"+everywhere)
	w.footing = append(w.footing, wayOut, associate("public", public, publicTable.Ref("id"), func(string) string { return "public" }))
	addresses := v.each("aws_eip", "nat", "", labelled(w, aws.Address{}, func(in aws.Label) string { return in.Name }), func(b *tf.Block) { b.Set("domain", `"vpc"`) })
	nats := v.each("aws_nat_gateway", "this", "", labelled(w, aws.NAT{}, func(in aws.NATIn) string { return in.Name }), func(b *tf.Block) {
		b.Set("allocation_id", here(addresses)).Set("subnet_id", here(public)).After(gateway)
	})

	private := subnet("private", "internal-elb", "2, each.value")
	tables := v.each("aws_route_table", "private", "private-", tableIDs, inVPC)
	routes := file.Resource("aws_route", "private").Set("for_each", v.eachZone).Set("route_table_id", here(tables)).
		Set("destination_cidr_block", tf.String(everywhere)).Set("nat_gateway_id", here(nats))
	v.importZones(routes, func(zone string) string { return tableIDs("private-"+zone) + "_" + everywhere })
	w.footing = append(w.footing, routes, associate("private", private, here(tables), func(zone string) string { return "private-" + zone }))
	v.one("aws_vpc_endpoint", "s3", "", labelled(w, aws.S3Endpoint{}, func(in aws.S3EndpointIn) string { return in.Name }), func(b *tf.Block) {
		inVPC(b)
		b.Set("service_name", tf.String("com.amazonaws."+w.spec.Region+".s3")).Set("route_table_ids", ids(tables))
	})

	net.cidr, net.subnets = own.Ref("cidr_block"), ids(private)
	if w.spec.NeedsPublicSubnets() {
		net.subnets = tf.Code("concat(%s, %s)", net.subnets, ids(public))
	}
	net.private = func(zone tf.Expr) tf.Expr { return tf.Code("%s[%s].id", private.Address(), zone) }
	return net
}

const everywhere = "0.0.0.0/0"

func here(b *tf.Block) tf.Expr { return b.Address() + "[each.key].id" }

func ids(b *tf.Block) tf.Expr { return tf.Code("values(%s)[*].id", b.Address()) }

// newZones are the spec's, or else those that its pools name, and then the region's first.
func (w *writer) newZones() tf.Expr {
	n, file := w.spec.Network, w.File(networkFile)
	if len(n.Zones) > 0 {
		return file.Local("zones", tf.Strings(n.Zones))
	}
	region := file.Data("aws_availability_zones", "region")
	region.Block("filter").Set("name", `"opt-in-status"`).Set("values", `["opt-in-not-required"]`)
	var named []string
	for _, pool := range w.spec.Pools {
		named = append(named, pool.Zones...)
	}
	names := tf.Code("sort(%s)", region.Ref("names"))
	if len(named) > 0 {
		names = tf.Code("distinct(concat(%s, %s))", tf.Strings(slices.Compact(sorted(named))), names)
	}
	return file.Local("zones", tf.Code("slice(%s, 0, %s)", names, tf.Number(n.ZoneCount())))
}

func (v vpc) nameOf(part string) string {
	if part == "" {
		return v.spec.Name
	}
	return v.spec.Name + "-" + part
}

// labelled looks the run's resources of a kind up by what their Name tag has after the cluster's.
func labelled[In any](w *writer, kind provision.Kind[In, aws.ID], name func(In) string) func(part string) string {
	return func(part string) string {
		return export.Find(w.subject, kind, func(in In) bool { return name(in) == vpc{writer: w}.nameOf(part) }).Out.ID
	}
}

func (v vpc) tagged(b *tf.Block, name tf.Expr, tags ...tf.Attr) *tf.Block {
	service := tf.Expr(`"ROSA"`)
	if v.spec.Offering().Subscription {
		service = `"OSD"`
	}
	_, usersOwn := v.spec.Tags["service"]
	return b.Set("tags", v.productTags(append([]tf.Attr{tf.Key("Name", name), tf.Key("service", tf.If(!usersOwn, service))}, tags...)...))
}

func (v vpc) one(kind, label, part string, id func(part string) string, set func(*tf.Block)) *tf.Block {
	b := v.file.Resource(kind, label)
	set(b)
	return v.tagged(b, tf.String(v.nameOf(part))).Import(!v.anew, id(part))
}

// each is a resource in every zone, whose name ends in the part and the zone.
func (v vpc) each(kind, label, part string, id func(part string) string, set func(*tf.Block), tags ...tf.Attr) *tf.Block {
	b := v.file.Resource(kind, label).Set("for_each", v.eachZone)
	set(b)
	v.tagged(b, tf.Text(tf.String(v.spec.Name+"-"+part), "each.key"), tags...)
	return v.importZones(b, func(zone string) string { return id(part + zone) })
}

func (v vpc) importZones(b *tf.Block, id func(zone string) string) *tf.Block {
	for _, zone := range v.spec.Network.Zones {
		b.ImportEach(!v.anew, zone, id(zone))
	}
	return b
}
