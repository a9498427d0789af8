package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// RouteTable is a route table, found again by its tags or client token.
type RouteTable struct{ *Client }

// RouteTableIn describes one.
type RouteTableIn struct {
	Label
	VPC string `json:"vpc"`
}

// Fixed leaves out the user's tags, which change in place.
func (in RouteTableIn) Fixed() RouteTableIn {
	in.Label = in.Label.Fixed()
	return in
}

// Name implements provision.Kind.
func (RouteTable) Name() string { return "aws.route-table" }

// Traits describes its API to the engine.
func (RouteTable) Traits() provision.Traits {
	return provision.Traits{UniqueID: true, Enclosed: true, Rewrites: []string{tagsKey}}
}

func describeRouteTable(t types.RouteTable) described {
	return described{id: t.RouteTableId, tags: t.Tags}
}

func isMain(t types.RouteTable) bool {
	return slices.ContainsFunc(t.Associations, func(a types.RouteTableAssociation) bool { return aws.ToBool(a.Main) })
}

func (c *Client) routeTables(ctx context.Context, ids []string, filters []types.Filter) ([]types.RouteTable, error) {
	return collect(ctx, ec2.NewDescribeRouteTablesPaginator(c.ec2, &ec2.DescribeRouteTablesInput{RouteTableIds: ids, Filters: filters}),
		func(page *ec2.DescribeRouteTablesOutput) []types.RouteTable { return page.RouteTables })
}

// routeTable is empty if there is none with the id.
func (c *Client) routeTable(ctx context.Context, id string) (types.RouteTable, error) {
	tables, err := c.routeTables(ctx, []string{id}, nil)
	if len(tables) == 0 {
		return types.RouteTable{}, err
	}
	return tables[0], nil
}

func (k RouteTable) resources() ec2Type[types.RouteTable] {
	return ec2Type[types.RouteTable]{k.routeTables, describeRouteTable}
}

// Observe implements provision.Kind.
func (k RouteTable) Observe(ctx context.Context, op ec2Op, in RouteTableIn) (ec2Seen, error) {
	return k.resources().find(ctx, op, in.Label)
}

// Update sets the user's tags.
func (k RouteTable) Update(ctx context.Context, op ec2Op, in RouteTableIn) error {
	return k.retagEC2(ctx, op, in.Label)
}

// Unmanaged implements provision.Container.
func (k RouteTable) Unmanaged(ctx context.Context, op ec2Op, in RouteTableIn) ([]provision.Unmanaged, error) {
	return k.resources().unmanagedTags(ctx, k.Client, op, in.Label)
}

// Probe implements provision.Prober.
func (k RouteTable) Probe(ctx context.Context, op ec2Op, _ RouteTableIn) (provision.Evidence, error) {
	return k.probe(ctx, op)
}

// Create implements provision.Creator.
func (k RouteTable) Create(ctx context.Context, op ec2Op, in RouteTableIn) (ec2Seen, error) {
	out, err := k.ec2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: &in.VPC, ClientToken: &op.Token,
		TagSpecifications: in.specification(op, types.ResourceTypeRouteTable)})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeRouteTable(*out.RouteTable).seen(), nil
}

// Delete implements provision.Deleter.
func (k RouteTable) Delete(ctx context.Context, op ec2Op, _ RouteTableIn) (bool, error) {
	_, err := k.ec2.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: &op.Known.ID})
	return true, err
}
