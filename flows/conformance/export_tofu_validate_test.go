//go:build conformance

package conformance

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func TestTofuFmtAcceptsEveryModule(t *testing.T) {
	t.Parallel()
	tofu, modules := newOpenTofu(t), exportsOf(t, export.HCL)
	for _, e := range modules {
		for _, f := range e.bundle.Files {
			tofu.write(path.Join(e.name, f.Name), f.Content)
		}
		tofu.write(path.Join(e.name, "printed", "main.tf"), e.bundle.Text())
	}
	const control = "control/main.tf"
	tofu.write(control, strings.Replace(modules[0].bundle.Text(), " = ", "  = ", 1))

	listed, err := tofu.run("fmt", "-check", "-recursive")
	if err == nil || strings.Contains(err.Error(), "Error") {
		t.Errorf("tofu fmt gave %v, want only that it lists the broken file", err)
	}
	same(t, "the files that tofu would change", strings.Fields(filepath.ToSlash(string(listed))), []string{control})
}

// These modules are validated together with the real ones. Catching them shows that tofu checked the real modules too.
var (
	brokenForAWS = []brokenModule{
		{"rosa-hcp/existing", `enable_dns_hostnames`, `enable_dns_hostname`, "Unsupported argument"},
		{"rosa-hcp/fresh", `"10.0.0.0/16"`, `"10.0.0.0/33"`, "invalid CIDR address"},
		{"rosa-hcp/fresh", `aws_iam_role.installer.arn`, `aws_iam_role.installer.urn`, "Unsupported attribute"},
		{"rosa-hcp/fresh", `this.thumbprint`, `this.fingerprint`, "Unsupported attribute"},
		{"rosa-hcp/fresh", `data.aws_caller_identity.current.account_id`, `split(",", "a")`, "string required"},
		{"rosa-hcp/fresh", `concat(values`, `concatenate(values`, "unknown function"},
		{"rosa-hcp/fresh", `key_prefixes`, `prefixes`, "Unsupported argument"},
		{"rosa-hcp/fresh", `resource "aws_vpc" "this" {`, `variable "tenancy" { default = "shared" }
			resource "aws_vpc" "this" {
			instance_tenancy = var.tenancy`, "expected instance_tenancy to be one of"},
	}
	brokenForAzure = []brokenModule{
		{"aro/existing", `visibility = "Public"`, `visibility = "Open"`, "to be one of"},
		{"aro/fresh", `ingress_profile {`, "ingress_profile {\nvisibility = \"Private\"\n}\ningress_profile {",
			"Too many ingress_profile blocks"},
		{"aro/fresh", `display_name`, `name`, "Unsupported argument"},
		{"aro/fresh", `resource_provider_registrations`, `registrations`, "Unsupported argument"},
	}
)

func TestTofuValidatesEveryModule(t *testing.T) {
	t.Parallel()
	modules := exportsOf(t, export.HCL)
	for cloud, broken := range map[string][]brokenModule{"aws": brokenForAWS, "azure": brokenForAzure} {
		t.Run(cloud, func(t *testing.T) {
			t.Parallel()
			all := slices.DeleteFunc(slices.Clone(modules), func(e exported) bool {
				return (e.subject.Spec.Product == spec.ARO) != (cloud == "azure")
			})
			valid := len(all)
			for _, s := range broken {
				all = append(all, s.from(t, modules))
			}
			for i, output := range validateModules(t, all) {
				if i >= valid {
					broken[i-valid].isCaught(t, output)
				} else if len(output) > 0 {
					t.Errorf("%s: %s", all[i].name, strings.Join(output, "\n"))
				}
			}
			t.Logf("%d modules, and %d broken modules", valid, len(broken))
		})
	}
}

// childNumber matches a module's number in a file path or, for an error in a stub, in an address.
var childNumber = regexp.MustCompile(`(?:^|module\.)m(\d+)[/.]`)

// validateModules returns the errors and warnings of each module.
func validateModules(t *testing.T, modules []exported) [][]string {
	batch, configured := &tofuBatch{openTofu: newOpenTofu(t)}, map[string]bool{}
	// Each provider block starts a process, so repeated blocks are omitted. The module then inherits the root's provider.
	once := func(b hclBlock, text string) string {
		if empty := len(b.Body.Attributes)+len(b.Body.Blocks) == 0; b.argument("alias") == nil && (empty || configured[text]) {
			return ""
		}
		configured[text] = true
		return text
	}
	batch.root.WriteString("variable \"unknown\" {}\n")
	for i, e := range modules {
		batch.add(tofuChild{hclModule: readModule(t, e.bundle.Files), name: fmt.Sprint("m", i), configure: once,
			input: func(string) string { return "var.unknown" }})
	}
	batch.initialize()

	printed, err := batch.run("validate", "-json")
	if len(printed) == 0 {
		t.Fatal(err)
	}
	output := make([][]string, len(modules))
	for _, d := range decoded[struct {
		Diagnostics []struct {
			Severity, Summary, Detail string
			Range                     struct{ Filename string }
			Snippet                   struct{ Context, Code string }
		}
	}](t, printed).Diagnostics {
		text := fmt.Sprintf("%s in %s, %s: %s: %s: %s", d.Severity,
			path.Base(d.Range.Filename), d.Snippet.Context, strings.TrimSpace(d.Snippet.Code), d.Summary, d.Detail)
		if match := childNumber.FindStringSubmatch(d.Range.Filename + " " + d.Detail); match == nil {
			t.Error(text)
		} else {
			i := decoded[int](t, []byte(match[1]))
			output[i] = append(output[i], text)
		}
	}
	return output
}
