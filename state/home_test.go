package state

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSpellingsOfANameShareAFolderAndOtherNamesDoNot(t *testing.T) {
	home := InDirectory(t.TempDir())
	for _, name := range []string{"Con.Prod", "con.prod", "con-prod", "con_prod", "con(prod)"} {
		if _, err := home.SaveSecret(name, "key", NewSecret(name)); err != nil {
			t.Fatal(err)
		}
		if err := home.SaveDraft(Draft{Name: name}); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"con(prod)", "con.prod", "con-prod", "con_prod"}
	runs, _ := home.Names()
	drafts, _ := home.DraftNames()
	if !slices.Equal(runs, want) || !slices.Equal(drafts, want) {
		t.Errorf("the runs are %q, and the drafts %q", runs, drafts)
	}
	folders, _ := os.ReadDir(filepath.Join(home.Dir(), "runs"))
	for _, folder := range folders {
		if name := folder.Name(); name != strings.ToLower(name) || strings.Contains(name, ".") {
			t.Errorf("the folder %s is not safe on every file system", name)
		}
	}
}

func TestTheStampOfTheContentsChangesWithEveryFile(t *testing.T) {
	h, seen := InDirectory(t.TempDir()), map[string]bool{}
	for i, change := range []func() error{
		func() error { return h.SaveDraft(Draft{Name: "Idea"}) },
		func() error { return os.MkdirAll(h.runDir("c"), 0o700) },
		func() error { return os.WriteFile(h.journalPath("c"), []byte("damaged"), 0o600) },
		func() error { return os.WriteFile(h.journalPath("c"), []byte("damaged again"), 0o600) },
		func() error { return os.WriteFile(h.exportedPath("c"), nil, 0o600) },
	} {
		err := change()
		stamp := h.Contents().Stamp
		if err != nil || seen[stamp] || h.Contents().Stamp != stamp {
			t.Fatalf("after change %d (%v), the stamp is %q", i, err, stamp)
		}
		seen[stamp] = true
	}
	if names := h.Contents().Names; !slices.Equal(names, []string{"c", "idea"}) {
		t.Errorf("the names are %v", names)
	}
}
