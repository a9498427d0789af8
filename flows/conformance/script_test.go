//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// exportScripts saves a run's scripts, and checks them with shellcheck.
func (p product) exportScripts(name, dir string) {
	p.t.Helper()
	subject, err := export.Existing(p.journal(name))
	must(p.t, err)
	bundle, err := render.Bundle(subject, export.Script)
	must(p.t, err)
	_, err = bundle.Save(dir, false)
	must(p.t, err)
	shellcheck := exec.CommandContext(p.t.Context(), externalProgram(p.t, "shellcheck", "shellcheck", "shellcheck=0.11.0"),
		filepath.Join(dir, "apply.sh"), filepath.Join(dir, "destroy.sh"))
	if output, err := shellcheck.CombinedOutput(); err != nil {
		p.t.Errorf("shellcheck: %v\n%s", err, output)
	}
}

// runScript runs a script with the real AWS CLI. env must select the endpoint and the credentials.
func runScript(t *testing.T, path string, env []string) {
	t.Helper()
	if output, err := tryScript(t, path, env); err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(path), err, output)
	}
}

// tryScript is runScript for a script that may fail.
func tryScript(t *testing.T, path string, env []string) (string, error) {
	t.Helper()
	programs := filepath.Dir(externalProgram(t, "aws", "aws", "awscli=2.36.47"))
	script := exec.CommandContext(t.Context(), "bash", path)
	script.Env = append(slices.Clone(env), "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"), "HOME="+t.TempDir(),
		"AWS_EC2_METADATA_DISABLED=true")
	output, err := script.CombinedOutput()
	return string(output), err
}

func TestTheAWSCLIRunsTheScriptsOfAManualRun(t *testing.T) {
	t.Parallel()
	box, url, env := serveSandbox(t)
	shiftwiz, dir := newROSA(t, url, url), t.TempDir()
	before, err := box.Inventory()
	must(t, err)
	iamWrites := func() int {
		requests, err := box.Requests()
		must(t, err)
		return len(slices.DeleteFunc(requests, func(r sandbox.Request) bool { return r.Service != "iam" || !r.Mutating }))
	}

	shiftwiz.applyWaiting(example(t, "rosa-hcp-manual-iam"))
	same(t, "IAM writes before the script", iamWrites(), 0)
	shiftwiz.exportScripts("audited", dir)
	runScript(t, filepath.Join(dir, "apply.sh"), env)
	same(t, "IAM writes of the script: 11 roles, their attachments and a provider", iamWrites(), 23)
	runScript(t, filepath.Join(dir, "apply.sh"), env)
	byTheTeam := iamWrites()
	shiftwiz.run(shiftwiz.planResume("audited"), state.PhaseReady)
	same(t, "the next plan", len(shiftwiz.plan(example(t, "rosa-hcp-manual-iam")).Changes), 0)
	shiftwiz.run(shiftwiz.planDestroy("audited"), state.PhaseWaiting)
	same(t, "IAM writes of the resume and the destroy", iamWrites()-byTheTeam, 0)

	shiftwiz.exportScripts("audited", dir)
	runScript(t, filepath.Join(dir, "destroy.sh"), env)
	byTheTeam = iamWrites()
	shiftwiz.run(shiftwiz.planResume("audited"), state.PhaseDestroyed)
	same(t, "IAM writes of the last resume", iamWrites()-byTheTeam, 0)
	after, err := box.Inventory()
	must(t, err)
	same(t, "the inventory", fmt.Sprint(after), fmt.Sprint(before))
}

func TestTheScriptCreatesWhatAnApplyCreates(t *testing.T) {
	t.Parallel()
	for _, product := range []string{"rosa-hcp", "rosa-classic"} {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			ocm, aws := newFakeOCM(t), startMoto(t, recordedRegion)
			shiftwiz, dir := newROSA(t, aws.url, serve(t, ocm)), t.TempDir()
			yaml := strings.Replace(fmt.Sprintf(roleConfig, product, recordedRegion, recordedVersion, "Managed"), "roles: {",
				"tags: {note: a b=c}\nroles: {path: /platform/, externalID: 'id=1,2', ", 1)
			made := func() account {
				a := ocm.with(aws)
				for _, set := range a.tagSets() {
					same(t, "the owner", set["shiftwiz-run"], shiftwiz.journal("demo").RunID)
					delete(set, "shiftwiz-run")
				}
				return withoutRandomIDs(t, a)
			}
			shiftwiz.apply(yaml)
			want := made()
			shiftwiz.destroy("demo")

			shiftwiz.applyWaiting(yaml + "manual: [iam]\n")
			shiftwiz.exportScripts("demo", dir)
			env := []string{"AWS_ENDPOINT_URL=" + aws.url, "AWS_ACCESS_KEY_ID=moto", "AWS_SECRET_ACCESS_KEY=moto"}
			runScript(t, filepath.Join(dir, "apply.sh"), env)
			shiftwiz.run(shiftwiz.planResume("demo"), state.PhaseReady)
			same(t, "against an apply", made(), want)
			if len(want.Policies) > 0 {
				checkPolicyVersions(t, aws, dir, env)
			}
		})
	}
}

// checkPolicyVersions gives one policy five versions with other permissions. The script must correct it.
// It runs only that policy's part of the script, because each call of the CLI takes about a second.
func checkPolicyVersions(t *testing.T, aws moto, dir string, env []string) {
	want := aws.policies()[0]
	for range 4 {
		_, err := aws.iam.CreatePolicyVersion(t.Context(), &iam.CreatePolicyVersionInput{PolicyArn: &want.arn, SetAsDefault: true,
			PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}`)})
		must(t, err)
	}
	text, err := os.ReadFile(filepath.Join(dir, "apply.sh"))
	must(t, err)
	functions, calls, _ := strings.Cut(string(text), "\nuse_account 1")
	_, call, _ := strings.Cut(calls, "policy "+want.arn+" ")
	call, _, _ = strings.Cut(call, "]'\n")
	part := writeFile(t, dir, "part.sh", functions+"\npolicy "+want.arn+" "+call+"]'\n")
	runScript(t, part, append(env, "AWS_REGION="+recordedRegion))
	corrected := aws.policies()[0]
	same(t, "the corrected policy", corrected, want)
	runScript(t, part, append(env, "AWS_REGION="+recordedRegion))
	same(t, "the version after a second run", aws.policies()[0].version, corrected.version)
}
