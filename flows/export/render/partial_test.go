package render_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	subnets        = "subnets: [subnet-0a000000000000001, subnet-0b000000000000001], cidr: 10.20.0.0/16, zones: [us-east-2a]"
	proxy          = "network: {" + subnets + ", proxy: {http: 'http://proxy.example.org:3128'}}"
	trustBundle    = "network: {" + subnets + ", proxy: {trustBundleFile: /absent/ca.pem}}"
	securityGroup  = "network: {" + subnets + "}\npools: [{name: a, securityGroups: [sg-01234567]}]"
	privateIngress = "ingress: [{name: default, visibility: Private}]"
	shards         = "ingress: [{name: default, routeSelector: type!=internal}, {name: b, domain: b.example.org}]"
	boundary       = "roles: {permissionsBoundary: 'arn:aws:iam::123456789012:policy/fence'}"
	github         = "identityProviders: [{name: g, github: {clientID: a, clientSecret: {env: G}, organizations: [only-us]}}]"
)

// settled has what capi needs of an offline spec.
func settled(product spec.Product, rest string) export.Subject {
	if product == spec.ARO {
		return flowtest.Must(export.Offline(load("apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\nproduct: aro\nregion: eastus\n" + rest)))
	}
	typed := cluster("c", product, rest)
	if product == spec.ROSAHCP {
		typed.Version, typed.AWS.BillingAccount = "4.20.3", "123456789012"
	}
	return flowtest.Must(export.Offline(typed))
}

// refusedFor checks that a bundle is released only with consent, and then with a note on each key.
func refusedFor(t *testing.T, s export.Subject, format export.Format, want string) export.Bundle {
	t.Helper()
	b, dir := flowtest.Must(render.Bundle(s, format)), filepath.Join(t.TempDir(), "out")
	err := b.Release()
	problems, _ := errors.AsType[spec.Problems](err)
	var keys []string
	for _, p := range problems {
		keys = append(keys, p.Path)
	}
	if got := strings.TrimSpace(strings.Join(keys, " ")); got != want || (err == nil) != (want == "") {
		t.Fatalf("%s as %s is refused for %q, want %q: %v", s.Spec.Product, format, got, want, err)
	}
	if want == "" {
		return b
	}
	_, saveErr := b.Save(dir, true)
	if _, absent := os.Stat(dir); saveErr == nil || absent == nil || !strings.Contains(err.Error(), "--partial") {
		t.Errorf("the refusal is %v, and a save gave %v", err, saveErr)
	}
	b.Partial = true
	flowtest.Must(b.Save(dir, false))
	for _, key := range b.WeakenedKeys() {
		if !strings.Contains(b.Text(), "# "+key+": ") {
			t.Errorf("no comment names %s in\n%s", key, b.Text())
		}
	}
	return b
}

func TestDroppingAStatedSecuritySettingNeedsConsent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		product    spec.Product
		format     export.Format
		rest, keys string
	}{
		{spec.ROSAHCP, export.CAPI, proxy + "\naws: {kmsKeyARN: " + keyARN + "}", "network.proxy aws.kmsKeyARN"},
		{spec.ROSAHCP, export.CAPI, trustBundle, "network.proxy.trustBundleFile"},
		{spec.ROSAHCP, export.CAPI, "aws: {metadataTokens: Required}", "aws.metadataTokens"},
		{spec.ROSAHCP, export.CAPI, "deleteProtection: true", "deleteProtection"},
		{spec.ROSAHCP, export.CAPI, securityGroup, "pools[0].securityGroups"},
		{spec.ROSAHCP, export.CAPI, privateIngress, "ingress[0].visibility"},
		{spec.ROSAHCP, export.CAPI, "ingress: [{name: b, domain: b.example.org, visibility: Private}]", "ingress[0]"},
		{spec.ROSAHCP, export.CAPI, "ingress: [{name: b, domain: b.example.org, routeSelector: a=b}]", "ingress[0]"},
		{spec.ROSAHCP, export.CAPI, "ingress: [{name: b, domain: b.example.org, namespaceSelector: a=b}]", "ingress[0]"},
		{spec.ROSAHCP, export.HCL, "deleteProtection: true", "deleteProtection"},
		{spec.ROSAClassic, export.HCL, "deleteProtection: true\n" + privateIngress, "deleteProtection ingress[0].visibility"},
		{spec.OSD, export.HCL, "deleteProtection: true\n" + privateIngress, "deleteProtection ingress[0].visibility"},
		{spec.OSD, export.HCL, "api: {visibility: Private}", "api.visibility"},
		{spec.OSD, export.HCL, "api: {visibility: Private}\n" + privateIngress, "api.visibility ingress[0].visibility"},
		{spec.OSD, export.HCL, "fips: true\naws: {ccs: true, metadataTokens: Required, kmsKeyARN: " + keyARN + "}",
			"fips aws.kmsKeyARN aws.metadataTokens"},
		{spec.OSD, export.HCL, "aws: {ccs: true}\n" + trustBundle, "network.proxy.trustBundleFile"},
		{spec.OSD, export.HCL, "aws: {ccs: true}\nnetwork: {proxy: {http: 'http://p:1', noProxy: [a.org]}}", "network.proxy.noProxy"},
		{spec.ROSAClassic, export.Manifests, shards, "ingress[0].routeSelector"},
		{spec.OSD, export.Manifests, shards, "ingress[0].routeSelector"},

		// These are defaults, are not security settings, or come out stricter.
		{spec.ROSAHCP, export.CAPI, "", ""},
		{spec.ROSAHCP, export.CAPI, "deleteProtection: false\naws: {metadataTokens: Optional}\ntags: {a: b}\n" + github, ""},
		{spec.ROSAHCP, export.CAPI, "api: {visibility: Private}\ningress: [{name: default, visibility: Public}]", ""},
		{spec.OSD, export.HCL, "fips: false\naws: {ccs: true}\ntags: {a: b}\npools: [{name: a, diskGiB: 200}]", ""},
		{spec.ROSAClassic, export.Manifests, "fips: true\ningress: [{name: default, visibility: Private, routeSelector: a!=b}]", ""},
	} {
		t.Run(string(c.format)+"/"+string(c.product)+"/"+c.keys, func(t *testing.T) {
			s := settled(c.product, c.rest)
			refusedFor(t, s, c.format, c.keys)
			refusedFor(t, s, export.Spec, "")
		})
	}
}

func TestASecuritySettingThatIsNotRefusedIsWritten(t *testing.T) {
	t.Parallel()
	const encryptionSet = "/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/keys/" +
		"providers/Microsoft.Compute/diskEncryptionSets/mine"
	key := strings.Trim(keyARN, "'")
	hcp, rosa, aro := []spec.Product{spec.ROSAHCP}, []spec.Product{spec.ROSAHCP, spec.ROSAClassic}, []spec.Product{spec.ARO}
	onAWS := []spec.Product{spec.ROSAHCP, spec.ROSAClassic, spec.OSD}
	for _, c := range []struct {
		products      []spec.Product
		format        export.Format
		rest, written string
	}{
		{hcp, export.CAPI, "fips: true\naws: {etcdKMSKeyARN: " + keyARN + "}", "fips: Enabled etcdEncryptionKMSARN: " + key},
		{hcp, export.CAPI, "api: {visibility: Private}", "endpointAccess: Private"},
		{hcp, export.CAPI, boundary, "permissionsBoundaryARN: arn:aws:iam::123456789012:policy/fence"},
		{hcp, export.CAPI, "roles: {externalID: abc}", "trustPolicyExternalID: abc"},
		{hcp, export.HCL, "fips: true\naws: {etcdKMSKeyARN: " + keyARN + "}",
			`fips = true etcd_encryption = true etcd_kms_key_arn = "` + key},
		{hcp, export.HCL, privateIngress, `listening_method = "internal"`},
		{rosa, export.HCL, "aws: {metadataTokens: Required, kmsKeyARN: " + keyARN + "}",
			`kms_key_arn = "` + key + `" ec2_metadata_http_tokens = "required"`},
		{rosa, export.HCL, "api: {visibility: Private}", "private = true"},
		{rosa, export.HCL, boundary, `permissions_boundary = "arn:aws:iam::123456789012:policy/fence"`},
		{rosa, export.HCL, "roles: {externalID: abc}", `external_id = "abc"`},
		{rosa, export.HCL, proxy, `http_proxy = "http://proxy.example.org:3128"`},
		{rosa, export.HCL, trustBundle, "additional_trust_bundle = var.trust_bundle"},
		{rosa, export.HCL, securityGroup, `aws_additional_compute_security_group_ids = ["sg-01234567"]`},
		{onAWS, export.HCL, github, `organizations = ["only-us"]`},
		{onAWS[1:2], export.HCL, "fips: true", "fips = true"},
		{onAWS[1:], export.HCL, shards, `route_selectors = { type = "internal" }`},
		{onAWS[2:], export.HCL, "aws: {ccs: true}\n" + proxy, `http_proxy = "http://proxy.example.org:3128"`},
		{onAWS[2:], export.HCL, "aws: {ccs: true, privateLink: true}\nnetwork: {subnets: [subnet-0a000000000000001]}",
			"aws_private_link = true"},
		{aro, export.HCL, "fips: true", "fips_enabled = true"},
		{aro, export.HCL, "api: {visibility: Private}", `api_server_profile { visibility = "Private" }`},
		{aro, export.HCL, privateIngress, `ingress_profile { visibility = "Private" }`},
		{aro, export.HCL, "azure: {encryptionAtHost: true}", "encryption_at_host_enabled = true"},
		{aro, export.HCL, "azure: {diskEncryptionSet: " + encryptionSet + "}", encryptionSet},
		{aro, export.HCL, "azure: {preconfiguredNSG: true}", "preconfigured_network_security_group_enabled = true"},
		{aro, export.HCL, shards, "routeSelector: matchExpressions: - key: type operator: NotIn"},
		{aro, export.Manifests, shards, "routeSelector: matchExpressions: - key: type operator: NotIn"},
	} {
		for _, product := range c.products {
			if text := refusedFor(t, settled(product, c.rest), c.format, "").Text(); !strings.Contains(flat(text), c.written) {
				t.Errorf("%s as %s has no %s:\n%s", product, c.format, c.written, text)
			}
		}
	}
}

func TestATakeOverKeepsWhatACopyWouldDrop(t *testing.T) {
	t.Parallel()
	for product, format := range map[spec.Product]export.Format{spec.ROSAHCP: export.CAPI, spec.ROSAClassic: export.HCL,
		spec.OSD: export.HCL} {
		w := newWorld(t)
		w.Ready(cluster("c", product, "deleteProtection: true\n"+privateIngress))
		// Both settings stay in force when a later spec omits them.
		w.Ready(cluster("c", product, ""))
		s := w.existing("c")
		refusedFor(t, s, format, "")
		refusedFor(t, export.FromScratch(s.Typed, s.Spec), format, "deleteProtection ingress.visibility")
	}
}

func TestAModuleCannotDestroyWhatAClusterOutsideItNeeds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for resource, typed := range map[string]spec.Spec{
		"aws_iam_role.installer": cluster("hcp", spec.ROSAHCP, ""),
		"aws_iam_access_key.ccs": cluster("osd", spec.OSD, "aws: {ccs: true}\n"+proxy),
	} {
		w.Ready(typed)
		s := w.existing(typed.Name)
		for want, subject := range map[string]export.Subject{resource: s, "": export.FromScratch(s.Typed, s.Spec)} {
			var protected string
			for _, block := range parsed(t, flowtest.Must(render.Bundle(subject, export.HCL))).Blocks {
				for _, nested := range block.Body.Blocks {
					if nested.Body.Attributes["prevent_destroy"] != nil {
						protected += strings.Join(block.Labels, ".")
					}
				}
			}
			if protected != want {
				t.Errorf("%s protects %q, want %q", typed.Name, protected, want)
			}
		}
	}
}
