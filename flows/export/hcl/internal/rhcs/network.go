package rhcs

import (
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// network is what a cluster needs from its VPC. In Red Hat's account it has only a range and a zone count.
type network struct {
	cidr, zones, subnets tf.Expr
	// zoneCount is 0 if only a plan can tell.
	zoneCount int
	// private returns the workers' subnet in a zone.
	private func(zone tf.Expr) tf.Expr
}

// multiAZ is omitted for one zone.
func (n network) multiAZ() tf.Expr {
	if n.zoneCount == 0 {
		return tf.Code("length(%s) > 1", n.zones)
	}
	return tf.If(n.zoneCount > 1, "true")
}

func (w *writer) network() network {
	switch n := w.Spec.Network; {
	case !w.Spec.OwnAccount():
		return network{cidr: tf.String(n.CIDR), zoneCount: n.ZoneCount()}
	case len(n.Subnets) > 0:
		return w.existingSubnets()
	case w.Importing && w.Run.Imported():
		// The service created this cluster's VPC, and deletes it with the cluster.
		return network{cidr: tf.String(n.CIDR), zoneCount: n.ZoneCount(), zones: tf.Strings(n.Zones)}
	default:
		return w.newVPC()
	}
}

func (w *writer) existingSubnets() network {
	n, file := w.Spec.Network, w.File(networkFile)
	net := network{cidr: tf.Optional(n.CIDR), zoneCount: n.ZoneCount(),
		subnets: file.Local("subnet_ids", tf.Strings(slice.Sorted(n.Subnets)))}
	subnets := sync.OnceValue(func() tf.Expr {
		return file.Data("aws_subnet", "cluster").Set("for_each", tf.Code("toset(%s)", net.subnets)).Set("id", "each.key").Address()
	})
	zones := tf.Strings(n.Zones)
	if zones == "" {
		zones = tf.Code("sort(distinct([for subnet in %s : subnet.availability_zone]))", subnets())
	}
	if net.zones = file.Local("zones", zones); net.cidr == "" {
		vpc := tf.Code("%s[%s[0]].vpc_id", subnets(), net.subnets)
		net.cidr = file.Data("aws_vpc", "cluster").Set("id", vpc).Ref("cidr_block")
	}
	byZone := sync.OnceValue(func() tf.Expr {
		if !w.Spec.NeedsPublicSubnets() {
			return file.Local("private_subnet_ids", tf.Code("{ for subnet in %s : subnet.availability_zone => subnet.id }", subnets()))
		}
		return w.Variable(tf.Variable{Name: "private_subnet_ids", Type: "map(string)", Description: "The private subnet in each zone."})
	})
	net.private = func(zone tf.Expr) tf.Expr { return tf.Code("%s[%s]", byZone(), zone) }
	return net
}

// vpc writes a VPC with the same layout as a run creates, with a NAT gateway in each zone.
type vpc struct {
	*writer
	file *tf.File
	// eachZone is for for_each, and maps each zone to its index.
	eachZone tf.Expr
}

// idLookup returns the id of an existing resource, given what follows the cluster's name in its Name tag.
type idLookup func(suffix string) string

func idsOf[In any](w *writer, kind provision.Kind[In, aws.ID], name func(In) string) idLookup {
	named := export.ByName(w.Subject, kind, name)
	return func(suffix string) string { return named[w.Spec.Name+suffix].Out.ID }
}

func (w *writer) newVPC() network {
	const everywhere = "0.0.0.0/0"
	file := w.File(networkFile)
	net := network{zoneCount: w.Spec.Network.ZoneCount(), zones: w.newZones()}
	v := vpc{w, file, file.Local("zone_numbers", tf.Code("{ for i, zone in %s : zone => i }", net.zones))}
	labelName := func(in aws.Label) string { return in.Name }
	subnetIDs := idsOf(w, aws.Subnet{}, func(in aws.SubnetIn) string { return in.Name })
	tableIDs := idsOf(w, aws.RouteTable{}, func(in aws.RouteTableIn) string { return in.Name })

	own := v.single(file.Resource("aws_vpc", "this").Text("cidr_block", w.Spec.Network.CIDR).Set("enable_dns_hostnames", "true"),
		"", idsOf(w, aws.VPC{}, func(in aws.VPCIn) string { return in.Name }))
	gateway := v.single(file.Resource("aws_internet_gateway", "this").Set("vpc_id", own.Ref("id")), "", idsOf(w, aws.Gateway{}, labelName))
	subnet := func(side string, bits tf.Expr, tags map[string]string) *tf.Block {
		b := v.perZone("aws_subnet", side).Set("vpc_id", own.Ref("id")).Set("availability_zone", "each.key").
			Set("cidr_block", tf.Code("cidrsubnet(%s, %s)", own.Ref("cidr_block"), bits))
		return v.zonal(b, "-"+side+"-", subnetIDs, tags)
	}
	associate := func(side string, subnets *tf.Block, table tf.Expr, tableID func(zone string) string) *tf.Block {
		b := v.perZone("aws_route_table_association", side).Set("subnet_id", idInZone(subnets)).Set("route_table_id", table)
		return v.importZones(b, func(zone string) string { return subnetIDs("-"+side+"-"+zone) + "/" + tableID(zone) })
	}

	publicTags := map[string]string{"kubernetes.io/role/elb": "1"}
	if w.offering.MachinePools && !w.Spec.NeedsPublicSubnets() {
		// From 4.19, the installer refuses a VPC that has an untagged subnet which the cluster does not use.
		publicTags[aws.UnmanagedSubnetTag] = "true"
	}
	public := subnet("public", "4, 12 + each.value", publicTags).
		Comment("Workers get a quarter of the range in each zone, and the last quarter is split for load balancers.")
	publicTable := v.single(file.Resource("aws_route_table", "public").Set("vpc_id", own.Ref("id")), "-public", tableIDs)
	publicRoute := file.Resource("aws_route", "public").Set("route_table_id", publicTable.Ref("id")).
		Text("destination_cidr_block", everywhere).Set("gateway_id", gateway.Ref("id")).Import(tableIDs("-public") + "_" + everywhere)
	publicLinks := associate("public", public, publicTable.Ref("id"), func(string) string { return tableIDs("-public") })
	addresses := v.zonal(v.perZone("aws_eip", "nat").Text("domain", "vpc"), "-", idsOf(w, aws.Address{}, labelName), nil)
	nats := v.zonal(v.perZone("aws_nat_gateway", "this").Set("allocation_id", idInZone(addresses)).Set("subnet_id", idInZone(public)),
		"-", idsOf(w, aws.NAT{}, func(in aws.NATIn) string { return in.Name }), nil).After(gateway)

	private := subnet("private", "2, each.value", map[string]string{"kubernetes.io/role/internal-elb": "1"})
	tables := v.zonal(v.perZone("aws_route_table", "private").Set("vpc_id", own.Ref("id")), "-private-", tableIDs, nil)
	routes := v.perZone("aws_route", "private").Set("route_table_id", idInZone(tables)).
		Text("destination_cidr_block", everywhere).Set("nat_gateway_id", idInZone(nats))
	v.importZones(routes, func(zone string) string { return tableIDs("-private-"+zone) + "_" + everywhere })
	privateLinks := associate("private", private, idInZone(tables), func(zone string) string { return tableIDs("-private-" + zone) })
	endpoint := file.Resource("aws_vpc_endpoint", "s3").Set("vpc_id", own.Ref("id")).
		Text("service_name", "com.amazonaws."+w.Spec.Region+".s3").Set("route_table_ids", allIDs(tables))
	v.single(endpoint, "", idsOf(w, aws.S3Endpoint{}, func(in aws.S3EndpointIn) string { return in.Name }))
	w.prerequisites = append(w.prerequisites, publicRoute, publicLinks, routes, privateLinks)

	net.cidr, net.subnets = own.Ref("cidr_block"), allIDs(private)
	if w.Spec.NeedsPublicSubnets() {
		net.subnets = tf.Code("concat(%s, %s)", net.subnets, allIDs(public))
	}
	net.private = func(zone tf.Expr) tf.Expr { return tf.Code("%s[%s].id", private.Address(), zone) }
	return net
}

func idInZone(b *tf.Block) tf.Expr { return b.Address() + "[each.key].id" }
func allIDs(b *tf.Block) tf.Expr   { return tf.Code("values(%s)[*].id", b.Address()) }

// newZones returns the spec's zones. By default, those are the zones that the pools name, followed by the region's first zones.
func (w *writer) newZones() tf.Expr {
	n, file := w.Spec.Network, w.File(networkFile)
	if len(n.Zones) > 0 {
		return file.Local("zones", tf.Strings(n.Zones))
	}
	region := file.Data("aws_availability_zones", "region")
	region.Block("filter").Text("name", "opt-in-status").Set("values", `["opt-in-not-required"]`)
	names := tf.Code("sort(%s)", region.Ref("names"))
	if named := tf.Strings(w.PoolZones()); named != "" {
		names = tf.Code("distinct(concat(%s, %s))", named, names)
	}
	return file.Local("zones", tf.Code("slice(%s, 0, %s)", names, tf.Number(n.ZoneCount())))
}

func (v vpc) tagged(b *tf.Block, name tf.Expr, tags map[string]string) *tf.Block {
	_, userSetsService := v.Spec.Tags["service"]
	service := tf.If(!userSetsService, tf.String(v.offering.Service))
	return b.Set("tags", v.productTags(tf.Attrs().Set("Name", name).Set("service", service).Texts(tags)))
}

// single tags and imports a resource whose name is the cluster's name and the suffix.
func (v vpc) single(b *tf.Block, suffix string, id idLookup) *tf.Block {
	return v.tagged(b, tf.String(v.Spec.Name+suffix), nil).Import(id(suffix))
}

func (v vpc) perZone(kind, label string) *tf.Block {
	return v.file.Resource(kind, label).Set("for_each", v.eachZone)
}

// zonal is single for a perZone resource, whose name also ends in the zone.
func (v vpc) zonal(b *tf.Block, suffix string, id idLookup, tags map[string]string) *tf.Block {
	v.tagged(b, tf.Text(tf.String(v.Spec.Name+suffix), "each.key"), tags)
	return v.importZones(b, func(zone string) string { return id(suffix + zone) })
}

func (v vpc) importZones(b *tf.Block, id func(zone string) string) *tf.Block {
	for _, zone := range v.Spec.Network.Zones {
		b.ImportEach(zone, id(zone))
	}
	return b
}
