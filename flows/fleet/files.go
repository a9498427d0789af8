package fleet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows/spec/yamlfile"
)

// MaxSpecs is how many specs one command takes. Each run has its plan and its journal in memory.
const MaxSpecs = 200

// IsDirectory reports whether a path is a directory, or a link to one.
func IsDirectory(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && err == nil && info.IsDir()
}

// HasSpecExtension reports whether a file's name ends in .yaml, .yml or .json.
func HasSpecExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Files replaces each directory among the paths with its specs, sorted by file name. It also returns the YAML and JSON files
// there that are plainly something else, such as a schema or a pull secret.
func Files(paths []string) (specs, others []string, err error) {
	for _, path := range paths {
		if !IsDirectory(path) {
			specs = append(specs, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, others, err
		}
		before := len(specs)
		for _, entry := range entries {
			// Editors put their locks and backups in hidden files, or add to the extension.
			switch file := filepath.Join(path, entry.Name()); {
			case strings.HasPrefix(entry.Name(), "."), !HasSpecExtension(file), IsDirectory(file):
			case mayBeSpec(file):
				specs = append(specs, file)
			default:
				others = append(others, file)
			}
		}
		if len(specs) == before {
			return nil, others, fmt.Errorf("the directory %s has no specs; shiftwiz reads its .yaml, .yml and .json files, "+
				"but not its subdirectories or hidden files", path)
		}
	}
	if len(specs) > MaxSpecs {
		return nil, others, fmt.Errorf("there are %d specs, and one command takes at most %d; split them among several directories",
			len(specs), MaxSpecs)
	}
	if stdin := slices.Index(specs, "-"); stdin >= 0 && slices.Contains(specs[stdin+1:], "-") {
		return nil, others, errors.New("-f - is given twice, but standard input has only one spec")
	}
	return specs, others, nil
}

// mayBeSpec is true for a file that cannot be read or parsed, so that a damaged spec is reported and never skipped.
func mayBeSpec(path string) bool {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// Opening a pipe could block.
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close() //nolint:errcheck // It was only read.
	document, err := yamlfile.Read(file)
	if err != nil || document.Kind != yaml.MappingNode {
		// An empty file may be a spec that was cut short.
		return err != nil || document.Kind != yaml.SequenceNode
	}
	top := map[string]string{}
	for pair := range slices.Chunk(document.Content, 2) {
		top[pair[0].Value] = yamlfile.Resolve(pair[1]).Value
	}
	// Any one mark is enough, so a spec with a mistake in the others is still loaded, and its mistake reported.
	return strings.HasPrefix(strings.ToLower(top["apiVersion"]), "shiftwiz") || top["product"] != "" ||
		top["apiVersion"] == "" && (top["kind"] == "Cluster" || top["kind"] == "RoleConfig")
}
