package script

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/state"
)

// marker is the second line of a script.
func marker(run *state.Run) string { return export.Marker(run) + "#\n" }

var usedFile = regexp.MustCompile(`[\w+=,.@-]+\.(?:trust|policy)\.json`)

// earlierExport lists the files that an earlier export of the same run wrote to a directory.
func earlierExport(dir string, run *state.Run) (names []string) {
	for _, name := range []string{"apply.sh", "destroy.sh"} {
		// A file that cannot be read is not known to be the run's, so it is not replaced.
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil && strings.Contains(string(text), marker(run)) {
			names = append(append(names, name), usedFile.FindAllString(string(text), -1)...)
		}
	}
	return names
}
