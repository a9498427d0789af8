package yamlfile

import (
	"bytes"
	"errors"
	"slices"

	"go.yaml.in/yaml/v4"
)

// startMarker goes before a large JSON file. The parser would otherwise queue all of the
// file's tokens, in case the outermost braces turn out to be a key; none can follow this marker.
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

// unmarkNode gives the nodes of the first line the columns that they have in the file.
func unmarkNode(node *yaml.Node) {
	if node.Line == 1 {
		node.Column -= len(startMarker)
		for _, child := range node.Content {
			unmarkNode(child)
		}
	}
}

// unmarkError does the same for the parser's error.
func unmarkError(err error) {
	if cause, ok := errors.AsType[*yaml.LoadError](err); ok && cause.Mark.Line == 1 {
		cause.Mark.Column -= len(startMarker)
	}
}
