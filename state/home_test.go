package state

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSpellingsOfANameShareAFolderAndOtherNamesDoNot(t *testing.T) {
	home := Home(t.TempDir())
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
	folders, _ := os.ReadDir(filepath.Join(string(home), "runs"))
	for _, folder := range folders {
		if name := folder.Name(); name != strings.ToLower(name) || strings.Contains(name, ".") {
			t.Errorf("the folder %s is not safe on every file system", name)
		}
	}
}
