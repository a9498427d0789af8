package reliability

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const actorMachineType = "r5.xlarge"

func (s *story) actorCreatesRole(name string) {
	s.actorDoes("create role "+name, 0, func() {
		s.other.iam("CreateRole", "RoleName", name, "Tags.member.1.Key", actorsTag, "Tags.member.1.Value", "actor",
			"AssumeRolePolicyDocument",
			`{"Version":"2012-10-17","Statement":{"Effect":"Allow","Action":"sts:AssumeRole",`+
				`"Principal":{"Service":"lambda.amazonaws.com"}}}`)
	})
}

func (s *story) actorCreatesPolicy(name string) {
	s.actorDoes("create policy "+name, 0, func() {
		s.other.iam("CreatePolicy", "PolicyName", name, "Tags.member.1.Key", actorsTag, "Tags.member.1.Value", "actor", "PolicyDocument",
			`{"Version":"2012-10-17","Statement":{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}}`)
	})
}

func (s *story) actorAttachesPolicy() {
	role := oneOf(s.random, s.roleNames...)
	s.actorDoes("attach a policy to "+role, 0, func() { s.other.iam("AttachRolePolicy", "RoleName", role, "PolicyArn", actorsPolicy) })
}

func (s *story) actorCreatesConfig() {
	s.actorDoes("create a managed OIDC config", 0, func() { s.other.ocm(http.MethodPost, "/oidc_configs", `{"managed":true}`) })
}

// actorCreatesKey creates one of the two access keys that IAM allows.
func (s *story) actorCreatesKey() {
	if len(s.theirs.of("access-key")) == 0 {
		s.actorDoes("create an access key", 0, func() { s.actorsKey = s.other.iam("CreateAccessKey", "UserName", "osdCcsAdmin") })
	}
}

// inClusterC sends a POST for the cluster named c, whoever owns it.
func (s *story) inClusterC(what, path, body string) {
	s.actorDoes(what, 0, func() {
		s.other.ocm(http.MethodPost, "/clusters/"+s.other.snapshot().named("c", "cluster").ID+path, body)
	})
}

func (s *story) actorCreatesPool(name string) {
	machines := `"instance_type":"` + actorMachineType + `"`
	if private, _ := s.awsSubnets(); s.hosted {
		machines = `"subnet":"` + private + `","aws_node_pool":{` + machines + `}`
	}
	s.inClusterC("create pool "+name, s.pools, fmt.Sprintf(`{"id":%q,"replicas":1,%s}`, name, machines))
}

func (s *story) actorCreatesProvider(name string) {
	s.inClusterC("create identity provider "+name, "/identity_providers",
		`{"name":"`+name+`","type":"GithubIdentityProvider",`+
			`"github":{"client_id":"theirs","client_secret":"theirs","teams":["their/team"]}}`)
}

func (s *story) actorAddsMember(name string) {
	if !s.everInFile["member "+name] {
		s.inClusterC("add member "+name, "/groups/cluster-admins/users", `{"id":"`+name+`"}`)
	}
}

func (s *story) actorAddsUser(name string) {
	if provider := s.find(s.other.snapshot(), "identity-provider", "local"); provider.ID != "" && !s.everInFile["user "+name] {
		s.inClusterC("add user "+name, "/identity_providers/"+lastSegment(provider.ID)+"/htpasswd_users",
			`{"username":"`+name+`","password":"Their-own-password-3"}`)
	}
}

const preparedPrivate, preparedPublic = "subnet-0a000000000000001", "subnet-0b000000000000001"

// awsSubnets returns the run's own subnets if both exist, and otherwise the prepared subnets.
func (s *story) awsSubnets() (private, public string) {
	now := s.other.snapshot()
	private, public = now.named("c-private-us-east-2a", "subnet").ID, now.named("c-public-us-east-2a", "subnet").ID
	if private == "" || public == "" {
		return preparedPrivate, preparedPublic
	}
	return private, public
}

// actorCreatesCluster creates a cluster that uses the run's roles and network.
func (s *story) actorCreatesCluster(name string) {
	if s.aro {
		s.actorCreatesAROCluster(name)
		return
	}
	private, public := s.awsSubnets()
	machines := "10.0.0.0/16"
	if private == preparedPrivate {
		machines = "10.20.0.0/16"
	}
	account := fmt.Sprintf(`"ccs":{"enabled":true},"network":{"machine_cidr":%q},"aws":{"account_id":"123456789012","subnet_ids":[%q,%q],`,
		machines, private, public)
	product := `"product":{"id":"osd"}`
	switch {
	case s.roles > 0:
		product = `"product":{"id":"rosa"},` + account + s.actorsSTS()
	case s.ccs:
		if s.actorCreatesKey(); s.actorsKey == "" {
			return
		}
		time.Sleep(time.Minute)
		product += fmt.Sprintf(`,%s"access_key_id":%q,"secret_access_key":%q}`, account,
			xmlValues(s.actorsKey, "AccessKeyId")[0], xmlValues(s.actorsKey, "SecretAccessKey")[0])
	}
	s.actorDoes("create cluster "+name, 45*time.Minute, func() {
		s.other.ocm(http.MethodPost, "/clusters", fmt.Sprintf(`{"name":%q,"cloud_provider":{"id":"aws"},`+
			`"region":{"id":"us-east-2"},"nodes":{"availability_zones":["us-east-2a"]},`+
			`"properties":{%q:"actor","rosa_creator_arn":"%suser/sandbox"},%s}`, name, actorsTag, iamARN, product))
	})
}

func (s *story) actorsSTS() string {
	config := append(s.runResources(s.other.snapshot(), "oidc-config"), sandbox.Resource{})[0].ID
	prefix, controlPlane, rest := iamARN+"role/c-", `"master_role_arn":"`+iamARN+`role/c-ControlPlane-Role",`, "}"
	if s.hosted {
		prefix, controlPlane = prefix+"HCP-ROSA-", ""
		rest = `,"billing_account_id":"123456789012"},"hypershift":{"enabled":true},"multi_az":true`
	}
	return fmt.Sprintf(`"sts":{"role_arn":"%sInstaller-Role","support_role_arn":"%[1]sSupport-Role",`+
		`"instance_iam_roles":{%s"worker_role_arn":"%[1]sWorker-Role"},`+
		`"operator_role_prefix":"c","oidc_config":{"id":%[3]q}}%s`, prefix, controlPlane, cmp.Or(config, "none"), rest)
}
