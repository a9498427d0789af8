//go:build conformance

package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/flows/export/hcl"
)

const inExistingSubnets = `api: {visibility: Private}
network: {subnets: [%s]}
pools: [{name: workers}, {name: batch, replicas: 4}]
roles:
  existing:
    installerRoleARN: arn:aws:iam::123456789012:role/teams/wide-HCP-ROSA-Installer-Role
    supportRoleARN: arn:aws:iam::123456789012:role/teams/wide-HCP-ROSA-Support-Role
    workerRoleARN: arn:aws:iam::123456789012:role/teams/wide-HCP-ROSA-Worker-Role
    oidcID: 2abcdefghijklmnopqrstuvwxyz01234
    operatorPrefix: wide
`

// addClusterInSubnets exports a spec that names existing subnets, so the module must look up their zones and CIDR.
func addClusterInSubnets(t *testing.T, batch *tofuBatch, aws moto) (check func()) {
	type pool struct {
		Name     string
		Replicas int
		Subnet   string `json:"subnet_id"`
	}
	type sent struct {
		Zones    []string
		CIDR     string
		Replicas int
		Pools    []pool
	}
	want := sent{CIDR: "10.0.0.0/16", Replicas: 3}
	var subnets []string
	for i, z := range threeZones {
		byName := []types.Filter{{Name: new("tag:Name"), Values: []string{"wide-private-" + z.name}}}
		found, err := aws.ec2.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{Filters: byName})
		must(t, err)
		subnets, want.Zones = append(subnets, *found.Subnets[0].SubnetId), append(want.Zones, z.name)
		want.Pools = append(want.Pools, pool{fmt.Sprint("batch-", i), []int{2, 1, 1}[i], subnets[i]})
	}
	yaml := specOf("Cluster", "tenant", "rosa-hcp", motoRegion) + fmt.Sprintf(inExistingSubnets, strings.Join(subnets, ", "))
	bundle, err := hcl.Render(offlineSubject(t, yaml))
	must(t, err)
	batch.onMoto("tenant", readModule(t, bundle.Files), aws, newAnswers(t, oidcConfig{}))
	batch.expose("tenant", `[for c in [module.rhcs_cluster_rosa_hcp_this.arguments] :
		{ zones = c.availability_zones, cidr = c.machine_cidr, replicas = c.replicas,
			pools = module.rhcs_hcp_machine_pool_batch[*].arguments }][0]`)
	return func() { same(t, "the arguments that the module passes to rhcs", exposed[sent](batch, "tenant"), want) }
}
