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

// onMoto adds a module whose aws provider knows only that moto.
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

// expose makes a value of a module an output of the root, of the module's name.
func (batch *tofuBatch) expose(name, value string) {
	const output = "output %q {\nvalue = %s\nsensitive = true\n}\n"
	batch.write(name+"/exposed.tf", fmt.Sprintf(output, "exposed", value))
	fmt.Fprintf(&batch.root, output, name, "module."+name+".exposed")
}

// exposed reads the state itself, since `tofu output` would take a run.
func exposed[T any](batch *tofuBatch, name string) T {
	stored, err := os.ReadFile(filepath.Join(batch.dir, "terraform.tfstate"))
	must(batch.t, err)
	return decoded[T](batch.t, decoded[struct {
		Outputs map[string]struct{ Value json.RawMessage }
	}](batch.t, stored).Outputs[name].Value)
}

// plannedChange is one of `tofu show -json`.
type plannedChange struct {
	Address, Mode, Type string
	Module              string `json:"module_address"`
	Change              struct {
		Actions       []string
		Importing     *struct{ ID string }
		Before, After map[string]json.RawMessage
	}
}

// plan gives the managed resources by module, and leaves the plan for apply.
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

// twins are the resources that a plan would not simply take over.
func twins(changes []plannedChange) (all []string) {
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
			// An argument that will be unknown is missing afterwards.
			before, after := c.Change.Before[name], c.Change.After[name]
			if slices.Contains(c.Change.Actions, "update") && string(before) != string(after) {
				t.Logf("%s: %s changes from %s to %s", c.Address, name, before, after)
				all = append(all, c.Type+"."+name)
			}
		}
	}
	return all
}
