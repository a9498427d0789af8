package ocm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	preparedVPC     = "vpc-0a000000000000001"
	preparedPrivate = "subnet-0a000000000000001"
	preparedPublic  = "subnet-0b000000000000001"
	unmanagedTag    = "kubernetes.io/cluster/unmanaged"
	privateAPI      = "api: {visibility: Private}\n"
)

func (w *world) tagEC2(id, key, value string) {
	flowtest.Must(w.ec2().CreateTags(w.Context(),
		&ec2.CreateTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: &key, Value: &value}}}))
}

func (w *world) untagEC2(id, key string) {
	flowtest.Must(w.ec2().DeleteTags(w.Context(), &ec2.DeleteTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: &key}}}))
}

func (w *world) addSubnet(cidr string) string {
	request := &ec2.CreateSubnetInput{VpcId: new(preparedVPC), CidrBlock: &cidr, AvailabilityZone: new("us-east-2a")}
	return *flowtest.Must(w.ec2().CreateSubnet(w.Context(), request)).Subnet.SubnetId
}

// addVPC creates a second VPC with one subnet.
func (w *world) addVPC() (vpc, subnet string) {
	vpc = *flowtest.Must(w.ec2().CreateVpc(w.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.30.0.0/16")})).Vpc.VpcId
	request := &ec2.CreateSubnetInput{VpcId: &vpc, CidrBlock: new("10.30.0.0/24"), AvailabilityZone: new("us-east-2b")}
	return vpc, *flowtest.Must(w.ec2().CreateSubnet(w.Context(), request)).Subnet.SubnetId
}

func (w *world) nodeID(run, node string) string {
	return flowtest.Must(w.Home.Read(run)).Nodes[node].CloudID
}

func TestAPrivateLinkClusterInstallsInANewVPC(t *testing.T) {
	t.Parallel()
	for _, s := range []spec.Spec{classic("c", privateAPI+"network: {multiAZ: true}"), osd("c", "aws: {ccs: true, privateLink: true}")} {
		w := newWorld(t)
		w.Ready(s)
		w.Mentions(strings.Join(strings.Fields(w.Exported("c", export.HCL)), " "), `"`+unmanagedTag+`" = "true"`)
		for _, subnet := range w.Resources("subnet") {
			if _, tagged := subnet.Tags[unmanagedTag]; tagged && strings.HasPrefix(subnet.Name, "c-private") {
				t.Errorf("%s is used by the cluster, and tagged as unmanaged", subnet.Name)
			}
		}
		w.Expect(w.Destroy("c"), state.PhaseDestroyed)
	}
}

func TestACreatedSubnetIsTaggedWhenTheClusterDoesNotUseIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.On("CreateVpcEndpoint", iamError("AccessDenied")))
	w.Expect(w.Apply(classic("c", "")), state.PhaseFailed)
	w.Inject(nil)
	public := w.nodeID("c", "subnet/c-public-us-east-2a")
	w.Ready(classic("c", privateAPI))
	if now := w.nodeID("c", "subnet/c-public-us-east-2a"); now != public {
		t.Errorf("the public subnet was %s, and is %s", public, now)
	}
}

func TestTheOtherSubnetsOfAnExistingVPCNeedAClusterTag(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	running := classic("running", "version: 4.19"+inPreparedVPC)
	w.Ready(running)
	other := w.addSubnet("10.20.50.0/24")
	command := "aws ec2 create-tags --region us-east-2 --resources " + other + " --tags Key=" + unmanagedTag + ",Value=true"
	w.Refused(classic("c", inPreparedVPC), command)
	w.Refused(osd("c", "aws: {ccs: true}"+inPreparedVPC), command)
	for _, s := range []spec.Spec{running, classic("c", "version: 4.18"+inPreparedVPC), cluster("c", inPreparedVPC)} {
		if problems := w.Plan(s).Problems(); len(problems) > 0 {
			t.Errorf("%s %s is refused: %v", s.Product, s.Version, problems)
		}
	}
	w.tagEC2(other, unmanagedTag, "true")
	w.Ready(classic("c", inPreparedVPC))
}

func TestHCPSubnetsNeedTheirLoadBalancerTags(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.untagEC2(preparedPublic, "kubernetes.io/role/elb")
	w.tagEC2(preparedPrivate, "kubernetes.io/role/internal-elb", "true")
	w.Refused(cluster("c", inPreparedVPC),
		"aws ec2 create-tags --region us-east-2 --resources "+preparedPublic+" --tags Key=kubernetes.io/role/elb,Value=1",
		"--resources "+preparedPrivate+" --tags Key=kubernetes.io/role/internal-elb,Value=1")
	w.Refused(classic("c", inPreparedVPC))
	w.tagEC2(preparedPublic, "kubernetes.io/role/elb", "")
	w.tagEC2(preparedPrivate, "kubernetes.io/role/internal-elb", "1")
	w.Ready(cluster("c", inPreparedVPC))
	w.untagEC2(preparedPublic, "kubernetes.io/role/elb")
	w.Plans(cluster("c", inPreparedVPC))
}

func TestAnotherClustersOwnVPCIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, c := range []struct{ id, key, value string }{
		{preparedPrivate, "kubernetes.io/cluster/first-x7k2p", "owned"},
		{preparedVPC, "kubernetes.io/cluster/first-x7k2p", "owned"},
		{preparedPublic, "red-hat-managed", "true"},
	} {
		w.tagEC2(c.id, c.key, c.value)
		for _, s := range []spec.Spec{cluster("c", inPreparedVPC), classic("c", inPreparedVPC)} {
			w.Refused(s, c.id+" is tagged "+c.key+"="+c.value)
		}
		w.untagEC2(c.id, c.key)
	}
	w.tagEC2(preparedPrivate, "kubernetes.io/cluster/first-x7k2p", "shared")
	w.Refused(classic("c", inPreparedVPC))
}

func (w *world) setDHCP(key string, values ...string) {
	options := []types.NewDhcpConfiguration{{Key: &key, Values: values}}
	if key != "domain-name" {
		options = append(options, types.NewDhcpConfiguration{Key: new("domain-name"), Values: []string{"example.org"}})
	}
	id := flowtest.Must(w.ec2().CreateDhcpOptions(w.Context(),
		&ec2.CreateDhcpOptionsInput{DhcpConfigurations: options})).DhcpOptions.DhcpOptionsId
	flowtest.Must(w.ec2().AssociateDhcpOptions(w.Context(), &ec2.AssociateDhcpOptionsInput{VpcId: new(preparedVPC), DhcpOptionsId: id}))
}

func (w *world) addACLRule(number int32, egress bool, action types.RuleAction, from, to int32) {
	flowtest.Must(w.ec2().CreateNetworkAclEntry(w.Context(), &ec2.CreateNetworkAclEntryInput{NetworkAclId: new("acl-0a000000000000001"),
		RuleNumber: &number, Egress: &egress, RuleAction: action, Protocol: new("6"), CidrBlock: new("0.0.0.0/0"),
		PortRange: &types.PortRange{From: &from, To: &to}}))
}

func TestPreflightChecksThePrerequisitesOfAnExistingVPC(t *testing.T) {
	t.Parallel()
	rewrite := func(action, old, with string) func(*world) {
		return func(w *world) { w.Inject(flowtest.On(action, flowtest.Rewrite(old, with))) }
	}
	const firstPrivate = "<subnetId>" + preparedPrivate + "</subnetId>"
	for name, c := range map[string]struct {
		change   func(*world)
		rest     string
		problems []string
		warning  string
	}{
		"DNS resolution": {change: func(w *world) {
			off := &types.AttributeBooleanValue{Value: new(false)}
			flowtest.Must(w.ec2().ModifyVpcAttribute(w.Context(),
				&ec2.ModifyVpcAttributeInput{VpcId: new(preparedVPC), EnableDnsSupport: off}))
		}, problems: []string{"aws ec2 modify-vpc-attribute --region us-east-2 --vpc-id " + preparedVPC + " --enable-dns-support"}},
		"capitals in the domain": {change: func(w *world) { w.setDHCP("domain-name", "Example.org") },
			problems: []string{"Key=domain-name,Values=example.org Key=domain-name-servers,Values=AmazonProvidedDNS"}},
		"two domains": {change: func(w *world) { w.setDHCP("domain-name", "a.example b.example") },
			problems: []string{"aws ec2 associate-dhcp-options"}},
		"custom DNS": {change: func(w *world) { w.setDHCP("domain-name-servers", "10.1.0.2") }, warning: "10.1.0.2"},
		"tenancy": {change: rewrite("DescribeVpcs", "<instanceTenancy>default", "<instanceTenancy>dedicated"),
			warning: "aws ec2 modify-vpc-tenancy"},
		"no route": {change: func(w *world) {
			request := &ec2.DeleteRouteInput{RouteTableId: new("rtb-0a000000000000001"), DestinationCidrBlock: new("0.0.0.0/0")}
			flowtest.Must(w.ec2().DeleteRoute(w.Context(), request))
		}, warning: "aws ec2 create-route --region us-east-2 --route-table-id rtb-0a000000000000001"},
		"an ACL that blocks replies": {change: func(w *world) { w.addACLRule(50, false, types.RuleActionDeny, 1024, 65535) },
			problems: []string{"--network-acl-id acl-0a000000000000001 " +
				"--ingress --rule-number 49 --protocol tcp --port-range From=1024,To=65535"}},
		"an ACL that allows enough": {change: func(w *world) {
			w.addACLRule(50, true, types.RuleActionDeny, 0, 1023)
			w.addACLRule(40, true, types.RuleActionAllow, 443, 443)
		}},
		"too few addresses": {rest: "pools: [{name: a, replicas: 245}]", problems: []string{preparedPrivate + " has 251 free addresses"}},
		"no room for a tag": {change: func(w *world) {
			for i := range 47 {
				w.tagEC2(preparedPrivate, fmt.Sprint("k", i), "v")
			}
		}, problems: []string{"aws ec2 delete-tags"}},
		"an Outpost": {change: rewrite("DescribeSubnets", firstPrivate, firstPrivate+"<outpostArn>arn</outpostArn>"),
			problems: []string{preparedPrivate + " is on an Outpost"}},
		"another account's": {change: rewrite("DescribeVpcs", "<ownerId>123456789012", "<ownerId>444455556666"),
			problems: []string{"is shared by account 444455556666"}},
		"another cluster's group": {change: func(w *world) { w.tagEC2("sg-0c000000000000001", "red-hat-managed", "true") },
			rest: "pools: [{name: a, securityGroups: [sg-0c000000000000001]}]", problems: []string{"pools[0].securityGroups[0]"}},
		"the quota of groups": {change: func(w *world) { flowtest.Must(0, w.box.SetQuota("L-2AFB9258", 2)) },
			rest:     "pools: [{name: a, securityGroups: [sg-0c000000000000001, sg-0c000000000000002]}]",
			problems: []string{"--quota-code L-2AFB9258"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, s := newWorld(t), classic("c", c.rest+inPreparedVPC)
			if c.change != nil {
				c.change(w)
			}
			w.Refused(s, c.problems...)
			w.Mentions(warnings(w.Plan(s)), c.warning)
		})
	}
}

func TestASubnetInALocalZoneIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	oregon := func(o *ec2.Options) { o.Region = "us-west-2" }
	vpc := flowtest.Must(w.ec2().CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.30.0.0/16")}, oregon)).Vpc.VpcId
	request := &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.30.0.0/24"), AvailabilityZone: new("us-west-2-lax-1a")}
	subnet := *flowtest.Must(w.ec2().CreateSubnet(t.Context(), request, oregon)).Subnet.SubnetId
	w.Mentions(w.Plan(cluster("c", privateAPI+"region: us-west-2\nnetwork: {subnets: ["+subnet+"]}")).Problems().Error(),
		"us-west-2-lax-1a, which is not an availability zone")
}

func TestAPublicIngressProfileNeedsAPublicSubnet(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const profile = "ingress: [{name: shop, domain: shop.example.org, visibility: %s, routeSelector: type=shop}]\n"
	const existing, problem = "network: {subnets: [" + preparedPrivate + "]}\n",
		"ingress[0].visibility: the public profile shop needs a public subnet"
	public := fmt.Sprintf(profile, spec.Public)
	for _, network := range []string{"", existing} {
		w.Refused(cluster("c", privateAPI+network+public), problem)
		w.Refused(classic("c", privateAPI+network+public), problem)
		w.Refused(classic("c", privateAPI+network+fmt.Sprintf(profile, spec.Private)))
	}
	w.Refused(cluster("c", public))
	for name, network := range map[string]string{"new": "", "existing": existing} {
		w.Ready(cluster(name, privateAPI+network))
		w.Refused(cluster(name, privateAPI+network+public), problem)
	}
}

func TestAddressesOfLoadBalancersDoNotUseUpTheQuota(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("first", inPreparedVPC))
	listed := flowtest.Must(w.ec2().DescribeAddresses(t.Context(), nil)).Addresses
	if !slices.ContainsFunc(listed, func(a types.Address) bool { return a.ServiceManaged != "" }) {
		t.Fatal("no load balancer's address is listed")
	}
	flowtest.Must(0, w.box.SetQuota("L-0263D0A3", 2))
	w.Ready(cluster("second", ""))
	w.Refused(cluster("third", ""), "2 of the quota of 2 Elastic IP addresses are in use")
}

func TestAQuotaBelowTheDocumentedMinimumIsAWarning(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	flowtest.Must(0, w.box.SetQuota("L-1216C47A", 32))
	w.lacks(warnings(w.Plan(cluster("c", ""))), "vCPUs")
	w.Refused(classic("c", ""))
	w.Mentions(warnings(w.Plan(classic("c", ""))), "on-demand vCPUs is 32", "aws service-quotas request-service-quota-increase "+
		"--region us-east-2 --service-code ec2 --quota-code L-1216C47A --desired-value 100")
	flowtest.Must(0, w.box.SetQuota("L-1216C47A", 31))
	w.Mentions(warnings(w.Plan(cluster("c", ""))), "--desired-value 32")
}
