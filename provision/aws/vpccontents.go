package aws

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"golang.org/x/sync/errgroup"

	"github.com/shiftwiz/shiftwiz/provision"
)

// obstacle is someone else's resource that blocks the deletion of a VPC, with a command that deletes it or shows its owner.
type obstacle struct{ name, command string }

func blockedBy(obstacles []obstacle) error {
	var names, commands []string
	for _, o := range obstacles {
		if names = append(names, o.name); !slices.Contains(commands, o.command) {
			commands = append(commands, o.command)
		}
	}
	return &provision.Refusal{Reason: containsForeign + strings.Join(names, ", "),
		Fix: "if they are not needed, delete them first: " + strings.Join(commands, "; ")}
}

// vpcContents lists the resources that EC2 does not delete together with a VPC.
type vpcContents struct {
	groups    []types.SecurityGroup
	subnets   []types.Subnet
	tables    []types.RouteTable
	endpoints []types.VpcEndpoint
	acls      []types.NetworkAcl
}

func (k VPC) contents(ctx context.Context, vpc string) (all vpcContents, _ error) {
	inside := filter("vpc-id", vpc)
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) { all.groups, err = k.listSecurityGroups(ctx, inside); return })
	reads.Go(func() (err error) { all.subnets, err = k.listSubnets(ctx, nil, inside); return })
	reads.Go(func() (err error) { all.tables, err = k.listRouteTables(ctx, nil, inside); return })
	reads.Go(func() (err error) { all.endpoints, err = k.listEndpoints(ctx, nil, inside); return })
	reads.Go(func() (err error) { all.acls, err = k.listNetworkACLs(ctx, vpc); return })
	err := reads.Wait()
	all.groups = slices.DeleteFunc(all.groups, func(g types.SecurityGroup) bool { return aws.ToString(g.GroupName) == "default" })
	all.tables, all.endpoints = slices.DeleteFunc(all.tables, isMain), slices.DeleteFunc(all.endpoints, isDeleted)
	all.acls = slices.DeleteFunc(all.acls, func(acl types.NetworkAcl) bool { return aws.ToBool(acl.IsDefault) })
	return all, err
}

func (k VPC) foreign(op ec2Op, contents vpcContents) (all []obstacle) {
	add := func(id *string, tags []types.Tag, operation, flag string) {
		// The run's own resources may still be listed briefly after they are deleted.
		if op.OwnerOf(ec2TagMap(tags)) != provision.Us {
			all = append(all, obstacle{aws.ToString(id), k.Command("ec2 "+operation, flag, aws.ToString(id))})
		}
	}
	for _, e := range contents.endpoints {
		if !isGuardDutyEndpoint(e, k.region) && !isDeleting(e) {
			add(e.VpcEndpointId, e.Tags, "delete-vpc-endpoints", "--vpc-endpoint-ids")
		}
	}
	for _, g := range contents.groups {
		add(g.GroupId, g.Tags, "delete-security-group", "--group-id")
	}
	for _, s := range contents.subnets {
		add(s.SubnetId, s.Tags, "delete-subnet", "--subnet-id")
	}
	for _, t := range contents.tables {
		add(t.RouteTableId, t.Tags, "delete-route-table", "--route-table-id")
	}
	for _, acl := range contents.acls {
		add(acl.NetworkAclId, acl.Tags, "delete-network-acl", "--network-acl-id")
	}
	return all
}

// EC2 describes the network interfaces of its own resources with one of these prefixes, followed by the resource's id.
const (
	natInterface      = "Interface for NAT Gateway "
	endpointInterface = "VPC Endpoint Interface "
)

// CheckVPCUnused returns an error if anything other than the given NAT gateways and GuardDuty's endpoint has a network interface
// in the VPC. Deleting the subnets and routes would break whatever uses that interface.
func (c *Client) CheckVPCUnused(ctx context.Context, vpc string, own []string) error {
	inside := filter("vpc-id", vpc)
	interfaces, err := collect(ctx, ec2.NewDescribeNetworkInterfacesPaginator(c.ec2, &ec2.DescribeNetworkInterfacesInput{Filters: inside}),
		func(page *ec2.DescribeNetworkInterfacesOutput) []types.NetworkInterface {
			return page.NetworkInterfaces
		})
	if err != nil {
		return err
	}
	gateways, err := c.listNATGateways(ctx, nil, inside)
	if err != nil {
		return err
	}
	// A pending gateway, or an endpoint that is being deleted, may not list its interface. The interface's description still names it.
	expected := map[string]bool{}
	for _, id := range own {
		expected[natInterface+id] = true
	}
	for _, gateway := range gateways {
		for _, address := range gateway.NatGatewayAddresses {
			expected[aws.ToString(address.NetworkInterfaceId)] = slices.Contains(own, aws.ToString(gateway.NatGatewayId))
		}
	}
	isExpected := func(i types.NetworkInterface) bool {
		return expected[aws.ToString(i.NetworkInterfaceId)] || expected[aws.ToString(i.Description)]
	}
	if interfaces = slices.DeleteFunc(interfaces, isExpected); len(interfaces) == 0 {
		return nil
	}
	endpoints, err := c.guardDutyEndpoints(ctx, vpc)
	if err != nil {
		return err
	}
	for _, e := range endpoints {
		for _, name := range append(e.NetworkInterfaceIds, endpointInterface+aws.ToString(e.VpcEndpointId)) {
			expected[name] = true
		}
	}
	var obstacles []obstacle
	for _, found := range slices.DeleteFunc(interfaces, isExpected) {
		obstacles = append(obstacles, interfaceObstacle(c, found))
	}
	if len(obstacles) == 0 {
		return nil
	}
	// A deleted cluster's interfaces remain for a while.
	return &provision.Fault{Class: provision.Lagging, Message: vpc + " " + blockedBy(obstacles).Error()}
}

func interfaceObstacle(c *Client, i types.NetworkInterface) obstacle {
	id, description := aws.ToString(i.NetworkInterfaceId), aws.ToString(i.Description)
	instance := aws.ToString(cmp.Or(i.Attachment, &types.NetworkInterfaceAttachment{}).InstanceId)
	o := obstacle{name: id + " (" + cmp.Or(instance, description, string(i.InterfaceType)) + ")"}
	// Anyone can set a description, so it is only used in a command if AWS manages the interface.
	endpoint, ofEndpoint := strings.CutPrefix(description, endpointInterface)
	gateway, ofGateway := strings.CutPrefix(description, natInterface)
	switch managed := aws.ToBool(i.RequesterManaged); {
	case managed && ofEndpoint:
		o.command = c.Command("ec2 delete-vpc-endpoints", "--vpc-endpoint-ids", endpoint)
	case managed && ofGateway:
		o.command = c.Command("ec2 delete-nat-gateway", "--nat-gateway-id", gateway)
	case instance != "":
		o.command = c.Command("ec2 terminate-instances", "--instance-ids", instance)
	case i.Status == types.NetworkInterfaceStatusAvailable:
		o.command = c.Command("ec2 delete-network-interface", "--network-interface-id", id)
	default:
		o.command = "find its owner with " + c.Command("ec2 describe-network-interfaces", "--network-interface-ids", id)
	}
	return o
}
