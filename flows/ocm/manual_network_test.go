package ocm_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	manualNetwork = "manual: [network]\n"
	privateSubnet = "subnet/c-private-us-east-2a"
	natGateway    = "nat-gateway/c-us-east-2a"
)

// newNetworkWorld fails the test if shiftwiz sends an EC2 write.
func newNetworkWorld(t *testing.T) handOffWorld {
	w := newHandOffWorld(t, false)
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		if strings.Contains(c.Request.Header.Get("Authorization"), "/ec2/") && !strings.HasPrefix(c.Name, "Describe") {
			w.Errorf("shiftwiz sent %s", c.Name)
		}
		return send(), nil
	})
	return w
}

// made finds what the team has created for a node that shiftwiz has not seen yet.
func (w handOffWorld) made(resourceType, name string) *string {
	all := w.Resources(resourceType)
	return &all[slices.IndexFunc(all, func(r flowtest.Resource) bool { return r.Tags["Name"] == name })].ID
}

func (w handOffWorld) untag(id *string, key string) {
	flowtest.Must(w.team.EC2.DeleteTags(w.Context(), &ec2.DeleteTagsInput{Resources: []string{*id}, Tags: []types.Tag{{Key: &key}}}))
}

// taggedFor returns the tags by which the run c looks for a resource.
func (w handOffWorld) taggedFor(resource types.ResourceType, name string) []types.TagSpecification {
	tags := []types.Tag{{Key: new("Name"), Value: &name}}
	for key, value := range provision.OwnerTags(flowtest.Must(w.Home.Read("c")).RunID, "c") {
		tags = append(tags, types.Tag{Key: &key, Value: &value})
	}
	return []types.TagSpecification{{ResourceType: resource, Tags: tags}}
}

func TestOneHandOffCreatesANetworkAndOneDestroysIt(t *testing.T) {
	for name, s := range map[string]spec.Spec{
		"hcp with iam":    cluster("c", "manual: [iam, network]\nnetwork: {multiAZ: true}"),
		"private classic": classic("c", manualNetwork+"api: {visibility: Private}"),
		"osd":             osd("c", manualNetwork+"aws: {ccs: true}"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newNetworkWorld(t)
			waiting := w.Apply(s)
			w.lacks(w.Exported("c", export.Script), "{{shiftwiz:")
			w.oneRound(waiting, state.PhaseReady)
			w.Plans(s)
			destroying := w.Expect(w.Destroy("c"), state.PhaseWaiting, "destroy.sh")
			if len(w.Resources("cluster")) > 0 {
				t.Error("the cluster still exists")
			}
			w.Mentions(w.Exported("c", export.Script), "\nec2_delete_vpc c "+w.nodeID("c", "vpc/c")+" "+w.nodeID("c", "cluster/c"))
			w.Expect(w.Resume("c"), state.PhaseWaiting)
			w.oneRound(destroying, state.PhaseDestroyed)
			if name == "osd" {
				w.lacks(strings.Join(flowtest.Without(w.Inventory(), w.Before), "\n"), "ec2")
			} else {
				w.Holds(w.Before)
			}
		})
	}
}

func TestResumeNamesEachDifferenceInANetwork(t *testing.T) {
	w := newNetworkWorld(t)
	ctx, client := t.Context(), w.team.EC2
	w.Apply(cluster("c", manualNetwork+"tags: {team: a}"))
	w.act("c")
	w.untag(w.made("subnet", "c-public-us-east-2a"), "kubernetes.io/role/elb")
	w.untag(w.made("vpc", "c"), "team")
	anywhere, public, private := new("0.0.0.0/0"), w.made("route-table", "c-public"), w.made("route-table", "c-private-us-east-2a")
	flowtest.Must(client.DeleteRoute(ctx, &ec2.DeleteRouteInput{RouteTableId: public, DestinationCidrBlock: anywhere}))
	flowtest.Must(client.ReplaceRoute(ctx,
		&ec2.ReplaceRouteInput{RouteTableId: private, DestinationCidrBlock: anywhere, GatewayId: w.made("internet-gateway", "c")}))
	flowtest.Must(client.ModifyVpcAttribute(ctx,
		&ec2.ModifyVpcAttributeInput{VpcId: w.made("vpc", "c"), EnableDnsSupport: &types.AttributeBooleanValue{Value: new(false)}}))
	flowtest.Must(client.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: w.made("subnet", "c-private-us-east-2a")}))
	wrong := flowtest.Must(client.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: w.made("vpc", "c"), AvailabilityZone: new("us-east-2b"),
		CidrBlock: new("10.0.0.0/24"), TagSpecifications: w.taggedFor(types.ResourceTypeSubnet, "c-private-us-east-2a")})).Subnet.SubnetId
	endpoint := w.made("vpc-endpoint", "c")
	flowtest.Must(client.ModifyVpcEndpoint(ctx,
		&ec2.ModifyVpcEndpointInput{VpcEndpointId: endpoint, RemoveRouteTableIds: []string{*private}}))

	status := w.Expect(w.Resume("c"), state.PhaseWaiting, "tags.team is not set, but must be a", "tags.kubernetes.io/role/elb is not set",
		"zone is us-east-2b, but must be us-east-2a", "cidr is 10.0.0.0/24, but must be 10.0.0.0/18", *wrong+" differs",
		"points to another target", "enableDnsSupport", "routeTables is not set, but must be "+*private)
	w.awaits(status, "update vpc/c", "create vpc-hostnames/c", "create route/c-public", "update subnet/c-public-us-east-2a",
		"update "+privateSubnet, "update route/c-private-us-east-2a", "create route-association/c-private-us-east-2a",
		"update s3-endpoint/c")
	if len(w.Resources("cluster")) > 0 {
		t.Fatal("the cluster was created")
	}
	w.lacks(w.Exported("c", export.Script), " "+*wrong+" '")

	flowtest.Must(client.ModifyVpcEndpoint(ctx,
		&ec2.ModifyVpcEndpointInput{VpcEndpointId: endpoint, AddRouteTableIds: []string{*private}}))
	flowtest.Must(client.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: wrong}))
	w.oneRound(w.Resume("c"), state.PhaseReady)
}

func TestADuplicateOrUntaggedVPCIsNamed(t *testing.T) {
	w := newNetworkWorld(t)
	ctx, client := t.Context(), w.team.EC2
	// Someone else's VPC of the same name is no obstacle.
	flowtest.Must(client.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16"), TagSpecifications: []types.TagSpecification{
		{ResourceType: types.ResourceTypeVpc, Tags: []types.Tag{{Key: new("Name"), Value: new("c")}}}}}))
	w.Apply(cluster("c", manualNetwork))
	create := func(cidr string) *string {
		return flowtest.Must(client.CreateVpc(ctx,
			&ec2.CreateVpcInput{CidrBlock: &cidr, TagSpecifications: w.taggedFor(types.ResourceTypeVpc, "c")})).Vpc.VpcId
	}
	first, second := create("10.0.0.0/16"), create("10.1.0.0/16")
	w.Expect(w.Resume("c"), state.PhaseWaiting, "matches 2 resources", *first, *second)
	flowtest.Must(client.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: first}))
	w.Expect(w.Resume("c"), state.PhaseWaiting, "cidr is 10.1.0.0/16, but must be 10.0.0.0/16")

	flowtest.Must(client.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: second}))
	third := create("10.0.0.0/16")
	w.untag(third, provision.OwnerKey)
	w.Expect(w.Resume("c"), state.PhaseWaiting, "tags.shiftwiz-run is not set")
	flowtest.Must(client.CreateTags(ctx,
		&ec2.CreateTagsInput{Resources: []string{*third}, Tags: w.taggedFor(types.ResourceTypeVpc, "c")[0].Tags}))
	w.oneRound(w.Resume("c"), state.PhaseReady)
	if got := w.nodeID("c", "vpc/c"); got != *third {
		t.Errorf("the run uses %s, want %s", got, *third)
	}
}

func TestAFailedNATGatewayIsRequestedAgain(t *testing.T) {
	w := newNetworkWorld(t)
	w.Apply(cluster("c", manualNetwork))
	run := flowtest.Must(w.Home.Read("c"))
	delete(run.Nodes, "gateway-attachment/c")
	w.team.Act(t.Context(), run)
	w.oneRound(w.Expect(w.Resume("c"), state.PhaseWaiting, "has no Internet gateway attached"), state.PhaseReady)
}

func TestTheZonesOfARequestedNetworkDoNotChange(t *testing.T) {
	w := newNetworkWorld(t)
	w.Apply(cluster("c", manualNetwork))
	w.act("c")
	// A new run would choose the zone whose name comes first.
	w.Inject(flowtest.On("DescribeAvailabilityZones", flowtest.Rewrite("us-east-2c", "us-east-20")))
	w.oneRound(w.Apply(cluster("c", manualNetwork+"tags: {team: a}")), state.PhaseReady)
	w.Mentions(string(flowtest.Must(w.Home.Read("c")).Resolved), `"zones":["us-east-2a"]`)
}

func TestNewTagsAndDriftInANetworkAreHandedOff(t *testing.T) {
	w := newNetworkWorld(t)
	w.oneRound(w.Apply(cluster("c", manualNetwork+"tags: {old: a}")), state.PhaseReady)
	s := cluster("c", manualNetwork+"tags: {new: b}")
	waiting := w.Expect(w.Apply(s), state.PhaseWaiting, "tags.old is a, but must be removed", "tags.new is not set")
	w.Mentions(w.Exported("c", export.Script), "\nec2_vpc c 10.0.0.0/16 "+w.nodeID("c", "vpc/c")+` '[{"Key":"old"}]'`)
	w.oneRound(waiting, state.PhaseReady)
	w.Plans(s)

	deleteNAT := func() {
		flowtest.Must(w.team.EC2.DeleteNatGateway(t.Context(), &ec2.DeleteNatGatewayInput{NatGatewayId: new(w.nodeID("c", natGateway))}))
	}
	deleteNAT()
	waiting = w.Apply(s)
	w.awaits(waiting, "create "+natGateway, "create route/c-private-us-east-2a")
	requested := flowtest.Must(w.Home.Read("c"))
	w.oneRound(waiting, state.PhaseReady)

	// The team replaces the gateway without being asked.
	deleteNAT()
	w.team.Act(t.Context(), requested)
	w.Ready(s)
	w.Team = w.team.Act
	w.Clean("c")
}

func TestANetworkThatAnotherClusterUsesIsNotHandedOff(t *testing.T) {
	w := newNetworkWorld(t)
	w.oneRound(w.Apply(cluster("c", manualNetwork)), state.PhaseReady)
	subnets := "network: {subnets: [" + w.nodeID("c", privateSubnet) + ", " + w.nodeID("c", "subnet/c-public-us-east-2a") + "]}"
	// An existing VPC needs no write, so there is nothing to hand off.
	w.Ready(cluster("guest", manualNetwork+subnets))
	w.awaits(w.Expect(w.Destroy("c"), state.PhaseDestroyed, "kept"))
	w.Mentions(w.journal("c"), "used by cluster guest")
	w.Expect(w.Destroy("guest"), state.PhaseDestroyed)
	w.oneRound(w.Destroy("c"), state.PhaseDestroyed)
	w.Holds(w.Before)
}

func TestADestroyFindsANetworkThatWasNeverResumed(t *testing.T) {
	w := newNetworkWorld(t)
	w.Apply(cluster("c", manualNetwork))
	w.act("c")
	vpc := w.made("vpc", "c")
	group := flowtest.Must(w.team.EC2.CreateSecurityGroup(t.Context(),
		&ec2.CreateSecurityGroupInput{VpcId: vpc, GroupName: new("theirs"), Description: new("theirs")})).GroupId
	w.Expect(w.Destroy("c"), state.PhaseFailed, "aws ec2 delete-security-group --region us-east-2 --group-id "+*group)
	flowtest.Must(w.team.EC2.DeleteSecurityGroup(t.Context(), &ec2.DeleteSecurityGroupInput{GroupId: group}))
	w.oneRound(w.Resume("c"), state.PhaseDestroyed)
	w.Holds(w.Before)
}
