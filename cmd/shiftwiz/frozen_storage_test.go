//go:build unix

package main

import (
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"os/exec"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

// frozenObjects is the folder of a frozen run that has the objects of shared state, by key.
const frozenObjects = "storage"

var frozenState = state.Location{Service: state.S3, Bucket: "frozen", Prefix: "team/"}

// onSharedState is the same shell with its runs in the sandbox's S3.
func (sh shell) onSharedState() shell {
	sh.shared = true
	sh.alter = func(c *exec.Cmd) { c.Args = append(c.Args, "--sandbox", "--state", frozenState.String()) }
	return sh
}

func (sh shell) storage() state.ObjectStore {
	c, err := sandbox.Connect(sandbox.Options{Dir: sh.path("state/sandbox/cloud"), Speed: sandbox.Speed(math.Inf(1))})
	sh.must(err)
	sh.Cleanup(func() { _ = c.Close() })
	access := aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, c.Transport())
	return access.StateStore(frozenState, sandbox.DefaultRegion, slog.New(slog.DiscardHandler))
}

func (sh shell) downloadObjects() {
	store := sh.storage()
	infos, err := store.List(sh.Context(), "")
	sh.must(err)
	for _, info := range infos {
		_, body, err := store.Get(sh.Context(), info.Key)
		sh.must(err)
		sh.write(frozenObjects+"/"+info.Key, body)
	}
}

// uploadObjects stores the frozen objects. That renews the leases of a killed writer, so it then takes them as if they had lapsed.
func (sh shell) uploadObjects(run string) {
	link := &storetest.Link{ObjectStore: sh.storage()}
	sh.must(fs.WalkDir(os.DirFS(sh.path(frozenObjects)), ".", func(key string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			_, err = link.Put(sh.Context(), key, sh.read(frozenObjects+"/"+key), "")
		}
		return err
	}))
	link.Age(time.Hour)
	home := state.Shared(sh.Context(), sh.TempDir(), frozenState, link)
	release, lockErr := home.Exclusive(sh.Context(), "managed-oidc")
	journal, err := home.Open(run)
	sh.must(errors.Join(lockErr, err))
	release()
	sh.must(journal.Close())
}

func (sh shell) holdsNoStoredSecret() {
	if left, err := sh.storage().List(sh.Context(), "secrets/"); err != nil || len(left) > 0 {
		sh.Errorf("the storage has the secrets %v: %v", left, err)
	}
}
