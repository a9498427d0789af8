//go:build conformance

package conformance

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheDocumentedWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(inRepo(t, "docs/ci.md"))
	must(t, err)
	block := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatal("docs/ci.md has no workflow")
	}
	workflow, program := string(block[1]), externalProgram(t, "actionlint", "actionlint", "actionlint=1.7.12")
	lint := func(text string) (string, error) {
		command := exec.CommandContext(t.Context(), program, "-no-color", "-")
		command.Stdin = strings.NewReader(text)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	if output, err := lint(workflow); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, broken := range []struct{ from, to, want string }{
		{`"$NUMBER"`, `"${{ github.event.pull_request.title }}"`, "potentially untrusted"},
		{"id-token: write", "id-tokens: write", "unknown permission scope"},
		{"steps.plan.outcome", "steps.planned.outcome", `"planned" is not defined`},
		{"17 3 * * *", "17 3 * *", "invalid CRON format"},
	} {
		if output, err := lint(strings.Replace(workflow, broken.from, broken.to, 1)); err == nil || !strings.Contains(output, broken.want) {
			t.Errorf("with %s, actionlint does not say %q: %v\n%s", broken.to, broken.want, err, output)
		}
	}
}
