package render_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func offlineModule(typed spec.Spec) export.Bundle {
	return flowtest.Must(render.Bundle(flowtest.Must(export.Offline(typed)), export.HCL))
}

// flat drops the layout, and the marks of comments.
func flat(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "#", "")), " ")
}

const keyARN = "'arn:aws:kms:us-east-2:123456789012:key/00000000-0000-4000-8000-000000000000'"

func TestAnUnsupportedKeyIsNamedInANoteAndAComment(t *testing.T) {
	t.Parallel()
	const role = "'arn:aws:iam::123456789012:role/r'"
	for _, c := range []struct {
		product   spec.Product
		rest, key string
	}{
		{spec.ROSAHCP, "deleteProtection: true", "deleteProtection"},
		{spec.ROSAHCP, "network: {multiAZ: true}\npools: [{name: a, labels: {a: b}}]", "pools[0].labels"},
		{spec.ROSAHCP, "pools: [{name: a}, {name: worker}]", "pools"},
		{spec.ROSAHCP, "ingress: [{name: a, domain: a.example.org}]", "ingress"},
		{spec.ROSAHCP, "aws: {kmsKeyARN: " + keyARN + "}", "aws"},
		{spec.ROSAHCP, "roles: {existing: {oidcID: x, installerRoleARN: " + role + ", supportRoleARN: " + role +
			", workerRoleARN: " + role +
			", operatorRoles: [{namespace: kube-system, name: kms-provider, arn: " + role + "}]}}", "roles.existing.operatorRoles"},
		{spec.ROSAClassic, "ingress: [{name: default, visibility: Private}]", "ingress[0].visibility"},
		{spec.OSD, "api: {visibility: Private}", "api.visibility"},
		{spec.OSD, "fips: true", "fips"},
		{spec.OSD, "pools: [{name: a, diskGiB: 200}]", "pools[0].diskGiB"},
		{spec.OSD, "aws: {ccs: true}\ntags: {a: b}", "tags"},
		{spec.OSD, "aws: {ccs: true}", "aws.metadataTokens"},
		{spec.OSD, "aws: {ccs: true, kmsKeyARN: " + keyARN + "}", "aws.kmsKeyARN"},
		{spec.OSD, "aws: {ccs: true}\nnetwork: {proxy: {http: 'http://p:1', noProxy: [a.org]}}", "network.proxy.noProxy"},
	} {
		about := func(note string) bool { return strings.HasPrefix(note, c.key+": ") }
		b := offlineModule(cluster("c", c.product, c.rest))
		if i := slices.IndexFunc(b.Notes, about); i < 0 || !strings.Contains(flat(b.Files[0].Content), flat(b.Notes[i])) {
			t.Errorf("%s with %s: no note about %s in %q", c.product, c.rest, c.key, b.Notes)
		}
		if plain := offlineModule(cluster("c", c.product, "")); slices.ContainsFunc(plain.Notes, about) {
			t.Errorf("%s: a plain spec has a note on %s too", c.product, c.key)
		}
	}
}

func TestOfflineAModuleLeavesTheZonesOfSubnetsToItsPlan(t *testing.T) {
	t.Parallel()
	const subnets = "network: {subnets: [subnet-0a000000000000001, subnet-0a000000000000002]}\npools: [{name: a}, {name: b, replicas: 5}]\n"
	for rest, phrases := range map[string][]string{
		subnets: {`variable "private_subnet_ids"`, "replicas = max(2, length(local.zones))",
			"replicas = ceil((5 - count.index) / length(local.zones))",
			"machine_cidr = data.aws_vpc.cluster.cidr_block"},
		subnets + "api: {visibility: Private}": {"subnet_id = local.private_subnet_ids[local.zones[count.index]]"},
	} {
		text := offlineModule(cluster("c", spec.ROSAHCP, rest)).Text()
		for _, phrase := range phrases {
			if !strings.Contains(flat(text), phrase) {
				t.Errorf("no %s in\n%s", phrase, text)
			}
		}
	}
}

func TestGovCloudHasItsOwnPartitionInEveryARN(t *testing.T) {
	t.Parallel()
	for _, product := range []spec.Product{spec.ROSAHCP, spec.ROSAClassic} {
		typed := cluster("c", product, "roles: {oidc: {type: Unmanaged}}")
		if typed.Region = "us-gov-west-1"; product == spec.ROSAHCP {
			typed.AWS.EtcdKMSKeyARN = "arn:aws-us-gov:kms:us-gov-west-1:123456789012:key/00000000-0000-4000-8000-000000000000"
		}
		text := offlineModule(typed).Text()
		if strings.Contains(text, "arn:aws:") || strings.Contains(text, "billing") ||
			!strings.Contains(text, "arn:aws-us-gov:iam::") || !strings.Contains(text, "api.openshiftusgov.com") {
			t.Errorf("%s:\n%s", product, text)
		}
	}
}
