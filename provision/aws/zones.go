package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// Zones lists the region's availability zones in order, without Local Zones and Wavelength Zones.
func (c *Client) Zones(ctx context.Context) ([]string, error) {
	out, err := c.ec2.DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{})
	if err != nil {
		return nil, err
	}
	var zones []string
	for _, zone := range out.AvailabilityZones {
		if aws.ToString(zone.ZoneType) == "availability-zone" && zone.State == types.AvailabilityZoneStateAvailable {
			zones = append(zones, aws.ToString(zone.ZoneName))
		}
	}
	slices.Sort(zones)
	return zones, nil
}

// Offerings returns the zones that offer each of the instance types. An empty list means all instance types.
func (c *Client) Offerings(ctx context.Context, instanceTypes []string) (map[string][]string, error) {
	request := &ec2.DescribeInstanceTypeOfferingsInput{LocationType: types.LocationTypeAvailabilityZone}
	if len(instanceTypes) > 0 {
		request.Filters = filter("instance-type", instanceTypes...)
	}
	offerings, err := collect(ctx, ec2.NewDescribeInstanceTypeOfferingsPaginator(c.ec2, request),
		func(page *ec2.DescribeInstanceTypeOfferingsOutput) []types.InstanceTypeOffering {
			return page.InstanceTypeOfferings
		})
	zones := map[string][]string{}
	for _, offering := range offerings {
		zones[string(offering.InstanceType)] = append(zones[string(offering.InstanceType)], aws.ToString(offering.Location))
	}
	return zones, err
}

// Regions lists the regions that are enabled for the account.
func (c *Client) Regions(ctx context.Context) ([]string, error) {
	out, err := c.ec2.DescribeRegions(ctx, &ec2.DescribeRegionsInput{})
	if err != nil {
		return nil, err
	}
	return slice.Map(out.Regions, func(region types.Region) string { return aws.ToString(region.RegionName) }), nil
}
