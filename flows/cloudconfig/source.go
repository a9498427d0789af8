package cloudconfig

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows/spec/yamlfile"
)

// Source is the content of the user's ConfigMap. Like the operator, it keeps none of the metadata.
type Source struct {
	name    string
	entries map[string]entry
}

type entry struct {
	content []byte
	binary  bool
}

var validKey = regexp.MustCompile(`^[\w.-]{1,253}$`)

// ReadSource reads the ConfigMap in the named file.
func ReadSource(name string, r io.Reader) (Source, error) {
	source := Source{name: name, entries: map[string]entry{}}
	if err := source.read(r); err != nil {
		return Source{}, fmt.Errorf("%s: %w", name, err)
	}
	return source, nil
}

func (s Source) read(r io.Reader) error {
	object, err := readObject(r, "ConfigMap", "oc get configmap cloud-provider-config -n openshift-config -o yaml")
	if err != nil {
		return err
	}
	// A mistyped "data", or a config with no ConfigMap around it, would otherwise be accepted as an empty ConfigMap.
	known := []string{"apiVersion", "kind", "metadata", "data", "binaryData", "immutable"}
	for pair := range slices.Chunk(object.Content, 2) {
		if !slices.Contains(known, pair[0].Value) {
			return fmt.Errorf("line %d: a ConfigMap has no such field, only %s; put the config under a key of data",
				pair[0].Line, strings.Join(known, ", "))
		}
	}
	var fields struct {
		Data       map[string]yaml.Node
		BinaryData map[string]yaml.Node `yaml:"binaryData"`
	}
	if err := decode(object, &fields); err != nil {
		return err
	}
	if err := s.add(fields.Data, false); err != nil {
		return err
	}
	return s.add(fields.BinaryData, true)
}

func (s Source) add(nodes map[string]yaml.Node, binary bool) error {
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		node := nodes[key]
		if !validKey.MatchString(key) {
			return fmt.Errorf("line %d: this key is not valid in a ConfigMap; use up to 253 letters, digits, '-', '_' and '.'", node.Line)
		}
		if _, twice := s.entries[key]; twice {
			return fmt.Errorf("line %d: key %q is in both data and binaryData; remove one", node.Line, key)
		}
		text, ok := asString(&node)
		if !ok && !yamlfile.IsNull(&node) {
			return fmt.Errorf("line %d: the value of key %q is not a string; quote it, or write it as a block after \"%[2]s: |\"",
				node.Line, key)
		}
		if !binary && !utf8.ValidString(text) {
			return fmt.Errorf("line %d: the value of key %q is not UTF-8 text; move it to binaryData", node.Line, key)
		}
		content := []byte(text)
		if binary {
			var err error
			if content, err = base64.StdEncoding.DecodeString(text); err != nil {
				return fmt.Errorf("line %d: key %q of binaryData is not base64; encode it, or move it to data", node.Line, key)
			}
		}
		s.entries[key] = entry{content: content, binary: binary}
	}
	return nil
}
