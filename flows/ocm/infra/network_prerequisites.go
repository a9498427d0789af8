package infra

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const (
	clusterTagPrefix = "kubernetes.io/cluster/"
	ec2TagLimit      = 50
	// balancerAddresses is the number of free addresses that a load balancer needs in a subnet.
	balancerAddresses = 8
)

// checkPrerequisites checks what an install needs from the VPC.
func (e existingVPC) checkPrerequisites(ctx context.Context, regionZones func() ([]string, error)) {
	id := e.vpc.ID
	support, hostnames := provision.LaterWith(ctx, e.env.AWS.HasDNSSupport, id), provision.LaterWith(ctx, e.env.AWS.HasDNSHostnames, id)
	dhcp, acls := provision.LaterWith(ctx, e.env.AWS.DHCPOptions, e.vpc.DHCPOptions), provision.LaterWith(ctx, e.env.AWS.NetworkACLs, id)

	if !e.checkOwners() {
		return
	}
	if zones, err := regionZones(); !e.check.Fail("list the zones", err) {
		e.checkSubnetZones(zones)
	}
	e.checkDNS("DNS resolution", "--enable-dns-support", support)
	e.checkDNS("DNS hostnames", "--enable-dns-hostnames", hostnames)
	if options, err := dhcp(); e.wasRead("DHCP options", err) {
		e.checkDHCP(options)
	}
	if !e.spec.Network.Proxy.Forwards() {
		e.checkRoutes()
		if all, err := acls(); e.wasRead("network ACLs", err) {
			e.checkACLs(all)
		}
	}
	e.checkAddresses()
	if e.spec.Offering().Hosted {
		e.checkBalancerTag("public", publicBalancerTag)
		e.checkBalancerTag("private", privateBalancerTag)
	} else {
		e.checkInstallerTags()
	}
	if e.vpc.Dedicated {
		e.check.Warn(id + " has dedicated tenancy, which costs more and does not offer every instance type; to use shared hardware, run: " +
			e.env.AWS.Command("ec2 modify-vpc-tenancy", "--vpc-id", id, "--instance-tenancy default"))
	}
}

// wasRead reports a denied read as a warning, because the install does not need the caller to have that permission.
func (e existingVPC) wasRead(what string, err error) bool {
	if provision.Is(err, provision.Permanent) {
		e.check.Warn(fmt.Sprintf("could not check the %s of %s: %v", what, e.vpc.ID, err))
		return false
	}
	return !e.check.Fail("read the "+what+" of "+e.vpc.ID, err)
}

// clusterOwnerTag returns the tag which shows that the resource is deleted along with a cluster. It is empty if there is none.
func clusterOwnerTag(tags map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if strings.HasPrefix(key, clusterTagPrefix) && tags[key] == "owned" || key == "red-hat-managed" && tags[key] == "true" {
			return key + "=" + tags[key]
		}
	}
	return ""
}

// checkOwners reports whether the VPC and its subnets belong to the user, and not to another cluster or account.
func (e existingVPC) checkOwners() bool {
	const fix = "use the subnets of your own VPC, or remove network.subnets to create a VPC"
	before := len(e.check.Problems)
	owned := func(key, id string, tags map[string]string) {
		if tag := clusterOwnerTag(tags); tag != "" {
			e.check.Problems.Add(key, id+" is tagged "+tag+", so it belongs to another cluster, and will be deleted with that cluster", fix)
		}
	}
	for i, s := range e.subnets {
		owned(subnetKey(i), s.ID, s.Tags)
	}
	// On a VPC, only a cluster's own tag counts.
	tags := maps.Clone(e.vpc.Tags)
	delete(tags, "red-hat-managed")
	owned(subnetsKey, e.vpc.ID, tags)
	if owner := e.vpc.Owner; owner != "" && owner != e.env.Identity.Account {
		e.check.Problems.Add(subnetsKey, e.vpc.ID+" is shared by account "+owner+", and shiftwiz does not install in a shared VPC", fix)
	}
	return len(e.check.Problems) == before
}

func (e existingVPC) checkSubnetZones(zones []string) {
	fix := "use a subnet in one of " + strings.Join(zones, ", ")
	for i, s := range e.subnets {
		if s.OnOutpost {
			e.check.Problems.Add(subnetKey(i), s.ID+" is on an Outpost, where a cluster cannot be installed", fix)
		} else if !slices.Contains(zones, s.Zone) {
			e.check.Problems.Add(subnetKey(i), s.ID+" is in "+s.Zone+", which is not an availability zone that a cluster can use", fix)
		}
	}
}

func (e existingVPC) checkDNS(setting, flag string, read func() (bool, error)) {
	if on, err := read(); !e.check.Fail("read the setting for "+setting+" of "+e.vpc.ID, err) && !on {
		e.check.Problems.Add(subnetsKey, e.vpc.ID+" has "+setting+" turned off",
			"run: "+e.env.AWS.Command("ec2 modify-vpc-attribute", "--vpc-id", e.vpc.ID, flag))
	}
}

// checkDHCP requires a domain name that can be part of a node's name.
func (e existingVPC) checkDHCP(options map[string][]string) {
	const amazonDNS = "AmazonProvidedDNS"
	domain, servers := strings.Join(options["domain-name"], " "), strings.Join(options["domain-name-servers"], ",")
	wanted, _, _ := strings.Cut(strings.ToLower(domain), " ")
	if e.spec.Region == "us-east-1" {
		wanted = cmp.Or(wanted, "ec2.internal")
	}
	settings := map[string][]string{"domain-name-servers": {amazonDNS}}
	maps.Copy(settings, options)
	settings["domain-name"] = []string{cmp.Or(wanted, e.spec.Region+".compute.internal")}
	create := []string{"--dhcp-configurations"}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		create = append(create, "Key="+key+",Values="+strings.Join(settings[key], ","))
	}
	fix := fmt.Sprintf("create a set with `%s`, and attach it with `%s`",
		e.env.AWS.Command("ec2 create-dhcp-options", create...),
		e.env.AWS.Command("ec2 associate-dhcp-options", "--vpc-id", e.vpc.ID, "--dhcp-options-id ID"))
	switch {
	case options == nil:
		e.check.Warn(e.vpc.ID + " has no DHCP option set, and nodes need a domain name; " + fix)
	case domain == "":
		e.check.Problems.Add(subnetsKey, "the DHCP options of "+e.vpc.ID+" have no domain name, which nodes need", fix)
	case domain != wanted:
		problem := fmt.Sprintf("the DHCP domain name of %s, %q, has a space or a capital letter, so nodes cannot join", e.vpc.ID, domain)
		e.check.Problems.Add(subnetsKey, problem, fix)
	}
	if servers != "" && servers != amazonDNS {
		e.check.Warn(e.vpc.ID + " uses the DNS servers " + servers +
			"; the install will fail unless they resolve the VPC's private Route 53 zones")
	}
}

// checkRoutes only warns, because more specific routes can reach everything that a cluster needs.
func (e existingVPC) checkRoutes() {
	for _, s := range e.subnets {
		if !s.Public && !s.HasDefaultRoute {
			const route = "--destination-cidr-block 0.0.0.0/0 --nat-gateway-id ID"
			e.check.Warn(s.ID + " has no default route, and the install will fail if workers cannot reach the internet; " +
				"add a route with: " + e.env.AWS.Command("ec2 create-route", "--route-table-id", s.RouteTable, route))
		}
	}
}

// checkACLs checks that outbound HTTPS requests and their replies are allowed.
func (e existingVPC) checkACLs(acls []aws.NetworkACL) {
	const allowRule = "--%s --rule-number %d --protocol tcp --port-range From=%d,To=%d --cidr-block 0.0.0.0/0 --rule-action allow"
	for _, acl := range acls {
		if !slices.ContainsFunc(e.subnets, func(s aws.NetworkSubnet) bool { return slices.Contains(acl.Subnets, s.ID) }) {
			continue
		}
		for _, need := range []struct {
			direction      string
			port, from, to int32
		}{{"egress", 443, 443, 443}, {"ingress", 49152, 1024, 65535}} {
			if blocked, rule := acl.Blocks(need.direction == "egress", need.port); blocked {
				allow := fmt.Sprintf(allowRule, need.direction, rule, need.from, need.to)
				e.check.Problems.Add(subnetsKey, fmt.Sprintf("the network ACL %s denies %s on TCP port %d, which nodes need for HTTPS",
					acl.ID, need.direction, need.port),
					"run: "+e.env.AWS.Command("ec2 create-network-acl-entry", "--network-acl-id", acl.ID, allow))
			}
		}
	}
}

func (e existingVPC) checkAddresses() {
	s := e.spec.WithDefaults()
	nodes := map[string]int{}
	for _, pool := range s.Pools {
		zones := base.PoolZones(pool, s.Network.Zones)
		for i, zone := range zones {
			nodes[zone] += spec.ZoneShare(*cmp.Or(pool.Replicas, pool.MinReplicas, new(0)), i, len(zones))
		}
	}
	if !s.Offering().Hosted {
		// These are the control plane's three nodes, and the infrastructure nodes.
		for _, zone := range s.Network.Zones {
			nodes[zone] += (3 + max(2, len(s.Network.Zones))) / len(s.Network.Zones)
		}
	}
	for i, subnet := range e.subnets {
		needed := balancerAddresses
		if !subnet.Public {
			needed += nodes[subnet.Zone]
		}
		if subnet.FreeAddresses < needed {
			problem := fmt.Sprintf("%s has %d free addresses, and the cluster needs %d, of which %d are for load balancers",
				subnet.ID, subnet.FreeAddresses, needed, balancerAddresses)
			e.check.Problems.Add(subnetKey(i), problem, "use a larger subnet, which you can create with: "+
				e.env.AWS.Command("ec2 create-subnet", "--vpc-id", e.vpc.ID, "--availability-zone", subnet.Zone, "--cidr-block RANGE"))
		}
	}
}

func (e existingVPC) tagCommand(ids []string, key, value string) string {
	return "run: " + e.env.AWS.Command("ec2 create-tags", "--resources", strings.Join(ids, " "), "--tags Key="+key+",Value="+value)
}

// checkBalancerTag requires the tag on at least one of the cluster's subnets of that visibility, if it has any.
func (e existingVPC) checkBalancerTag(visibility, tag string) {
	var ids []string
	for _, s := range e.subnets {
		if s.Public != (tag == publicBalancerTag) {
			continue
		}
		if value, tagged := s.Tags[tag]; tagged && (value == "" || value == "1") {
			return
		}
		ids = append(ids, s.ID)
	}
	if len(ids) > 0 {
		e.check.Problems.Add(subnetsKey, "ROSA HCP needs a "+visibility+" subnet that is tagged "+tag+"=1", e.tagCommand(ids, tag, "1"))
	}
}

// checkInstallerTags applies the rules of the OpenShift installer, which ROSA classic and OSD use.
func (e existingVPC) checkInstallerTags() {
	for i, s := range e.subnets {
		// The tags that AWS sets do not count towards the limit.
		keys := slices.DeleteFunc(slices.Collect(maps.Keys(s.Tags)), func(key string) bool { return strings.HasPrefix(key, "aws:") })
		if len(keys) >= ec2TagLimit {
			e.check.Problems.Add(subnetKey(i), fmt.Sprintf("%s has %d tags, which leaves no room for the installer's tag", s.ID, len(keys)),
				"remove a tag with: "+e.env.AWS.Command("ec2 delete-tags", "--resources", s.ID, "--tags Key=KEY"))
		}
	}
	var untagged []string
	for _, s := range e.vpc.Subnets {
		tagged := slices.ContainsFunc(slices.Collect(maps.Keys(s.Tags)),
			func(key string) bool { return strings.HasPrefix(key, clusterTagPrefix) })
		if !tagged && !slices.Contains(e.spec.Network.Subnets, s.ID) {
			untagged = append(untagged, s.ID)
		}
	}
	if len(untagged) > 0 && spec.CompareVersions(e.spec.Version, "4.19") >= 0 {
		e.check.Problems.Add(subnetsKey,
			fmt.Sprintf("%s has other subnets without a %s tag, which the installer refuses in OpenShift 4.19 and later: %s",
				e.vpc.ID, clusterTagPrefix, strings.Join(untagged, ", ")), e.tagCommand(untagged, aws.UnmanagedSubnetTag, "true"))
	}
}
