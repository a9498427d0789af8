//go:build conformance

package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	versionTag = "rosa_openshift_version"

	earlierDocument = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "ec2:DescribeRegions", "Resource": "*"}]}`
)

func classicRoles(region, version string) string {
	return fmt.Sprintf(roleConfig, "rosa-classic", region, version, "Managed")
}

func TestDestroyKeepsClassicPoliciesThatOtherRolesUse(t *testing.T) {
	t.Parallel()
	ocm, aws := newFakeOCM(t), startMoto(t, recordedRegion)
	awsURL, ocmURL := aws.proxied(), serve(t, ocm)
	before, creator, other := ocm.with(aws), newROSA(t, awsURL, ocmURL), newROSA(t, awsURL, ocmURL)

	creator.apply(classicRoles(recordedRegion, recordedVersion))
	created := aws.policies()
	other.apply(strings.NewReplacer("name: demo", "name: other", "operatorPrefix: demo", "operatorPrefix: other").
		Replace(classicRoles(recordedRegion, recordedVersion)))
	same(t, "the policies after the second run", aws.policies(), created)
	othersRoles := func() []role {
		return slices.DeleteFunc(aws.roles(), func(r role) bool { return r.Tags["shiftwiz-name"] != "other" })
	}
	roles, shared := othersRoles(), slices.DeleteFunc(created, func(p policy) bool { return p.Tags["operator_name"] == "" })
	same(t, "the number of the other's roles, and of operator policies", []int{len(roles), len(shared)}, []int{6, 6})

	if next := creator.destroyKeeping("demo"); !strings.Contains(next.Reason, "kept") {
		t.Errorf("the destroy reported %q, want it to report kept resources", next.Reason)
	}
	same(t, "the policies after the creator's destroy", aws.policies(), shared)
	same(t, "the other's roles after the creator's destroy", othersRoles(), roles)

	other.destroy("other")
	same(t, "the policies after the other's destroy", aws.policies(), shared)
	creator.destroy("demo")
	same(t, "after the creator's second destroy", ocm.with(aws), before)
}

func TestUpgradedClassicRolesMatchTheRosaCLI(t *testing.T) {
	t.Parallel()
	ocm, aws := newFakeOCM(t), startMoto(t, recordedRegion)
	before, shiftwiz := ocm.with(aws), newROSA(t, aws.proxied(), serve(t, ocm))
	earlier := realTemplates(t)
	for _, id := range classicTemplates {
		earlier[id] = earlierDocument
	}
	ocm.setTemplates(earlier)
	shiftwiz.apply(classicRoles(recordedRegion, "4.18"))
	wantVersions := map[string]string{}
	for _, p := range aws.policies() {
		same(t, "the first tag of "+p.Name, p.Tags[versionTag], "4.18")
		wantVersions[p.Name] = "v2"
	}
	// One policy has all five versions that IAM allows.
	full := aws.policies()[0]
	for range 4 {
		_, err := aws.iam.CreatePolicyVersion(t.Context(),
			&iam.CreatePolicyVersionInput{PolicyArn: &full.arn, PolicyDocument: new(earlierDocument)})
		must(t, err)
	}
	wantVersions[full.Name] = "v6"

	ocm.setTemplates(realTemplates(t))
	shiftwiz.apply(classicRoles(recordedRegion, recordedVersion))
	got, versions := ocm.with(aws), map[string]string{}
	for _, p := range got.Policies {
		versions[p.Name] = p.version
	}
	same(t, "the default versions", versions, wantVersions)
	sameAsRosaCLI(t, got, rosaResult(t, classicResult, recordedRegion, recordedVersion))

	shiftwiz.destroy("demo")
	same(t, "after the destroy", ocm.with(aws), before)
}

func TestClassicRolesInGovCloudMatchTheRosaCLI(t *testing.T) {
	t.Parallel()
	const region = "us-gov-west-1"
	ocm, aws := newFakeOCM(t), startMoto(t, region)
	before, shiftwiz := ocm.with(aws), newROSAWith(t, aws.url, govAccess(ocm))
	recorded := string(encoded(t, rosaResult(t, classicResult, region, recordedVersion)))
	moved := strings.NewReplacer("arn:aws:", "arn:aws-us-gov:", "765374464689", sandbox.GovJumpAccount).Replace(recorded)

	shiftwiz.apply(classicRoles(region, recordedVersion))
	sameAsRosaCLI(t, ocm.with(aws), parseAccount(t, []byte(moved)))
	shiftwiz.destroy("demo")
	same(t, "after the destroy", ocm.with(aws), before)
}
