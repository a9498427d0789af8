// Package yamlfile reads the one YAML or JSON document of a user's file, within limits. The file may
// hold secrets, so an error names a place and a cause, and quotes nothing. It imports nothing of the project.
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

// Error is what is wrong with a file, and how to mend it.
type Error struct {
	// Line and Column are 0 if no one place is at fault.
	Line, Column int
	Message, Fix string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message + "; " + e.Fix
	}
	return fmt.Sprintf("line %d, column %d: %s; %s", e.Line, e.Column, e.Message, e.Fix)
}

// Read gives the document's root, or the zero node if there is none. It is safe to walk with
// its aliases followed. Any error but the reader's own is an *Error.
func Read(r io.Reader) (*yaml.Node, error) {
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
	marked := strings.HasPrefix(text, "{") && checkCost(text) != nil
	if marked {
		saved, err = withMarker(saved), checkCost(startMarker+text)
	} else {
		err = checkCost(text)
	}
	if err != nil {
		return nil, err
	}
	defer LimitMemory()()
	// The parser gets the bytes as saved, since it refuses the damage that decoding papers over.
	source := &releasingReader{Reader: bytes.NewReader(saved), releasedAt: allocated()}
	defer source.finish()
	return parse(source, text, marked)
}

// parse uses the text only to explain an error. The source is marked if it begins with startMarker and the text does not.
func parse(source io.Reader, text string, marked bool) (*yaml.Node, error) {
	loader, err := yaml.NewLoader(source, yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	if err != nil {
		return nil, err
	}
	root := &yaml.Node{}
	for {
		var document yaml.Node
		err := loader.Load(&document)
		if marked {
			unmarkNode(&document)
			unmarkError(err)
		}
		switch {
		case errors.Is(err, io.EOF):
			return root, checkExpansion(root)
		case err != nil:
			return nil, explain(text, err)
		case len(document.Content) == 0 || IsNull(document.Content[0]):
		case !root.IsZero():
			return nil, at(document.Content[0], "a second document starts here", "keep one to a file")
		default:
			root = document.Content[0]
		}
	}
}

func at(node *yaml.Node, message, fix string) *Error {
	return &Error{node.Line, node.Column, message, fix}
}

// Resolve gives what an alias stands for, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether a value is left out.
func IsNull(node *yaml.Node) bool {
	return Resolve(node).Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}
