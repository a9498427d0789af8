//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

var freezeInto = flag.String("freeze", "", "freeze this build's runs into a new folder of this `name` under testdata/frozen")

// recipe makes one frozen run from an example and more lines.
type recipe struct {
	title, name, example, more string
	// If kind is set, the apply is killed once the sandbox has made a resource of the type, and
	// before the node of that kind has its reply.
	kind, resourceType string
	// If first is set, the spec is applied with those lines, and then changed to have the lines of more.
	first string
	// shared keeps the run in S3. awsSecret names a secret to store first, and waits means that the apply exits 3.
	shared, waits bool
	awsSecret     string
}

const administrator = `
identityProviders: [{name: local, htpasswd: {users: [{name: admin}]}}]
groups: {dedicated-admins: [admin]}
`

var recipes = []recipe{
	{title: "rosa-hcp-ready", name: "platform", more: `
apiVersion: shiftwiz/v1
kind: Cluster
name: platform
product: rosa-hcp
region: us-east-2
tags: {team: platform}
roles: {oidc: {type: Unmanaged}}
pools: [{name: workers, replicas: 2}, {name: batch, minReplicas: 1, maxReplicas: 3, labels: {work: batch}}]` + administrator},
	{title: "rosa-hcp-interrupted", name: "demo", example: "rosa-hcp.yaml", more: administrator,
		kind: "ocm.managed-oidc", resourceType: "oidc-config"},
	{title: "rosa-classic-ready", name: "production", example: "rosa-classic-private.yaml",
		more: "pools: [{name: workers, replicas: 3}, {name: batch, replicas: 3}]" + administrator},
	{title: "rosa-classic-interrupted", name: "production", example: "rosa-classic-private.yaml",
		kind: "ocm.cluster", resourceType: "cluster"},
	{title: "osd-ready", name: "my-cluster", example: "osd.yaml"},
	{title: "osd-interrupted", name: "my-cluster", example: "osd.yaml", kind: "aws.access-key", resourceType: "access-key",
		more: "aws: {ccs: true}\nnetwork: {proxy: {https: 'http://me:made-up@proxy.example.org:3128'}}\n"},
	{title: "aro-ready", name: "mycluster", example: "aro-two-ingresses.yaml"},
	{title: "aro-interrupted", name: "aro-gov", example: "aro-private.yaml", kind: "azure.cluster", resourceType: "aro-cluster"},
}

const (
	privateClassic = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: private\nproduct: rosa-classic\n" +
		"region: us-east-2\napi: {visibility: Private}\n"
	changingHCP = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: changed\nproduct: rosa-hcp\nregion: us-east-2" + administrator
)

// recipesOf has, by set, the runs that use what that format added.
var recipesOf = map[string][]recipe{
	"format-1": recipes,
	"format-2": {
		{title: "rosa-classic-ready", name: "private",
			more: privateClassic + "ingress: [{name: default, routeSelector: type!=test}]" + administrator},
		{title: "rosa-classic-interrupted", name: "private", more: privateClassic, kind: "ocm.cluster", resourceType: "cluster"},
		{title: "rosa-hcp-changed", name: "changed", first: changingHCP + "version: 4.19\ntags: {a: b}\n",
			more: changingHCP +
				"version: 4.20\ntags: {a: b}\napi: {visibility: Private}\ningress: [{name: default, visibility: Public}]\n"},
	},
	"format-2-teams": {
		{title: "rosa-hcp-expiring-with-a-vault", name: "demo", example: "rosa-hcp.yaml", awsSecret: "prod/ci", more: `expiresAfter: 72h
identityProviders: [{name: local, htpasswd: {users: [{name: admin}, {name: ci, password: {awsSecret: prod/ci}}]}}]
`},
		{title: "rosa-hcp-waiting-for-iam", name: "audited", example: "rosa-hcp-manual-iam.yaml", waits: true},
	},
	"shared-1": {
		{title: "rosa-hcp-ready", name: "demo", example: "rosa-hcp.yaml", more: administrator, shared: true},
		{title: "rosa-hcp-interrupted", name: "demo", example: "rosa-hcp.yaml", more: administrator, shared: true,
			kind: "ocm.managed-oidc", resourceType: "oidc-config"},
	},
}

func freezeAll(t *testing.T, folder string) {
	// This fails if the set exists, so that what a release wrote is never replaced.
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, r := range recipesOf[filepath.Base(folder)] {
		t.Run(r.title, func(t *testing.T) {
			t.Parallel()
			sh := r.newShell(t)
			sh.must(os.WriteFile(filepath.Join(folder, r.title+".zip"), r.freeze(sh), 0o644))
		})
	}
}

func (r recipe) writeSpec(sh shell) {
	var text []byte
	if r.example != "" {
		var err error
		text, err = os.ReadFile(filepath.Join("..", "..", "assets", "examples", r.example))
		sh.must(err)
	}
	sh.write("spec.yaml", append(text, r.more...))
}

// newShell has what the apply needs.
func (r recipe) newShell(t testing.TB) shell {
	sh := newShell(t)
	if r.shared {
		sh = sh.onSharedState()
		sh.run(exitDone, "state init --region us-east-2 "+frozenState.String())
	}
	if r.awsSecret != "" {
		_, err := sh.cloud().PutSecret(sandbox.StoredSecret{ID: r.awsSecret, Region: "us-east-2"}, "Made-up-for-the-sandbox-1")
		sh.must(err)
	}
	return sh
}

func (r recipe) freeze(sh shell) []byte {
	undisturbed := sh
	if r.kind != "" {
		undisturbed = r.newShell(sh.TB)
	}
	want := frozenFacts{Before: sh.resources(), Shared: r.shared}
	const apply = "apply -f spec.yaml --sandbox --yes --agree 00000000-0000-4000-8000-000000000420"
	if r.first != "" {
		sh.write("spec.yaml", []byte(r.first))
		sh.run(exitDone, apply)
	}
	r.writeSpec(sh)
	r.writeSpec(undisturbed)
	if r.waits {
		undisturbed.run(exitWaiting, apply)
	} else {
		undisturbed.run(exitDone, apply)
	}
	want.Ready = undisturbed.resources()
	if r.kind != "" {
		r.kill(sh, want.Before[r.resourceType])
	} else if !r.waits {
		sh.run(exitDone, "export --format hcl "+r.name)
	}
	want.Status = json.RawMessage(sh.run(exitDone, "status -o json "+r.name))
	facts, err := json.MarshalIndent(want, "", "  ")
	sh.must(err)
	sh.write("facts.json", facts)
	roots := []string{"facts.json", "spec.yaml", "state/sandbox/cloud/store.json", "state/sandbox/cloud/tls.seed"}
	if r.shared {
		sh.downloadObjects()
		return pack(sh, append(roots, frozenObjects)...)
	}
	return pack(sh, append(roots, "state/sandbox/runs", "state/sandbox/cloud/objects")...)
}

func (r recipe) kill(sh shell, before int) {
	// The sandbox holds each reply back after it has acted, which leaves time for the kill.
	defer sh.serve(sandbox.Options{Latency: time.Second})()
	apply := sh.command("apply -f spec.yaml --sandbox --yes")
	sh.must(apply.Start())
	made := eventually(func() bool { return sh.resources()[r.resourceType] > before })
	sh.must(apply.Process.Kill())
	err, run := apply.Wait(), sh.journal(r.name)
	open := slices.ContainsFunc(run.LiveNodes(), func(n state.Node) bool { return n.Kind == r.kind && n.Stage == state.Intended })
	if !made || !open || run.End != nil {
		sh.Fatalf("the kill (%v) left no open intent of a %s; the sandbox holds %v", err, r.kind, sh.resources())
	}
}

func pack(sh shell, roots ...string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, root := range roots {
		sh.must(fs.WalkDir(os.DirFS(sh.dir), root, func(name string, entry fs.DirEntry, err error) error {
			// Only a run with its own issuer has objects.
			if errors.Is(err, fs.ErrNotExist) && path.Base(name) == "objects" {
				return nil
			}
			if err != nil || entry.IsDir() {
				return err
			}
			text := sh.read(name)
			if bytes.Contains(text, []byte(sh.dir)) {
				return errors.New(name + " has a path of this machine")
			}
			file, err := archive.Create(name)
			if err == nil {
				_, err = file.Write(text)
			}
			return err
		}))
	}
	sh.must(archive.Close())
	return packed.Bytes()
}
