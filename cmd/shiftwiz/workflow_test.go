//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// workflowScripts returns, by the name of its step, each script in the workflow of docs/ci.md that runs shiftwiz.
func workflowScripts(sh shell) map[string]string {
	page, err := os.ReadFile(inRepo("docs/ci.md"))
	sh.must(err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	sh.must(yaml.Unmarshal(regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindSubmatch(page)[1], &workflow))
	scripts := map[string]string{}
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if strings.Contains(step.Run, "${{") {
				sh.Errorf("the script of %q contains an expression", step.Name)
			}
			if strings.Contains(step.Run, "shiftwiz ") {
				scripts[step.Name] = step.Run
			}
		}
	}
	return scripts
}

func TestTheDocumentedWorkflowManagesAFleet(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.serve(sandbox.Options{})
	signedIn, err := sandbox.Env(sh.path("state/sandbox/cloud"))
	sh.must(err)
	const storage = "s3://team-state/clusters"
	sh = sh.with(signedIn...).with("AWS_REGION=us-east-2")
	sh.run(exitDone, "state init "+storage)
	sh = sh.with("SHIFTWIZ_STATE=" + storage)

	scripts, ran := workflowScripts(sh), map[string]bool{}
	// step runs a script on a new runner, and looks for the texts in its log and its summary.
	step := func(name string, want exitCode, texts ...string) {
		t.Helper()
		runner := t.TempDir()
		command := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", scripts[name])
		command.Dir = sh.dir
		command.Env = sh.with("SHIFTWIZ_HOME="+runner, "RUNNER_TEMP="+runner, "GITHUB_STEP_SUMMARY="+runner+"/summary").env
		log, _ := command.CombinedOutput()
		summary, _ := os.ReadFile(runner + "/summary")
		output := string(log) + string(summary)
		if ran[name] = true; scripts[name] == "" || command.ProcessState.ExitCode() != int(want) {
			t.Fatalf("%s: %v, want %v:\n%s", name, command.ProcessState, want, output)
		}
		for _, text := range texts {
			if !strings.Contains(output, text) {
				t.Fatalf("%s does not say %q:\n%s", name, text, output)
			}
		}
	}
	commit := func(name, keys string) {
		sh.write("clusters/"+name+".yaml", []byte("{apiVersion: shiftwiz/v1, kind: Cluster, product: osd, name: "+name+", "+keys+"}"))
	}
	const plan, apply, expire, drift = "Plan", "Apply", "Destroy what has expired", "Check for drift"

	commit("shop", "region: us-west-9")
	commit("lab", "region: us-east-2, expiresAfter: 1s")
	step(plan, exitBadInput, "The plan failed for 1 of 2 specs")
	commit("shop", "region: us-east-2, version: 4.19.9")
	step(plan, exitDone, "The changes are in 2 of 2 specs")
	step(apply, exitDone)
	if !eventually(func() bool { return sh.status("lab").Expired }) {
		t.Fatal("lab never expired")
	}
	step(expire, exitDone)
	step(drift, exitDone, "**No changes.**", "Skipped, because")
	step(apply, exitDone, "Skipped lab")
	step(expire, exitDone, "Nothing has expired")
	if lab, shop := sh.status("lab").Phase, sh.status("shop").Phase; lab != state.PhaseDestroyed || shop != state.PhaseReady {
		t.Fatalf("lab is %s, and shop is %s", lab, shop)
	}

	commit("shop", `region: us-east-2, version: "4.20"`)
	step(drift, exitDiffers, "::error title=Drift::", "The upgrade needs an agreement")
	step(apply, exitWaiting, "::error title=Action required::", "--agree")

	sh.must(os.Remove(sh.path("clusters/shop.yaml")))
	step(apply, exitDone)
	if clusters := sh.resources()["cluster"]; clusters != 1 || len(ran) != len(scripts) {
		t.Errorf("%d clusters are left after shop's spec was deleted, and %d of %d scripts ran", clusters, len(ran), len(scripts))
	}
}
