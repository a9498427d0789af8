package wizard

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

const secret = "hunter2~Q"

// secretIsIn checks in which folders of the state directory the secret can be found.
func (d *driver) secretIsIn(want ...string) *driver {
	d.t.Helper()
	var got []string
	home := os.DirFS(d.options.Home.Dir())
	err := fs.WalkDir(home, ".", func(path string, _ fs.DirEntry, err error) error {
		if text, _ := fs.ReadFile(home, path); strings.Contains(string(text), secret) {
			got = append(got, filepath.ToSlash(filepath.Dir(path)))
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		d.t.Fatalf("the secret is in %v (%v), want %v", got, err, want)
	}
	return d.lacks(secret)
}

func withTypedSecret(t *testing.T) *driver {
	return newDriver(t, true).startAt("identity", aro()).press("down enter " + clientID + " enter " + secret)
}

func TestATypedSecretGoesOnlyToItsFile(t *testing.T) {
	d := withTypedSecret(t).sees("*********").secretIsIn()
	d.press("enter").secretIsIn().press("enter").sees("secret given, not shown").secretIsIn("runs/pay/secrets")
	created := d.press("enter").secretIsIn("runs/pay/secrets").creates()
	text, err := os.ReadFile(created.Azure.ServicePrincipal.ClientSecret.File)
	if err != nil || string(text) != secret || strings.Contains(fmt.Sprintf("%+v %+v", created, d.m.interview), secret) {
		t.Errorf("the file holds %q, %v, for %+v", text, err, created)
	}
}

func TestASecretSurvivesBackAndFollowsTheName(t *testing.T) {
	d := withTypedSecret(t).press("enter enter esc").secretIsIn()
	d.press("enter enter").sees("> given, not shown").press("right enter enter").secretIsIn("runs/pay/secrets")
	d.press(toName + "enter other enter").secretIsIn("runs/other/secrets")
	d.press("esc up enter enter").secretIsIn()
}

func TestASecretIsAskedAgainAfterQuitting(t *testing.T) {
	d := withTypedSecret(t).press("enter enter ctrl+c").secretIsIn()
	d.start().sees("Client secret: is missing", "drafts do not store secrets").
		press("enter " + secret + " enter").secretIsIn("runs/pay/secrets")
	// A new start without a quit is what follows a kill.
	d.start().secretIsIn()
}

func TestARefusedSecretCanBeReplaced(t *testing.T) {
	d := withTypedSecret(t)
	d.problems = func(spec.Spec) spec.Problems {
		return spec.Problems{{Path: "azure.servicePrincipal.clientSecret", Message: "cannot sign in"}}
	}
	d.press("enter enter enter").sees("┃ Client secret", "cannot sign in").press("other").lacks("cannot sign in")
	d.problems = nil
	d.press("enter enter").secretIsIn().creates()
}

func TestTheSecretsOfALiveRunAreLeftAlone(t *testing.T) {
	d := withTypedSecret(t).press("enter enter")
	home := d.options.Home
	journal, err := home.Open("pay")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = journal.Close() })
	if _, err = home.SaveSecret("pay", "client-secret", state.NewSecret("theirs")); err != nil {
		t.Fatal(err)
	}
	d.press("enter").stays().sees(`RoleConfig named "pay" already exists`).press("ctrl+c").secretIsIn().start()
	if theirs, err := home.Secret("pay", "client-secret"); err != nil || theirs.Reveal() != "theirs" {
		t.Errorf("their secret is %q, %v", theirs.Reveal(), err)
	}
}

func TestASecretInTheWrongFieldStaysOutOfTheDraft(t *testing.T) {
	d := newDriver(t, true).startAt("identity", aro()).press("enter")
	d.send(tea.PasteMsg{Content: `{"auths":{"quay.io":{"auth":"` + secret + `"}}}`}).sees("the secret itself").secretIsIn()
	d.press("backspace up down enter " + secret + " enter").sees("not a GUID").press("esc").secretIsIn()
}

func TestANameThatATeammateHasJustTakenIsRefused(t *testing.T) {
	d, store := newDriver(t, true), &storetest.Memory{}
	d.options.Home = storetest.NewHome(t, "team", store)
	d.startAt("identity", aro()).press("down enter " + clientID + " enter " + secret + " enter enter")
	if err := storetest.NewHome(t, "team", store).Adopt("pay", 0, nil, []state.Record{storetest.Begin("pay", "theirs")}); err != nil {
		t.Fatal(err)
	}
	d.press("enter").stays().sees(`RoleConfig named "pay" already exists`).press("ctrl+c").secretIsIn()
	if keys := store.Mentions(secret); len(keys) > 0 {
		t.Errorf("the secret is in %v", keys)
	}
}
