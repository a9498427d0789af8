package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

func TestClassicRules(t *testing.T) {
	c := start(t, instant)
	p, key := c.classic(), c.createKey()
	const private = `"api": {"listening": "internal"}, "aws": {"private_link": true, `
	p.refuses(map[string]string{
		`{"billing_model": "marketplace-aws"}`:                           "Billing model",
		`{"version": {"id": "openshift-v4.20.12"}}`:                      "not supported",
		`{"version": {"id": "openshift-v4.20.2"}}`:                       "at least 4.20",
		`{"multi_az": true, "region": {"id": "us-west-1"}}`:              "several availability zones",
		`{"network": {"type": "Other"}}`:                                 "Network type",
		`{"multi_az": true, "network": {"machine_cidr": "10.0.0.0/25"}}`: "prefix length",
		`{"load_balancer_quota": 4}`:                                     "not supported",

		`{"nodes": {"compute": 1}}`:                                                        "at least 2",
		`{"nodes": {"compute": 250}}`:                                                      "at most 249",
		`{"multi_az": true, "nodes": {"compute": 4}}`:                                      "multiple",
		`{"nodes": {"compute_root_volume": {"aws": {"size": 127}}}}`:                       "root disk",
		`{"nodes": {"availability_zones": ["us-east-2a", "us-east-2b"]}}`:                  "1 distinct",
		`{"nodes": {"availability_zones": ["us-east-2z"]}}`:                                "doesn't exist in region",
		`{"region": {"id": "us-east-1"}, "nodes": {"availability_zones": ["us-east-1e"]}}`: "Machine type",

		`{"aws": {"sts": {"instance_iam_roles": {"master_role_arn": null}}}}`:                        "master_role_arn",
		`{"aws": {"sts": {"instance_iam_roles": {"master_role_arn": "` + rolePrefix + `support"}}}}`: "does not trust",
		`{"aws": {"access_key_id": "x"}}`:                                                            "access key",
		`{"aws": {"etcd_encryption": {"kms_key_arn": "` + key + `"}}}`:                               "only supported for hosted",
		`{"aws": {"additional_compute_security_group_ids": ["` + spareGroup + `"]}}`:                 "subnet_ids",
		`{"proxy": {"http_proxy": "http://proxy.invalid"}}`:                                          "subnet_ids",

		`{"api": {"listening": "internal"}}`:                               "private_link",
		`{"aws": {"subnet_ids": ["` + private2 + `", "` + public1 + `"]}}`: "needs 2 subnets",
		`{"multi_az": true, "aws": {` + oneZonePair + `}}`:                 "needs 6 subnets",
		`{` + private + `"subnet_ids": []}}`:                               "needs 'aws.subnet_ids'",
		`{` + private + oneZonePair + `}}`:                                 "only private",
		`{` + private + `"subnet_ids": [` + allPrivate + `]}}`:             "needs 1 private",
	})
	linked := p.with(`{"multi_az": true, ` + private + `"subnet_ids": [` + allPrivate + `]}}`)
	check(linked.try(`{}`))
	c.wantRefusal(linked.try(`{"ingresses": {"items": [{"default": true, "listening": "external"}]}}`), 400, "public ingress")
	check(p.try(`{"network": {"machine_cidr": "10.0.0.0/25"}}`))
	got := c.get(p.create(`{"fips": true, "aws": {"kms_key_arn": "` + key + `"}}`))
	c.want([]bool{got.State() == "ready", got.EtcdEncryption()}, []bool{true, true})
}

func TestClassicAccountRolesNeedAPolicyAndAVersion(t *testing.T) {
	c, ctx, role := start(t, instant), t.Context(), new("instance_worker")
	p := c.classicRoles()
	must(c.iam.DetachRolePolicy(ctx,
		&iam.DetachRolePolicyInput{RoleName: role, PolicyArn: new("arn:aws:iam::123456789012:policy/" + *role)}))
	c.wantRefusal(p.try(`{}`), 400, "no permission policy")
	must(c.iam.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: role, PolicyName: role, PolicyDocument: new(permission)}))
	for _, tooOld := range []string{"4.9", ""} {
		c.tagRole(*role, "rosa_openshift_version", tooOld)
		c.wantRefusal(p.try(`{}`), 400, "at least 4.19")
	}
	c.tagRole(*role, "rosa_openshift_version", "4.20")
	check(p.try(`{}`))
	c.tagRole(*role, "rosa_hcp_policies", "true")
	c.wantRefusal(p.try(`{}`), 400, "is for hosted")
}

func TestAClassicClusterWaitsAndThenInstalls(t *testing.T) {
	fast := start(t, instant)
	id := fast.classicRoles().create(`{"region": {"id": "ap-northeast-1"}, "multi_az": true}`)
	issuer := fast.get(id).AWS().STS().OIDCEndpointURL()
	fast.createRolesOfOperators(issuer, false)
	fast.want([]int{len(fast.get(id).AWS().STS().OperatorIAMRoles()), fast.count("policy")}, []int{6, 12})
	fast.want(fast.status(id).State(), "waiting")

	const speed = 6000
	c, began := fast.at(speed), time.Now()
	must(c.iam.CreateOpenIDConnectProvider(t.Context(),
		&iam.CreateOpenIDConnectProviderInput{Url: &issuer, ClientIDList: []string{"openshift", "sts.amazonaws.com"}}))
	for c.status(id).State() != "ready" {
		if time.Since(began) > time.Minute {
			t.Fatal("the cluster never became ready")
		}
	}
	c.want(time.Since(began)*speed >= 13*time.Minute, true)
	got := c.get(id)
	domain := "demo." + got.DNS().BaseDomain()
	c.want([]string{got.API().URL(), got.Console().URL()},
		[]string{"https://api." + domain + ":6443", "https://console-openshift-console.apps." + domain})
	c.want(got.Nodes().AvailabilityZones(), []string{"ap-northeast-1a", "ap-northeast-1c", "ap-northeast-1d"})
	c.want(got.Status().CurrentCompute(), 3)
	c.want(c.inside().get("default").at("status.domain"), "apps."+domain)
	check(must(c.connection.Dial(t.Context(), "tcp", "api."+domain+":6443")).Close())
}

func TestMachinePools(t *testing.T) {
	fast := start(t, instant)
	p := fast.classic()
	before := must(fast.Inventory())
	id := p.create(`{"multi_az": true, "aws": {` + allSubnets +
		`}, "nodes": {"autoscale_compute": {"min_replicas": 3, "max_replicas": 6}, "compute_labels": {"a": "b"}}}`)
	c, path := fast.at(frozen), cm+"/clusters/"+id+"/machine_pools"
	pools := c.cluster(id).MachinePools()
	w := must(pools.List().Send()).Items().Get(0)
	c.want(fmt.Sprintln(w.ID(), w.Autoscaling().MaxReplicas(), w.Labels(), len(w.AvailabilityZones()), len(w.Subnets()),
		w.RootVolume().AWS().Size()), "worker 6 map[a:b] 3 3 300\n")
	c.wantRefusal(errOf(c.cluster(id).NodePools().List().Send()), 400, "machine_pools")

	const extra = `{"id": "extra", "instance_type": "r5.xlarge", "replicas": 3}`
	for patch, reason := range map[string]string{
		`{"id": "worker"}`:                                     "already exists",
		`{"id": "` + strings.Repeat("a", 31) + `"}`:            "not valid",
		`{"replicas": 2}`:                                      "multiple",
		`{"replicas": 246}`:                                    "at most 249",
		`{"replicas": null}`:                                   "Exactly one",
		`{"instance_type": "none"}`:                            "Machine type",
		`{"availability_zones": ["us-east-2a", "us-east-2b"]}`: "or in all",
		`{"subnets": ["` + public1 + `"]}`:                     "private subnets",
		`{"taints": [{"key": "k", "effect": "Never"}]}`:        "taint",
	} {
		c.wantRefusal(c.post(path, string(merge([]byte(extra), []byte(patch)))), 400, reason)
	}
	single := cmv1.NewMachinePool().ID("single").InstanceType("r5.xlarge").Replicas(1).AvailabilityZones("us-east-2b").
		AWS(cmv1.NewAWSMachinePool().AdditionalSecurityGroupIds(spareGroup))
	c.want(must(pools.Add().Body(must(single.Build())).Send()).Body().Subnets(), []string{private2})
	c.want([]int{c.status(id).CurrentCompute(), fast.status(id).CurrentCompute(), c.count("machine-pool")}, []int{3, 4, 2})
	c.wantCode(errOf(c.ec2.DeleteSecurityGroup(t.Context(), &ec2.DeleteSecurityGroupInput{GroupId: new(spareGroup)})),
		"DependencyViolation")

	c.wantRefusal(c.patch(path+"/worker", `{"instance_type": "r5.xlarge"}`), 400, "can't be changed")
	c.wantRefusal(c.patch(path+"/worker", `{"taints": [{"key": "k", "effect": "NoSchedule"}]}`), 400, "no taints")
	check(c.patch(path+"/worker", `{"replicas": 9, "labels": {}}`))
	c.want([]int{c.get(id).Nodes().Compute(), len(c.get(id).Nodes().ComputeLabels()),
		must(pools.MachinePool("worker").Get().Send()).Body().Replicas()}, []int{9, 0, 9})
	c.wantRefusal(errOf(pools.MachinePool("worker").Delete().Send()), 400, "at least 3 replicas")
	check(c.post(path, extra))
	must(pools.MachinePool("worker").Delete().Send())

	must(fast.cluster(id).Delete().Send())
	c.want(must(fast.Inventory()), before)
}

func TestAClassicIngressHasSelectorsAndPolicies(t *testing.T) {
	c := start(t, instant)
	id := c.classic().create(`{"ingresses": {"items": [{"default": true, "route_selectors": {"a": "b"},
		"excluded_namespaces": ["stage"]}]}}`)
	current := func() *cmv1.Ingress { return must(c.cluster(id).Ingresses().List().Send()).Items().Get(0) }
	describe := func() string {
		g := current()
		return fmt.Sprintln(g.Listening(), g.LoadBalancerType(), g.RouteSelectors(), g.ExcludedNamespaces(), g.RouteWildcardPolicy(),
			g.RouteNamespaceOwnershipPolicy())
	}
	c.want(describe(), "external nlb map[a:b] [stage] WildcardsDisallowed Strict\n")
	for _, field := range []string{"load_balancer_type", "route_wildcard_policy", "route_namespace_ownership_policy"} {
		c.wantRefusal(c.patch(current().HREF(), `{"`+field+`": "other"}`), 400, field)
	}
	c.wantRefusal(c.patch(current().HREF(), `{"excluded_namespaces": ["A"]}`), 400, "namespace")
	check(c.patch(current().HREF(),
		`{"listening": "internal", "load_balancer_type": "classic", "route_selectors": {}, "route_wildcard_policy": "WildcardsAllowed"}`))
	c.want(describe(), "internal classic map[] [stage] WildcardsAllowed Strict\n")
	c.want(must(c.cluster(id).ExternalConfiguration().Labels().List().Send()).Items().Get(0).Value(), "false")
}
