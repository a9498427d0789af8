//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// onMoto adds a module whose aws provider uses only the given moto.
func (batch *tofuBatch) onMoto(name string, m *hclModule, aws moto, answers rhcsAnswers) {
	settings := fmt.Sprintf(`skip_metadata_api_check = true
		s3_use_path_style = true
		max_retries = 1
		endpoints {
			sts = %q
			iam = %[1]q
			secretsmanager = %[1]q
			ec2 = %q
			s3 = %q
			s3control = %q
		}
	`, aws.url, aws.withZonalNATs(), aws.withTagsOnCreation(), batch.accountHosted(aws.reverseProxy()))
	inputs := map[string]string{"openshift_version": recordedVersion + ".18", "billing_account": "123456789012"}
	batch.add(tofuChild{hclModule: m, name: name, answer: answers.of,
		configure: func(_ hclBlock, text string) string { return strings.TrimSuffix(text, "}") + settings + "}" },
		input: func(name string) string {
			if inputs[name] == "" {
				batch.t.Fatalf("there is no value for the variable %s", name)
			}
			return strconv.Quote(inputs[name])
		}})
}

// expose publishes a value of a module as a root output with the module's name.
func (batch *tofuBatch) expose(name, value string) {
	const output = "output %q {\nvalue = %s\nsensitive = true\n}\n"
	batch.write(name+"/exposed.tf", fmt.Sprintf(output, "exposed", value))
	fmt.Fprintf(&batch.root, output, name, "module."+name+".exposed")
}

// exposed reads the state file directly, which saves running `tofu output`.
func exposed[T any](batch *tofuBatch, name string) T {
	stored, err := os.ReadFile(filepath.Join(batch.dir, "terraform.tfstate"))
	must(batch.t, err)
	return decoded[T](batch.t, decoded[struct {
		Outputs map[string]struct{ Value json.RawMessage }
	}](batch.t, stored).Outputs[name].Value)
}

// plannedChange is a resource change in the output of `tofu show -json`.
type plannedChange struct {
	Address, Mode, Type string
	Module              string `json:"module_address"`
	Change              struct {
		Actions       []string
		Importing     *struct{ ID string }
		Before, After map[string]json.RawMessage
	}
}

// plan returns the changes to managed resources by module, and saves the plan for apply.
func (batch *tofuBatch) plan() map[string][]plannedChange {
	batch.initialize()
	batch.succeed("plan", "-out=plan")
	byModule := map[string][]plannedChange{}
	for _, c := range decoded[struct {
		Changes []plannedChange `json:"resource_changes"`
	}](batch.t, batch.succeed("show", "-json", "plan")).Changes {
		if name := strings.TrimPrefix(c.Module, "module."); c.Mode == "managed" {
			byModule[name] = append(byModule[name], c)
		}
	}
	return byModule
}

// notImported lists the resources that a plan would create, replace or delete instead of importing.
func notImported(changes []plannedChange) (all []string) {
	for _, c := range changes {
		if actions := strings.Join(c.Change.Actions, " and "); c.Change.Importing == nil || actions != "no-op" && actions != "update" {
			all = append(all, actions+" "+c.Address)
		}
	}
	return all
}

// updates names each argument that a plan would change in place.
func updates(t *testing.T, changes []plannedChange) (all []string) {
	for _, c := range changes {
		for _, name := range slices.Sorted(maps.Keys(c.Change.Before)) {
			// After omits an argument whose new value is unknown.
			before, after := c.Change.Before[name], c.Change.After[name]
			if slices.Contains(c.Change.Actions, "update") && string(before) != string(after) {
				t.Logf("%s: %s changes from %s to %s", c.Address, name, before, after)
				all = append(all, c.Type+"."+name)
			}
		}
	}
	return all
}
