//go:build conformance

package conformance

const (
	additionalProfile = `
  - name: internal
    visibility: Private
    domain: internal.example.org
    routeSelector: type=internal
    namespaceSelector: team in (a, b)
    replicas: 3
    certificateSecret: internal-tls
`
	proxyWithPassword = `  proxy:
    http: http://user:p%40ss-word@proxy.example.org:3128
    https: http://user:p%40ss-word@proxy.example.org:3128
    noProxy: [.example.org, 10.9.0.0/16]
    trustBundleFile: AUTHORITY
`
	additionalPools = `
  - name: batch
    machineType: m5.2xlarge
    replicas: 3
    labels: {tier: batch, example.org/release: "1.10"}
    taints: ["dedicated=batch:NoSchedule", "spot:PreferNoSchedule"]
` + sparePool

	hcpInThreeZones = `
apiVersion: shiftwiz/v1
kind: Cluster
name: wide
product: rosa-hcp
region: us-east-2
version: 4.19.12
channel: stable
tags: {team: payments, cost/centre: "no", release: "1.10"}
roles: {path: /teams/, externalID: agreed-with-red-hat, permissionsBoundary: %q, oidc: {type: Unmanaged}}
aws: {accountID: "123456789012", billingAccount: "123456789012", metadataTokens: Optional}
network: {multiAZ: true, cidr: 10.40.0.0/16, podCIDR: 10.64.0.0/14, serviceCIDR: 172.28.0.0/16, hostPrefix: 24}
ingress:` + additionalProfile + `pools:
  - {name: main, replicas: 6, diskGiB: 200}` + additionalPools

	classicInThreeZones = `
apiVersion: shiftwiz/v1
kind: Cluster
name: wide
product: rosa-classic
region: us-east-2
domain: wide
deleteProtection: true
tags: {team: payments}
roles: {path: /teams/, externalID: agreed-with-red-hat, oidc: {type: Unmanaged}}
network: {multiAZ: true}
ingress:
  - {name: default, visibility: Private}` + additionalProfile + `pools:
  - {name: main, replicas: 6, labels: {tier: base}}` + additionalPools

	osdWithEverySetting = `
apiVersion: shiftwiz/v1
kind: Cluster
name: dedicated
product: osd
region: us-east-2
domain: dedicated
tags: {team: payments}
aws: {ccs: true, privateLink: true}
api: {visibility: Private}
ingress:
  - {name: default, visibility: Private, routeSelector: type!=staff}` + additionalProfile + `network:
  subnets: [subnet-0a000000000000001, subnet-0a000000000000002, subnet-0a000000000000003]
` + proxyWithPassword + `pools:
  - {name: worker, minReplicas: 3, maxReplicas: 6, securityGroups: [sg-0c000000000000001]}` + additionalPools

	existingHCPRoles = `
roles:
  existing:
    installerRoleARN: arn:aws:iam::123456789012:role/demo-HCP-ROSA-Installer-Role
    supportRoleARN: arn:aws:iam::123456789012:role/demo-HCP-ROSA-Support-Role
    workerRoleARN: arn:aws:iam::123456789012:role/demo-HCP-ROSA-Worker-Role
    oidcID: %q
    operatorPrefix: demo
`
	existingClassicRoles = `
roles:
  existing:
    installerRoleARN: arn:aws:iam::123456789012:role/old-Installer-Role
    supportRoleARN: arn:aws:iam::123456789012:role/old-Support-Role
    workerRoleARN: arn:aws:iam::123456789012:role/old-Worker-Role
    controlPlaneRoleARN: arn:aws:iam::123456789012:role/old-ControlPlane-Role
    oidcID: %q
    operatorPrefix: old
`

	sharedGroup   = "/subscriptions/" + sandboxSubscription + "/resourceGroups/rg-network"
	sharedNetwork = sharedGroup + "/providers/Microsoft.Network"

	aroInExistingSubnets = `
apiVersion: shiftwiz/v1
kind: Cluster
name: shared
product: aro
region: eastus
version: 4.19.20
domain: shared.corp.example.org
api: {visibility: Private}
azure:
  resourceGroup: rg-network
  controlPlaneSubnet: ` + sharedNetwork + `/virtualNetworks/vnet-shared/subnets/control-plane
  workerSubnet: ` + sharedNetwork + `/virtualNetworks/vnet-shared/subnets/workers
  dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}
`
	aroWithARouteTable = `
apiVersion: shiftwiz/v1
kind: Cluster
name: routed
product: aro
region: eastus
domain: routed
tags: {team: "${payments}", release: "1.10", note: "a \"quoted\" %{word}"}
api: {visibility: Private}
azure: {outboundType: UserDefinedRouting, routeTable: rt-routed, preconfiguredNSG: true}
`
	aroInMixedSubnets = `
apiVersion: shiftwiz/v1
kind: Cluster
name: mixed
product: aro
region: eastus
ingress:
  - {name: default, replicas: 3, routeSelector: type notin (internal)}` + additionalProfile + `azure:
  controlPlaneSubnet: ` + sharedNetwork + `/virtualNetworks/vnet-shared/subnets/control-plane-2
  workerSubnet: 10.30.8.0/23
`
	aroWithExistingRouteTable = `
apiVersion: shiftwiz/v1
kind: Cluster
name: egress
product: aro
region: eastus
azure: {routeTable: ` + sharedNetwork + `/routeTables/rt-egress}
`
)
