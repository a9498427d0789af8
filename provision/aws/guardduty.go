package aws

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// guardDutyTag is on the endpoint and security group that GuardDuty Runtime Monitoring adds to a VPC with instances. Both
// remain after the instances are terminated, and the VPC's owner must delete them.
const guardDutyTag = "GuardDutyManaged"

func isGuardDutyEndpoint(e types.VpcEndpoint, region string) bool {
	service := strings.TrimSuffix(aws.ToString(e.ServiceName), "-fips")
	return service == "com.amazonaws."+region+".guardduty-data" && ec2TagMap(e.Tags)[guardDutyTag] == "true"
}

func isGuardDutyGroup(g types.SecurityGroup) bool {
	return aws.ToString(g.GroupName) == "GuardDutyManagedSecurityGroup-"+aws.ToString(g.VpcId) && ec2TagMap(g.Tags)[guardDutyTag] == "true"
}

// guardDutyEndpoints checks each property instead of trusting the filter, because a wrong match would delete the wrong endpoint.
func (c *Client) guardDutyEndpoints(ctx context.Context, vpc string) ([]types.VpcEndpoint, error) {
	all, err := c.listEndpoints(ctx, nil, append(filter("vpc-id", vpc), filter("tag:"+guardDutyTag, "true")...))
	other := func(e types.VpcEndpoint) bool {
		return aws.ToString(e.VpcId) != vpc || !isGuardDutyEndpoint(e, c.region)
	}
	return slices.DeleteFunc(all, other), err
}

func isDeleting(e types.VpcEndpoint) bool {
	return describeEndpoint(e).seen().Status == provision.Leaving
}

func isDeleted(e types.VpcEndpoint) bool {
	return describeEndpoint(e).seen().Status == provision.Absent
}

func (c *Client) deleteEndpoints(ctx context.Context, endpoints []types.VpcEndpoint) error {
	for _, e := range endpoints {
		if isDeleting(e) || isDeleted(e) {
			continue
		}
		if err := unlessMissing(c.deleteEndpoint(ctx, aws.ToString(e.VpcEndpointId))); err != nil {
			return err
		}
	}
	return nil
}
