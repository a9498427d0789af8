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

// Skipped is an entry of a directory that a user might expect to be read. Why completes a sentence about it.
type Skipped struct{ Path, Why string }

const notSpec = "is not a shiftwiz spec"

// Files replaces each directory among the paths with its specs, sorted by file name. It also returns what it has skipped there.
func Files(paths []string) (specs []string, others []Skipped, err error) {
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
			file := filepath.Join(path, entry.Name())
			if isSpec, why := inspect(file, paths); isSpec {
				specs = append(specs, file)
			} else if why != "" {
				others = append(others, Skipped{file, why})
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

// inspect says what a directory's entry is. Without a reason to skip it, an entry that is no spec is not worth a note.
func inspect(path string, given []string) (isSpec bool, whySkipped string) {
	info, err := os.Stat(path)
	switch named := HasSpecExtension(path); {
	case strings.HasPrefix(filepath.Base(path), "."):
		// Editors put their locks and backups in hidden files.
		return false, ""
	case err != nil:
		return named, ""
	case named && info.Mode().IsRegular():
		// A file that is damaged or empty may be a spec, so it is loaded and its error reported.
		if found, certain := holdsSpec(path); found || !certain {
			return true, ""
		}
		return false, notSpec
	case slices.ContainsFunc(given, func(other string) bool { return filepath.Clean(other) == path }):
		return false, ""
	case info.IsDir():
		return false, "is a subdirectory"
	case named:
		// Opening a pipe could block.
		return false, notSpec
	case info.Mode().IsRegular():
		if found, _ := holdsSpec(path); found {
			return false, "has a spec, but not the extension .yaml, .yml or .json"
		}
	}
	return false, ""
}

// holdsSpec reports whether a file has a spec. It is certain that there is none only if the file has other mappings or lists.
func holdsSpec(path string) (found, certain bool) {
	file, err := os.Open(path)
	if err != nil {
		return false, false
	}
	defer file.Close() //nolint:errcheck // It was only read.
	documents, err := yamlfile.ReadAll(file)
	if err != nil || len(documents) == 0 {
		return false, false
	}
	isScalar := func(document *yaml.Node) bool { return document.Kind == yaml.ScalarNode }
	return slices.ContainsFunc(documents, looksLikeSpec), !slices.ContainsFunc(documents, isScalar)
}

// looksLikeSpec needs only one mark, in any letter case, so a spec with a mistake in the others is still loaded and reported.
// The same goes for a list of specs.
func looksLikeSpec(node *yaml.Node) bool {
	if node = yamlfile.Resolve(node); node.Kind == yaml.SequenceNode {
		return slices.ContainsFunc(node.Content, looksLikeSpec)
	}
	top := map[string]string{}
	for pair := range slices.Chunk(node.Content, 2) {
		top[strings.ToLower(pair[0].Value)] = strings.ToLower(yamlfile.Resolve(pair[1]).Value)
	}
	return strings.HasPrefix(top["apiversion"], "shiftwiz") || top["product"] != "" ||
		top["apiversion"] == "" && (top["kind"] == "cluster" || top["kind"] == "roleconfig")
}
