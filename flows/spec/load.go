package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const maxFileSize = 1 << 20

// File is a loaded spec that remembers where each key stood.
type File struct {
	Spec   Spec
	name   string
	places map[string]place
}

type place struct{ line, column int }

// Load reads and validates a spec in YAML or JSON. A bad one gives Problems, all at once.
// The files that it names are relative to the folder of name.
func Load(name string, r io.Reader) (*File, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	file := &File{name: name, places: map[string]place{"": {1, 1}}}
	root, problem := parse(text)
	if problem != nil {
		problem.Line, problem.Column = max(problem.Line, 1), max(problem.Column, 1)
		return nil, file.Locate(Problems{*problem})
	}
	d := decoder{places: file.places, budget: maxValues, folder: filepath.Dir(name)}
	d.value("", root, reflect.ValueOf(&file.Spec).Elem())
	problems := d.problems
	if d.budget >= 0 {
		// A value that could not be read would be reported again, as missing.
		unread := map[string]bool{}
		for _, p := range d.problems {
			unread[p.Path] = true
		}
		for _, p := range Validate(file.Spec) {
			if !unread[p.Path] && !unread[parent(p.Path)] {
				problems = append(problems, p)
			}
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
			p.Line, p.Column = f.places[path].line, f.places[path].column
		}
	}
	slices.SortStableFunc(located, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return located
}

func parent(path string) string { return path[:max(0, strings.LastIndexAny(path, ".["))] }

// parse returns the mapping of the file's one document.
func parse(text []byte) (*yaml.Node, *Problem) {
	if len(text) > maxFileSize {
		return nil, &Problem{Message: "the file is larger than 1 MiB", Fix: "check that it is the right file"}
	}
	loader, err := yaml.NewLoader(bytes.NewReader(text))
	if err != nil {
		return nil, syntaxProblem(text, err)
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxProblem(text, err)
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		if root != nil {
			second := document.Content[0]
			return nil, &Problem{Line: second.Line, Column: second.Column,
				Message: "a second document starts here", Fix: "keep one spec to a file"}
		}
		root = document.Content[0]
	}
	if root == nil || root.Kind != yaml.MappingNode {
		return nil, &Problem{Message: "the file holds no spec", Fix: "start it with apiVersion: " + APIVersion}
	}
	return root, nil
}

func syntaxProblem(text []byte, err error) *Problem {
	p := &Problem{Message: "not valid YAML: " + err.Error(), Fix: "check the indentation, colons and quotes"}
	var syntax *yaml.LoadError
	if !errors.As(err, &syntax) {
		return p
	}
	p.Message, p.Line, p.Column = "not valid YAML: "+syntax.Message, syntax.Mark.Line, syntax.Mark.Column
	if syntax.Stage == yaml.ReaderStage {
		p.Fix = "save the file as UTF-8 text"
	}
	// These two cannot be seen, and the parser may stumble only on a later line.
	for i, line := range strings.SplitN(string(text), "\n", p.Line+1) {
		code, _, _ := strings.Cut(line, "#")
		switch at := slices.Index([]rune(code), '\u00a0'); {
		case i >= p.Line:
		case at >= 0:
			return &Problem{Line: i + 1, Column: at + 1, Message: "this is a no-break space, as in text from a web page", Fix: "type a plain space"}
		case i+1 == p.Line && strings.HasPrefix(strings.TrimLeft(code, " "), "\t"):
			p.Message, p.Fix = "this line is indented with a tab", "indent with spaces"
		}
	}
	return p
}
