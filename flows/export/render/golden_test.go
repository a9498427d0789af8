package render_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

var update = flag.Bool("update", false, "rewrite the golden exports")

// everyFormat has each file, note and refusal under a heading.
func everyFormat(s export.Subject) string {
	var text strings.Builder
	// The modules for another team have their own golden files.
	s.Whole = true
	for _, format := range export.Formats() {
		if format == export.Script && len(s.Spec.Manual) == 0 {
			continue
		}
		b, err := render.Bundle(s, format)
		if err != nil {
			fmt.Fprintf(&text, "==> %s: refused\n%v\n", format, err)
			continue
		}
		for _, f := range b.Files {
			fmt.Fprintf(&text, "==> %s: %s\n%s", format, f.Name, f.Content)
		}
	}
	return text.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		flowtest.Must(0, os.WriteFile(path, []byte(got), 0o600))
	}
	if want, err := os.ReadFile(path); string(want) != got {
		t.Errorf("differs from %s (%v); if this is right, run with -update:\n%s", path, err, got)
	}
}

// random matches generated values: EC2 ids, OCM ids, GUIDs, the suffixes of a bucket and a secret, and ARO's label.
var random = regexp.MustCompile(`\b((?:vpc|subnet|igw|rtb|eipalloc|nat|vpce)-)[0-9a-f]{17}|\b[0-9a-z]{32}\b|` +
	`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(-oidc-)[a-z2-7]{8}(?:-\w{6}\b)?`)

// numbered replaces each random value with a number, so that a golden file still shows which are the same.
func numbered(text, runID string) string {
	text, numbers := strings.ReplaceAll(text, runID, "<run>"), map[string]int{}
	text = random.ReplaceAllStringFunc(text, func(value string) string {
		if strings.Contains(value, "00000000") || value == azure.ProviderClientID {
			// These are the same in every run.
			return value
		}
		numbers[value] = cmp.Or(numbers[value], len(numbers)+1)
		kept := random.FindStringSubmatch(value)
		return fmt.Sprintf("%s%s<%d>", kept[1], kept[2], numbers[value])
	})
	// A random id also decides its place in a sorted list, and whether YAML needs quotes for it.
	text = subnetList.ReplaceAllStringFunc(text, func(list string) string { return strings.Join(slices.Sorted(strings.Lines(list)), "") })
	return strings.ReplaceAll(quotedID.ReplaceAllString(text, "$1$2"), "s"+runID[:7], "<label>")
}

var (
	subnetList = regexp.MustCompile(`( +- subnet-<\d+>\n)+`)
	quotedID   = regexp.MustCompile(`(oidcID: )"(<\d+>)"`)
)

func TestTheExamples(t *testing.T) {
	t.Parallel()
	for _, path := range flowtest.Must(filepath.Glob(filepath.Join(examples, "*.yaml"))) {
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			typed, w := example(name), newWorld(t)
			golden(t, name+".offline", everyFormat(flowtest.Must(export.Offline(typed))))

			if typed.Roles.Ref != "" {
				w.Ready(example("rosa-role-config"))
			}
			w.Ready(typed)
			s := w.existing(typed.Name)
			text := everyFormat(s)
			golden(t, name+".existing", numbered(text, s.Run.RunID))
			if again := everyFormat(w.existing(typed.Name)); again != text {
				t.Errorf("a second export differs:\n%s", again)
			}
			w.takesOver(s)
			w.Plans(load(flowtest.Must(render.Bundle(s, export.Spec)).Text()))
		})
	}
}
