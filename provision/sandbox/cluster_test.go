package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func TestClusterRules(t *testing.T) {
	c := start(t, instant)
	config := c.prepare()
	c.createCluster(config, `{"name": "taken"}`)
	const privateAPI = `"api": {"listening": "internal"}, "ingresses": null`
	for patch, reason := range map[string]string{
		`{"colour": "red"}`:                         "unknown field",
		`{"name": "Demo"}`:                          "Cluster name",
		`{"name": "taken"}`:                         "Duplicate cluster name",
		`{"domain_prefix": "taken"}`:                "Duplicate domain prefix",
		`{"multi_az": false}`:                       "multi_az",
		`{"region": {"id": "us-west-1"}}`:           "not supported",
		`{"region": {"id": "us-west-2"}}`:           "Failed to find subnet",
		`{"version": {"id": "openshift-v4.20.11"}}`: "not supported",
		`{"properties": {"rosa_creator_arn": "arn:aws:sts::123456789012:assumed-role/a/b"}}`: "rosa_creator_arn",

		`{"aws": {"billing_account_id": "999999999999"}}`:                    "not linked",
		`{"aws": {"tags": {"aws:x": "y"}}}`:                                  "reserved",
		`{"aws": {"sts": {"role_arn": "` + rolePrefix + `support"}}}`:        "Failed to assume role",
		`{"aws": {"sts": {"oidc_config": {"id": "none"}}}}`:                  "not found",
		`{"aws": {"sts": {"operator_role_prefix": null}}}`:                   "operator_role_prefix",
		`{"aws": {"additional_compute_security_group_ids": ["sg-none"]}}`:    "sg-none",
		`{"aws": {"subnet_ids": ["` + private1 + `"]}}`:                      "public subnet",
		`{"aws": {"subnet_ids": ["` + public1 + `"]}}`:                       "private subnet",
		`{` + privateAPI + `}`:                                               "private_link",
		`{` + privateAPI + `, "aws": {"private_link": true}}`:                "only private subnets",
		`{"network": {"machine_cidr": "10.0.0.0/16"}}`:                       "outside the machine CIDR",
		`{"network": {"service_cidr": "10.20.128.0/24"}}`:                    "overlaps",
		`{"network": {"pod_cidr": "10.128.0.0/19"}}`:                         "prefix length",
		`{"nodes": {"compute": 1}}`:                                          "at least 2",
		`{"nodes": {"compute": 501}}`:                                        "at most 500",
		`{"nodes": {"availability_zones": ["us-east-2c"]}}`:                  "don't match",
		`{"nodes": {"compute_root_volume": {"aws": {"size": 74}}}}`:          "root disk",
		`{"proxy": {"no_proxy": "example.org"}}`:                             "no_proxy",
		`{"additional_trust_bundle": "REDACTED"}`:                            "PEM",
		`{"ingresses": {"items": [{"default": true}, {"default": false}]}}`:  "only the default",
		`{"nodes": {"compute": 3}, "aws": {"subnet_ids": ` + twoZones + `}}`: "multiple",
	} {
		c.wantRefusal(c.dryRun(config, patch), 400, reason)
	}
	check(c.dryRun(config, `{`+privateAPI+`, "aws": {"private_link": true, "subnet_ids": ["`+private1+`"]}}`))
	c.want(c.count("cluster"), 1)
}

const twoZones = `["` + private1 + `", "` + private2 + `", "` + public1 + `"]`

func TestAccountRolesMustBePropagatedAndValid(t *testing.T) {
	c := start(t, frozen)
	config := c.prepare()
	c.wantRefusal(c.dryRun(config, "{}"), 400, "Failed to assume role")
	check(c.at(instant).dryRun(config, "{}"))
	check(c.dryRun(config, "{}"))

	c.setTrust("installer",
		strings.Replace(c.trustOf("installer"), `"Action"`, `"Condition": {"StringEquals": {"sts:ExternalId": "ours"}}, "Action"`, 1))
	c.wantRefusal(c.dryRun(config, "{}"), 400, "Failed to assume role")
	const withID = `{"aws": {"sts": {"external_id": "ours"}}}`
	check(c.dryRun(config, withID))

	must(c.iam.DetachRolePolicy(t.Context(),
		&iam.DetachRolePolicyInput{RoleName: new("support"), PolicyArn: new(c.policies()["sts_hcp_support_permission_policy"].ARN())}))
	c.wantRefusal(c.dryRun(config, withID), 400, "ROSASRESupportPolicy")
}

func TestABareAccountNeedsItsOCMRoleAndLinkedRole(t *testing.T) {
	c := connect(t, sandbox.Options{Dir: t.TempDir(), Speed: instant, Bare: true})
	config, org := c.prepare(), must(c.organization().Get().Send()).Body()
	c.wantRefusal(c.dryRun(config, "{}"), 403, "no OCM role")
	trust := strings.NewReplacer("%{aws_account_id}", "765374464689", "%{ocm_organization_id}", org.ID()).
		Replace(c.policies()["sts_ocm_trust_policy"].Details())
	c.createRole("ocm", trust, "arn:aws:iam::aws:policy/ReadOnlyAccess")
	must(c.send(c.ocm.Post(), org.HREF()+"/labels", `{"key": "sts_ocm_role", "value": "`+rolePrefix+`ocm"}`))
	c.wantRefusal(c.dryRun(config, "{}"), 400, "service-linked role")
	must(c.iam.CreateServiceLinkedRole(t.Context(),
		&iam.CreateServiceLinkedRoleInput{AWSServiceName: new("elasticloadbalancing.amazonaws.com")}))
	c.wantRefusal(c.dryRun(config, "{}"), 400, "Failed to find subnet")
}

func TestAClusterWaitsForItsProviderAndOperatorRoles(t *testing.T) {
	c := start(t, instant)
	c.createAccountRoles()
	config := c.createManagedConfig()
	id := c.createCluster(config, "{}")
	waitsFor := func(what string) {
		t.Helper()
		if s := c.status(id); s.State() != "waiting" || !strings.Contains(s.Description(), what) {
			t.Errorf("the cluster is %s (%s), want it to wait for %q", s.State(), s.Description(), what)
		}
	}
	waitsFor("OIDC")
	c.createOperatorRoles(config)
	const role = "operators-kube-system-kms-provider"
	trust := c.trustOf(role)
	c.setTrust(role, strings.ReplaceAll(trust, config.ID(), "gone"))
	c.createProvider(config)
	waitsFor(role)
	c.setTrust(role, trust)
	c.want(c.status(id).State(), "ready")
}

func TestAClusterFromCreationToDeletion(t *testing.T) {
	fast := start(t, instant)
	config, c := fast.prepare(), fast.at(frozen)
	before := must(c.Inventory())
	id := c.createCluster(config, "{}")
	cluster := c.cluster(id)
	c.want(c.status(id).State(), "validating")
	c.wantRefusal(errOf(cluster.Logs().Install().Get().Send()), 404, "not available")
	c.wantRefusal(errOf(cluster.NodePools().NodePool("workers").Delete().Send()), 400, "must be ready")

	c.want(fast.status(id).CurrentCompute(), 2)
	got := must(cluster.Get().Send()).Body()
	c.want([]string{string(got.State()), got.AWS().STS().OIDCEndpointURL()}, []string{"ready", config.IssuerUrl()})
	c.want(strings.HasPrefix(got.API().URL(), "https://api.demo."), true)
	c.want(must(cluster.InflightChecks().List().Send()).Items().Get(0).State(), "passed")
	tail := must(cluster.Logs().Install().Get().Tail(1).Send()).Body().Content()
	c.want(strings.HasSuffix(tail, "is ready\n"), true)
	c.want(must(cluster.Logs().Install().Get().Offset(9).Send()).Body().Content(), tail)
	for search, total := range map[string]int{
		"aws.sts.operator_iam_roles.role_arn like '%/operators-%'":                   1,
		"name = 'other' OR aws.sts.oidc_endpoint_url = '" + config.IssuerUrl() + "'": 1,
		"properties.rosa_creator_arn = 'other'":                                      0,
	} {
		c.want(must(c.cm.Clusters().List().Search(search).Send()).Total(), total)
	}

	for _, enabled := range []bool{true, false} {
		must(cluster.DeleteProtection().Update().Body(must(cmv1.NewDeleteProtection().Enabled(enabled).Build())).Send())
		c.want(must(cluster.DeleteProtection().Get().Send()).Body().Enabled(), enabled)
		if enabled {
			c.wantRefusal(errOf(cluster.Delete().Send()), 400, "protection")
		}
	}
	must(cluster.Delete().Send())
	c.want(c.status(id).State(), "uninstalling")
	must(cluster.Logs().Uninstall().Get().Send())
	c.wantCode(errOf(c.ec2.DeleteSubnet(t.Context(), &ec2.DeleteSubnetInput{SubnetId: new(private1)})), "DependencyViolation")
	c.want(len(must(c.ec2.DescribeNetworkInterfaces(t.Context(),
		&ec2.DescribeNetworkInterfacesInput{Filters: filter("subnet-id", private1)})).NetworkInterfaces), 2)
	c.wantRefusal(errOf(c.cm.OidcConfigs().OidcConfig(config.ID()).Delete().Send()), 400, "clusters using")

	c.wantRefusal(errOf(fast.cluster(id).Get().Send()), 404, "not found")
	c.want(must(c.Inventory()), before)
	must(c.cm.OidcConfigs().OidcConfig(config.ID()).Delete().Send())
}

func TestAnInstallTakesTime(t *testing.T) {
	fast := start(t, instant)
	const speed = 3000
	config, c, began := fast.prepare(), fast.at(speed), time.Now()
	id := c.createCluster(config, "{}")
	for c.status(id).CurrentCompute() == 0 {
		if time.Since(began) > time.Minute {
			t.Fatal("the workers never came")
		}
	}
	if life := time.Since(began) * speed; life < 13*time.Minute {
		t.Errorf("the workers came after %v", life)
	}
}

func TestAnInstallCanFailAfterItIsAccepted(t *testing.T) {
	c := start(t, instant)
	config := c.prepare()
	check(c.FailNextInstall("OCM3999", "out of luck"))
	check(c.dryRun(config, "{}"))
	s := c.status(c.createCluster(config, `{"name": "doomed"}`))
	c.want([]string{string(s.State()), s.ProvisionErrorCode(), s.ProvisionErrorMessage()}, []string{"error", "OCM3999", "out of luck"})
	c.want(c.status(c.createCluster(config, `{"name": "next"}`)).State(), "ready")

	must(c.ec2.DeleteRoute(t.Context(),
		&ec2.DeleteRouteInput{RouteTableId: new("rtb-0a000000000000001"), DestinationCidrBlock: new("0.0.0.0/0")}))
	id := c.createCluster(config, `{"name": "cut-off"}`)
	c.want(strings.Contains(c.status(id).ProvisionErrorMessage(), private1), true)
	c.want(must(c.cluster(id).InflightChecks().List().Send()).Items().Get(0).State(), "failed")
	c.want(c.status(c.createCluster(config, `{"name": "proxied", "proxy": {"https_proxy": "http://proxy.invalid"}}`)).State(), "ready")
	must(c.cluster(id).Delete().Send())
	c.want(c.count("cluster"), 3)
}

func TestNodePoolsAndIngress(t *testing.T) {
	fast := start(t, instant)
	id := fast.createCluster(fast.prepare(), `{"aws": {"subnet_ids": `+twoZones+`,
		"additional_compute_security_group_ids": ["`+spareGroup+`"]},
		"nodes": {"compute": null, "autoscale_compute": {"min_replicas": 2, "max_replicas": 6}}}`)
	c := fast.at(frozen)
	pools := c.cluster(id).NodePools()
	var got []string
	for _, p := range must(pools.List().Send()).Items().Slice() {
		got = append(got, fmt.Sprintln(p.ID(), p.AvailabilityZone(), p.Autoscaling().MaxReplica(), p.Status().CurrentReplicas(), p.Labels(),
			p.AWSNodePool().AdditionalSecurityGroupIds()))
	}
	c.want(got, []string{"workers-0 us-east-2a 3 1 map[] [" + spareGroup + "]\n", "workers-1 us-east-2b 3 1 map[] [" + spareGroup + "]\n"})
	c.wantCode(errOf(c.ec2.DeleteSecurityGroup(t.Context(), &ec2.DeleteSecurityGroupInput{GroupId: new(spareGroup)})),
		"DependencyViolation")

	extra := cmv1.NewNodePool().ID("extra").Replicas(3).Taints(cmv1.NewTaint().Key("k").Effect("NoSchedule")).
		AWSNodePool(cmv1.NewAWSNodePool().InstanceType("r5.xlarge").RootVolume(cmv1.NewAWSVolume().Size(100)))
	add := func(subnet string) error { return errOf(pools.Add().Body(must(extra.Subnet(subnet).Build())).Send()) }
	c.wantRefusal(add(public1), 400, "is public")
	check(add(private2))
	c.wantRefusal(add(private2), 400, "already exists")
	c.want([]int{c.status(id).CurrentCompute(), fast.status(id).CurrentCompute()}, []int{2, 5})

	update := func(change *cmv1.NodePoolBuilder) error {
		return errOf(pools.NodePool("extra").Update().Body(must(change.Build())).Send())
	}
	c.wantRefusal(update(cmv1.NewNodePool().AWSNodePool(cmv1.NewAWSNodePool().InstanceType("m5.xlarge"))), 400, "can't be changed")
	c.wantRefusal(update(cmv1.NewNodePool().Replicas(9).Labels(map[string]string{"a b": ""})), 400, "label")
	check(update(cmv1.NewNodePool().Taints()))
	p := must(pools.NodePool("extra").Get().Send()).Body()
	c.want([]int{p.Replicas(), len(p.Taints()), p.AWSNodePool().RootVolume().Size()}, []int{3, 0, 100})
	check(update(cmv1.NewNodePool().Autoscaling(cmv1.NewNodePoolAutoscaling().MinReplica(4).MaxReplica(5))))
	must(pools.NodePool("workers-0").Delete().Send())
	must(pools.NodePool("workers-1").Delete().Send())
	c.wantRefusal(errOf(pools.NodePool("extra").Delete().Send()), 400, "last node pool")
	c.want(fast.status(id).CurrentCompute(), 4)

	c.wantRefusal(errOf(c.cluster(id).MachinePools().List().Send()), 400, "node_pools")

	ingresses := c.cluster(id).Ingresses()
	ingress := ingresses.Ingress(must(ingresses.List().Send()).Items().Get(0).ID())
	c.wantRefusal(errOf(ingress.Update().Body(must(cmv1.NewIngress().RouteSelectors(map[string]string{"a": "b"}).Build())).Send()), 400,
		"route_selectors")
	must(ingress.Update().Body(must(cmv1.NewIngress().Listening("internal").Build())).Send())
	c.want(must(ingress.Get().Send()).Body().Listening(), "internal")
}

func TestTheSearchesThatRosaSendsAreAnswered(t *testing.T) {
	c := start(t, instant)
	id := c.createCluster(c.prepare(), `{}`)
	c.want(must(c.cm.OidcConfigs().List().Parameter("search", "aws.account_id='1' or aws.account_id=''").Send()).Total(), 1)
	c.want(must(c.cm.OidcConfigs().List().Parameter("search", "aws.account_id='1'").Send()).Total(), 0)
	c.want(must(c.cluster(id).LimitedSupportReasons().List().Parameter("search", "override_enabled='f'").Send()).Total(), 0)
	c.want(must(c.cluster(id).Migrations().List().Send()).Total(), 0)
}
