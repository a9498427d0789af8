package render_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

// round lists the addresses in a team's module by what an apply does with them.
type round struct{ managed, imported, deleted, forgotten []string }

func (w world) teamModule(name string) export.Bundle {
	w.Helper()
	bundle := flowtest.Must(render.Bundle(w.existing(name), export.HCL))
	if bundle.Adopts || strings.Contains(bundle.Text(), "{{shiftwiz:") || strings.Contains(bundle.Text(), "rhcs") {
		w.Fatalf("adopts: %t\n%s", bundle.Adopts, bundle.Text())
	}
	return bundle
}

func (w world) round(name string) (r round) {
	w.Helper()
	bundle := w.teamModule(name)
	source := func(b *hclsyntax.Block, argument string) string {
		return string(b.Body.Attributes[argument].Expr.Range().SliceBytes([]byte(bundle.Text())))
	}
	for _, b := range parsed(w, bundle).Blocks {
		switch address := strings.Join(b.Labels, "."); {
		case b.Type == "removed":
			r.forgotten = append(r.forgotten, source(b, "from"))
		case b.Type == "import" && b.Body.Attributes["for_each"] == nil:
			r.imported = append(r.imported, source(b, "to"))
		case b.Type != "resource" || b.Labels[0] == "terraform_data":
		case b.Body.Attributes["count"] != nil:
			r.deleted = append(r.deleted, address)
		default:
			r.managed = append(r.managed, address)
		}
	}
	return r
}

func (w world) sameAddresses(what string, got, want []string) {
	w.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		w.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (w world) goldenTeamModule(t *testing.T, title, name string) {
	t.Helper()
	var text strings.Builder
	for _, f := range w.teamModule(name).Files {
		text.WriteString("==> " + f.Name + "\n" + f.Content)
	}
	// A secret's label is derived from the run's id.
	labelled := regexp.MustCompile(`shiftwiz-[0-9a-f]{16}`).ReplaceAllString(text.String(), "shiftwiz-<hash>")
	golden(t, title, numbered(labelled, w.existing(name).Run.RunID))
}

func TestTheTeamsModuleForAVPC(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Team = nil
	w.Expect(w.Apply(load("apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\nproduct: rosa-classic\nregion: us-east-2\n"+
		"manual: [network]\napi: {visibility: Private}\ningress: [{name: default, visibility: Private}]")), state.PhaseWaiting)
	w.goldenTeamModule(t, "team-network.requested", "c")
}

func TestTheTeamsModuleOnAzure(t *testing.T) {
	t.Parallel()
	const cluster = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\nproduct: aro\nregion: eastus\n" +
		"tags: {note: '${a} %{b}'}\nazure: {preconfiguredNSG: true, routeTable: egress}\n"
	manual, w := load(cluster+"manual: [iam, network]"), newWorld(t)
	w.Team = nil
	w.Expect(w.Apply(manual), state.PhaseWaiting)
	w.goldenTeamModule(t, "team-azure.requested", "c")
	requested := w.round("c").managed

	// A secret cannot be imported, so one that exists must not be in the module.
	w, secret := newWorld(t), []string{"azuread_application_password.shiftwiz-c_0"}
	w.Team = nil
	w.Ready(load(cluster))
	w.Ready(manual)
	existing := w.round("c")
	w.sameAddresses("managed", existing.managed, flowtest.Without(requested, secret))
	w.sameAddresses("imported", existing.imported, existing.managed)
	w.sameAddresses("forgotten", existing.forgotten, secret)
	w.Expect(w.Destroy("c"), state.PhaseWaiting)
	w.sameAddresses("deleted", w.round("c").deleted, existing.managed)
}

func TestEveryRoundOfATeamsModuleHasTheSameAddresses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	team, roles := w.Team, manualRoles("")
	w.Team = nil
	w.Expect(w.Apply(roles), state.PhaseWaiting, "--format hcl")
	first := w.round("c")
	if len(first.managed) != 23 || len(first.imported)+len(first.deleted)+len(first.forgotten) > 0 {
		t.Fatalf("the first round is %+v", first)
	}

	w.Team = team
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.sameAddresses("managed when ready", w.round("c").managed, first.managed)
	w.sameAddresses("imported when ready", w.round("c").imported, first.managed)

	// The old roles stay until the new ones exist.
	w.Team = nil
	w.Expect(w.Apply(manualRoles("roles: {accountPrefix: new}")), state.PhaseWaiting)
	w.sameAddresses("missing during a replacement", flowtest.Without(first.managed, w.round("c").managed), nil)
	team(w.Context(), w.existing("c").Run)
	w.Expect(w.Resume("c"), state.PhaseWaiting)
	replacing := w.round("c")
	if w.sameAddresses("deleted", replacing.deleted, flowtest.Without(first.managed, replacing.managed)); len(replacing.deleted) != 6 {
		t.Errorf("three account roles and their attachments should be deleted: %v", replacing.deleted)
	}
	w.Team = team
	w.Expect(w.Resume("c"), state.PhaseReady)

	w.Team = nil
	w.Expect(w.Destroy("c"), state.PhaseWaiting)
	w.sameAddresses("deleted by the destroy", w.round("c").deleted, replacing.managed)
	w.sameAddresses("managed during the destroy", w.round("c").managed, nil)
}

func TestTheTeamsModuleForADestroy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(manualRoles(""))
	w.Team = nil
	w.Expect(w.Destroy("c"), state.PhaseWaiting)
	w.goldenTeamModule(t, "team-iam.destroy", "c")
}

func TestATeamsModuleForgetsWhatMustStay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cluster := example("rosa-hcp-manual-iam")
	cluster.Roles.AccountPrefix = "shared"
	w.Ready(cluster)
	all := w.round(cluster.Name).managed
	w.Ready(load("apiVersion: shiftwiz/v1\nkind: Cluster\nname: other\nproduct: rosa-hcp\nregion: us-east-2\n" +
		"roles: {accountPrefix: shared}"))

	// An area that has left manual is no longer the team's, and must not be deleted by its next apply.
	cluster.Manual = []string{"network"}
	w.Ready(cluster)
	w.sameAddresses("forgotten without iam", w.round(cluster.Name).forgotten, all)
	cluster.Manual = []string{"iam"}
	w.Ready(cluster)

	w.Team = nil
	w.Expect(w.Destroy(cluster.Name), state.PhaseWaiting)
	last := w.round(cluster.Name)
	shared := slices.DeleteFunc(slices.Clone(all), func(address string) bool { return !strings.Contains(address, ".shared-") })
	w.sameAddresses("deleted", last.deleted, flowtest.Without(all, shared))
	w.sameAddresses("kept", flowtest.Without(shared, last.forgotten), nil)
	w.Mentions(w.teamModule(cluster.Name).Text(), "prevent_destroy")
}

func TestATeamsModuleReplacesOnlyItsOwnEarlierFiles(t *testing.T) {
	t.Parallel()
	w, dir := newWorld(t), t.TempDir()
	w.Ready(manualRoles(""))
	flowtest.Must(w.teamModule("c").Save(dir, false))
	theirs := []string{"backend.tf", "terraform.tfstate", "terraform.tfstate.backup", ".terraform.lock.hcl"}
	for _, name := range theirs {
		flowtest.Must(0, os.WriteFile(filepath.Join(dir, name), []byte("theirs"), 0o600))
	}
	w.Team = nil
	w.Destroy("c")
	w.sameAddresses("other files", flowtest.Must(w.teamModule("c").Save(dir, false)), []string{"backend.tf"})
	for _, name := range theirs {
		w.Mentions(string(flowtest.Must(os.ReadFile(filepath.Join(dir, name)))), "theirs")
	}
	if _, err := os.Stat(filepath.Join(dir, "iam.tf")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the earlier iam.tf is still there: %v", err)
	}
	flowtest.Must(0, os.WriteFile(filepath.Join(dir, "providers.tf"), []byte("theirs"), 0o600))
	if _, err := w.teamModule("c").Save(dir, false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving over someone else's file returned %v", err)
	}
}
