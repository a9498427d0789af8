package sandbox_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	amv1 "github.com/openshift-online/ocm-sdk-go/accountsmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func TestOSDInRedHatsAccount(t *testing.T) {
	c := start(t, instant)
	p := c.dedicated()
	p.refuses(map[string]string{
		`{"aws": {"account_id": "123456789012"}}`:                                 "'aws' is only supported",
		`{"aws": {` + oneZonePair + `}}`:                                          "'aws' is only supported",
		`{"hypershift": {"enabled": true}}`:                                       "hypershift",
		`{"region": {"id": "sa-east-1"}}`:                                         "not supported for non-CCS",
		`{"nodes": {"compute": 3}}`:                                               "at least 4",
		`{"multi_az": true, "nodes": {"compute": 6}}`:                             "at least 9",
		`{"nodes": {"compute_machine_type": {"id": "m6i.xlarge"}}}`:               "only supported for CCS",
		`{"proxy": {"http_proxy": "http://proxy.invalid"}}`:                       "subnet_ids",
		`{"storage_quota": {"unit": "GiB", "value": 100}}`:                        "must be 'B'",
		`{"version": {"id": "openshift-v4.20.14-fast", "channel_group": "fast"}}`: "not supported",
	})
	id := p.create(`{"version": {"id": "openshift-v4.20.12"}, "api": {"listening": "internal"}}`)
	got := c.get(id)
	c.want([]bool{got.State() == "ready", got.AWS() == nil, got.Nodes().Compute() == 4, got.StorageQuota().Value() == 100<<30},
		[]bool{true, true, true, true})
	c.want(c.count("ingress-controller"), 1)
	must(c.cluster(id).Delete().Send())
	c.want(c.count("cluster"), 0)
}

func TestOSDInTheCustomersAccountNeedsItsAdministratorsKey(t *testing.T) {
	slow, ctx := connect(t, sandbox.Options{Dir: t.TempDir(), Speed: frozen, Bare: true}), t.Context()
	check(slow.SetOSDQuota(1))
	for _, name := range []string{"osdCcsAdmin", "other"} {
		must(slow.iam.CreateUser(ctx, &iam.CreateUserInput{UserName: &name}))
	}
	key := slow.createAccessKey("osdCcsAdmin")
	slow.wantRefusal(slow.ccs(key).try(`{}`), 400, "not valid")

	c := slow.at(instant)
	p := c.ccs(key)
	c.wantRefusal(p.try(`{}`), 400, "AdministratorAccess")
	must(c.iam.AttachUserPolicy(ctx, &iam.AttachUserPolicyInput{UserName: key.UserName, PolicyArn: new(administrator)}))
	c.wantRefusal(c.ccs(c.createAccessKey("other")).try(`{}`), 400, "must belong to")
	p.refuses(map[string]string{
		`{"aws": {"secret_access_key": "wrong"}}`: "not valid",
		`{"aws": {"secret_access_key": null}}`:    "required",
		`{"aws": {"account_id": "999999999999"}}`: "not the account",
		`{"aws": {"sts": {"role_arn": "x"}}}`:     "aws.sts",
		`{"aws": {"private_link": true}}`:         "private_link",
	})

	id := p.create(`{"region": {"id": "sa-east-1"}, "nodes": {"compute_machine_type": {"id": "m6i.xlarge"}}}`)
	body := string(must(c.send(c.ocm.Get(), cm+"/clusters/"+id, "")))
	c.want([]bool{strings.Contains(body, "access_key"), c.stores(*key.SecretAccessKey), c.wasUsed(key), c.get(id).State() == "ready"},
		[]bool{false, false, true, true})
	check(c.deleteAccessKey(key))
	c.wantRefusal(errOf(c.cluster(id).Delete().Send()), 400, "not valid")
	must(c.cluster(id).Delete().BestEffort(true).Send())
}

// osdRoom reads quota as OCM's console does, for a single-zone cluster of m5.xlarge.
func (c *client) osdRoom(resource, byoc string) int {
	name := must(c.cm.MachineTypes().List().Search("id = 'm5.xlarge'").Send()).Items().Get(0).GenericName()
	for _, q := range must(c.organization().QuotaCost().List().Parameter("fetchRelatedResources", true).Send()).Items().Slice() {
		if i := slices.IndexFunc(q.RelatedResources(), func(r *amv1.RelatedResource) bool {
			return r.Product() == "OSD" && r.ResourceType() == resource && r.BYOC() == byoc && r.AvailabilityZoneType() != "multi" &&
				(r.ResourceName() == name || r.ResourceName() == "any")
		}); i >= 0 {
			return (q.Allowed() - q.Consumed()) / q.RelatedResources()[i].Cost()
		}
	}
	return 0
}

func TestOSDClustersUseUpQuota(t *testing.T) {
	bare := connect(t, sandbox.Options{Dir: t.TempDir(), Speed: instant, Bare: true})
	bare.want(bare.osdRoom("cluster", "rhinfra"), 0)
	bare.wantRefusal(bare.dedicated().try(`{}`), 400, "Insufficient quota")

	c := start(t, instant)
	c.want(c.SetOSDQuota(-1) != nil, true)
	check(c.SetOSDQuota(1))
	own := c.ccs(c.createAccessKey("osdCcsAdmin"))
	c.wantRefusal(own.try(`{"nodes": {"compute": 63, "compute_machine_type": {"id": "m5.4xlarge"}}}`), 400, "compute.node")
	id := c.dedicated().create(`{"name": "first", "nodes": {"compute": 5}}`)
	c.want([]int{c.osdRoom("cluster", "rhinfra"), c.osdRoom("compute.node", "rhinfra"), c.osdRoom("cluster", "byoc")}, []int{0, 249, 1})
	c.wantRefusal(c.dedicated().try(`{}`), 400, "Insufficient quota")
	check(own.try(`{"api": {"listening": "internal"}, "aws": {"private_link": true, "subnet_ids": ["` + private1 + `"]}}`))
	c.wantRefusal(c.post(cm+"/clusters/"+id+"/machine_pools", `{"id": "big", "instance_type": "m5.4xlarge", "replicas": 63}`), 400,
		"compute.node")

	check(c.SetOSDQuota(0))
	check(c.patch(cm+"/clusters/"+id+"/machine_pools/worker", `{"replicas": 4}`))
	check(c.SetOSDQuota(1))
	must(c.cluster(id).Delete().Send())
	check(c.dedicated().try(`{}`))
}
