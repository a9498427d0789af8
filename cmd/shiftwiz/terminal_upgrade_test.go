//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnUpgradeGateHasItsOwnConfirmation(t *testing.T) {
	t.Parallel()
	env, file := isolated(t.TempDir(), "instant"), filepath.Join(t.TempDir(), "c.yaml")
	apply := func(version string) *terminal {
		text := "{apiVersion: shiftwiz/v1, kind: Cluster, name: c, product: osd, region: us-east-2, version: " + version + "}"
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return start(t, env, "apply", "-f", file, "--sandbox", "--yes")
	}
	apply("4.19.9").exits(exitDone)

	term := apply("4.20.2")
	term.press("", "needs your agreement", "Type yes")
	term.press("no"+enter, "resume c --agree")
	term.exits(exitWaiting)

	term = start(t, env, "resume", "c")
	term.press("", "needs your agreement", "Type yes")
	term.press("yes"+enter, "c: ready")
	term.exits(exitDone)
}
