package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Association makes a subnet use a route table.
type Association struct{ *Client }

// AssociationIn names both.
type AssociationIn struct {
	Table  string `json:"routeTable"`
	Subnet string `json:"subnet"`
}

// Name implements provision.Kind.
func (Association) Name() string { return "aws.route-association" }

// Traits describes its API to the engine.
func (Association) Traits() provision.Traits { return provision.Traits{UniqueID: true, Enclosed: true} }

func associated(id *string) ec2Seen {
	return ec2Seen{Status: provision.Ready, Out: ID{aws.ToString(id)}}
}

// Observe implements provision.Kind.
func (k Association) Observe(ctx context.Context, _ ec2Op, in AssociationIn) (ec2Seen, error) {
	table, err := k.routeTable(ctx, in.Table)
	for _, association := range table.Associations {
		if aws.ToString(association.SubnetId) == in.Subnet {
			return associated(association.RouteTableAssociationId), nil
		}
	}
	return ec2Seen{}, err
}

// Create implements provision.Creator.
func (k Association) Create(ctx context.Context, _ ec2Op, in AssociationIn) (ec2Seen, error) {
	out, err := k.ec2.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: &in.Table, SubnetId: &in.Subnet})
	if err != nil {
		return ec2Seen{}, err
	}
	return associated(out.AssociationId), nil
}

// Delete implements provision.Deleter.
func (k Association) Delete(ctx context.Context, op ec2Op, _ AssociationIn) (bool, error) {
	_, err := k.ec2.DisassociateRouteTable(ctx, &ec2.DisassociateRouteTableInput{AssociationId: &op.Known.ID})
	return true, err
}
