package aws

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// guardDutyTag is on the endpoint and the security group that GuardDuty's runtime monitoring adds to a VPC
// with instances. Both outlive the instances, and AWS leaves their deletion to the VPC's owner.
const guardDutyTag = "GuardDutyManaged"

func (c *Client) isGuardDutyEndpoint(e types.VpcEndpoint) bool {
	service := strings.TrimSuffix(aws.ToString(e.ServiceName), "-fips")
	return service == "com.amazonaws."+c.region+".guardduty-data" && ec2TagMap(e.Tags)[guardDutyTag] == "true"
}

func isGuardDutyGroup(g types.SecurityGroup) bool {
	return aws.ToString(g.GroupName) == "GuardDutyManagedSecurityGroup-"+aws.ToString(g.VpcId) && ec2TagMap(g.Tags)[guardDutyTag] == "true"
}

// guardDutyEndpoints compares each property itself rather than trust the filter, because a wrong match ends in a wrong delete.
func (c *Client) guardDutyEndpoints(ctx context.Context, vpc string) ([]types.VpcEndpoint, error) {
	all, err := c.endpoints(ctx, nil, append(filter("vpc-id", vpc), filter("tag:"+guardDutyTag, "true")...))
	return slices.DeleteFunc(all, func(e types.VpcEndpoint) bool { return aws.ToString(e.VpcId) != vpc || !c.isGuardDutyEndpoint(e) }), err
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
