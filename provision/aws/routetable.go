package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// RouteTable is a route table, looked up by its tags or client token.
type RouteTable struct{ ec2Kind[RouteTableIn] }

// NewRouteTable returns the kind for a client.
func NewRouteTable(c *Client) RouteTable {
	return RouteTable{newEC2Kind[RouteTableIn](c, c.listRouteTables, describeRouteTable)}
}

// RouteTableIn describes a route table.
type RouteTableIn struct {
	Label
	VPC string `json:"vpc"`
}

func (in RouteTableIn) Fixed() RouteTableIn {
	in.Label = in.Label.Fixed()
	return in
}

func (RouteTable) Name() string { return "aws.route-table" }

func describeRouteTable(t types.RouteTable) ec2Resource {
	return ec2Resource{id: t.RouteTableId, tags: t.Tags, placement: placement{VPC: aws.ToString(t.VpcId)}}
}

func isMain(t types.RouteTable) bool {
	return slices.ContainsFunc(t.Associations, func(a types.RouteTableAssociation) bool { return aws.ToBool(a.Main) })
}

func (c *Client) listRouteTables(ctx context.Context, ids []string, filters []types.Filter) ([]types.RouteTable, error) {
	return collect(ctx, ec2.NewDescribeRouteTablesPaginator(c.ec2, &ec2.DescribeRouteTablesInput{RouteTableIds: ids, Filters: filters}),
		func(page *ec2.DescribeRouteTablesOutput) []types.RouteTable { return page.RouteTables })
}

// getRouteTable returns a zero value if the route table does not exist.
func (c *Client) getRouteTable(ctx context.Context, id string) (types.RouteTable, error) {
	tables, err := c.listRouteTables(ctx, []string{id}, nil)
	if len(tables) == 0 {
		return types.RouteTable{}, err
	}
	return tables[0], nil
}

func (RouteTable) Requires(w provision.Write, op ec2Op, in RouteTableIn) []provision.Permission {
	return in.requires(w, op, types.ResourceTypeRouteTable, "ec2:CreateRouteTable", "ec2:DeleteRouteTable")
}

func (k RouteTable) Create(ctx context.Context, op ec2Op, in RouteTableIn) (ec2Seen, error) {
	out, err := k.ec2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: &in.VPC, ClientToken: &op.Token,
		TagSpecifications: in.specification(op, types.ResourceTypeRouteTable)})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeRouteTable(*out.RouteTable).seen(), nil
}

func (k RouteTable) Delete(ctx context.Context, op ec2Op, _ RouteTableIn) (bool, error) {
	_, err := k.ec2.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: &op.Known.ID})
	return true, err
}

// Association associates a subnet with a route table.
type Association struct{ *Client }

// AssociationIn contains the ids of the route table and the subnet.
type AssociationIn struct {
	Table  string `json:"routeTable"`
	Subnet string `json:"subnet"`
}

func (Association) Name() string { return "aws.route-association" }

func (Association) Traits() provision.Traits {
	return provision.Traits{Area: provision.Network, UniqueID: true, Enclosed: true}
}

func associated(id *string) ec2Seen {
	return ec2Seen{Status: provision.Ready, Out: ID{aws.ToString(id)}}
}

func (k Association) Observe(ctx context.Context, _ ec2Op, in AssociationIn) (ec2Seen, error) {
	table, err := k.getRouteTable(ctx, in.Table)
	for _, association := range table.Associations {
		if aws.ToString(association.SubnetId) == in.Subnet {
			return associated(association.RouteTableAssociationId), nil
		}
	}
	return ec2Seen{}, err
}

func (Association) Requires(w provision.Write, _ ec2Op, in AssociationIn) []provision.Permission {
	return onEC2(types.ResourceTypeRouteTable, in.Table).either(w, "ec2:AssociateRouteTable", "ec2:DisassociateRouteTable")
}

func (k Association) Create(ctx context.Context, _ ec2Op, in AssociationIn) (ec2Seen, error) {
	out, err := k.ec2.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: &in.Table, SubnetId: &in.Subnet})
	if err != nil {
		return ec2Seen{}, err
	}
	return associated(out.AssociationId), nil
}

func (k Association) Delete(ctx context.Context, op ec2Op, _ AssociationIn) (bool, error) {
	_, err := k.ec2.DisassociateRouteTable(ctx, &ec2.DisassociateRouteTableInput{AssociationId: &op.Known.ID})
	return true, err
}
