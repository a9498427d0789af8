//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const ctrlP = "\x10"

// prints runs a command in the sandbox that must succeed.
func prints(t *testing.T, env []string, stdin string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), binary, append(args, "--sandbox")...)
	var messages strings.Builder
	command.Env, command.Stdin, command.Stderr = env, strings.NewReader(stdin), &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", args, err, output, &messages)
	}
	return string(output)
}

// applied applies an example, and returns the name of the example's run.
func applied(t *testing.T, env []string, example string) string {
	t.Helper()
	text, err := os.ReadFile(example)
	if err != nil {
		t.Fatal(err)
	}
	file, err := spec.Load(example, strings.NewReader(string(text)), "")
	if err != nil {
		t.Fatal(err)
	}
	if ref := file.Spec.Roles.Ref; ref != "" {
		prints(t, env, "{apiVersion: shiftwiz/v1, kind: RoleConfig, product: rosa-hcp, region: us-east-2, name: "+ref+"}",
			"apply", "-f", "-", "--yes")
	}
	if len(file.Spec.Manual) > 0 {
		// The other team's resources must exist, or else the apply waits for them.
		prints(t, env, strings.Replace(string(text), "\nmanual:", "\n#", 1), "apply", "-f", "-", "--yes")
	}
	prints(t, env, "", "apply", "-f", example, "--yes")
	return file.Spec.Name
}

func TestEditingAnExampleWithEnterAloneFindsNothingToChange(t *testing.T) {
	t.Parallel()
	examples, err := filepath.Glob(filepath.Join("..", "..", "assets", "examples", "*.yaml"))
	if len(examples) == 0 {
		t.Fatalf("there are no examples: %v", err)
	}
	for _, example := range examples {
		t.Run(filepath.Base(example), func(t *testing.T) {
			t.Parallel()
			env := isolated(t.TempDir(), "instant")
			name := applied(t, env, example)
			term := start(t, env, "edit", name)
			term.press("", "Fixed, cannot change")
			// More than any example needs, and few enough that their echo cannot scroll the outcome away.
			term.press(strings.Repeat(enter, 16), "The spec is the same as before, so "+name+" was not changed")
			term.exits(exitDone)
		})
	}
}

const twoPools = `{apiVersion: shiftwiz/v1, kind: Cluster, name: shop, product: osd, region: us-east-2,
  pools: [{name: main}, {name: old, replicas: 1}], identityProviders: [{name: staff, htpasswd: {users: [{name: admin}]}}]}`

func TestAnEditShowsItsDiffAndAppliesIt(t *testing.T) {
	t.Parallel()
	env := isolated(t.TempDir(), "instant")
	prints(t, env, twoPools, "apply", "-f", "-", "--yes")
	before := ask[flows.Status](t, env, "status", "shop")
	_, password, _ := strings.Cut(prints(t, env, "", "credentials", "shop"), "Password")
	password = strings.Fields(password)[0]

	left := start(t, env, "edit", "shop")
	left.press("", "shiftwiz edit shop", "region +us-east-2")
	left.press(enter+down+ctrlP, "Delete protection: false -> true")
	left.press(ctrlC, "Nothing was changed")
	left.exits(exitInterrupted)

	stale := start(t, env, "edit", "shop")
	stale.press("", "current")

	term := start(t, env, "edit", "shop")
	term.press("", "current")
	term.press(enter+enter+up+up+"dy"+up+enter, "Pool main", "machineType +m5.xlarge")
	term.press(enter+"6"+enter+enter+enter+enter+enter+up+up+enter, "Identity provider staff")
	term.press("aeve"+enter+enter+enter+ctrlP, "2 to change, 1 to delete", "Workers: 4 -> 6", "user eve",
		"- pool old", "This permanently deletes pool old")
	term.press(enter, "shop: ready", "is now out of date", "shiftwiz export shop --format spec --sandbox > shop.new.yaml")
	term.exits(exitDone)

	stale.press(ctrlP, "another shiftwiz process has changed shop", "Nothing can be changed")
	stale.press(ctrlC)
	stale.exits(exitInterrupted)

	if all := ask[[]flows.Status](t, env, "list"); len(all) != 1 || all[0].Outputs.ClusterID != before.Outputs.ClusterID {
		t.Errorf("the list is %+v", all)
	}
	if logins := prints(t, env, "", "credentials", "shop"); !strings.Contains(logins, password) || !strings.Contains(logins, "eve") {
		t.Errorf("the logins are %s", logins)
	}
	if plan := prints(t, env, prints(t, env, "", "export", "shop", "--format", "spec"),
		"plan", "-f", "-"); !strings.Contains(plan, "No changes") {
		t.Errorf("the new spec plans %s", plan)
	}
}

func TestAnEditDoesNotRecreateAClusterThatWasDestroyed(t *testing.T) {
	t.Parallel()
	env := isolated(t.TempDir(), "instant")
	prints(t, env, twoPools, "apply", "-f", "-", "--yes")
	early, late := start(t, env, "edit", "shop"), start(t, env, "edit", "shop")
	early.press("", "current")
	late.press("", "current")
	late.press(enter+down+ctrlP, "Press enter to apply")
	prints(t, env, "", "destroy", "shop", "--yes")

	early.press(ctrlP, "another shiftwiz process has changed shop")
	late.press(enter, "changed shop in the meantime")
	late.exits(exitBadInput)
	if counts := inventory(t, env); counts["cluster"] != 0 {
		t.Errorf("the account has %v", counts)
	}
}
