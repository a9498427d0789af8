package script

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

var ec2Writers = []writer{
	writerOf(aws.VPC{},
		func(s *script, r resource[aws.VPCIn, aws.ID]) { callEC2(s, r, "ec2_vpc", r.In.Name, r.In.CIDR) },
		func(s *script, r resource[aws.VPCIn, aws.ID]) {
			s.call("ec2_delete_vpc", r.In.Name, r.Out.ID, ocmClusterID(s.subject.Run))
		}),
	writerOf(aws.VPCHostnames{}, func(s *script, r resource[aws.ID, provision.None]) { s.call("ec2_dns", r.In.ID) }, nil),
	writerOf(aws.Subnet{},
		func(s *script, r resource[aws.SubnetIn, aws.ID]) {
			callEC2(s, r, "ec2_subnet", r.In.Name, r.In.VPC, r.In.Zone, r.In.CIDR)
		},
		func(s *script, r resource[aws.SubnetIn, aws.ID]) {
			// A cluster may have started to use the subnet since the export.
			s.check("ec2_nothing_uses", r.Out.ID)
			s.call("ec2_delete_subnet", r.In.Name, r.Out.ID, r.In.VPC)
		}),
	writerOf(aws.Gateway{},
		func(s *script, r resource[aws.Label, aws.ID]) { callEC2(s, r, "ec2_gateway", r.In.Name) },
		func(s *script, r resource[aws.Label, aws.ID]) {
			s.call("ec2_delete", "internet-gateway", r.In.Name, r.Out.ID)
		}),
	writerOf(aws.GatewayAttachment{},
		func(s *script, r resource[aws.GatewayAttachmentIn, provision.None]) {
			s.call("ec2_attach", r.In.Gateway, r.In.VPC)
		},
		func(s *script, r resource[aws.GatewayAttachmentIn, provision.None]) {
			s.call("ec2_detach", r.In.Gateway, r.In.VPC)
		}),
	writerOf(aws.Address{},
		func(s *script, r resource[aws.Label, aws.ID]) { callEC2(s, r, "ec2_address", r.In.Name) },
		func(s *script, r resource[aws.Label, aws.ID]) {
			s.call("ec2_delete", "elastic-ip", r.In.Name, r.Out.ID)
		}),
	writerOf(aws.NAT{},
		func(s *script, r resource[aws.NATIn, aws.ID]) {
			callEC2(s, r, "ec2_nat", r.In.Name, r.In.Subnet, r.In.Address, clientToken(r.Node))
		},
		func(s *script, r resource[aws.NATIn, aws.ID]) { s.call("ec2_delete_nat", r.In.Name, r.Out.ID) }),
	writerOf(aws.RouteTable{},
		func(s *script, r resource[aws.RouteTableIn, aws.ID]) {
			callEC2(s, r, "ec2_route_table", r.In.Name, r.In.VPC, clientToken(r.Node))
		},
		func(s *script, r resource[aws.RouteTableIn, aws.ID]) {
			s.call("ec2_delete", "route-table", r.In.Name, r.Out.ID)
		}),
	writerOf(aws.Route{}, applyDefaultRoute, nil),
	writerOf(aws.Association{},
		func(s *script, r resource[aws.AssociationIn, aws.ID]) {
			s.call("ec2_associate", r.In.Table, r.In.Subnet)
		},
		func(s *script, r resource[aws.AssociationIn, aws.ID]) {
			s.call("ec2_disassociate", r.In.Table, r.Out.ID)
		}),
	writerOf(aws.S3Endpoint{},
		func(s *script, r resource[aws.S3EndpointIn, aws.ID]) {
			callEC2(s, r, "ec2_s3_endpoint", r.In.Name, r.In.VPC, strings.Join(r.In.Tables, " "), clientToken(r.Node))
		},
		func(s *script, r resource[aws.S3EndpointIn, aws.ID]) {
			s.call("ec2_delete_s3_endpoint", r.In.Name, r.Out.ID)
		}),
}

// ec2Tagged is the inputs of an EC2 resource that has tags.
type ec2Tagged interface {
	ManualTags() map[string]string
	ManualUntag() []string
}

// callEC2 adds the arguments that all tagged resources share. The id finds a resource that someone has renamed.
func callEC2[In ec2Tagged](s *script, r resource[In, aws.ID], function string, arguments ...string) {
	id, untag := r.Out.ID, ""
	if r.Stage == state.Requested {
		// shiftwiz has not accepted that resource, so the script must check it too.
		id = ""
	}
	if keys := slices.Concat(r.In.ManualUntag(), pruned(r.Node, aws.TagItem)); len(keys) > 0 {
		untag = jsonOf(slice.Map(keys, func(key string) map[string]string { return map[string]string{"Key": key} }))
	}
	s.call(function, append(arguments, id, untag, awsTags(s.withOwner(r.Node, r.In.ManualTags())))...)
}

func applyDefaultRoute(s *script, r resource[aws.RouteIn, provision.None]) {
	flag, target, other := "--gateway-id", r.In.Gateway, "keep"
	if r.In.NAT != "" {
		flag, target = "--nat-gateway-id", r.In.NAT
	}
	// Like an apply, the script keeps a working route that someone has changed since shiftwiz accepted it.
	if r.Stage == state.Requested {
		other = "replace"
	}
	s.call("ec2_default_route", r.In.Table, flag, target, other)
}

// clientToken is the same in every export of the run.
func clientToken(n state.Node) string {
	sum := sha256.Sum256([]byte(n.Owner + " " + n.ID))
	return fmt.Sprintf("%x", sum[:12])
}

var plainID = regexp.MustCompile(`^[\w-]+$`)

// ocmClusterID is empty if the run never had a cluster. The id becomes part of a query, so it must be a plain word.
func ocmClusterID(run *state.Run) string {
	return plainID.FindString(run.Nodes["cluster/"+run.Name].CloudID)
}

// withEC2Placeholders replaces the ids in the nodes' inputs, so that the script still works after it has replaced a deleted resource.
func withEC2Placeholders(nodes []state.Node) []state.Node {
	nodes = slices.Clone(nodes)
	for _, source := range nodes {
		if source.Manual.Area != string(provision.Network) || source.CloudID == "" {
			continue
		}
		id, placeholder := jsonOf(source.CloudID), jsonOf(provision.Placeholder{Node: source.ID, Key: "id"}.String())
		for i, n := range nodes {
			if slices.Contains(n.Needs, source.ID) {
				nodes[i].Inputs = bytes.ReplaceAll(n.Inputs, []byte(id), []byte(placeholder))
			}
		}
	}
	return nodes
}
