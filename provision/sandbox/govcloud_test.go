package sandbox_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	sdk "github.com/openshift-online/ocm-sdk-go"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

// gov returns a client for GovCloud in the same process.
func (c *client) gov() *client {
	g := *c
	g.config.Region, g.partition, g.jumpAccount = "us-gov-west-1", "aws-us-gov", sandbox.GovJumpAccount
	g.makeClients(c.build(sdk.NewConnectionBuilder().URL(sandbox.OCMGovURL).TokenURL(sandbox.OCMGovTokenURL).Client("console-dot", "").
		Tokens(sandbox.OCMToken)))
	return &g
}

// isolated returns a patch for a cluster that meets GovCloud's rules, in a new VPC whose egress is through a proxy.
func (c *client) isolated() string {
	vpc := must(c.ec2.CreateVpc(c.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.20.0.0/16")})).Vpc.VpcId
	must(c.ec2.ModifyVpcAttribute(c.Context(),
		&ec2.ModifyVpcAttributeInput{VpcId: vpc, EnableDnsHostnames: &types.AttributeBooleanValue{Value: new(true)}}))
	subnet := must(c.ec2.CreateSubnet(c.Context(),
		&ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.20.1.0/24"), AvailabilityZone: new("us-gov-west-1a")})).Subnet
	c.want(strings.HasPrefix(*subnet.SubnetArn, "arn:aws-us-gov:ec2:"), true)
	c.tagEC2(*subnet.SubnetId, "kubernetes.io/role/internal-elb", "1")
	return `{"fips": true, "api": {"listening": "internal"}, "ingresses": null, "proxy": {"https_proxy": "http://proxy.invalid"},
		"region": {"id": "us-gov-west-1"}, "aws": {"private_link": true, "billing_account_id": null,
		"subnet_ids": ["` + *subnet.SubnetId + `"]}}`
}

func TestTheGovCloudAccountAcceptsOnlyItsOwnPartition(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	g := c.gov()
	secret := must(g.secrets.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: new("s"), SecretString: new("s")}))
	for _, arn := range []string{*must(sts.NewFromConfig(g.config).GetCallerIdentity(ctx, nil)).Arn, *secret.ARN, g.createKey(),
		g.createPolicy("p", permission)} {
		c.want(strings.Split(arn, ":")[1], "aws-us-gov")
	}
	c.want([]int{len(must(g.ec2.DescribeRegions(ctx, nil)).Regions), len(must(g.ec2.DescribeVpcs(ctx, nil)).Vpcs)}, []int{2, 0})

	g.createRole("r", ec2Trust, g.localize(administrator))
	c.wantCode(errOf(c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: new("r")})), "NoSuchEntity")
	c.wantCode(errOf(g.iam.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: new("r"), PolicyArn: new(administrator)})),
		"InvalidInput")
	c.wantCode(errOf(g.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: new(administrator)})), "InvalidInput")
	for _, pair := range [][2]*client{{c, g}, {g, c}} {
		here, there := pair[0], pair[1]
		c.wantCode(errOf(here.iam.CreateRole(ctx, &iam.CreateRoleInput{RoleName: new("x"),
			AssumeRolePolicyDocument: new(there.template("sts_installer_trust_policy"))})), "MalformedPolicyDocument")
		c.wantCode(errOf(here.iam.CreatePolicy(ctx, &iam.CreatePolicyInput{PolicyName: new("x"),
			PolicyDocument: new(there.template("sts_support_permission_policy"))})), "MalformedPolicyDocument")
	}

	must(g.s3.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new("duplicate"),
		CreateBucketConfiguration: &s3types.CreateBucketConfiguration{LocationConstraint: "us-gov-west-1"}}))
	g.allowPublicPolicy("duplicate")
	c.wantCode(g.putPublicPolicy("duplicate"), "MalformedPolicy")
	check(c.createBucket("duplicate"))
	seen := map[string]bool{}
	for _, r := range must(c.Inventory()) {
		if seen[r.Type+r.ID] {
			t.Errorf("two of type %s have the id %s", r.Type, r.ID)
		}
		seen[r.Type+r.ID] = true
	}
}

func TestEachGatewayAcceptsOnlyItsOwnTokens(t *testing.T) {
	c := start(t, instant)
	_, commercial := c.signInBy(sandbox.OCMTokenURL, offlineForm+"cloud-services")
	_, gov := c.signInBy(sandbox.OCMGovTokenURL, offlineForm+"console-dot")
	c.want([]int{c.statusWith(sandbox.OCMGovURL, gov), c.statusWith(sandbox.OCMGovURL, commercial), c.statusWith(sandbox.OCMURL, gov)},
		[]int{200, 401, 401})
	wrongClient, _ := c.signInBy(sandbox.OCMGovTokenURL, offlineForm+"cloud-services")
	wrongPath, _ := c.signInBy(strings.Replace(sandbox.OCMGovTokenURL, "/realms", "/auth/realms", 1), offlineForm+"console-dot")
	c.want([]int{wrongClient, wrongPath}, []int{401, 404})
	c.wantRefusal(errOf(c.send(c.gov().ocm.Get(), must(c.organization().Get().Send()).Body().HREF(), "")), 404, "not found")
}

func TestGovCloudRequiresFIPSAndPrivateLinkAndNoBilling(t *testing.T) {
	c := start(t, instant)
	g := c.gov()
	c.want(g.policies()["sts_installer_trust_policy"].Details(), c.policies()["sts_installer_trust_policy"].Details())
	for _, q := range must(g.organization().QuotaCost().List().Parameter("fetchCloudAccounts", true).Send()).Items().Slice() {
		c.want(len(q.CloudAccounts()), 0)
	}
	p := g.classic().with(g.isolated())
	p.refuses(map[string]string{
		`{"fips": false}`: "fips",
		`{"api": null, "aws": {"private_link": false}}`:                                  "private_link",
		`{"aws": {"billing_account_id": "123456789012"}}`:                                "billing_account_id",
		`{"product": {"id": "osd"}}`:                                                     "not available",
		`{"region": {"id": "us-east-2"}}`:                                                "doesn't exist",
		`{"aws": {"sts": {"role_arn": "` + rolePrefix + `installer"}}}`:                  "Failed to assume role",
		`{"properties": {"rosa_creator_arn": "arn:aws:iam::123456789012:user/sandbox"}}`: "rosa_creator_arn",
	})
	c.wantRefusal(c.dedicated().try(`{"region": {"id": "us-gov-west-1"}}`), 400, "doesn't exist")

	check(c.FailNextInstall("OCM3999", "out of luck"))
	c.want(g.status(p.create(`{"name": "doomed"}`)).State(), "error")
	c.want(c.status(c.dedicated().create(`{"name": "spared"}`)).State(), "ready")
	c.want(g.status(p.create(`{}`)).State(), "ready")
	c.want(must(c.cm.Clusters().List().Send()).Total(), 1)
	must(c.Kubeconfig("demo"))
}

func TestAHostedClusterInGovCloud(t *testing.T) {
	g := start(t, instant).gov()
	id := product{g, g.localize(clusterBody(g.prepare(), g.isolated()))}.create(`{}`)
	g.want(g.status(id).State(), "ready")
	g.want(strings.Contains(string(must(g.send(g.ocm.Get(), cm+"/clusters/"+id, ""))), "arn:aws:"), false)
}

func TestAStoreWithoutGovCloudKeepsItsDataAndGainsThePreparedResources(t *testing.T) {
	c := start(t, instant)
	id := c.createCluster(c.prepare(), "{}")
	before := must(c.Inventory())

	path := filepath.Join(c.dir, "store.json")
	var stored struct {
		Version int `json:"version"`
		Data    struct {
			AWS, OCM    map[string]json.RawMessage
			Azure, Kube json.RawMessage
		} `json:"data"`
	}
	check(json.Unmarshal(must(os.ReadFile(path)), &stored))
	delete(stored.Data.AWS, "Users")
	delete(stored.Data.OCM, "OSDQuota")
	check(os.WriteFile(path, must(json.Marshal(stored)), 0o600))

	c.want(must(c.Inventory()), before)
	c.want(c.status(id).CurrentCompute(), 2)
	check(c.ccs(c.createAccessKey("osdCcsAdmin")).try(`{"name": "new"}`))
}
