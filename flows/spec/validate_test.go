package spec

import (
	"errors"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// loadNew returns the problems in the spec of a new cluster.
func loadNew(text string) error {
	file, err := Load("f", strings.NewReader(text), "")
	if err != nil {
		return err
	}
	if problems := Validate(file.Spec); len(problems) > 0 {
		return problems
	}
	return nil
}

func TestPoolOrderMattersOnlyAtCreation(t *testing.T) {
	for _, c := range []struct{ product, pools, reserved string }{
		{"rosa-hcp", "[{name: workers-0, replicas: 0, zones: [us-east-2a], taints: ['k:NoSchedule']}, {name: workers-1, replicas: 1, " +
			"zones: [us-east-2b]}]", "workers-1"},
		{"rosa-classic", "[{name: a, replicas: 1, zones: [us-east-2a], taints: ['k:NoSchedule']}, {name: worker, replicas: 0}]", "worker"},
	} {
		file, err := Load("f", strings.NewReader(headOf(c.product)+"network: {multiAZ: true}\npools: "+c.pools), "")
		if err != nil {
			t.Fatal(err)
		}
		if problems := Validate(file.Spec); len(problems) != 4 {
			t.Errorf("a new cluster of %s has:\n%v", c.product, problems)
		}
		if problems := ValidateExisting(file.Spec, ""); len(problems) > 0 {
			t.Errorf("a cluster without a default pool has:\n%v", problems)
		}
		if problems := ValidateExisting(file.Spec, file.Spec.Pools[0].Name); len(problems) != 1 ||
			!strings.Contains(problems.Error(), c.reserved) {
			t.Errorf("a cluster with a default pool has:\n%v", problems)
		}
	}
}

func TestEachRuleReportsItsKey(t *testing.T) {
	const arn = "'arn:aws:iam::123456789012:role/r'"
	const existing = "installerRoleARN: " + arn + ", supportRoleARN: " + arn + ", workerRoleARN: " + arn + ", oidcID: x"
	for text, want := range map[string]string{
		"version: v4":                                 `version: "v4" is not an OpenShift version`,
		"domain: sixteen-letters-":                    "domain: ",
		"tags: {'aws:x': y}":                          "tags.aws:x: this key is reserved for AWS, Red Hat or shiftwiz",
		"tags: {shiftwiz-run: y}":                     "tags.shiftwiz-run: this key is reserved for AWS, Red Hat or shiftwiz",
		"tags: {a: 'x;y'}":                            `tags.a: "x;y" is not text that AWS accepts`,
		"tags: {Team: a, team: b}":                    `tags.team: AWS treats this as the same key as "Team"`,
		"api: {visibility: Internal}":                 "use one of Public, Private",
		"aws: {privateLink: true}":                    "aws.privateLink: on ROSA HCP, PrivateLink is used exactly when",
		"aws: {accountID: 123}":                       "aws.accountID: ",
		"ingress: [{name: default}, {name: default}]": `ingress[1].name: "default" is listed twice`,
		"ingress: [{name: internal}]":                 "ingress[0].domain: is missing",
		"roles: {ref: r, accountPrefix: a}":           "roles.ref: cannot be combined with keys that create roles",
		"roles: {ref: r, oidc: {type: Managed}}":      "roles.ref: cannot be combined with keys that create roles",
		"roles: {ref: demo}":                          "roles.ref: refers to this spec itself",
		"roles: {ref: r, existing: {operatorPrefix: p, " + existing + "}}": "roles.ref: cannot be combined with roles.existing",
		"roles: {existing: {" + existing + "}}":                            "set either operatorPrefix or operatorRoles",
		"roles: {path: /a}":                                                "roles.path: ",
		"roles: {externalID: x}":                                           "roles.externalID: ",
		"roles: {accountPrefix: " + strings.Repeat("a", 33) + "}":          "roles.accountPrefix: ",

		"network: {cidr: 10.0.0.1/16}":                  "network.cidr: 10.0.0.1/16 is not the start of its range; write 10.0.0.0/16",
		"network: {cidr: 10.0.0.0/25}":                  "network.cidr: 10.0.0.0/25 is too small",
		"network: {cidr: 10.0.0.0/15}":                  "network.cidr: 10.0.0.0/15 is too large",
		"network: {cidr: 10.129.0.0/16}":                "network.cidr: 10.129.0.0/16 overlaps network.podCIDR, 10.128.0.0/14",
		"network: {podCIDR: 10.128.0.0/19}":             "room for fewer than 32 nodes of /23 each; use a /18 or larger",
		"network: {hostPrefix: 27}":                     "network.hostPrefix: 27 is out of range",
		"network: {zones: [us-east-2a, us-east-2b]}":    "network.zones: a new VPC cannot span 2 zones",
		"network: {multiAZ: true, zones: [us-east-2a]}": "network.multiAZ: ",
		"pools: [{name: a, replicas: 1}]":               "pools[0].replicas: 1 is out of range; use 2 to 500",
		"pools: [{name: a, replicas: 2, minReplicas: 2, maxReplicas: 3}]": "pools[0].replicas: cannot be combined with " +
			"an autoscaling range",
		"pools: [{name: a, minReplicas: 2}]":                          "pools[0].maxReplicas: is missing",
		"pools: [{name: a, minReplicas: 4, maxReplicas: 3}]":          "pools[0].maxReplicas: 3 is below minReplicas",
		"pools: [{name: a, diskGiB: 74}]":                             "pools[0].diskGiB: ",
		"pools: [{name: a, taints: ['k:NoSchedule']}]":                "pools[0].taints: the first pool",
		"pools: [{name: a}, {name: b, taints: [k=v]}]":                "pools[1].taints[0].effect: is missing",
		"pools: [{name: a, labels: {k: 'a b'}}]":                      "pools[0].labels.k: ",
		"pools: [{name: a}, {name: a}]":                               `pools[1].name: "a" is listed twice`,
		"pools: [{name: a}, {name: workers}]":                         `pools[1].name: the service reserves "workers" for the first pool`,
		"pools: [{name: a, securityGroups: [sg-01234567]}]":           "pools[0].securityGroups: a new VPC",
		"pools: [{name: a, replicas: 300}, {name: b, replicas: 300}]": "pools: the pools can reach 600 workers",
		"network: {multiAZ: true}\npools: [{name: a, replicas: 4}]":   "pools[0].replicas: 4 workers do not spread evenly over 3 zones",

		"network: {multiAZ: true}\npools: [{name: a}, {name: fourteen-chars}]": `its node pool "fourteen-chars-0" would be longer`,
	} {
		err := loadNew(head + text)
		problems, _ := errors.AsType[Problems](err)
		if len(problems) != 1 || !strings.Contains(err.Error(), want) || problems[0].Fix == "" {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestARoleConfigRejectsClusterKeys(t *testing.T) {
	_, err := Load("f", strings.NewReader(strings.Replace(head, "Cluster", "RoleConfig", 1)+"pools: [{name: a}]\nroles: {ref: r}"), "")
	if problems, _ := errors.AsType[Problems](err); len(problems) != 2 || problems[0].Path != "pools" || problems[1].Path != "roles.ref" {
		t.Errorf("got %v", err)
	}
}

func TestDefaultsPassTheRulesAndAreStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typed := Spec{APIVersion: APIVersion, Product: rapid.SampledFrom([]Product{ROSAHCP, ROSAClassic, OSD}).Draw(t, "product"),
			Region: "us-east-2", Kind: rapid.SampledFrom([]Kind{KindCluster, KindRoleConfig}).Draw(t, "kind"),
			Name: rapid.StringMatching(`[a-z][-a-z0-9]{20,52}[a-z0-9]|[a-z]`).Draw(t, "name")}
		if typed.Product == OSD {
			typed.Kind, typed.AWS.CCS = KindCluster, rapid.Ptr(rapid.Bool(), true).Draw(t, "ccs")
		}
		if typed.Kind == KindCluster {
			typed.Network.MultiAZ = rapid.Ptr(rapid.Bool(), true).Draw(t, "multiAZ")
			typed.API.Visibility = rapid.SampledFrom([]Visibility{"", Public, Private}).Draw(t, "api")
		}
		resolved := typed.WithDefaults()
		if problems := Validate(resolved); len(problems) > 0 {
			t.Fatal(problems)
		}
		if again := typed.Inherit(resolved); !reflect.DeepEqual(again, resolved) {
			t.Fatalf("got  %+v\nwant %+v", again, resolved)
		}
		if other := DefaultPrefix(typed.Name + "x"); other == resolved.Roles.AccountPrefix {
			t.Fatalf("two names share the prefix %s", other)
		}
	})
}

func TestRoleNamesAreTruncatedToTheIAMLimit(t *testing.T) {
	operator := Operator{"openshift-cloud-network-config-controller", "cloud-credentials"}
	if name, cut := operator.RoleName("demo"); cut || name != "demo-openshift-cloud-network-config-controller-cloud-credentials" {
		t.Errorf("got %s, %t", name, cut)
	}
	if name, cut := operator.RoleName("platform"); !cut || name != "platform-openshift-cloud-network-config-controller-cloud-credent" {
		t.Errorf("got %s, %t", name, cut)
	}
}
