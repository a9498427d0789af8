// Package yamlfile reads YAML or JSON from a user's file, within size and memory limits. The file may
// contain secrets, so an error gives a position and a cause but quotes nothing. It imports no project package.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Error describes what is wrong with a file, and how to fix it.
type Error struct {
	// Line and Column are 0 if the error has no single position.
	Line, Column int
	Message, Fix string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message + "; " + e.Fix
	}
	return fmt.Sprintf("line %d, column %d: %s; %s", e.Line, e.Column, e.Message, e.Fix)
}

// Read returns the document's root, or the zero node if there is none. The result is safe to walk with aliases followed.
// Every error is an *Error, except one from the reader.
func Read(r io.Reader) (*yaml.Node, error) {
	roots, err := readDocuments(r, false)
	if err != nil {
		return nil, err
	} else if len(roots) == 0 {
		return &yaml.Node{}, nil
	}
	return roots[0], nil
}

// ReadAll is Read for a file that may have several documents. It leaves out the empty ones.
func ReadAll(r io.Reader) ([]*yaml.Node, error) { return readDocuments(r, true) }

func readDocuments(r io.Reader, several bool) ([]*yaml.Node, error) {
	saved, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(saved) > maxSize {
		return nil, &Error{Message: "the file is larger than 1 MiB", Fix: checkTheFile}
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return nil, err
	}
	text := lineEnds.Replace(string(decoded))
	err = checkCost(text)
	marked := err != nil && strings.HasPrefix(text, "{")
	if marked {
		saved, err = withMarker(saved), checkCost(startMarker+text)
	}
	if err != nil {
		return nil, err
	}
	defer LimitMemory()()
	// The parser gets the original bytes, because it rejects invalid encoding that decoding would hide.
	source := &releasingReader{Reader: bytes.NewReader(saved), releasedAt: allocated()}
	defer source.finish()
	return parse(source, text, marked, several)
}

// parse parses source, and uses text only to explain an error. marked means that startMarker was inserted in source but not in text.
func parse(source io.Reader, text string, marked, several bool) (roots []*yaml.Node, _ error) {
	loader, err := yaml.NewLoader(source, yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	if err != nil {
		return nil, err
	}
	for {
		var document yaml.Node
		err := loader.Load(&document)
		if marked {
			unmarkNode(&document)
			unmarkError(err)
		}
		switch {
		case errors.Is(err, io.EOF):
			return roots, checkExpansions(roots)
		case err != nil:
			return nil, explain(text, err)
		case len(document.Content) == 0 || IsNull(document.Content[0]):
		case len(roots) > 0 && !several:
			return nil, at(document.Content[0], "a second document starts here", "put each document in its own file")
		default:
			roots = append(roots, document.Content[0])
		}
	}
}

func checkExpansions(roots []*yaml.Node) error {
	for _, root := range roots {
		if err := checkExpansion(root); err != nil {
			return err
		}
	}
	return nil
}

func at(node *yaml.Node, message, fix string) *Error {
	return &Error{node.Line, node.Column, message, fix}
}

// Resolve returns the target of an alias, and any other node unchanged.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether a value is null or omitted.
func IsNull(node *yaml.Node) bool {
	return Resolve(node).Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}
