package sandbox_test

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

const (
	oneZonePair = `"subnet_ids": ["` + private1 + `", "` + public1 + `"]`
	allPrivate  = `"` + private1 + `", "` + private2 + `", "subnet-0a000000000000003"`
	allSubnets  = `"subnet_ids": [` + allPrivate + `, "` + public1 + `", "subnet-0b000000000000002", "subnet-0b000000000000003"]`
)

// product creates clusters from one base body and a JSON merge patch.
type product struct {
	*client
	body string
}

func (p product) with(patch string) product {
	return product{p.client, string(merge([]byte(p.body), []byte(patch)))}
}

func (p product) try(patch string) error {
	return errOf(p.send(p.ocm.Post().Parameter("dryRun", true), cm+"/clusters", p.with(patch).body))
}

func (p product) create(patch string) string {
	return must(cmv1.UnmarshalCluster(must(p.send(p.ocm.Post(), cm+"/clusters", p.with(patch).body)))).ID()
}

func (p product) refuses(reasons map[string]string) {
	p.Helper()
	for patch, reason := range reasons {
		p.wantRefusal(p.try(patch), 400, reason)
	}
}

func (c *client) get(id string) *cmv1.Cluster { return must(c.cluster(id).Get().Send()).Body() }

func (c *client) post(path, body string) error { return errOf(c.send(c.ocm.Post(), path, body)) }

func (c *client) patch(path, body string) error { return errOf(c.send(c.ocm.Patch(), path, body)) }

func (c *client) tagRole(name, key, value string) {
	must(c.iam.TagRole(c.Context(), &iam.TagRoleInput{RoleName: &name, Tags: []types.Tag{{Key: &key, Value: &value}}}))
}

// template returns a policy with its placeholders replaced for the client's partition.
func (c *client) template(id string) string {
	return c.localize(strings.NewReplacer("%{aws_account_id}", c.jumpAccount, "%{partition}", c.partition).
		Replace(c.policies()[id].Details()))
}

// classicRoles creates the account roles for a cluster that has its own issuer.
func (c *client) classicRoles() product {
	for _, kind := range []string{"installer", "support", "instance_worker", "instance_controlplane"} {
		c.createRole(kind, c.template("sts_"+kind+"_trust_policy"), c.createPolicy(kind, c.template("sts_"+kind+"_permission_policy")))
		c.tagRole(kind, "rosa_openshift_version", "4.19")
	}
	return product{c, c.localize(`{"name": "demo", "product": {"id": "rosa"}, "region": {"id": "` + c.config.Region + `"},
		"ccs": {"enabled": true},
		"network": {"machine_cidr": "10.20.0.0/16"}, "properties": {"rosa_creator_arn": "arn:aws:iam::123456789012:user/sandbox"},
		"aws": {"account_id": "123456789012", "sts": {"operator_role_prefix": "operators",
			"role_arn": "` + rolePrefix + `installer", "support_role_arn": "` + rolePrefix + `support",
			"instance_iam_roles": {"worker_role_arn": "` + rolePrefix + `instance_worker",
				"master_role_arn": "` + rolePrefix + `instance_controlplane"}}}}`)}
}

// classic creates everything that a ROSA classic cluster needs.
func (c *client) classic() product {
	p, config := c.classicRoles(), c.createManagedConfig()
	c.createProvider(config)
	c.createRolesOfOperators(config.IssuerUrl(), false)
	return p.with(`{"aws": {"sts": {"oidc_config": {"id": "` + config.ID() + `"}}}}`)
}

// dedicated is OSD in Red Hat's account.
func (c *client) dedicated() product {
	return product{c, `{"name": "demo", "product": {"id": "osd"}, "region": {"id": "us-east-2"}, "billing_model": "standard",
		"network": {"machine_cidr": "10.20.0.0/16"}}`}
}

func (c *client) ccs(key *types.AccessKey) product {
	return c.dedicated().with(`{"ccs": {"enabled": true},
		"aws": {"account_id": "123456789012", "access_key_id": "` + *key.AccessKeyId + `",
			"secret_access_key": "` + *key.SecretAccessKey + `"}}`)
}
