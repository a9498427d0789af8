package aws

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// This file has what the network kinds need when another team writes them.

// placement has the values that only an EC2 resource's create can set. Each kind uses some of them.
type placement struct {
	VPC     string `json:"vpc"`
	Zone    string `json:"zone"`
	CIDR    string `json:"cidr"`
	Subnet  string `json:"subnet"`
	Address string `json:"address"`
	Service string `json:"service"`
}

func (Label) placement() placement           { return placement{} }
func (in VPCIn) placement() placement        { return placement{CIDR: in.CIDR} }
func (in SubnetIn) placement() placement     { return placement{VPC: in.VPC, Zone: in.Zone, CIDR: in.CIDR} }
func (in NATIn) placement() placement        { return placement{Subnet: in.Subnet, Address: in.Address} }
func (in RouteTableIn) placement() placement { return placement{VPC: in.VPC} }
func (in S3EndpointIn) placement() placement { return placement{VPC: in.VPC, Service: "s3"} }

// ManualTags are the tags, other than the owner's, that another team must give the resource.
func (l Label) ManualTags() map[string]string {
	tags := map[string]string{}
	maps.Copy(tags, l.ServiceTags)
	maps.Copy(tags, l.Tags)
	tags["Name"] = l.Name
	return tags
}

// ManualTags are the tags, other than the owner's, that another team must give the subnet.
func (in SubnetIn) ManualTags() map[string]string {
	tags := in.Label.ManualTags()
	if in.Unmanaged {
		tags[UnmanagedSubnetTag] = "true"
	}
	return tags
}

// ManualUntag lists the keys of the tags that another team must remove.
func (l Label) ManualUntag() []string { return l.userTags().remove }

// inspectRequested is inspect for a resource that another team has been asked to create. It trusts nothing about that create.
func (k ec2Kind[In]) inspectRequested(ctx context.Context, op ec2Op, in In) (*ec2Resource, ec2Seen, error) {
	l := in.label()
	all, err := k.candidates(ctx, op, l)
	if err != nil {
		return nil, ec2Seen{}, err
	}
	having := func(statuses ...provision.Status) []ec2Resource {
		return slice.Filter(all, func(r ec2Resource) bool { return slices.Contains(statuses, r.seen().Status) })
	}
	live, failed := having(provision.Ready, provision.Pending), having(provision.Failed)
	switch {
	case len(live) > 1:
		ids := slice.Map(live, func(r ec2Resource) string { return aws.ToString(r.id) })
		return nil, ec2Seen{Detail: fmt.Sprintf("matches %d resources, %s; delete the duplicates that are not in use",
			len(live), strings.Join(slice.Sorted(ids), ", "))}, nil
	case len(live) == 0 && len(failed) > 0:
		// EC2 removes a failed NAT gateway automatically, so the team only has to create another.
		return nil, ec2Seen{Certain: true, Detail: aws.ToString(failed[0].id) + " " + failed[0].seen().Detail}, nil
	case len(live) == 0:
		return nil, ec2Seen{}, nil
	}
	found, seen, tags := &live[0], live[0].seen(), ec2TagMap(live[0].tags)
	if op.Known == nil {
		seen.Owner = op.OwnerOf(tags)
	}
	if seen.Status == provision.Pending {
		return found, seen, nil
	}
	seen.Detail = ""
	if fields := provision.Diff(found.placement, in.placement()); len(fields) > 0 {
		addDrift(&seen, seen.CloudID+" differs in a value that EC2 cannot change, so it must be deleted and created again", fields...)
	}
	return found, withTagDrift(seen, diffTags(tags, op.Tags(l.ManualTags()), l.ManualUntag(), caseSensitive)), nil
}

// candidates lists what the team may have created. Names are not unique in EC2, so a resource that lacks the run's id
// only counts if it has the run's name too.
func (k ec2Kind[In]) candidates(ctx context.Context, op ec2Op, l Label) ([]ec2Resource, error) {
	if op.Known != nil {
		found, err := k.find(ctx, op, l)
		if found == nil {
			return nil, err
		}
		return []ec2Resource{*found}, nil
	}
	all, err := k.list(ctx, nil, filter("tag:Name", l.Name))
	return slice.Filter(all, func(resource ec2Resource) bool {
		tags := ec2TagMap(resource.tags)
		missing := diffTags(tags, op.Tags(), nil, caseSensitive).set
		lacksOnlyID := len(missing) == 1 && tags[provision.OwnerKey] == ""
		return tags["Name"] == l.Name && (op.OwnerOf(tags) == provision.Us || lacksOnlyID)
	}), err
}

// CheckUnused names what would keep the team from deleting the VPC.
func (k VPC) CheckUnused(ctx context.Context, op ec2Op, _ VPCIn) error {
	contents, err := k.contents(ctx, op.Known.ID)
	if err != nil {
		return err
	}
	contents.groups = slices.DeleteFunc(contents.groups, leftBehindBy(k.clusterID()))
	if foreign := k.foreign(op, contents); len(foreign) > 0 {
		return blockedBy(foreign)
	}
	return nil
}
