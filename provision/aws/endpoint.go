package aws

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// S3Endpoint is a gateway VPC endpoint, looked up by its tags or client token. The endpoint is free, and keeps image pulls
// away from the NAT gateway, which charges for traffic.
type S3Endpoint struct{ ec2Kind[S3EndpointIn] }

// NewS3Endpoint returns the kind for a client.
func NewS3Endpoint(c *Client) S3Endpoint {
	return S3Endpoint{newEC2Kind[S3EndpointIn](c, c.listEndpoints, describeEndpoint)}
}

// S3EndpointIn describes an S3 endpoint.
type S3EndpointIn struct {
	Label
	VPC    string   `json:"vpc"`
	Tables []string `json:"routeTables"`
}

func (in S3EndpointIn) Fixed() S3EndpointIn {
	in.Label = in.Label.Fixed()
	return in
}

func (S3Endpoint) Name() string { return "aws.s3-endpoint" }

func describeEndpoint(e types.VpcEndpoint) ec2Resource {
	service := aws.ToString(e.ServiceName)
	return ec2Resource{id: e.VpcEndpointId, tags: e.Tags, state: string(e.State), tables: e.RouteTableIds,
		placement: placement{VPC: aws.ToString(e.VpcId), Service: service[strings.LastIndex(service, ".")+1:]}}
}

// Observe compares the route tables only for an endpoint that another team has just created.
func (k S3Endpoint) Observe(ctx context.Context, op ec2Op, in S3EndpointIn) (ec2Seen, error) {
	found, seen, err := k.inspect(ctx, op, in)
	if found == nil || !op.Unaccepted() || op.Removing || seen.Status == provision.Pending {
		return seen, err
	}
	if slices.ContainsFunc(in.Tables, func(table string) bool { return !slices.Contains(found.tables, table) }) {
		addDrift(&seen, "does not serve every private route table",
			provision.Field{Path: "routeTables", From: strings.Join(found.tables, ", "), To: strings.Join(in.Tables, ", ")})
	}
	return seen, nil
}

func (c *Client) listEndpoints(ctx context.Context, ids []string, filters []types.Filter) ([]types.VpcEndpoint, error) {
	return collect(ctx, ec2.NewDescribeVpcEndpointsPaginator(c.ec2, &ec2.DescribeVpcEndpointsInput{VpcEndpointIds: ids, Filters: filters}),
		func(page *ec2.DescribeVpcEndpointsOutput) []types.VpcEndpoint { return page.VpcEndpoints })
}

func (S3Endpoint) Requires(w provision.Write, op ec2Op, in S3EndpointIn) []provision.Permission {
	return in.requires(w, op, types.ResourceTypeVpcEndpoint, "ec2:CreateVpcEndpoint", "ec2:DeleteVpcEndpoints")
}

func (k S3Endpoint) Create(ctx context.Context, op ec2Op, in S3EndpointIn) (ec2Seen, error) {
	out, err := k.ec2.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{VpcId: &in.VPC, RouteTableIds: in.Tables,
		ServiceName: new("com.amazonaws." + k.region + ".s3"), VpcEndpointType: types.VpcEndpointTypeGateway,
		ClientToken: &op.Token, TagSpecifications: in.specification(op, types.ResourceTypeVpcEndpoint)})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeEndpoint(*out.VpcEndpoint).seen(), nil
}

func (k S3Endpoint) Delete(ctx context.Context, op ec2Op, _ S3EndpointIn) (bool, error) {
	return false, k.deleteEndpoint(ctx, op.Known.ID)
}

// deleteEndpoint checks the response body, because DeleteVpcEndpoints reports failures there.
func (c *Client) deleteEndpoint(ctx context.Context, id string) error {
	out, err := c.ec2.DeleteVpcEndpoints(ctx, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{id}})
	if err != nil || len(out.Unsuccessful) == 0 || out.Unsuccessful[0].Error == nil {
		return err
	}
	code, message := aws.ToString(out.Unsuccessful[0].Error.Code), aws.ToString(out.Unsuccessful[0].Error.Message)
	return &provision.Fault{Class: classOf(code, message, 0), Code: code, Message: code + ": " + c.redactor.Quote(message)}
}
