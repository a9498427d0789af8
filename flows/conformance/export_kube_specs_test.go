//go:build conformance

package conformance

import "strings"

const offlineKeys = "version: 4.20.3\naws: {billingAccount: \"123456789012\"}\n"

// offlineSpecs set every value that a service would otherwise choose, so that Cluster API objects can be exported offline.
var offlineSpecs = map[string]string{
	"the least": specOf("Cluster", "a", "rosa-hcp", "us-east-2") + offlineKeys,
	"the longest names": specOf("Cluster", strings.Repeat("long-", 10)+"name", "rosa-hcp", "us-east-2") + offlineKeys +
		"domain: fifteen-letters\npools: [{name: main}, {name: fifteen-letters, replicas: 0}]\n",
	"a count of zones": specOf("Cluster", "no", "rosa-hcp", "us-east-2") + offlineKeys +
		"network: {multiAZ: true}\npools: [{name: a}, {name: \"on\"}]\n",
	"roles alone": specOf("RoleConfig", "security", "rosa-hcp", "us-east-2") + "version: 4.20.3\n",
	"an existing issuer": specOf("RoleConfig", "sec", "rosa-hcp", "us-east-2") +
		"version: 4.20.3\nroles: {oidc: {type: Unmanaged, id: \"0123\"}}\n",
	"every field": specOf("Cluster", "full", "rosa-hcp", "us-east-2") + `
version: 4.20.3
channel: eus
domain: shop
fips: true
tags: {release: "1.10", live: "no", "a:": "-"}
aws: {billingAccount: "123456789012", etcdKMSKeyARN: "arn:aws:kms:us-east-2:123456789012:key/11111111-2222-3333-4444-555555555555"}
roles:
  accountPrefix: acct
  operatorPrefix: o-1
  path: /team/
  externalID: "1234"
  permissionsBoundary: "arn:aws:iam::123456789012:policy/edge"
network: {cidr: 10.8.0.0/21, zones: [us-east-2a, us-east-2b, us-east-2c], hostPrefix: 24}
pools:
  - {name: main, minReplicas: 3, maxReplicas: 9, diskGiB: 75, labels: {tier: "no", blank: ""}}
  - {name: db, replicas: 1, zones: [us-east-2b, us-east-2c], diskGiB: 16384, taints: ["only=1.10:NoSchedule", "bare:NoExecute"]}
`,
	"existing roles and subnets": specOf("Cluster", "lean", "rosa-hcp", "us-east-2") + offlineKeys + `
api: {visibility: Private}
network: {cidr: 10.20.0.0/16, zones: [us-east-2a], subnets: [subnet-0a000000000000001]}
roles:
  existing:
    installerRoleARN: arn:aws:iam::123456789012:role/team/installer
    supportRoleARN: arn:aws:iam::123456789012:role/team/support
    workerRoleARN: arn:aws:iam::123456789012:role/team/worker
    oidcID: abc123
    externalID: a=b,c
    operatorPrefix: team
pools: [{name: a}, {name: b, securityGroups: [sg-0123456789abcdef0]}]
`,
}
