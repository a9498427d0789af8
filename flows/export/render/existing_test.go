package render_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// takesOver checks that a module imports all its resources, and returns the ids that it imports.
func (w world) takesOver(s export.Subject) (ids []string) {
	w.Helper()
	var resources, imported []string
	s.Whole = true
	for _, block := range parsed(w, flowtest.Must(render.Bundle(s, export.HCL))).Blocks {
		switch block.Type {
		case "resource":
			resources = append(resources, strings.Join(block.Labels, "."))
		case "import":
			to := block.Body.Attributes["to"].Expr.Variables()[0]
			id, _ := block.Body.Attributes["id"].Expr.Value(nil)
			imported, ids = append(imported, to.RootName()+"."+to[1].(hcl.TraverseAttr).Name), append(ids, id.AsString())
		}
	}
	if duplicates := flowtest.Without(resources, imported); len(duplicates) > 0 || len(resources) == 0 {
		w.Errorf("of %d resources, these would be created again: %v", len(resources), duplicates)
	}
	if s.Spec.Offering().OnAWS() {
		w.coversTheAccount(s, ids)
	}
	return ids
}

// coversTheAccount uses the owner tags in the services, and not the journal.
func (w world) coversTheAccount(s export.Subject, ids []string) {
	w.Helper()
	for _, r := range w.Resources("") {
		isImported := slices.ContainsFunc(ids, func(id string) bool {
			return strings.Replace(id, ",", "/", 1) == r.ID || r.Type == "role" && id == r.Name
		})
		if owner := r.Tags["shiftwiz-run"]; owner != "" && isImported != (owner == s.Run.RunID) {
			w.Errorf("%s %s is of run %s, and imported is %t", r.Type, r.ID, r.Tags["shiftwiz-name"], isImported)
		}
	}
}

func cluster(name string, product spec.Product, rest string) spec.Spec {
	return load(fmt.Sprintf("apiVersion: shiftwiz/v1\nkind: Cluster\nname: %s\nproduct: %s\nregion: us-east-2\n%s", name, product, rest))
}

func TestForeignRolesAndPoliciesAreNotHandedOver(t *testing.T) {
	t.Parallel()
	for _, product := range []spec.Product{spec.ROSAHCP, spec.ROSAClassic} {
		w := newWorld(t)
		w.Ready(cluster("first", product, "roles: {accountPrefix: shared}"))
		w.Ready(cluster("second", product, "roles: {accountPrefix: shared}"))
		for name, owns := range map[string]bool{"first": true, "second": false} {
			ids := w.takesOver(w.existing(name))
			if slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, "shared-") }) != owns {
				t.Errorf("%s of %s imports %v", name, product, ids)
			}
		}
	}
}

func TestPoolsInThreeZonesAreImportedEachInItsSubnet(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	status := w.Ready(cluster("wide", spec.ROSAHCP, "network: {multiAZ: true}\npools: [{name: main}, {name: batch, replicas: 4}]"))
	ids := w.takesOver(w.existing("wide"))
	for _, pool := range []string{"workers-0", "workers-1", "workers-2", "batch-0", "batch-1", "batch-2"} {
		if !slices.Contains(ids, status.Outputs.ClusterID+","+pool) {
			t.Errorf("%s is not among %v", pool, ids)
		}
	}
	text := strings.Join(strings.Fields(flowtest.Must(render.Bundle(w.existing("wide"), export.HCL)).Text()), " ")
	w.Mentions(text, `name = "batch-0" subnet_id = aws_subnet.private["us-east-2a"].id auto_repair = true replicas = 2`,
		`name = "batch-2" subnet_id = aws_subnet.private["us-east-2c"].id auto_repair = true replicas = 1`)
}

func TestOnlyASettledRunIsHandedOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	refused := func(phrase string) {
		t.Helper()
		for _, format := range w.existing("c").Formats() {
			_, err := render.Bundle(w.existing("c"), format)
			wanted := format == export.HCL || format == export.CAPI
			if wanted != (err != nil) || wanted && !strings.Contains(err.Error(), phrase) {
				t.Errorf("%s: got %v", format, err)
			}
		}
	}
	typed := cluster("c", spec.ROSAHCP, "ingress: [{name: internal, domain: internal.example.org}]")
	w.NoWait = true
	w.Expect(w.Apply(typed), state.PhaseWaiting)
	refused("the apply of c has not finished")

	w.NoWait = false
	w.Expect(w.Resume("c"), state.PhaseWaiting, "kubeconfig")
	w.takesOver(w.existing("c"))

	w.Clean("c")
	refused("c is destroyed")
}

func TestAnAROClusterThatWaitsForAKubeconfigIsHandedOverWithoutItsRecord(t *testing.T) {
	t.Parallel()
	w, typed := newWorld(t), example("aro-two-ingresses")
	typed.API.Visibility = spec.Private
	w.Expect(w.Apply(typed), state.PhaseWaiting, "--kubeconfig")
	w.takesOver(w.existing(typed.Name))
	notes := flowtest.Must(render.Bundle(w.existing(typed.Name), export.HCL)).Notes
	w.Mentions(strings.Join(notes, "\n"), "has not created the A record *.internal.example.org")
}

func TestAFreshSpecCreatesTheSameResourcesElsewhere(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"rosa-hcp", "rosa-classic-private", "osd", "aro-two-ingresses"} {
		typed, w := example(name), newWorld(t)
		w.Ready(typed)
		s := w.existing(typed.Name)
		for _, subject := range []export.Subject{export.FromScratch(s.Typed, s.Spec), flowtest.Must(export.Offline(typed))} {
			text := flowtest.Must(render.Bundle(subject, export.Spec)).Text()
			other := newWorld(t)
			if other.Ready(load(text)); other.Counts() != w.Counts() || strings.Contains(text, s.Run.RunID[:7]) {
				t.Errorf("%s\nmakes %s\nwant  %s", text, other.Counts(), w.Counts())
			}
		}
	}
}

func TestNoExportContainsASecretOrTheServicesMask(t *testing.T) {
	dir := t.TempDir()
	bundle := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: newAuthority()}))
	flowtest.Must(0, os.WriteFile(filepath.Join(dir, "ca.pem"), []byte(strings.ReplaceAll(bundle, "\n", "\r\n")), 0o600))
	t.Setenv("PLANTED", "Planted-secret-123")
	t.Setenv("PULL", `{"auths": {"registry.example.org": {"auth": "UGxhbnRlZDpQbGFudGVk", "email": "Planted@example.org"}}}`)
	access := fmt.Sprintf(`
network: {proxy: {http: "http://me:Planted%%40password@proxy.example.org:3128", trustBundleFile: %q}}
identityProviders:
  - {name: local, htpasswd: {users: [{name: admin}, {name: dev, password: {env: PLANTED}}]}}
  - {name: git, gitlab: {url: "https://git.example.org", clientID: app, clientSecret: {env: PLANTED}}}
`, filepath.Join(dir, "ca.pem"))
	w, onAzure := newWorld(t), example("aro")
	onAzure.Azure.PullSecret.Env = "PULL"
	for _, typed := range []spec.Spec{cluster("hcp", spec.ROSAHCP, access+"roles: {oidc: {type: Unmanaged}}"),
		cluster("osd", spec.OSD, access+"aws: {ccs: true}"), onAzure} {
		w.Ready(typed)
		s := w.existing(typed.Name)
		text := everyFormat(s) + everyFormat(export.FromScratch(s.Typed, s.Spec)) + everyFormat(flowtest.Must(export.Offline(typed)))
		secrets := []string{"Planted", "UGxhbnRlZD", "REDACTED", "PRIVATE KEY"}
		flowtest.Must(0, filepath.WalkDir(w.Home.Dir(), func(path string, _ fs.DirEntry, err error) error {
			if filepath.Base(filepath.Dir(path)) == "secrets" {
				secrets = append(secrets, string(flowtest.Must(os.ReadFile(path))))
			}
			return err
		}))
		if i := slices.IndexFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }); i >= 0 || len(secrets) == 4 {
			t.Errorf("%s: secret %d of %d is in\n%s", typed.Name, i, len(secrets), text)
		}
	}

	hcl := func() export.Bundle { return flowtest.Must(render.Bundle(w.existing("hcp"), export.HCL)) }
	w.Mentions(hcl().Text(), "trust_bundle = <<EOT\n"+bundle+"EOT\n",
		`"http://me:${replace(urlencode(var.http_proxy_password), "+", "%20")}@proxy.example.org:3128"`)
	w.Plans(load(flowtest.Must(render.Bundle(w.existing("hcp"), export.Spec)).Text()))
	flowtest.Must(0, os.Remove(filepath.Join(dir, "ca.pem")))
	w.Mentions(hcl().Text(), `variable "trust_bundle"`)
	w.Mentions(strings.Join(hcl().Notes, "\n"), "network.proxy.trustBundleFile: ")
}

func newAuthority() []byte {
	public, private, err := ed25519.GenerateKey(nil)
	authority := &x509.Certificate{SerialNumber: big.NewInt(1), IsCA: true, BasicConstraintsValid: true,
		NotAfter: time.Now().Add(time.Hour)}
	flowtest.Must(0, err)
	return flowtest.Must(x509.CreateCertificate(rand.Reader, authority, authority, public, private))
}

func TestTheJournalSaysWhichPoolIsTheDefault(t *testing.T) {
	t.Parallel()
	for product, id := range map[spec.Product]string{spec.ROSAHCP: "workers", spec.ROSAClassic: "worker"} {
		w := newWorld(t)
		cluster := func(pools string) spec.Spec { return cluster("c", product, "pools: "+pools) }
		imports := func(want ...string) {
			t.Helper()
			var got []string
			for _, imported := range w.takesOver(w.existing("c")) {
				if _, pool, ok := strings.Cut(imported, ","); ok {
					got = append(got, pool)
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("%s imports the pools %v, want %v", product, got, want)
			}
		}
		w.Ready(cluster("[{name: a}]"))
		w.Ready(cluster("[{name: b}, {name: a, replicas: 1}]"))
		imports("b", id)
		s := w.existing("c")
		_, err := render.Bundle(export.FromScratch(s.Typed, s.Spec), export.HCL)
		w.Mentions(fmt.Sprint(err), "pools[0].replicas: 1 is out of range")
		w.Ready(cluster("[{name: b}]"))
		imports("b")
	}
}
