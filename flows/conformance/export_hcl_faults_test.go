//go:build conformance

package conformance

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
)

// brokenModule is an edit that breaks an exported module, with the error that a check must report.
type brokenModule struct{ name, old, new, want string }

// from applies the edit to the first match outside a comment. A space in the old text matches any white space.
func (s brokenModule) from(t *testing.T, modules []exported) exported {
	t.Helper()
	i := slices.IndexFunc(modules, func(e exported) bool { return e.name == s.name })
	if i < 0 {
		t.Fatalf("there is no module %s", s.name)
	}
	e, old := modules[i], regexp.MustCompile(`(?m)^[^#\n]*?(`+strings.ReplaceAll(regexp.QuoteMeta(s.old), " ", `\s+`)+")")
	e.bundle.Files = slices.Clone(e.bundle.Files)
	for i, f := range e.bundle.Files {
		if at := old.FindStringSubmatchIndex(f.Content); at != nil {
			e.bundle.Files[i].Content = f.Content[:at[2]] + s.new + f.Content[at[3]:]
			return e
		}
	}
	t.Fatalf("%s lacks %q", s.name, s.old)
	return e
}

func (s brokenModule) isCaught(t *testing.T, output []string) {
	t.Helper()
	if !slices.ContainsFunc(output, func(line string) bool { return strings.Contains(line, s.want) }) {
		t.Errorf("%s with %q for %q gave %q, want %q", s.name, s.new, s.old, output, s.want)
	}
}

// adding inserts text at the top of a resource.
func adding(name, address, text, want string) brokenModule {
	header := `resource "` + strings.Replace(address, ".", `" "`, 1) + `" {`
	return brokenModule{name, header, header + "\n" + text, want}
}

// declaring inserts blocks into a module.
func declaring(name, text, want string) brokenModule {
	return brokenModule{name, "terraform {", text + "\nterraform {", want}
}

func TestModuleChecksRejectBrokenModules(t *testing.T) {
	t.Parallel()
	const (
		hcp, live, wide = "rosa-hcp/fresh", "rosa-hcp/existing", "hcp-three-zones/fresh"
		classic, osd    = "classic-every-setting/fresh", "osd/fresh"
		cluster, spare  = "rhcs_cluster_rosa_hcp.this", "rhcs_machine_pool.spare"
	)
	all := []brokenModule{
		// The schema.
		adding(hcp, cluster, `regions = "a"`, "this.regions is not in the schema"),
		adding(hcp, cluster, `proxy = { http = "a" }`, "proxy.http is not in the schema"),
		adding(hcp, cluster, `proxy = true ? null : { http = "a" }`, "proxy.http is not in the schema"),
		{hcp, `worker_role_arn = aws`, `workers_role_arn = aws`, "sts.instance_iam_roles.workers_role_arn is not in the schema"},
		adding(classic, spare, `taints = [for k in aws_iam_role.worker.tags : { key = k, value = k, effect = k }]`,
			"taints[].effect is not in the schema"),
		adding(hcp, cluster, `proxy = aws_vpc.this.tags`, "the keys of rhcs_cluster_rosa_hcp.this.proxy cannot be seen"),
		adding(classic, spare, `taints = aws_iam_role.worker.tags`, "the keys of rhcs_machine_pool.spare.taints cannot be seen"),
		declaring(hcp, "locals {\nproxy = { http = 1 }\n}\nresource \"rhcs_cluster\" \"x\" {\nproxy = local.proxy\n}",
			"x.proxy.http is not in the schema"),
		declaring(hcp, `data "rhcs_regions" "all" {}`, "data.rhcs_regions.all is not in the schema"),
		declaring(hcp, `data "rhcs_groups" "all" {}`, "data.rhcs_groups.all.cluster is required"),
		declaring(hcp, "provider \"rhcs\" {\nendpoint = 1\n}", "provider.rhcs.endpoint is not in the schema"),
		{hcp, `cloud_region = "us-east-2"`, `cloud_region = null`, "cloud_region is required"},
		{hcp, `support_role_arn = aws_iam_role.support.arn`, ``, "sts.support_role_arn is required"},
		adding(hcp, cluster, `api_url = "a"`, "api_url is computed"),
		{hcp, `sts = {`, "sts = {\nthumbprint = 1", "sts.thumbprint is computed"},
		{hcp, `host_prefix = 23`, `host_prefix = "wide"`, "host_prefix has the wrong type"},
		adding(hcp, cluster, `proxy = "a"`, "proxy must be an object"),
		adding(classic, spare, `taints = { key = "a" }`, "taints must be a list"),
		{hcp, `sts = {`, `sts {`, "has sts as a block"},
		adding(hcp, cluster, `lifecycle { ignore_changes = [sts.role] }`, "ignores sts.role"),

		// References and variables.
		{hcp, `aws_iam_role.support.arn`, `aws_iam_role.help.arn`, "aws_iam_role.help, which is not declared"},
		{hcp, `data.aws_caller_identity.current`, `data.aws_caller_identity.me`, "data.aws_caller_identity.me, which is not declared"},
		adding(hcp, cluster, `channel = var.channel`, "var.channel, which is not declared"),
		adding(hcp, cluster, `channel = each.key`, "each.key, which is not declared"),
		{hcp, `this.thumbprint`, `this.fingerprint`, `attribute named "fingerprint"`},
		adding(hcp, cluster, `channel = true ? null : rhcs_rosa_oidc_config.this.channel`, `attribute named "channel"`),
		adding(hcp, cluster, `channel = aws_subnet.private["nowhere"].id`, "Invalid index"),
		adding(hcp, "aws_vpc.this", `depends_on = [rhcs_hcp_default_ingress.this]`, "a cycle"),
		adding(hcp, cluster, `for_each = ["a"]`, "neither a map nor a set"),
		declaring(hcp, `resource "aws_vpc" "this" {}`, "aws_vpc.this is declared twice"),
		declaring(hcp, `variable "idle" {}`, "var.idle is not used"),
		{"rosa-hcp/offline", `variable "billing_account" {`, "variable \"billing_account\" {\ndefault = \"1\"", "breaks its own rule"},
		{"rosa-hcp/offline", `variable "billing_account" {`, "variable \"billing_account\" {\ndefault = []", "is not of its type"},

		// Imports.
		{live, `to = aws_vpc.this`, `to = aws_vpc.that`, "aws_vpc.that, which is not declared"},
		{live, `to = aws_subnet.public["us-east-2a"]`, `to = aws_subnet.public["us-east-2c"]`, "is not a resource"},
		declaring(live, `resource "aws_vpc" "duplicate" {}`, "aws_vpc.duplicate exists, but is not imported"),
		declaring(live, "import {\nto = aws_vpc.this\nid = \"vpc-1\"\n}", "is imported twice"),
		{live, `id = "demo-HCP-ROSA-Support-Role"`, `id = "demo-HCP-ROSA-Worker-Role"`, "import the same id"},
		{live, `,workers"`, `:workers"`, "is not of the form"},
		{live, `name = "workers"`, `name = "workers-0"`, "is not of the form"},
		{"aro/existing", `/openShiftClusters/`, `/openshiftclusters/`, "is not of the form"},
		declaring(live, "resource \"rhcs_cluster_wait\" \"x\" {\ncluster = 1\n}\nimport {\nto = rhcs_cluster_wait.x\nid = \"a\"\n}",
			"not known to import"),
		declaring(hcp, "import {\nto = aws_vpc.this\nid = \"vpc-1\"\n}", "for a new cluster has imports"),

		// The provider's rules.
		{osd, `name = "my-cluster"`, `name = "` + strings.Repeat("a", 55) + `"`, "this.name is"},
		adding(hcp, cluster, `domain_prefix = "sixteen-letters0"`, "domain_prefix is"),
		{hcp, `data.aws_caller_identity.current.account_id`, `"1234"`, "aws_account_id is"},
		{hcp, `aws_billing_account_id = "1`, `aws_billing_account_id = "`, "aws_billing_account_id is"},
		adding(hcp, cluster, "channel = \"a\"\nchannel_group = \"b\"", "has both channel and channel_group"),
		{hcp, `replicas = 2`, `replicas = 1`, "replicas is below 2"},
		{hcp, `rosa_creator_arn`, `creator`, "exactly one of [properties.rosa_creator_arn]"},
		{hcp, `"required"`, `"Required"`, "ec2_metadata_http_tokens is"},
		{hcp, `"external"`, `"public"`, "listening_method is"},
		{osd, `"openshift-v`, `"`, "version is"},
		adding(classic, spare, `replicas = 1`, "exactly one of [replicas min_replicas]"),
		{wide, `max_replicas = 2`, ``, "only one of autoscaling.min_replicas and autoscaling.max_replicas"},
		{wide, `enabled = false`, `enabled = true`, "autoscaling.enabled on with a range"},
		adding(classic, spare, `labels = {}`, "labels is empty"),
		adding(classic, spare, `taints = []`, "taints is empty"),
		{wide, `"NoSchedule"`, `"Never"`, "schedule_type is"},
		adding(classic, spare, `subnet_id = "a"`, "has both availability_zone and subnet_id"),
		{classic, `name = "spare"`, `name = "worker"`, "named as the default pool"},
		{wide, `name = "spare"`, `name = "workers-7"`, "named as the default pool"},
		{wide, `organizations = ["example"]`, ``, "exactly one of [github.organizations github.teams]"},
		{wide, `managed = false`, `managed = true`, "must have issuer_url"},
		{wide, ` prefix = "wide"`, "\nprefix = \"qa\"", "prefix is"},
		adding(hcp, cluster, `delete_protection = true`, "delete_protection is not in release"),
		adding(hcp, cluster, `no_cni = true`, "no_cni is not in release"),
		adding(hcp, cluster, `spot_termination_queue_url = "a"`, "spot_termination_queue_url is not in release"),
		{wide, `aws_node_pool = {`, "aws_node_pool = {\nuse_spot_instances = true", "use_spot_instances is not in release"},
		adding(hcp, "rhcs_hcp_default_ingress.this", `component_routes = {}`, "component_routes is not in release"),
	}
	modules := exportsOf(t, export.HCL)
	for _, s := range all {
		s.isCaught(t, walkModule(t, s.from(t, modules)).faults)
	}
	t.Logf("%d broken modules", len(all))
}
