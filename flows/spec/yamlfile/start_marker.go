package yamlfile

import (
	"bytes"
	"errors"
	"slices"

	"go.yaml.in/yaml/v4"
)

// startMarker is inserted before a large JSON file. Otherwise the parser would queue all of the file's tokens, in case the
// outermost braces turn out to be a key. A key cannot follow this marker.
const startMarker = "--- "

// withMarker inserts the marker after any byte-order mark, in the file's own encoding.
func withMarker(saved []byte) []byte {
	for bom, marker := range map[string]string{
		"\xef\xbb\xbf": startMarker,
		"\xff\xfe":     "-\x00-\x00-\x00 \x00",
		"\xfe\xff":     "\x00-\x00-\x00-\x00 ",
	} {
		if rest, found := bytes.CutPrefix(saved, []byte(bom)); found {
			return slices.Concat([]byte(bom+marker), rest)
		}
	}
	return slices.Concat([]byte(startMarker), saved)
}

// unmarkNode corrects the columns of the nodes on the first line, which the marker has shifted.
func unmarkNode(node *yaml.Node) {
	if node.Line == 1 {
		node.Column -= len(startMarker)
		for _, child := range node.Content {
			unmarkNode(child)
		}
	}
}

// unmarkError corrects the column of a parser error in the same way.
func unmarkError(err error) {
	if cause, ok := errors.AsType[*yaml.LoadError](err); ok && cause.Mark.Line == 1 {
		cause.Mark.Column -= len(startMarker)
	}
}
