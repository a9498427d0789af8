package sandbox_test

import (
	"encoding/json"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

func (c *client) policies() map[string]*cmv1.AWSSTSPolicy {
	byID := map[string]*cmv1.AWSSTSPolicy{}
	for _, policy := range must(c.cm.AWSInquiries().STSPolicies().List().Send()).Items().Slice() {
		byID[policy.ID()] = policy
	}
	return byID
}

func (c *client) createAccountRoles() {
	policies := c.policies()
	for _, kind := range []string{"installer", "support", "instance_worker"} {
		c.createRole(kind, c.template("sts_"+kind+"_trust_policy"), c.localize(policies["sts_hcp_"+kind+"_permission_policy"].ARN()))
	}
}

func (c *client) setTrust(role, trust string) {
	must(c.iam.UpdateAssumeRolePolicy(c.Context(), &iam.UpdateAssumeRolePolicyInput{RoleName: &role, PolicyDocument: &trust}))
}

func (c *client) createManagedConfig() *cmv1.OidcConfig {
	return must(c.cm.OidcConfigs().Add().Body(must(cmv1.NewOidcConfig().Managed(true).Build())).Send()).Body()
}

func (c *client) createProvider(config *cmv1.OidcConfig) {
	input := must(cmv1.NewOidcThumbprintInput().OidcConfigId(config.ID()).Build())
	thumbprint := must(c.cm.AWSInquiries().OidcThumbprint().Post().Body(input).Send()).Body().Thumbprint()
	must(c.iam.CreateOpenIDConnectProvider(c.Context(), &iam.CreateOpenIDConnectProviderInput{
		Url: new(config.IssuerUrl()), ClientIDList: []string{"openshift", "sts.amazonaws.com"}, ThumbprintList: []string{thumbprint},
	}))
}

func (c *client) createOperatorRoles(config *cmv1.OidcConfig) {
	c.createRolesOfOperators(config.IssuerUrl(), true)
}

func (c *client) createRolesOfOperators(issuerURL string, hosted bool) {
	policies, issuer := c.policies(), strings.TrimPrefix(issuerURL, "https://")
	requests := must(c.cm.AWSInquiries().STSCredentialRequests().List().Parameter("is_hypershift", hosted).Send())
	for _, request := range requests.Items().Slice() {
		operator := request.Operator()
		subject := "system:serviceaccount:" + operator.Namespace() + ":"
		trust := strings.NewReplacer(
			"%{oidc_provider_arn}", c.localize("arn:aws:iam::123456789012:oidc-provider/")+issuer, "%{issuer_url}", issuer,
			"%{service_accounts}", subject+strings.Join(operator.ServiceAccounts(), `", "`+subject),
		).Replace(policies["operator_iam_role_policy"].Details())
		name := "operators-" + operator.Namespace() + "-" + operator.Name()
		policy := c.localize(policies["openshift_hcp_"+request.Name()+"_policy"].ARN())
		if !hosted {
			policy = c.createPolicy(request.Name(), c.template("openshift_"+request.Name()+"_policy"))
		}
		c.createRole(name[:min(64, len(name))], trust, policy)
	}
}

// prepare creates everything that a cluster needs.
func (c *client) prepare() *cmv1.OidcConfig {
	c.createAccountRoles()
	config := c.createManagedConfig()
	c.createProvider(config)
	c.createOperatorRoles(config)
	return config
}

// clusterBody returns a valid cluster as the SDK writes it, with a JSON merge patch applied.
func clusterBody(config *cmv1.OidcConfig, patch string) string {
	sts := cmv1.NewSTS().RoleARN(rolePrefix + "installer").SupportRoleARN(rolePrefix + "support").OperatorRolePrefix("operators").
		InstanceIAMRoles(cmv1.NewInstanceIAMRoles().WorkerRoleARN(rolePrefix + "instance_worker")).
		OidcConfig(cmv1.NewOidcConfig().ID(config.ID()))
	cluster := cmv1.NewCluster().Name("demo").Product(cmv1.NewProduct().ID("rosa")).CloudProvider(cmv1.NewCloudProvider().ID("aws")).
		Region(cmv1.NewCloudRegion().ID("us-east-2")).MultiAZ(true).CCS(cmv1.NewCCS().Enabled(true)).
		Hypershift(cmv1.NewHypershift().Enabled(true)).
		Version(cmv1.NewVersion().ID("openshift-v4.20.10").ChannelGroup("stable")).Network(cmv1.NewNetwork().MachineCIDR("10.20.0.0/16")).
		Properties(map[string]string{"rosa_creator_arn": "arn:aws:iam::123456789012:user/sandbox"}).
		Nodes(cmv1.NewClusterNodes().Compute(2).ComputeMachineType(cmv1.NewMachineType().ID("m6i.xlarge"))).
		Ingresses(cmv1.NewIngressList().Items(cmv1.NewIngress().Default(true).Listening("external"))).
		AWS(cmv1.NewAWS().AccountID("123456789012").BillingAccountID("123456789012").SubnetIDs(private1, public1).STS(sts))
	var body strings.Builder
	check(cmv1.MarshalCluster(must(cluster.Build()), &body))
	return string(merge([]byte(body.String()), []byte(patch)))
}

func merge(base, patch json.RawMessage) json.RawMessage {
	var target, changes map[string]json.RawMessage
	if json.Unmarshal(base, &target) != nil || json.Unmarshal(patch, &changes) != nil || changes == nil {
		return patch
	}
	for key, change := range changes {
		target[key] = merge(target[key], change)
	}
	return must(json.Marshal(target))
}

func (c *client) createCluster(config *cmv1.OidcConfig, patch string) string {
	return must(cmv1.UnmarshalCluster(must(c.send(c.ocm.Post(), cm+"/clusters", clusterBody(config, patch))))).ID()
}

func (c *client) dryRun(config *cmv1.OidcConfig, patch string) error {
	return errOf(c.send(c.ocm.Post().Parameter("dryRun", true), cm+"/clusters", clusterBody(config, patch)))
}

func (c *client) cluster(id string) *cmv1.ClusterClient { return c.cm.Clusters().Cluster(id) }

func (c *client) status(id string) *cmv1.ClusterStatus {
	return must(c.cluster(id).Status().Get().Send()).Body()
}
