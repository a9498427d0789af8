package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

const anyIPv4 = "0.0.0.0/0"

// Route is the default route of a route table.
type Route struct{ *Client }

// RouteIn has one target: an internet gateway or a NAT gateway.
type RouteIn struct {
	Table   string `json:"routeTable"`
	Gateway string `json:"gateway,omitzero"`
	NAT     string `json:"natGateway,omitzero"`
}

// Fixed omits the target, which changes when a deleted gateway is recreated.
func (in RouteIn) Fixed() RouteIn { return RouteIn{Table: in.Table} }

func (Route) Name() string { return "aws.route" }

func (Route) Traits() provision.Traits { return provision.Traits{Area: provision.Network} }

// Observe accepts a working route with any target, because someone may have changed it on purpose.
// A route that another team has just created must have the requested target.
func (k Route) Observe(ctx context.Context, op bareOp, in RouteIn) (bareSeen, error) {
	table, err := k.getRouteTable(ctx, in.Table)
	for _, route := range table.Routes {
		if aws.ToString(route.DestinationCidrBlock) != anyIPv4 {
			continue
		}
		live := RouteIn{Table: in.Table, Gateway: aws.ToString(route.GatewayId), NAT: aws.ToString(route.NatGatewayId)}
		seen := bareSeen{Status: provision.Ready}
		if route.State == types.RouteStateBlackhole {
			addDrift(&seen, "points to a deleted gateway (blackhole)", provision.Diff(live, in)...)
		} else if op.Unaccepted() && live != in {
			addDrift(&seen, "points to another target", provision.Diff(live, in)...)
		}
		return seen, nil
	}
	return readyIf(false, err)
}

func (Route) Requires(w provision.Write, _ bareOp, in RouteIn) []provision.Permission {
	table := onEC2(types.ResourceTypeRouteTable, in.Table)
	return append(table.needs("ec2:CreateRoute"), table.needsIf(w.Action == provision.Update, "ec2:DeleteRoute")...)
}

func (k Route) Create(ctx context.Context, _ bareOp, in RouteIn) (bareSeen, error) {
	request := &ec2.CreateRouteInput{RouteTableId: &in.Table, DestinationCidrBlock: new(anyIPv4), GatewayId: &in.Gateway}
	if in.NAT != "" {
		request.GatewayId, request.NatGatewayId = nil, &in.NAT
	}
	_, err := k.ec2.CreateRoute(ctx, request)
	return readyIf(true, err)
}

func (k Route) Update(ctx context.Context, op bareOp, in RouteIn) error {
	_, err := k.ec2.DeleteRoute(ctx, &ec2.DeleteRouteInput{RouteTableId: &in.Table, DestinationCidrBlock: new(anyIPv4)})
	if err := unlessMissing(err); err != nil {
		return err
	}
	_, err = k.Create(ctx, op, in)
	return err
}
