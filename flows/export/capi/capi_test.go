package capi_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/capi"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func TestANewClusterRefersToItsRolesAndNetwork(t *testing.T) {
	o := render(t, offline("demo", `
version: 4.20.3
domain: shop
fips: true
tags: {release: "1.10", live: "no"}
aws: {billingAccount: "012345678901", etcdKMSKeyARN: `+key+`}
network: {cidr: 10.8.0.0/21, zones: [us-east-2b], podCIDR: 10.64.0.0/14, serviceCIDR: 172.31.0.0/16, hostPrefix: 24}
roles: {accountPrefix: acct, operatorPrefix: o-1, path: /team/, externalID: "1234", permissionsBoundary: "arn:aws:iam::aws:policy/b"}
pools: [{name: main, machineType: m6i.xlarge, diskGiB: 200, replicas: 5, labels: {tier: "no"}}]`))
	o.hasObjects("ROSARoleConfig/demo", "ROSANetwork/demo", "ROSAControlPlane/demo", "ROSACluster/demo",
		"ROSAMachinePool/demo-workers", "MachinePool/demo-workers", "Cluster/demo")
	o.has("ROSARoleConfig/demo", `oidcProviderType: Managed, `+
		`operatorRoleConfig: {prefix: o-1, permissionsBoundaryARN: "arn:aws:iam::aws:policy/b"},
		accountRoleConfig: {prefix: acct, version: 4.20.3, path: /team/, trustPolicyExternalID: "1234", `+
		`permissionsBoundaryARN: "arn:aws:iam::aws:policy/b"}`)
	o.has("ROSANetwork/demo", `stackName: demo, region: us-east-2, cidrBlock: 10.8.0.0/21, availabilityZones: [us-east-2b], `+
		`stackTags: {release: "1.10", live: "no"}`)
	o.has("ROSAControlPlane/demo", `rosaClusterName: demo, domainPrefix: shop, region: us-east-2, version: 4.20.3, `+
		`billingAccount: "012345678901",
		endpointAccess: Public, fips: Enabled, etcdEncryptionKMSARN: "`+key+`", rosaRoleConfigRef: {name: demo}, `+
		`rosaNetworkRef: {name: demo},
		network: {machineCIDR: 10.8.0.0/21, podCIDR: 10.64.0.0/14, serviceCIDR: 172.31.0.0/16, hostPrefix: 24},
		defaultMachinePoolSpec: {instanceType: m6i.xlarge, volumeSize: 200}, additionalTags: {release: "1.10", live: "no"}`)
	o.has("ROSAMachinePool/demo-workers", `nodePoolName: workers, instanceType: m6i.xlarge, labels: {tier: "no"}, autoscaling: null`)
	o.has("MachinePool/demo-workers", `clusterName: demo, replicas: 5, template: {spec: {clusterName: demo, bootstrap: {dataSecretName: ""},
		infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSAMachinePool, name: demo-workers}}}`)
	o.has("Cluster/demo", `infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSACluster, name: demo},
		controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: ROSAControlPlane, name: demo}`)
	o.notes("tags", "pools[0].name", "aws.metadataTokens")
}

func TestPoolsAreSpreadOverTheirZones(t *testing.T) {
	o := render(t, offline("demo", settled+`
network: {zones: [us-east-2c, us-east-2a, us-east-2b]}
pools:
  - {name: main, minReplicas: 3, maxReplicas: 9}
  - {name: db, replicas: 1, zones: [us-east-2c, us-east-2b], diskGiB: 75, taints: ["only=db:NoSchedule"]}`))
	o.has("ROSAControlPlane/demo", "defaultMachinePoolSpec: {instanceType: m5.xlarge, autoscaling: {minReplicas: 3, maxReplicas: 9}}")
	o.has("ROSAMachinePool/demo-workers-2", "nodePoolName: workers-2, autoscaling: {minReplicas: 1, maxReplicas: 3}, "+
		"availabilityZone: null")
	o.has("MachinePool/demo-workers-2", "replicas: null")
	o.has("ROSAMachinePool/demo-db-0", "availabilityZone: us-east-2b, volumeSize: 76, taints: [{key: only, value: db, effect: NoSchedule}]")
	o.has("MachinePool/demo-db-0", "replicas: 1")
	o.has("MachinePool/demo-db-1", "replicas: 0")
	o.notes("pools[0].name", "pools[1].zones", "pools[1].diskGiB", "aws.metadataTokens")

	o = render(t, offline("demo", settled+"pools: [{name: main}, {name: db, zones: [us-east-2c]}]"))
	o.has("ROSANetwork/demo", "availabilityZones: [us-east-2c]")
	render(t, offline("demo", settled+"network: {multiAZ: true}")).has("ROSANetwork/demo", "availabilityZoneCount: 3")
}

func TestExistingRolesAndSubnetsAreOnlyReferenced(t *testing.T) {
	o := render(t, offline("demo", settled+oneSubnet+"api: {visibility: Private}\n"+
		"roles: {existing: {"+accountRoles+`, externalID: x1, operatorPrefix: twenty-characters-op}}
pools: [{name: a, securityGroups: [sg-0000000a]}, {name: b, securityGroups: [sg-0000000b]}]`))
	o.hasObjects("ROSAControlPlane/demo", "ROSACluster/demo", "ROSAMachinePool/demo-workers", "MachinePool/demo-workers",
		"ROSAMachinePool/demo-b", "MachinePool/demo-b", "Cluster/demo")
	o.has("ROSAControlPlane/demo", accountRoles+", trustPolicyExternalID: x1, endpointAccess: Private, "+
		"subnets: [subnet-0a000000000000001], availabilityZones: [us-east-2a]")
	const cut = "arn:aws:iam::123456789012:role/team/twenty-characters-op-openshift-cloud-network-config-controller-c"
	if got := decode[admitted](o.documents[0]).Spec.RolesRef["networkARN"]; got != cut {
		t.Errorf("the network operator's role is %s", got)
	}
	o.has("ROSAMachinePool/demo-workers", "additionalSecurityGroups: null")
	o.has("ROSAMachinePool/demo-b", "subnet: subnet-0a000000000000001, additionalSecurityGroups: [sg-0000000b]")
	o.notes("pools[0].name", "pools[0].securityGroups", "aws.metadataTokens")
}

func TestAClusterFindsItsRoleConfigsExport(t *testing.T) {
	roles := render(t, flowtest.Must(export.Offline(load("RoleConfig", "sec", "version: 4.20.3\nroles: {oidc: {type: Managed, id: abc}}"))))
	roles.hasObjects("ROSARoleConfig/sec")
	roles.has("ROSARoleConfig/sec", "oidcProviderType: Unmanaged, operatorRoleConfig: {prefix: sec, oidcID: abc}")
	roles.notes("region")

	cluster := render(t, offline("demo", settled+oneSubnet+"roles: {ref: sec}"))
	cluster.hasObjects("ROSAControlPlane/demo", "ROSACluster/demo", "ROSAMachinePool/demo-workers", "MachinePool/demo-workers",
		"Cluster/demo")
	cluster.has("ROSAControlPlane/demo", "rosaRoleConfigRef: {name: sec}")
	cluster.notes("roles.ref", "aws.metadataTokens")
}

func TestSimilarNamesShareNoPrefixAndNoPool(t *testing.T) {
	var seen []string
	for _, end := range []string{"dev", "dew", "prd"} {
		o := render(t, offline(strings.Repeat("payments-", 5)+"region"+end, settled+"pools: [{name: a}, {name: fifteen-letters}]"))
		o.notes("roles.accountPrefix", "roles.operatorPrefix", "pools[0].name", "aws.metadataTokens")
		prefix := decode[admitted](o.documents[0]).Spec.OperatorRoleConfig.Prefix
		if !strings.Contains(o.Notes[1], prefix+" replaces") {
			t.Errorf("%q does not name %s", o.Notes[1], prefix)
		}
		for _, name := range append(o.names(), prefix) {
			if slices.Contains(seen, name) {
				t.Errorf("two clusters have %s", name)
			}
			seen = append(seen, name)
		}
	}
}

func TestEveryKeyAtFaultIsNamedAtOnce(t *testing.T) {
	govCloudKey := strings.NewReplacer("us-east-2", "us-gov-west-1", ":aws:", ":aws-us-gov:").Replace(key)
	for _, c := range []struct{ spec, keys string }{
		{"", "version aws.billingAccount"},
		{"version: '4.20'\nnetwork: {subnets: [subnet-0a000000000000001]}\nroles: {accountPrefix: longer, operatorPrefix: A_b, " +
			"externalID: a+b, oidc: {type: Unmanaged}}\npools: [{name: a}, {name: b}]",
			"version aws.billingAccount roles.accountPrefix roles.operatorPrefix roles.externalID roles.oidc.id network.cidr " +
				"network.zones"},
		{"version: 4.20.03\nregion: us-gov-west-1\naws: {etcdKMSKeyARN: " + govCloudKey + "}", "version"},
		{settled + "roles: {accountPrefix: payments}", "roles.accountPrefix"},
		{settled + "network: {cidr: 10.0.0.0/22}", "network.cidr"},
		{settled + "network: {multiAZ: true}\npools: [{name: a}, {name: b, zones: [us-east-2c]}]", "network.zones"},
		{settled + "roles: {existing: {" + accountRoles +
			", externalID: a_b, operatorRoles: [{namespace: a, name: b, arn: 'arn:aws:iam::123456789012:role/o'}]}}",
			"roles.existing.externalID roles.existing.operatorRoles"},
	} {
		b, err := capi.Render(offline("payments", c.spec))
		problems, _ := errors.AsType[spec.Problems](err)
		var keys []string
		for _, p := range problems {
			if keys = append(keys, p.Path); p.Fix == "" {
				t.Errorf("%s does not say how to fix it", p)
			}
		}
		if strings.Join(keys, " ") != c.keys || len(b.Files) > 0 {
			t.Errorf("%s\ngives %d files and %v\nwant problems at %s", c.spec, len(b.Files), err, c.keys)
		}
	}
}

func TestUnsupportedKeysAreNotedWithoutSecrets(t *testing.T) {
	s := offline("demo", `
version: 4.20.3
deleteProtection: true
aws: {accountID: "123456789012", billingAccount: "123456789012", kmsKeyARN: `+key+`, metadataTokens: Optional}
api: {visibility: Private}
ingress: [{name: inner, domain: inner.example.org}, {name: default, visibility: Public}]
network: {proxy: {http: "http://someone:hunter2@proxy.example.org:3128"}}
identityProviders: [{name: local, htpasswd: {users: [{name: ann, password: {env: ANN_PASSWORD}}]}}]
groups: {cluster-admins: [ann]}`)
	// Only a cluster that exists can have such tags.
	s.Spec.Tags = map[string]string{"équipe": "a", "place": "Zürich", "team": "b"}
	s.Typed.Tags = s.Spec.Tags
	o := render(t, s)
	o.notes("tags", "network", "tags.place", "tags.équipe", "aws.accountID", "deleteProtection", "ingress[0]", "ingress[1].visibility",
		"network.proxy", "aws.kmsKeyARN", "aws.metadataTokens", "identityProviders", "groups")
	o.has("ROSAControlPlane/demo", "additionalTags: {team: b}")
	if strings.Contains(o.Text(), "hunter2") {
		t.Errorf("the proxy's password shows in:\n%s", o.Text())
	}
}
