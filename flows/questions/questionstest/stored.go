package questionstest

import (
	"encoding/json"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Elaborate is the spec of a ROSA HCP cluster with much that a new cluster is never asked for.
const Elaborate = `
apiVersion: shiftwiz/v1
kind: Cluster
name: pay
product: rosa-hcp
region: us-east-2
version: "4.19"
tags: {team: payments}
network:
  proxy: {http: "http://b%40b:hunter2@proxy.example.org:3128", noProxy: [.example.org], trustBundleFile: /etc/pay/ca.pem}
ingress:
  - {name: internal, visibility: Private, domain: internal.example.org, routeSelector: type=internal, replicas: 3}
pools:
  - {name: main}
  - {name: gpu, machineType: g5.xlarge, diskGiB: 200, minReplicas: 1, maxReplicas: 4, labels: {tier: gpu}, taints: ["gpu=true:NoSchedule"]}
  - {name: spare, replicas: 0}
identityProviders:
  - {name: staff, htpasswd: {users: [{name: admin}, {name: ci, password: {env: CI_PASSWORD}}]}}
  - {name: hub, github: {clientID: abc, clientSecret: {file: /etc/pay/hub}, organizations: [example]}}
  - name: sso
    openid: {clientID: def, clientSecret: {env: SSO}, issuer: "https://sso.example.org", claims: {email: [mail]},
      extraAuthorizeParameters: {prompt: login}}
groups: {cluster-admins: [admin], dedicated-admins: ["cn=ops,dc=example", ci]}
`

// Stored is the ready run of a valid spec, as a journal would return it.
func Stored(text string) questions.Stored {
	file, err := spec.Load("stored.yaml", strings.NewReader(text), "")
	if err != nil {
		panic(err)
	}
	var run questions.Stored
	encoded, err := json.Marshal(file.Spec)
	if err == nil {
		err = json.Unmarshal(encoded, &run.Typed)
	}
	if err != nil {
		panic(err)
	}
	run.Resolved = run.Typed.WithDefaults()
	run.Resolved.Version = "4.19.9"
	if run.Typed.Offering().OnAzure() {
		run.Target.AzureSubscription = "00000000-0000-4000-8000-000000000001"
	} else if run.Typed.OwnAccount() {
		run.Target.AWSAccount = "123456789012"
	}
	return run
}
