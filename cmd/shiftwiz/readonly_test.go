//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// unprivileged is a shell that file modes bind, as they do not bind root.
func unprivileged(t *testing.T) shell {
	sh := newShell(t)
	if os.Getuid() == 0 {
		const nobody = 65534
		sh.must(os.Chmod(filepath.Dir(binary), 0o755))
		sh.must(os.Chmod(binary, 0o755))
		sh.must(os.Chmod(filepath.Dir(sh.dir), 0o755))
		sh.must(os.Chown(sh.dir, nobody, nobody))
		sh.alter = func(c *exec.Cmd) {
			c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
	}
	return sh
}

// protect makes a file or folder read-only until the test ends, and if deep, all that is in it.
func (sh shell) protect(name string, deep bool) {
	sh.must(filepath.Walk(sh.path(name), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		sh.Cleanup(func() { sh.must(os.Chmod(path, info.Mode())) })
		if err := os.Chmod(path, info.Mode()&^0o222); err != nil || deep {
			return err
		}
		return filepath.SkipAll
	}))
}

func TestReadOnlyStateIsReadButBarsEveryWrite(t *testing.T) {
	t.Parallel()
	// The commands take the real path, so that the simulators' data is not in their state directory.
	cloud := newShell(t)
	cloud.serve(sandbox.Options{})
	variables, err := sandbox.Env(cloud.path("state/sandbox/cloud"))
	cloud.must(err)
	sh := unprivileged(t).with(variables...)
	for _, name := range []string{"made", "new"} {
		sh.write(name+".yaml", []byte("apiVersion: shiftwiz/v1\nkind: Cluster\nproduct: osd\nregion: us-east-1\nname: "+name+administrator))
		sh.must(os.Chmod(sh.path(name+".yaml"), 0o644))
	}
	sh.run(exitDone, "apply -f made.yaml --yes")
	sent := len(cloud.writes())

	for _, c := range []struct {
		path    string
		deep    bool
		refused []string
	}{
		{"state", true, []string{"apply -f new.yaml --yes", "apply -f made.yaml --yes", "destroy made --yes"}},
		{"state", false, []string{"apply -f new.yaml --yes"}},
		{"state/runs/made", false, []string{"destroy made --yes"}},
		{"state/runs/made/secrets", false, []string{"destroy made --yes"}},
		{"state/runs/made/journal.jsonl", false, []string{"destroy made --yes"}},
	} {
		t.Run(c.path, func(t *testing.T) {
			sh := sh
			sh.TB = t
			sh.protect(c.path, c.deep)
			for _, line := range c.refused {
				sh.run(exitFailed, line, sh.path(c.path), "permission denied", "writable", "Next: "+binary+" "+line)
			}
			if writes := cloud.writes()[sent:]; len(writes) > 0 {
				t.Fatalf("it sent %v", writes)
			}
			if c.deep || c.path == "state/runs/made" {
				for _, flags := range []string{"", " -o json", " --out module"} {
					line := "export made --format hcl" + flags
					printed := sh.run(exitFailed, line, "export could not be recorded", "permission denied", "writable")
					if saved, _ := os.ReadDir(sh.path("module")); printed != "" || len(saved) > 0 {
						t.Errorf("%s saved %v and printed %s", line, saved, printed)
					}
				}
			}
			if !c.deep {
				return
			}
			status := sh.status("made")
			list, module := sh.run(exitDone, "list"), sh.run(exitDone, "export made --format hcl --fresh")
			sh.run(exitDone, "export made --format spec")
			if status.Phase != state.PhaseReady || !strings.Contains(list, "made") || !strings.Contains(module, "rhcs_cluster") {
				t.Errorf("the status is %+v, the list %s and the export %s", status, list, module)
			}
		})
	}
	sh.run(exitDone, "destroy made --yes")
}
