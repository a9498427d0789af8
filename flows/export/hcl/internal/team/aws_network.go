package team

import (
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const everywhere = "0.0.0.0/0"

var vpcWriters = []writer{
	plain(aws.VPC{}, func(r resource[aws.VPCIn, aws.ID]) {
		labelled(r, r.declare("aws_vpc", r.Out.ID).Text("cidr_block", r.In.CIDR).Set("enable_dns_hostnames", "true"), r.In.Label)
		if r.mode == deleted {
			r.Module.Note("Terraform cannot delete a VPC that contains a security group or an endpoint that the cluster or " +
				"GuardDuty left. In that case, ask for the format script, whose destroy.sh deletes them.")
		}
	}),
	// This is an argument of the VPC.
	plain(aws.VPCHostnames{}, func(resource[aws.ID, provision.None]) {}),
	plain(aws.Gateway{}, func(r resource[aws.Label, aws.ID]) { labelled(r, r.declare("aws_internet_gateway", r.Out.ID), r.In) }),
	plain(aws.GatewayAttachment{}, func(r resource[aws.GatewayAttachmentIn, provision.None]) {
		r.declare("aws_internet_gateway_attachment", r.In.Gateway+":"+r.In.VPC).
			Set("internet_gateway_id", r.ref(r.In.Gateway)).Set("vpc_id", r.ref(r.In.VPC))
	}),
	plain(aws.Subnet{}, subnet),
	plain(aws.Address{}, func(r resource[aws.Label, aws.ID]) {
		labelled(r, r.declare("aws_eip", r.Out.ID).Text("domain", "vpc"), r.In)
	}),
	plain(aws.NAT{}, func(r resource[aws.NATIn, aws.ID]) {
		labelled(r, r.declare("aws_nat_gateway", r.Out.ID).Set("allocation_id", r.ref(r.In.Address)).Set("subnet_id", r.ref(r.In.Subnet)),
			r.In.Label)
	}),
	plain(aws.RouteTable{}, func(r resource[aws.RouteTableIn, aws.ID]) {
		labelled(r, r.declare("aws_route_table", r.Out.ID).Set("vpc_id", r.ref(r.In.VPC)), r.In.Label)
	}),
	plain(aws.Route{}, func(r resource[aws.RouteIn, provision.None]) {
		b := r.declare("aws_route", r.In.Table+"_"+everywhere).Set("route_table_id", r.ref(r.In.Table)).
			Text("destination_cidr_block", everywhere).Set("gateway_id", r.ref(r.In.Gateway)).Set("nat_gateway_id", r.ref(r.In.NAT))
		if r.mode == managed && r.Awaited() == "" {
			b.Comment("The route works, so Terraform keeps its target even if someone has changed it.").Ignore(tf.All)
		}
	}),
	plain(aws.Association{}, func(r resource[aws.AssociationIn, aws.ID]) {
		r.declare("aws_route_table_association", r.In.Subnet+"/"+r.In.Table).
			Set("subnet_id", r.ref(r.In.Subnet)).Set("route_table_id", r.ref(r.In.Table))
	}),
	plain(aws.S3Endpoint{}, func(r resource[aws.S3EndpointIn, aws.ID]) {
		labelled(r, r.declare("aws_vpc_endpoint", r.Out.ID).Set("vpc_id", r.ref(r.In.VPC)).
			Text("service_name", "com.amazonaws."+r.Run.Target.Region+".s3").
			Set("route_table_ids", tf.List(slice.Map(r.In.Tables, r.ref)...)), r.In.Label)
	}),
}

// labelled tags an EC2 resource, and lets others refer to it.
func labelled[In any](r resource[In, aws.ID], b *tf.Block, l aws.Label) *tf.Block {
	r.provides(b, "id", "id", r.Out.ID)
	return r.tag(b, l.ManualTags())
}

func subnet(r resource[aws.SubnetIn, aws.ID]) {
	b := labelled(r, r.declare("aws_subnet", r.Out.ID).Set("vpc_id", r.ref(r.In.VPC)).Text("availability_zone", r.In.Zone).
		Text("cidr_block", r.In.CIDR), r.In.Label)
	if r.In.Unmanaged && r.mode != deleted {
		r.declare("aws_ec2_tag", "").Comment("The provider ignores a subnet's own tags with this prefix, because a cluster adds some.").
			Set("resource_id", b.Ref("id")).Text("key", aws.UnmanagedSubnetTag).Text("value", "true")
	}
}
