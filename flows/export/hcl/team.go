package hcl

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/team"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// RenderForTeam returns the module of the resources that a run leaves to another team.
func RenderForTeam(s export.Subject) (export.Bundle, error) {
	m, pending := &tf.Module{}, provision.TeamRequests(s.Run)
	if err := team.Write(m, s); err != nil {
		return export.Bundle{}, err
	}
	noteNormalization(m, s)
	if len(pending) == 0 {
		m.Note("Nothing is pending, so an apply only corrects what has drifted, and brings Terraform's state up to date.")
	}
	if s.Unsettled() == "" {
		m.Note("manual: this module has only the other team's resources. To hand all of %s over to Terraform, export it with --whole.",
			s.Run.Name)
	}
	files, marker := m.Files(teamHeading(s.Run)...), export.Marker(s.Run)
	if len(pending) > 0 {
		files[0].Content = "# Pending when this was exported:\n" + export.PendingList(pending) + "#\n" + files[0].Content
	}
	for i := range files {
		files[i].Content = marker + "\n" + files[i].Content
	}
	bundle := m.Bundle(files...)
	bundle.Replaces = func(dir string) []string { return markedFiles(dir, marker) }
	return bundle, nil
}

func teamHeading(run *state.Run) []string {
	heading := []string{"The resources of " + run.Name + " that shiftwiz leaves to your team. Apply this module, also to delete " +
		"resources, and then ask its owner to run: shiftwiz resume " + spec.ShellWord(run.Name),
		"Apply each export of this run to the same state, and keep nothing else in that state. The module imports the resources " +
			"that shiftwiz has seen. If any were created in another way since, ask for a resume and a new export first."}
	if run.Target.Sandbox {
		return append(heading, "This export is from the SANDBOX, so its ids are simulated.")
	}
	return heading
}

// markedFiles lists the .tf files that an earlier export of the same run wrote to a directory.
func markedFiles(dir, marker string) (names []string) {
	entries, _ := os.ReadDir(dir) // A file that cannot be read is not known to be the run's, so it is not replaced.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".tf" {
			continue
		}
		// Git may have changed the line ends, and an editor may have added a byte order mark.
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err == nil && strings.Contains(string(text), strings.TrimSpace(marker)) {
			names = append(names, entry.Name())
		}
	}
	return names
}
