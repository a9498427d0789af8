package aws

import (
	"fmt"
	"slices"
	"strings"
)

// Region is a region that the account can use.
type Region struct {
	Name, DisplayName string
	zoneLetters       string
	zoneIDPrefix      string
}

// Regions lists the commercial regions, sorted by name.
var Regions = []Region{
	{"ap-northeast-1", "Asia Pacific, Tokyo", "acd", "apne1"},
	{"ap-south-1", "Asia Pacific, Mumbai", "abc", "aps1"},
	{"ap-southeast-1", "Asia Pacific, Singapore", "abc", "apse1"},
	{"ap-southeast-2", "Asia Pacific, Sydney", "abc", "apse2"},
	{"ca-central-1", "Canada, Central", "abd", "cac1"},
	{"eu-central-1", "EU, Frankfurt", "abc", "euc1"},
	{"eu-west-1", "EU, Ireland", "abc", "euw1"},
	{"eu-west-2", "EU, London", "abc", "euw2"},
	{"sa-east-1", "South America, São Paulo", "abc", "sae1"},
	{"us-east-1", "US East, N. Virginia", "abcdef", "use1"},
	{"us-east-2", "US East, Ohio", "abc", "use2"},
	{"us-west-1", "US West, N. California", "ac", "usw1"},
	{"us-west-2", "US West, Oregon", "abcd", "usw2"},
}

// FindRegion looks up a commercial region by name.
func FindRegion(name string) (Region, bool) { return findRegion(Regions, name) }

func findRegion(regions []Region, name string) (Region, bool) {
	i := slices.IndexFunc(regions, func(r Region) bool { return r.Name == name })
	if i < 0 {
		return Region{}, false
	}
	return regions[i], true
}

// Zones lists the region's availability zones.
func (r Region) Zones() []string {
	var zones []string
	for _, letter := range r.zoneLetters {
		zones = append(zones, r.Name+string(letter))
	}
	return zones
}

// localZones returns the Local Zones that the account has opted in to.
func (r Region) localZones() []string {
	if r.Name == "us-west-2" {
		return []string{"us-west-2-lax-1a"}
	}
	return nil
}

func (r Region) zoneID(zone string) string {
	if slices.Contains(r.localZones(), zone) {
		return r.zoneIDPrefix + "-lax1-az1"
	}
	return fmt.Sprintf("%s-az%d", r.zoneIDPrefix, slices.Index(r.Zones(), zone)+1)
}

// InstanceType is an EC2 instance type.
type InstanceType struct {
	Name           string
	CPUs, MemoryGB int
}

// InstanceTypes lists the instance types that the simulator offers.
var InstanceTypes = func() []InstanceType {
	types := []InstanceType{{"g4dn.xlarge", 4, 16}, {"g4dn.2xlarge", 8, 32}}
	for _, family := range []InstanceType{
		{"c5", 4, 8}, {"c6i", 4, 8}, {"m5", 4, 16}, {"m5a", 4, 16}, {"m6a", 4, 16}, {"m6g", 4, 16},
		{"m6i", 4, 16}, {"m7i", 4, 16}, {"r5", 4, 32}, {"r6i", 4, 32},
	} {
		for i, size := range []string{"xlarge", "2xlarge", "4xlarge"} {
			types = append(types, InstanceType{family.Name + "." + size, family.CPUs << i, family.MemoryGB << i})
		}
	}
	return types
}()

// Offered reports whether a zone has an instance type. One zone has none, like the real use1-az3, which lacks the current generations.
func Offered(instanceType, zone string) bool {
	return zone != "us-east-1e" &&
		slices.ContainsFunc(InstanceTypes, func(t InstanceType) bool { return t.Name == instanceType })
}

func describeRegions(c *call) ([]node, error) {
	var rows []row
	for _, r := range c.account.Regions() {
		rows = append(rows, row{id: r.Name, fields: []field{
			{"region-name", "regionName", r.Name},
			{"endpoint", "regionEndpoint", "ec2." + r.Name + ".amazonaws.com"},
			{"opt-in-status", "optInStatus", "opt-in-not-required"},
		}})
	}
	return c.describe(listing{set: "regionInfo", idParam: "RegionName", missing: invalidValue("region"),
		filters: "region-name endpoint opt-in-status"}, rows)
}

func describeAvailabilityZones(c *call) ([]node, error) {
	var rows []row
	for _, zone := range append(c.region.Zones(), c.region.localZones()...) {
		zoneType, optIn := "availability-zone", "opt-in-not-required"
		if slices.Contains(c.region.localZones(), zone) {
			zoneType, optIn = "local-zone", "opted-in"
		}
		rows = append(rows, row{id: zone, fields: []field{
			{"zone-name", "zoneName", zone},
			{"zone-id", "zoneId", c.region.zoneID(zone)},
			{"zone-type", "zoneType", zoneType},
			{"state", "zoneState", "available"},
			{"region-name", "regionName", c.region.Name},
			{"opt-in-status", "optInStatus", optIn},
		}})
	}
	return c.describe(listing{set: "availabilityZoneInfo", idParam: "ZoneName", missing: invalidValue("availability zone"),
		filters: "zone-name zone-id zone-type state region-name opt-in-status"}, rows)
}

func describeInstanceTypeOfferings(c *call) ([]node, error) {
	locationType := c.getOr("LocationType", "region")
	if !slices.Contains([]string{"region", "availability-zone", "availability-zone-id"}, locationType) {
		return nil, invalidValue("location type")(locationType)
	}
	zones := c.region.Zones()
	if locationType == "region" {
		zones = zones[:1]
	}
	var rows []row
	for _, zone := range zones {
		location := c.region.Name
		if strings.HasSuffix(locationType, "-id") {
			location = c.region.zoneID(zone)
		} else if locationType != "region" {
			location = zone
		}
		for _, t := range InstanceTypes {
			if Offered(t.Name, zone) {
				rows = append(rows, row{id: t.Name + " " + location, fields: []field{
					{"instance-type", "instanceType", t.Name},
					{"location", "location", location},
					{"", "locationType", locationType},
				}})
			}
		}
	}
	return c.describe(listing{set: "instanceTypeOfferingSet", filters: "instance-type location"}, rows)
}
