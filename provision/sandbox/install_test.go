package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// installs creates a cluster and deletes it. If a reason is given, the install must fail with that reason.
func (p product) installs(patch, reason string) {
	p.Helper()
	id := p.create(patch)
	if s := p.status(id); (s.State() == "ready") != (reason == "") || !strings.Contains(s.ProvisionErrorMessage(), reason) {
		p.Errorf("with %s the cluster is %s (%s), want the failure %q", patch, s.State(), s.ProvisionErrorMessage(), reason)
	}
	must(p.cluster(id).Delete().Send())
}

func (c *client) tagEC2(id, key, value string) {
	must(c.ec2.CreateTags(c.Context(), &ec2.CreateTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: &key, Value: &value}}}))
}

func (c *client) untagEC2(id, key string) {
	must(c.ec2.DeleteTags(c.Context(), &ec2.DeleteTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: &key}}}))
}

func TestTheInstallerChecksTheVPCAndTheTags(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	const other, vpc = "subnet-0b000000000000003", "vpc-0a000000000000001"
	p := c.classic().with(`{"aws": {` + oneZonePair + `}}`)
	c.untagEC2(other, "kubernetes.io/cluster/unmanaged")
	p.installs(`{}`, "additional subnets ["+other+"] without tag prefix kubernetes.io/cluster/")
	p.installs(`{"version": {"id": "openshift-v4.18.28"}}`, "")
	c.tagEC2(other, "kubernetes.io/cluster/first", "shared")
	p.installs(`{}`, "")

	p.installs(`{"aws": {"tags": {"team": ""}}}`, "userTags[team]")
	p.installs(`{"network": {"pod_cidr": "100.64.0.0/14"}}`, "built-in subnet 100.64.0.0/16")
	c.tagEC2(vpc, "kubernetes.io/cluster/first", "owned")
	p.installs(`{}`, "owned by other clusters")
	c.untagEC2(vpc, "kubernetes.io/cluster/first")

	options := must(c.ec2.CreateDhcpOptions(ctx, &ec2.CreateDhcpOptionsInput{
		DhcpConfigurations: []types.NewDhcpConfiguration{{Key: new("domain-name"), Values: []string{"Example.org"}}}}))
	must(c.ec2.AssociateDhcpOptions(ctx, &ec2.AssociateDhcpOptionsInput{VpcId: new(vpc), DhcpOptionsId: options.DhcpOptions.DhcpOptionsId}))
	p.installs(`{}`, "DHCP domain name 'Example.org'")
	must(c.ec2.CreateNetworkAclEntry(ctx, &ec2.CreateNetworkAclEntryInput{NetworkAclId: new("acl-0a000000000000001"), Egress: new(true),
		RuleNumber: new(int32(50)), Protocol: new("-1"), RuleAction: types.RuleActionDeny, CidrBlock: new("0.0.0.0/0")}))
	p.installs(`{}`, "egress")
}

func TestAHostedClusterNeedsPlainTagsAndTaggedSubnets(t *testing.T) {
	c := start(t, instant)
	config := c.prepare()
	c.wantRefusal(c.dryRun(config, `{"aws": {"tags": {"team": "a b"}}}`), 400, "can't be used for Hosted Control Plane")
	var tags []string
	for i := range 18 {
		tags = append(tags, fmt.Sprintf(`"k%d": "v"`, i))
	}
	id := c.createCluster(config, `{"aws": {"tags": {`+strings.Join(tags, ",")+`}}}`)
	c.want(strings.Contains(c.status(id).ProvisionErrorMessage(), "at most 25"), true)
	must(c.cluster(id).Delete().Send())
	c.untagEC2(public1, "kubernetes.io/role/elb")
	c.wantRefusal(c.dryRun(config, `{}`), 400, "public subnet with the tag 'kubernetes.io/role/elb'")
}

func TestAPublicRouterGetsNoAddressWithoutAPublicSubnet(t *testing.T) {
	c := start(t, instant)
	c.classic().create(`{"api": {"listening": "internal"}, "aws": {"private_link": true, "subnet_ids": ["` + private1 + `"]}}`)
	a := c.inside()
	check(a.apply("one", false, scoped("External")))
	c.want(a.address("hostname"), "")
	check(a.apply("one", false, scoped("Internal")))
	c.want(strings.HasSuffix(a.address("hostname"), ".amazonaws.com"), true)
}
