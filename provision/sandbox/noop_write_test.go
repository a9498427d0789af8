package sandbox_test

import (
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func TestAWriteThatChangesNothingStillReportsWhetherTheResourceExists(t *testing.T) {
	simulated(t, instant, func(c *client) {
		pools := cm + "/clusters/" + c.createCluster(c.prepare(), "{}") + "/node_pools/"
		before := must(c.send(c.ocm.Get(), pools+"workers", ""))
		vpc := must(c.ec2.CreateVpc(c.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc.VpcId
		c.lag(sandbox.Fault{}, longestLag)
		must(c.ec2.DeleteVpc(c.Context(), &ec2.DeleteVpcInput{VpcId: vpc}))

		untag := func(role string) error {
			return errOf(c.iam.UntagRole(c.Context(), &iam.UntagRoleInput{RoleName: &role, TagKeys: []string{"absent"}}))
		}
		check(untag("installer"))
		c.wantCode(untag("absent"), "NoSuchEntity")
		c.wantCode(errOf(c.ec2.CreateTags(c.Context(),
			&ec2.CreateTagsInput{Resources: []string{*vpc}, Tags: []ec2types.Tag{{Key: new("a"), Value: new("b")}}})),
			"InvalidVpcID.NotFound")
		c.want(string(must(c.send(c.ocm.Patch(), pools+"workers", "{}"))), string(before))
		c.wantRefusal(errOf(c.send(c.ocm.Patch(), pools+"absent", "{}")), http.StatusNotFound, "not found")

		_, endpoint, _ := sandbox.AzureEndpoints(publicCloud)
		for _, id := range []string{sharedVNet, sharedVNet + "/subnets/workers", inNetwork + "/routeTables/rt-egress"} {
			c.want(c.azure().request(armAudience, "PUT", endpoint+id+"?api-version=2023-11-01", "{}", "If-None-Match", "*").outcome(),
				"PreconditionFailed")
		}
	})
}
