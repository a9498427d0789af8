//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
)

const clusterOnMoto = `
apiVersion: shiftwiz/v1
kind: Cluster
name: demo
product: rosa-hcp
region: us-east-2
tags: {team: payments}
network: {multiAZ: %t}
`

type zone struct{ name, private, public string }

var threeZones = []zone{
	{"us-east-2a", "10.0.0.0/18", "10.0.192.0/20"},
	{"us-east-2b", "10.0.64.0/18", "10.0.208.0/20"},
	{"us-east-2c", "10.0.128.0/18", "10.0.224.0/20"},
}

func TestVPCIsCreatedAndDeleted(t *testing.T) {
	t.Parallel()
	for name, zones := range map[string][]zone{"one zone": threeZones[:1], "three zones": threeZones} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ocm, aws := newFakeOCM(t), startMoto(t, "us-east-2")
			aws.addAccountWideRoles()
			networkBefore, accountBefore := aws.network(), aws.account()
			shiftwiz, cluster := newROSA(t, aws.proxied(), serve(t, ocm)), fmt.Sprintf(clusterOnMoto, len(zones) > 1)

			// The cluster depends on all other resources, so they all exist when it is rejected.
			shiftwiz.applyFailing(cluster, clusterRefusal)
			got, want := aws.network(), wantedVPC(zones)
			for key, r := range got {
				if want[key].Tags != nil {
					dropOwnTags(t, r.Tags, "demo")
				}
			}
			t.Logf("%d resources wanted", len(want))
			maps.Copy(want, networkBefore)
			same(t, "the network", got, want)

			for _, change := range shiftwiz.plan(cluster).Changes {
				switch kind, _, _ := strings.Cut(change.Resource, "/"); kind {
				case "cluster", "node-pool", "ingress":
				default:
					t.Errorf("a second plan would %s %s", change.Action, change.Resource)
				}
			}

			// The config in fakeOCM has no creation time, so a recovery cannot tell who owns it.
			shiftwiz.runner.Adopt = ocm.oidcConfigs()[0].ID
			shiftwiz.recovered(cluster).destroy("demo")
			same(t, "the network after the destroy", aws.network(), networkBefore)
			same(t, "the account after the destroy", aws.account(), accountBefore)
			same(t, "the OIDC configs after the destroy", ocm.oidcConfigs(), nil)
		})
	}
}

// addAccountWideRoles adds the two roles that a destroy intentionally keeps. moto would also misname
// the service-linked role, so that later plans could not find it.
func (m moto) addAccountWideRoles() {
	for _, name := range []string{"AWSServiceRoleForElasticLoadBalancing", "ManagedOpenShift-OCM-Role-12345678"} {
		_, err := m.iam.CreateRole(m.t.Context(), &iam.CreateRoleInput{RoleName: &name, AssumeRolePolicyDocument: new("{}")})
		must(m.t, err)
	}
}

// wantedVPC returns the expected network, with the tags that `rosa create network` sets and the spec's tags.
func wantedVPC(zones []zone) network {
	const vpc, cidr, anywhere = "vpc demo", "10.0.0.0/16", "0.0.0.0/0"
	type facts = map[string]string
	// EC2 creates these two automatically.
	want := network{
		"main table of " + vpc:    {VPC: vpc, Facts: facts{cidr: "local"}},
		"default group of " + vpc: {VPC: vpc},
	}
	add := func(kind, name string, r resource) (key string) {
		all := tags{"Name": name, "service": "ROSA", "rosa_managed_policies": "true", "rosa_hcp_policies": "true", "team": "payments"}
		maps.Copy(all, r.Tags)
		r.Tags, key = all, kind+" "+name
		want[key] = r
		return key
	}
	add("vpc", "demo", resource{Facts: facts{"cidr": cidr, "dns": "on", "hostnames": "on"}})
	gateway := add("gateway", "demo", resource{VPC: vpc})
	var publicSubnets, privateTables []string
	for _, z := range zones {
		public := add("subnet", "demo-public-"+z.name,
			resource{VPC: vpc, Tags: tags{"kubernetes.io/role/elb": "1"}, Facts: facts{"zone": z.name, "cidr": z.public}})
		private := add("subnet", "demo-private-"+z.name,
			resource{VPC: vpc, Tags: tags{"kubernetes.io/role/internal-elb": "1"}, Facts: facts{"zone": z.name, "cidr": z.private}})
		address := add("address", "demo-"+z.name, resource{})
		nat := add("nat", "demo-"+z.name, resource{VPC: vpc, Facts: facts{"subnet": public, "address": address}})
		table := add("table", "demo-private-"+z.name,
			resource{VPC: vpc, Facts: facts{cidr: "local", anywhere: nat}, Links: []string{private}})
		publicSubnets, privateTables = append(publicSubnets, public), append(privateTables, table)
	}
	add("table", "demo-public", resource{VPC: vpc, Facts: facts{cidr: "local", anywhere: gateway}, Links: publicSubnets})
	add("endpoint", "demo",
		resource{VPC: vpc, Facts: facts{"service": "com.amazonaws.us-east-2.s3", "type": "Gateway"}, Links: privateTables})
	return want
}
