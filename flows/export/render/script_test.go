package render_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// fakeAWS logs each argument on a line. It answers every read of a resource with $READ, or fails with the code $REFUSE.
const fakeAWS = `#!/usr/bin/env bash
printf '%s\n' "$@" >>"$LOG"
case $2 in
get-caller-identity) echo "$ACCOUNT" ;;
list-instance-profiles-for-role) echo "$PROFILE" ;;
get-*)
	[ -z "$REFUSE" ] || { echo "An error occurred ($REFUSE) when calling the operation" >&2; exit 254; }
	echo "$READ" ;;
esac
`

func manualRoles(rest string) spec.Spec {
	return load("apiVersion: shiftwiz/v1\nkind: RoleConfig\nname: c\nproduct: rosa-hcp\nregion: us-east-2\nmanual: [iam]\n" + rest)
}

func (w world) saveScript(dir string) {
	w.Helper()
	bundle := flowtest.Must(render.Bundle(w.existing("c"), export.Script))
	if _, err := bundle.Save(dir, false); err != nil || bundle.Adopts {
		w.Fatalf("adopts %t, error %v", bundle.Adopts, err)
	}
}

// runScript runs a script from another directory, and returns its output, the arguments that it gave to aws, and its error.
func (w world) runScript(path string, env ...string) (output, arguments string, err error) {
	bin := w.TempDir()
	flowtest.Must(0, os.WriteFile(filepath.Join(bin, "aws"), []byte(fakeAWS), 0o700))
	log := filepath.Join(bin, "log")
	flowtest.Must(0, os.WriteFile(log, nil, 0o600))
	script := exec.CommandContext(w.Context(), "bash", path)
	script.Dir = bin
	script.Env = append([]string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"LOG=" + log, "ACCOUNT=123456789012"}, env...)
	text, err := script.CombinedOutput()
	return string(text), string(flowtest.Must(os.ReadFile(log))), err
}

// The test is not parallel, because a program that was just written cannot be run while another test starts a process.
func TestAScriptChangesNothingWhenInDoubt(t *testing.T) {
	w, dir := newWorld(t), t.TempDir()
	unchanged := func(script string, fails bool, says string, env ...string) {
		t.Helper()
		output, arguments, err := w.runScript(filepath.Join(dir, script), env...)
		if w.Mentions(output, says); fails != (err != nil) {
			t.Errorf("%s with %v returned %v", script, env, err)
		}
		for _, verb := range []string{"create", "update", "attach", "tag", "detach", "delete"} {
			if strings.Contains(arguments, "iam\n"+verb) {
				t.Errorf("%s with %v ran:\n%s", script, env, arguments)
			}
		}
	}
	w.Ready(manualRoles(`tags: {note: "a b=c @d"}` + "\nroles: {path: /platform/}"))
	w.saveScript(dir)
	unchanged("apply.sh", true, "you are signed in to 210987654321", "ACCOUNT=210987654321")
	unchanged("apply.sh", true, "(AccessDenied)", "REFUSE=AccessDenied")
	unchanged("apply.sh", true, "is not tagged shiftwiz-run=", "READ=another-run")
	unchanged("destroy.sh", true, "has not been destroyed")
	output, arguments, err := w.runScript(filepath.Join(dir, "apply.sh"), "REFUSE=NoSuchEntity")
	if w.Mentions(arguments, "--path\n/platform/\n", `{"Key":"note","Value":"a b=c @d"}`); err != nil {
		t.Errorf("%v: %s", err, output)
	}

	w.Team = nil
	w.Expect(w.Destroy("c"), state.PhaseWaiting)
	w.saveScript(dir)
	unchanged("apply.sh", true, "is being destroyed")
	unchanged("destroy.sh", true, "(AccessDenied)", "REFUSE=AccessDenied")
	unchanged("destroy.sh", true, "a cluster still uses", "PROFILE=nodes", "READ="+w.existing("c").Run.RunID)
	unchanged("destroy.sh", false, "Keeping role", "READ=another-run")
	unchanged("destroy.sh", false, "Done.", "REFUSE=NoSuchEntity")
}

func TestAScriptReplacesOnlyItsOwnEarlierExport(t *testing.T) {
	t.Parallel()
	w, dir := newWorld(t), t.TempDir()
	w.Team = nil
	w.Apply(manualRoles("roles: {accountPrefix: old}"))
	w.saveScript(dir)
	flowtest.Must(0, os.WriteFile(filepath.Join(dir, "mine.trust.json"), nil, 0o600))
	w.Apply(manualRoles("roles: {accountPrefix: new}"))
	w.saveScript(dir)
	for pattern, want := range map[string]int{"old-*": 0, "new-*": 3, "mine.*": 1} {
		if got := flowtest.Must(filepath.Glob(filepath.Join(dir, pattern))); len(got) != want {
			t.Errorf("%s matches %v", pattern, got)
		}
	}
	flowtest.Must(0, os.WriteFile(filepath.Join(dir, "apply.sh"), []byte("mine"), 0o600))
	if _, err := flowtest.Must(render.Bundle(w.existing("c"), export.Script)).Save(dir, false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving over someone else's script returned %v", err)
	}
}

func TestAScriptNeedsARunWithManual(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"rosa-hcp": "leaves nothing to another team", "rosa-hcp-manual-iam": "apply the spec"} {
		_, err := render.Bundle(flowtest.Must(export.Offline(example(name))), export.Script)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
