package spec

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows/spec/yamlfile"
)

// File is a loaded spec, with the position of each key.
type File struct {
	Spec      Spec
	name      string
	positions positions
}

type position struct{ line, column int }

// positions is keyed by the hash of a path. Otherwise, every item of a list would store a copy of a long parent key.
type positions map[uint64]position

var pathSeed = maphash.MakeSeed()

func (ps positions) set(path string, at position) { ps[maphash.String(pathSeed, path)] = at }

func (ps positions) get(path string) position { return ps[maphash.String(pathSeed, path)] }

// Load reads and validates a spec in YAML or JSON. For an invalid spec it returns Problems, with up to maxProblems entries.
// It skips the rules that apply only to a new cluster, which Validate adds. File paths in the spec are relative to the
// directory of name. If runName is not empty, it replaces the name in the spec.
func Load(name string, r io.Reader, runName string) (*File, error) {
	defer yamlfile.LimitMemory()()
	file := &File{name: name, positions: positions{}}
	file.positions.set("", position{1, 1})
	document, err := yamlfile.Read(r)
	switch bad, isBad := errors.AsType[*yamlfile.Error](err); {
	case isBad:
		line, column := max(bad.Line, 1), max(bad.Column, 1)
		return nil, Problems{{Message: WithoutPassword(bad.Message), Fix: bad.Fix, File: name, Line: line, Column: column}}
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", name, err)
	case document.Kind != yaml.MappingNode:
		fix := "start it with apiVersion: " + APIVersion
		return nil, Problems{{Message: "the file contains no spec", Fix: fix, File: name, Line: 1, Column: 1}}
	}
	d := decoder{positions: file.positions, folder: filepath.Dir(name), tagged: map[string]string{}}
	d.value(root, "", document, reflect.ValueOf(&file.Spec).Elem())
	d.restoreSelectors(file.Spec)
	file.Spec.Name = cmp.Or(runName, file.Spec.Name)
	if d.problems.full() {
		return nil, file.Locate(d.problems)
	}
	// Without this filter, a value that could not be decoded would also be reported as missing.
	problems, unread := d.problems, d.problems.paths()
	for _, p := range validateFile(file.Spec) {
		if p == moreProblems || !unread[p.Path] && !unread[parent(p.Path)] {
			problems.add(p)
		}
	}
	if len(problems) > 0 {
		return nil, file.Locate(problems)
	}
	return file, nil
}

// Path is the name that the file was loaded under.
func (f *File) Path() string { return f.name }

// Locate sets the position of each problem to that of its key, or of the nearest parent key in the file. It returns the
// problems in file order.
func (f *File) Locate(problems Problems) Problems {
	located := slices.Clone(problems)
	for i := range located {
		p := &located[i]
		if p.Path == "" && p.Line == 0 {
			// A problem with credentials or quotas has no position in the file.
			continue
		}
		p.File = f.name
		for path := p.Path; p.Line == 0; path = parent(path) {
			at := f.positions.get(path)
			p.Line, p.Column = at.line, at.column
		}
	}
	listed := located
	if n := len(listed); n > 0 && listed[n-1] == moreProblems {
		listed = listed[:n-1]
	}
	slices.SortStableFunc(listed, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return located
}

func parent(path string) string { return path[:max(0, strings.LastIndexAny(path, ".["))] }
