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

// File is a loaded spec that remembers where each key stood.
type File struct {
	Spec   Spec
	name   string
	places places
}

type place struct{ line, column int }

// places go by the hash of a path, since every item of a list would otherwise hold a copy of a long key above it.
type places map[uint64]place

var pathSeed = maphash.MakeSeed()

func (ps places) set(path string, at place) { ps[maphash.String(pathSeed, path)] = at }

func (ps places) get(path string) place { return ps[maphash.String(pathSeed, path)] }

// Load reads and validates a spec in YAML or JSON. A bad one gives Problems, up to maxProblems at once.
// It leaves out the rules that bind only a cluster yet to be made, which Validate adds.
// The files that it names are relative to the folder of name. A runName that is not empty replaces the spec's own name.
func Load(name string, r io.Reader, runName string) (*File, error) {
	defer yamlfile.LimitMemory()()
	file := &File{name: name, places: places{}}
	file.places.set("", place{1, 1})
	document, err := yamlfile.Read(r)
	switch bad, isBad := errors.AsType[*yamlfile.Error](err); {
	case isBad:
		return nil, Problems{{Message: WithoutPassword(bad.Message), Fix: bad.Fix, File: name, Line: max(bad.Line, 1), Column: max(bad.Column, 1)}}
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", name, err)
	case document.Kind != yaml.MappingNode:
		return nil, Problems{{Message: "the file contains no spec", Fix: "start it with apiVersion: " + APIVersion, File: name, Line: 1, Column: 1}}
	}
	d := decoder{places: file.places, folder: filepath.Dir(name), tagged: map[string]string{}}
	d.value(root, "", document, reflect.ValueOf(&file.Spec).Elem())
	d.restoreSelectors(file.Spec)
	file.Spec.Name = cmp.Or(runName, file.Spec.Name)
	if d.problems.full() {
		return nil, file.Locate(d.problems)
	}
	// A value that could not be read would be reported again, as missing.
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

// Locate gives each problem the place of its key, or of the nearest key above it
// that the file has, and puts them in the file's order.
func (f *File) Locate(problems Problems) Problems {
	located := slices.Clone(problems)
	for i := range located {
		p := &located[i]
		if p.Path == "" && p.Line == 0 {
			// Credentials and quotas are not the file's fault.
			continue
		}
		p.File = f.name
		for path := p.Path; p.Line == 0; path = parent(path) {
			at := f.places.get(path)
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
