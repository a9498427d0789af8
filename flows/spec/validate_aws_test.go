package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func headOf(product string) string { return strings.Replace(head, "rosa-hcp", product, 1) }

// wantOneProblem checks that each text has exactly one problem, and that the problem does not reveal the secret MARK.
func wantOneProblem(t *testing.T, head string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		err := loadNew(head + text)
		problems, _ := errors.AsType[Problems](err)
		if len(problems) != 1 || !strings.Contains(err.Error(), want) || problems[0].Fix == "" || strings.Contains(err.Error(), "MARK") {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

const keyARN = "'arn:aws:kms:us-east-2:123456789012:key/00000000-0000-4000-8000-000000000000'"

func TestTheRulesOfROSAClassic(t *testing.T) {
	const arn = "'arn:aws:iam::123456789012:role/r'"
	wantOneProblem(t, headOf("rosa-classic"), map[string]string{
		"roles: {accountPrefix: a-HCP}": "roles.accountPrefix: ends in -HCP",
		"roles: {existing: {operatorPrefix: p, oidcID: x, installerRoleARN: " + arn + ", supportRoleARN: " + arn + ", workerRoleARN: " +
			arn + "}}": "controlPlaneRoleARN: is missing",

		"aws: {billingAccount: 123456789012}":  "aws.billingAccount: is not supported on ROSA classic, only on ROSA HCP",
		"aws: {etcdKMSKeyARN: " + keyARN + "}": "aws.etcdKMSKeyARN: is not supported on ROSA classic, only on ROSA HCP",
		"aws: {kmsKeyARN: alias/mine}":         "is not a KMS key ARN",

		"aws: {kmsKeyARN: " + strings.Replace(keyARN, "us-east-2", "eu-west-1", 1) + "}": "the key is in eu-west-1",

		"aws: {privateLink: true}\napi: {visibility: Public}":                        "PrivateLink needs a private API",
		"aws: {privateLink: false}\napi: {visibility: Private}":                      "a private API needs PrivateLink",
		"api: {visibility: Private}\ningress: [{name: default, visibility: Public}]": "a PrivateLink cluster has no public subnet",
		"ingress: [{name: default, routeSelector: 'a notin (b, c)'}]":                "can only exclude routes, by one value",
		"ingress: [{name: default, replicas: 3}]":                                    "supports only a visibility and a route selector",
		"pools: [{name: a, diskGiB: 127}]":                                           "use 128 to 16384",
		"pools: [{name: a, replicas: 250}]":                                          "use 0 to 249",
		"pools: [{name: a}, {name: worker}]":                                         `the service reserves "worker"`,
		"network: {multiAZ: true}\npools: [{name: a}, {name: b, replicas: 4}]":       "pools[1].replicas: 4 workers do not spread evenly",

		"network: {multiAZ: true}\npools: [{name: a}, {name: b, zones: [us-east-2a, us-east-2b]}]": "one zone, or all three",
	})
	s := load(t, headOf("rosa-classic")+"aws: {privateLink: true}").WithDefaults()
	if s.API.Visibility != Private || s.IngressVisibility() != Private {
		t.Errorf("PrivateLink gives %+v", s)
	}
}

func TestTheRulesOfOSD(t *testing.T) {
	const ownAccount = "needs a cluster in your own AWS account"
	wantOneProblem(t, headOf("osd"), map[string]string{
		"roles: {accountPrefix: a}":                                 "roles: is not supported on OSD",
		"tags: {a: b}":                                              "tags: " + ownAccount,
		"network: {subnets: [subnet-01234567]}":                     "network.subnets: " + ownAccount,
		"network: {proxy: {http: 'http://p:1'}}":                    "network.proxy: " + ownAccount,
		"aws: {ccs: false, kmsKeyARN: " + keyARN + "}":              "aws.kmsKeyARN: " + ownAccount,
		"pools: [{name: a, replicas: 3}]":                           "use 4 to 249",
		"network: {multiAZ: true}\npools: [{name: a, replicas: 6}]": "use 9 to 249",
	})
	wantOneProblem(t, strings.Replace(headOf("osd"), "Cluster", "RoleConfig", 1), map[string]string{"": "kind: OSD has no RoleConfig"})
}

func TestTheRulesOfGovCloudAndFIPS(t *testing.T) {
	gov := func(product string) string { return strings.Replace(headOf(product), "us-east-2", "us-gov-west-1", 1) }
	wantOneProblem(t, gov("rosa-hcp"), map[string]string{
		"aws: {billingAccount: 123456789012}": "GovCloud has no billing accounts",
		"fips: false":                         "every cluster in GovCloud uses FIPS",
		"api: {visibility: Public}":           "api.visibility: every cluster in GovCloud is private",
	})
	wantOneProblem(t, gov("rosa-classic"),
		map[string]string{"ingress: [{name: default, visibility: Public}]": "ingress: every cluster in GovCloud is private"})
	wantOneProblem(t, gov("osd"), map[string]string{"": "OSD is not available in GovCloud"})
	wantOneProblem(t, head, map[string]string{"fips: true": "aws.etcdKMSKeyARN: is missing"})
}

func TestTheRulesOfAProxy(t *testing.T) {
	cases := map[string]string{}
	for proxy, want := range map[string]string{
		"http: 'https://me:MARK@p:1'":                         "start it with http://",
		"https: 'socks5://me:MARK@p:1'":                       "start it with http:// or https://",
		"http: 'me:MARK@p:3128'":                              "percent-encode",
		"http: 'http://me:MARK/x@p:3128'":                     "percent-encode",
		"http: 'http://me:12/MARK@p:3128'":                    "percent-encode",
		"http: 'http://me:12#MARK@p:3128'":                    "percent-encode",
		"http: 'http://me:MARK%@p:3128'":                      "percent-encode",
		"http: http://me:a,MARK,MARK@p:3128":                  "percent-encode",
		"noProxy: [example.org]":                              "there is no proxy to bypass",
		"http: 'http://p:1', noProxy: ['a.org,b.org']":        "list each on its own",
		"http: 'http://p:1', noProxy: ['*']":                  "with no *",
		"trustBundleFile: '-----BEGIN PRIVATE KEY----- MARK'": "is not the path of a file",
	} {
		cases["network: {proxy: {"+proxy+"}}"] = want
	}
	wantOneProblem(t, head, cases)
}

func TestProxyPasswordIsNeverPrinted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringMatching(`[ -~]{0,4}`).Draw(t, "before") + "MARK" + rapid.StringMatching(`[ -~]{0,4}`).Draw(t, "after")
		s := Spec{Network: Network{Proxy: Proxy{HTTPS: ParseProxyURL("http://me:" + password + "@proxy.example.org:3128")}}}
		stored, _ := json.Marshal(s)
		if shown := fmt.Sprintf("%v %+v %#v %s %v", s, s, s, stored, Validate(s)); strings.Contains(shown, "MARK") {
			t.Fatalf("the password appears in %s", shown)
		}
		var back Spec
		_, needed := s.Network.Proxy.HTTPS.Password()
		err := json.Unmarshal(stored, &back)
		kept, stillNeeded := back.Network.Proxy.HTTPS.Password()
		if err != nil || kept != "" || stillNeeded != needed || back.Network.Proxy.HTTPS.Bare() != s.Network.Proxy.HTTPS.Bare() {
			t.Fatalf("%s reads back as %v, %v", stored, back.Network.Proxy, err)
		}
	})
}

func TestTheRulesOfAccess(t *testing.T) {
	const client = "clientID: a, clientSecret: {env: S}"
	cases := map[string]string{
		"groups: {cluster-admin: [a]}":                                       `did you mean "cluster-admins"?`,
		"groups: {cluster-admins: [a, a]}":                                   "is listed twice",
		"groups: {cluster-admins: ['..']}":                                   "is not a valid user name",
		"groups: {cluster-admins: [a/b]}":                                    "is not a valid user name",
		"identityProviders: [{name: 'a b', htpasswd: {users: [{name: a}]}}]": "is not a valid provider name",
		"identityProviders: [{name: a, htpasswd: {users: [{name: a}]}}, {name: A, htpasswd: {users: [{name: a}]}}]": "is listed twice",
	}
	for provider, want := range map[string]string{
		"mappingMethod: claim": "has no type",
		"htpasswd: {users: [{name: a}]}, google: {hostedDomain: a.org, " + client + "}": "is both htpasswd and google",
		"mappingMethod: merge, htpasswd: {users: [{name: a}]}":                          "use one of claim, lookup, generate, add",
		"htpasswd: {}":                                                             "htpasswd.users: is missing",
		"htpasswd: {users: [{name: 'a:MARK'}]}":                                    "contains a colon",
		"htpasswd: {users: [{name: 'a b'}]}":                                       "is not one word",
		"htpasswd: {users: [{name: a}, {name: a}]}":                                "is listed twice",
		"htpasswd: {users: [{name: a, password: MARK}]}":                           "must say where the secret is",
		"github: {" + client + "}":                                                 "set either organizations or teams",
		"github: {organizations: [a], teams: [a/b], " + client + "}":               "set either organizations or teams",
		"github: {teams: [a], " + client + "}":                                     "write organization/team",
		"github: {organizations: [a], hostname: api.github.com, " + client + "}":   "only for GitHub Enterprise Server",
		"github: {organizations: [a], caFile: ca.pem, " + client + "}":             "caFile: is only for GitHub Enterprise Server",
		"github: {organizations: [a], clientID: a}":                                "clientSecret: is missing",
		"gitlab: {url: 'http://g.org', " + client + "}":                            "is not an https URL",
		"gitlab: {url: 'https://me:MARK@g.org', " + client + "}":                   "has a query, a fragment or a user",
		"google: {" + client + "}":                                                 "hostedDomain: is missing",
		"ldap: {url: 'https://l.org'}":                                             "is not an ldap or ldaps URL",
		"ldap: {url: 'ldap://me:MARK@l.org'}":                                      "give bindDN and bindPassword instead",
		"ldap: {url: 'ldaps://l.org', insecure: true}":                             "the URL is ldaps",
		"ldap: {url: 'ldap://l.org', insecure: true, caFile: ca.pem}":              "cannot be combined with insecure",
		"ldap: {url: 'ldap://l.org', bindDN: cn=a}":                                "bindPassword: is missing",
		"openid: {issuer: 'https://s.org?a', claims: {name: [n]}, " + client + "}": "has a query",
		"openid: {issuer: 'https://s.org', " + client + "}":                        "claims: is missing",
	} {
		cases["identityProviders: [{name: p, "+provider+"}]"] = want
	}
	for _, product := range []string{"rosa-hcp", "rosa-classic", "osd"} {
		wantOneProblem(t, headOf(product), cases)
	}
	wantOneProblem(t, strings.Replace(headOf("aro"), "us-east-2", "eastus", 1),
		map[string]string{"groups: {cluster-admins: [a]}": "groups: is not supported on ARO"})
}
