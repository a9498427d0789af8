//go:build unix

package main

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
)

const frozenSets = "testdata/frozen"

// frozenFacts are what the build that wrote a frozen run said of it.
type frozenFacts struct {
	Status json.RawMessage `json:"status"`
	// Before and Ready count the sandbox's resources by type, around an undisturbed apply.
	Before map[string]int `json:"before"`
	Ready  map[string]int `json:"ready"`
	// Shared means that the run is in frozenObjects.
	Shared bool `json:"shared,omitzero"`
}

var secretExpiry = regexp.MustCompile(`"endDateTime":"[^"]+"`)

// unpack unpacks a frozen run into the shell's folder. The run's own files stay as they were
// written; the sandbox's client secrets get a new expiry, so that none is ever due for renewal.
func (sh shell) unpack(path string) (facts frozenFacts) {
	archive, err := zip.OpenReader(path)
	sh.must(err)
	defer archive.Close() //nolint:errcheck // It was only read.
	for _, file := range archive.File {
		text, err := fs.ReadFile(archive, file.Name)
		sh.must(err)
		if filepath.Base(file.Name) == "store.json" {
			text = secretExpiry.ReplaceAll(text, []byte(`"endDateTime":"`+time.Now().AddDate(2, 0, 0).UTC().Format(time.RFC3339)+`"`))
		}
		sh.write(file.Name, text)
	}
	sh.must(json.Unmarshal(sh.read("facts.json"), &facts))
	return facts
}

// hasFrozenInventory checks the sandbox's inventory, except for types that the sandbox did not list when the run was frozen.
func (sh shell) hasFrozenInventory(facts frozenFacts, want map[string]int) {
	sh.Helper()
	got := sh.resources()
	for resourceType := range facts.Ready {
		if got[resourceType] != want[resourceType] {
			sh.Fatalf("the sandbox holds %d of %s, want %d", got[resourceType], resourceType, want[resourceType])
		}
	}
}

func TestFrozenRunsContinue(t *testing.T) {
	t.Parallel()
	if *freezeInto != "" {
		freezeAll(t, filepath.Join(frozenSets, *freezeInto))
		return
	}
	paths, err := filepath.Glob(filepath.Join(frozenSets, "*", "*.zip"))
	if err != nil || len(paths) < len(slices.Concat(slices.Collect(maps.Values(recipesOf))...)) {
		t.Fatalf("the frozen runs are %v: %v", paths, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, frozenSets+"/"), func(t *testing.T) {
			t.Parallel()
			sh := newShell(t)
			facts := sh.unpack(path)
			var was flows.Status
			sh.must(json.Unmarshal(facts.Status, &was))
			if facts.Shared {
				sh = sh.onSharedState()
				sh.uploadObjects(was.Name)
			}
			now := sh.status(was.Name)
			if now.Phase != was.Phase || now.Target != was.Target ||
				!now.ExpiresAt.Equal(was.ExpiresAt) || !reflect.DeepEqual(now.Awaiting, was.Awaiting) ||
				!reflect.DeepEqual(now.Outputs, was.Outputs) || !reflect.DeepEqual(now.Steps, was.Steps) {
				t.Fatalf("the status is %+v, and was %+v", now, was)
			}

			destroy := "destroy --yes " + was.Name
			if was.Phase == state.PhaseReady {
				// This comes first, so that the refusal is for the frozen export.
				sh.run(exitBadInput, destroy, "was exported as hcl", "--force")
				sh.stillDescribes(was)
				destroy += " --force"
			} else if was.Phase == state.PhaseWaiting {
				sh.run(exitDone, "export --format script --out iam "+was.Name)
				if script := string(sh.read("iam/apply.sh")); !strings.Contains(script, was.Name+"-HCP-ROSA-Installer-Role") {
					t.Errorf("the script lacks a role:\n%s", script)
				}
				sh.run(exitWaiting, "resume "+was.Name)
			} else if out := sh.runAdopting("resume " + was.Name); !strings.Contains(out, was.Name+": ready") {
				t.Fatalf("the resume ends in:\n%s", out)
			}
			sh.hasFrozenInventory(facts, facts.Ready)
			sh.run(exitDone, destroy)
			if facts.Shared {
				sh.holdsNoStoredSecret()
			}
			sh.hasFrozenInventory(facts, facts.Before)
		})
	}
}

// stillDescribes expects a ready run to plan empty, to export, and to have its password.
func (sh shell) stillDescribes(was flows.Status) {
	if plan := sh.run(exitDone, "plan -f spec.yaml --sandbox"); !strings.Contains(plan, "No changes") {
		sh.Errorf("the plan is not empty:\n%s", plan)
	}
	module := sh.run(exitDone, "export --format hcl "+was.Name)
	if !strings.Contains(module, "import {") || !strings.Contains(module, was.Outputs.ClusterID) {
		sh.Errorf("the export does not import %s:\n%s", was.Outputs.ClusterID, module)
	}
	if login := sh.run(exitDone, "credentials "+was.Name); !strings.Contains(login, "Password") {
		sh.Errorf("there is no password in:\n%s", login)
	}
}

func TestAFrozenRunWithAnInvertedSelectorIsReportedAndCanBeCorrected(t *testing.T) {
	t.Parallel()
	const explanation = "hides the routes with such a label and serves all others"
	for _, corrected := range []bool{true, false} {
		sh := newShell(t)
		sh.unpack(filepath.Join(frozenSets, "inverted-selector.zip"))
		sh.run(exitDone, "status shop --refresh", explanation, "shiftwiz edit shop")
		sh.run(exitDone, "resume shop", explanation)
		sh.run(exitBadInput, "apply -f spec.yaml --sandbox --yes", explanation, "`routeSelector: type notin (public)`")
		if corrected {
			exported := sh.run(exitDone, "export shop --format spec")
			sh.write("spec.yaml", []byte(strings.Replace(exported, "type=public", "type notin (public)", 1)))
			sh.run(exitDone, "plan -f spec.yaml --sandbox --exit-code")
			sh.run(exitDone, "apply -f spec.yaml --sandbox --yes")
		}
		sh.run(exitDone, "destroy shop --yes")
		if left := sh.resources()["cluster"]; left > 0 {
			t.Errorf("%d clusters are left", left)
		}
	}
}
