package schema_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// full returns valid specs that together use every key.
func full() []string {
	const (
		head  = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\n"
		iam   = "arn:aws:iam::123456789012:"
		key   = "arn:aws:kms:us-east-2:123456789012:key/00000000-0000-4000-8000-000000000001"
		guid  = "00000000-0000-4000-8000-00000000000A"
		group = "/subscriptions/" + guid + "/resourcegroups/RG/providers/"
		login = "clientID: app, clientSecret: {env: SECRET}"
		roles = "installerRoleARN: '" + iam + "role/a', supportRoleARN: '" + iam + "role/b', workerRoleARN: '" + iam +
			"role/c', oidcID: abc"
	)
	return []string{onAWS + `version: 4.20.1
channel: eus
domain: prefix
tags: {team: a}
expiresAfter: 72h
manual: [iam, network]
fips: true
deleteProtection: true
api: {visibility: Private}
ingress: [{name: b, visibility: Private, domain: b.example.org, routeSelector: a=b, namespaceSelector: c=d,
  replicas: 2, certificateSecret: tls}]
network:
  {cidr: 10.0.0.0/16, podCIDR: 10.128.0.0/14, serviceCIDR: 172.30.0.0/16, hostPrefix: 24, multiAZ: false,
  zones: [us-east-2a], subnets: [subnet-0a000000],
  proxy: {http: 'http://u:p@example.org', https: 'https://example.org', noProxy: [.example.org], trustBundleFile: ca.pem}}
pools:
  - {name: a, machineType: m5.xlarge, replicas: 2, diskGiB: 300, labels: {a: b}, securityGroups: [sg-0a000000]}
  - {name: b, minReplicas: 1, maxReplicas: 3, zones: [us-east-2a], taints: [{key: a, value: b, effect: NoSchedule}]}
  - {name: c, replicas: 1}
roles: {accountPrefix: a, operatorPrefix: b, path: /a/, permissionsBoundary: '` + iam + `policy/b',
  externalID: ab, oidc: {type: Unmanaged, id: abc}}
aws: {accountID: '123456789012', billingAccount: '123456789012', privateLink: true, metadataTokens: Optional,
  kmsKeyARN: '` + key + `', etcdKMSKeyARN: '` + key + `'}
groups: {cluster-admins: [me]}
identityProviders:
  - {name: a, mappingMethod: add, htpasswd: {users: [{name: me, password: {file: password}},
      {name: you, password: {awsSecret: a/b, key: c}}, {name: they, password: {keyVault: 'https://abc.vault.azure.net/secrets/a'}}]}}
  - {name: b, github: {` + login + `, organizations: [a], hostname: example.org, caFile: ca.pem}}
  - {name: c, github: {` + login + `, teams: [a/b]}}
  - {name: d, gitlab: {` + login + `, url: 'https://example.org', caFile: ca.pem}}
  - {name: e, google: {` + login + `, hostedDomain: example.org}}
  - {name: f, ldap: {url: 'ldap://example.org', insecure: true, attributes: {id: [a], email: [a], name: [a], preferredUsername: [a]}}}
  - {name: g, ldap: {url: 'ldaps://example.org', bindDN: cn=a, bindPassword: {env: A}, caFile: ca.pem}}
  - {name: h, openid: {` + login + `, issuer: 'https://example.org', extraScopes: [a], extraAuthorizeParameters: {a: b}, caFile: ca.pem,
      claims: {email: [a], name: [a], preferredUsername: [a], groups: [a]}}}
`,
		onAWS + "roles: {ref: shared}",
		onAWS + "roles: {existing: {" + roles + ", operatorRoles: [{namespace: a, name: b, arn: '" + iam + "role/d'}]}}",
		head + "product: rosa-classic\nregion: us-east-2\n" +
			"pools: [{name: a-name-too-long-for-hcp, diskGiB: 300}, {name: b, minReplicas: 1, maxReplicas: 2}]\n" +
			"roles: {existing: {" + roles + ", controlPlaneRoleARN: '" + iam + "role/e', externalID: ab, operatorPrefix: a}}",
		head + "product: osd\nregion: us-east-2\naws: {ccs: true}",
		onAzure + `domain: aro.example.org
pools: [{name: a, machineType: Standard_D4s_v5, replicas: 3, diskGiB: 128}]
azure:
  {cloud: AzurePublicCloud, subscription: ` + guid + `, resourceGroup: A, managedResourceGroup: B, controlPlaneMachineType: Standard_D8s_v5,
  controlPlaneSubnet: 10.0.0.0/23, workerSubnet: ` + group + `microsoft.network/virtualnetworks/vnet/subnets/workers,
  outboundType: Loadbalancer, outboundIPs: 2,
  routeTable: ` + group + `Microsoft.Network/routeTables/a, diskEncryptionSet: ` + group + `MICROSOFT.COMPUTE/diskEncryptionSets/a,
  preconfiguredNSG: true, encryptionAtHost: true, pullSecret: {file: pull},
  servicePrincipal: {clientID: ` + guid + `, clientSecret: {env: A}},
  dnsZone: {name: Example.org, resourceGroup: C, subscription: ` + guid + `, private: true}}
`,
		onAzure + "azure: {routeTable: Egress}",
	}
}

// place is the position of a value in a document.
type place struct {
	path  string
	value any
	// set replaces the value.
	set func(any)
}

func places(path string, value any, set func(any)) []place {
	all := []place{{path, value, set}}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, places(strings.TrimPrefix(path+"."+key, "."), value[key], func(to any) { value[key] = to })...)
		}
	case []any:
		for i := range value {
			all = append(all, places(fmt.Sprintf("%s[%d]", path, i), value[i], func(to any) { value[i] = to })...)
		}
	}
	return all
}

// try changes each value of the full specs in turn, and passes the results of the loader and the schema to verify.
func try(changes func(place) []any, verify func(at place, to any, problems spec.Problems, refusal error)) {
	for _, text := range full() {
		document := data(text)
		for _, at := range places("", document, nil)[1:] {
			for _, to := range changes(at) {
				at.set(to)
				_, err := load(string(must(json.Marshal(document))))
				problems, _ := errors.AsType[spec.Problems](err)
				verify(at, to, problems, compiled().Validate(document))
			}
			at.set(at.value)
		}
	}
}

var indexes = regexp.MustCompile(`\[\d+]`)

func TestTheFullSpecsHaveEveryField(t *testing.T) {
	seen := map[string]bool{}
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		switch v = reflect.Indirect(v); v.Kind() {
		case reflect.Struct:
			for field, value := range v.Fields() {
				if name := v.Type().Name() + "." + field.Name; field.IsExported() {
					seen[name] = seen[name] || !value.IsZero()
					walk(value)
				}
			}
		case reflect.Slice:
			for _, item := range v.Seq2() {
				walk(item)
			}
		}
	}
	for _, text := range full() {
		walk(reflect.ValueOf(must(load(text)).Spec))
	}
	for name, set := range seen {
		if !set {
			t.Errorf("no full spec sets %s, so nothing compares its schema rule with Validate", name)
		}
	}
}

func TestSchemaPatternsAgreeWithValidate(t *testing.T) {
	// These values are parsed, not matched against a pattern. Tags have a format only on AWS.
	parsed := regexp.MustCompile(`(cidr|CIDR|Selector|Subnet|\.url|\.issuer|\.https?)$|^tags\.`)
	const junk = "!\t:"
	try(func(at place) []any {
		text, ok := at.value.(string)
		if !ok {
			return nil
		}
		return []any{junk, strings.ToUpper(text), strings.ToLower(text), text + "-", text + ".a", "1" + text, "a", "",
			strings.Repeat("a", 31)}
	}, func(at place, to any, problems spec.Problems, refusal error) {
		reported := slices.ContainsFunc(problems, func(p spec.Problem) bool { return p.Path == at.path })
		if len(problems) == 0 && refusal != nil {
			t.Errorf("%s: %q is valid: %v", at.path, to, refusal)
		} else if to == junk && reported && refusal == nil && !parsed.MatchString(at.path) {
			t.Errorf("%s: the schema accepts %q", at.path, to)
		}
	})
}

func TestSchemaRangesAreTheWidestThatValidateAccepts(t *testing.T) {
	// These record whether Validate and the schema accept each key and number, on any product and at any index.
	valid, passes := map[string]bool{}, map[string]bool{}
	try(func(at place) (edges []any) {
		if _, ok := at.value.(int); ok {
			for _, edge := range []int{0, 23, 26, 75, 500, 16384} {
				edges = append(edges, edge-1, edge, edge+1)
			}
		}
		return edges
	}, func(at place, to any, problems spec.Problems, refusal error) {
		key := fmt.Sprint(indexes.ReplaceAllString(at.path, ""), ": ", to)
		outside := slices.ContainsFunc(problems, func(p spec.Problem) bool {
			return p.Path == at.path && strings.Contains(p.Message, "out of range")
		})
		valid[key], passes[key] = valid[key] || !outside, refusal == nil
	})
	for key := range valid {
		if valid[key] != passes[key] {
			t.Errorf("%s: Validate accepts it: %t, and the schema: %t", key, valid[key], passes[key])
		}
	}
}

func TestRequiredAndUnknownKeysAgreeWithTheLoader(t *testing.T) {
	// Another key decides whether these are needed, or their parent may be empty.
	depends := regexp.MustCompile(`^azure\.|` +
		`\.(domain|etcdKMSKeyARN|m..Replicas|hostedDomain|bindDN|bindPassword|controlPlaneRoleARN|oidcID)$`)
	var dropped []string
	try(func(at place) (others []any) {
		if object, ok := at.value.(map[string]any); ok {
			dropped = append(slices.Sorted(maps.Keys(object)), "")
			for _, key := range dropped {
				other := maps.Clone(object)
				if delete(other, key); key == "" {
					other["unheard-of"] = "a"
				}
				others = append(others, other)
			}
		}
		return others
	}, func(at place, to any, problems spec.Problems, refusal error) {
		path := at.path + "." + dropped[0]
		dropped = dropped[1:]
		wanted := slices.ContainsFunc(problems, func(p spec.Problem) bool {
			return p.Message == "unknown key" || p.Path == path && p.Message == "is missing" && !depends.MatchString(path)
		})
		if len(problems) == 0 && refusal != nil || wanted && refusal == nil {
			t.Errorf("%s: %v: the loader says %v, and the schema %v", at.path, to, problems, refusal)
		}
	})
	lines := strings.SplitAfter(onAWS, "\n")
	for i := range len(lines) - 1 {
		if check(strings.Join(slices.Delete(slices.Clone(lines), i, i+1), "")) == nil {
			t.Errorf("the schema does not require %s", lines[i])
		}
	}
}
