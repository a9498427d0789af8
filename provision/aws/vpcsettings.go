package aws

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// VPCHostnames enables DNS hostnames in a VPC. DNS resolution is enabled by default.
type VPCHostnames struct{ *Client }

func (VPCHostnames) Name() string { return "aws.vpc-hostnames" }

func (VPCHostnames) Traits() provision.Traits { return provision.Traits{Area: provision.Network} }

func (k VPCHostnames) Observe(ctx context.Context, op bareOp, vpc ID) (bareSeen, error) {
	if op.Unaccepted() {
		// Another team may have created the VPC without the default.
		if enabled, err := k.HasDNSSupport(ctx, vpc.ID); err != nil || !enabled {
			return bareSeen{Detail: "DNS resolution (enableDnsSupport) must be enabled too"}, err
		}
	}
	return readyIf(k.HasDNSHostnames(ctx, vpc.ID))
}

func (VPCHostnames) Requires(_ provision.Write, _ bareOp, vpc ID) []provision.Permission {
	return onEC2(types.ResourceTypeVpc, vpc.ID).needs("ec2:ModifyVpcAttribute")
}

func (k VPCHostnames) Create(ctx context.Context, _ bareOp, vpc ID) (bareSeen, error) {
	enabled := &types.AttributeBooleanValue{Value: new(true)}
	_, err := k.ec2.ModifyVpcAttribute(ctx, &ec2.ModifyVpcAttributeInput{VpcId: &vpc.ID, EnableDnsHostnames: enabled})
	return readyIf(true, err)
}

// HasDNSHostnames reports whether a VPC has DNS hostnames enabled, which a cluster requires.
func (c *Client) HasDNSHostnames(ctx context.Context, vpc string) (bool, error) {
	out, err := c.ec2.DescribeVpcAttribute(ctx,
		&ec2.DescribeVpcAttributeInput{VpcId: &vpc, Attribute: types.VpcAttributeNameEnableDnsHostnames})
	return err == nil && out.EnableDnsHostnames != nil && aws.ToBool(out.EnableDnsHostnames.Value), err
}

// HasDNSSupport reports whether a VPC has DNS resolution enabled, which a cluster requires.
func (c *Client) HasDNSSupport(ctx context.Context, vpc string) (bool, error) {
	out, err := c.ec2.DescribeVpcAttribute(ctx,
		&ec2.DescribeVpcAttributeInput{VpcId: &vpc, Attribute: types.VpcAttributeNameEnableDnsSupport})
	return err == nil && out.EnableDnsSupport != nil && aws.ToBool(out.EnableDnsSupport.Value), err
}

// DHCPOptions returns the values of a DHCP option set by key, such as domain-name. It returns nil for a VPC without an option set.
func (c *Client) DHCPOptions(ctx context.Context, id string) (map[string][]string, error) {
	if id == "" || id == "default" {
		return nil, nil
	}
	out, err := c.ec2.DescribeDhcpOptions(ctx, &ec2.DescribeDhcpOptionsInput{DhcpOptionsIds: []string{id}})
	if err != nil || len(out.DhcpOptions) == 0 {
		return nil, unlessMissing(err)
	}
	options := map[string][]string{}
	for _, option := range out.DhcpOptions[0].DhcpConfigurations {
		for _, value := range option.Values {
			options[aws.ToString(option.Key)] = append(options[aws.ToString(option.Key)], aws.ToString(value.Value))
		}
	}
	return options, nil
}

// NetworkACL filters the traffic of some subnets.
type NetworkACL struct {
	ID      string
	Subnets []string
	entries []types.NetworkAclEntry
}

func (c *Client) listNetworkACLs(ctx context.Context, vpc string) ([]types.NetworkAcl, error) {
	return collect(ctx, ec2.NewDescribeNetworkAclsPaginator(c.ec2, &ec2.DescribeNetworkAclsInput{Filters: filter("vpc-id", vpc)}),
		func(page *ec2.DescribeNetworkAclsOutput) []types.NetworkAcl { return page.NetworkAcls })
}

func (c *Client) NetworkACLs(ctx context.Context, vpc string) ([]NetworkACL, error) {
	found, err := c.listNetworkACLs(ctx, vpc)
	acls := make([]NetworkACL, len(found))
	for i, acl := range found {
		slices.SortFunc(acl.Entries, func(a, b types.NetworkAclEntry) int {
			return cmp.Compare(aws.ToInt32(a.RuleNumber), aws.ToInt32(b.RuleNumber))
		})
		acls[i] = NetworkACL{ID: aws.ToString(acl.NetworkAclId), entries: acl.Entries}
		for _, association := range acl.Associations {
			acls[i].Subnets = append(acls[i].Subnets, aws.ToString(association.SubnetId))
		}
	}
	return acls, err
}

// Blocks reports whether the ACL denies a TCP port to every IPv4 address in the given direction. If so, freeRule is the
// highest unused rule number at which a new rule could allow the port, or 0 if there is none.
func (acl NetworkACL) Blocks(egress bool, port int32) (blocked bool, freeRule int32) {
	taken := map[int32]bool{}
	for _, e := range acl.entries {
		if aws.ToBool(e.Egress) != egress {
			continue
		}
		taken[aws.ToInt32(e.RuleNumber)] = true
		inRange := e.PortRange == nil || aws.ToInt32(e.PortRange.From) <= port && port <= aws.ToInt32(e.PortRange.To)
		switch protocol := aws.ToString(e.Protocol); {
		case e.CidrBlock == nil, protocol != "-1" && (protocol != "6" || !inRange):
		case e.RuleAction == types.RuleActionAllow:
			return false, 0
		case *e.CidrBlock == anyIPv4:
			for freeRule = aws.ToInt32(e.RuleNumber); taken[freeRule]; {
				freeRule--
			}
			return true, freeRule
		}
	}
	return false, 0
}
