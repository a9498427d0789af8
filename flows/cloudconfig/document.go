package cloudconfig

import (
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows/spec/yamlfile"
)

// readObject returns the single Kubernetes object in a file. Errors suggest the command as a way to produce such a file.
func readObject(r io.Reader, kind, command string) (*yaml.Node, error) {
	object, err := parse(r)
	if err != nil {
		return nil, err
	}
	for object.Kind == yaml.MappingNode {
		var header struct {
			Kind  string
			Items []yaml.Node
		}
		if err := decode(object, &header); err != nil {
			return nil, err
		}
		if header.Kind == kind || header.Kind == "" {
			return object, nil
		}
		// oc get wraps its output in a list unless it is given a name.
		if header.Kind != "List" && header.Kind != kind+"List" {
			break
		}
		if len(header.Items) != 1 {
			return nil, fmt.Errorf("the file lists %d objects, not one; save the output of: %s", len(header.Items), command)
		}
		object = yamlfile.Resolve(&header.Items[0])
	}
	return nil, fmt.Errorf("the file contains no %s; check that it says \"kind: %[1]s\", or save the output of: %s", kind, command)
}

// parse returns the one document in YAML or JSON text, or the zero node if there is none.
func parse(r io.Reader) (*yaml.Node, error) {
	defer yamlfile.LimitMemory()()
	root, err := yamlfile.Read(r)
	if err != nil || root.IsZero() {
		return root, err
	}
	if err := checkUnique(root); err != nil {
		return nil, err
	}
	// Only a full decoding finds the values that do not fit their tags.
	return root, decode(root, new(any))
}

// decode leaves repeated keys to checkUnique, as the library's own check takes quadratic time.
// It keeps only the position of an error, because the library's messages quote the text.
func decode[T any](node *yaml.Node, out *T) error {
	err := node.Load(out, yaml.WithUniqueKeys(false))
	if cause, ok := errors.AsType[*yaml.LoadError](err); ok {
		return fmt.Errorf("line %d, column %d: this value or alias is not valid here; remove or correct it",
			max(cause.Mark.Line, 1), max(cause.Mark.Column, 1))
	}
	if err != nil {
		return errors.New("not valid YAML or JSON; check the indentation, quotes and aliases")
	}
	return nil
}

func checkUnique(node *yaml.Node) error {
	lines := map[string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			key := yamlfile.Resolve(child).Value
			if first, repeated := lines[key]; repeated {
				return fmt.Errorf("line %d, column %d: a key is repeated from line %d; remove one", child.Line, child.Column, first)
			}
			lines[key] = child.Line
		}
		if err := checkUnique(child); err != nil {
			return err
		}
	}
	return nil
}

// asBool reads as Kubernetes does, in YAML 1.1, where a bare yes or off is a boolean too.
func asBool(node *yaml.Node) (value, ok bool) {
	node = yamlfile.Resolve(node)
	ok = (node.ShortTag() == "!!bool" || node.ShortTag() == "!!str" && node.Style == 0) && node.Decode(&value) == nil
	return value, ok
}

// asString returns the text of a value that Kubernetes reads as a string, which includes an unquoted date.
func asString(node *yaml.Node) (text string, ok bool) {
	node = yamlfile.Resolve(node)
	if _, isBool := asBool(node); isBool || node.Kind != yaml.ScalarNode || yamlfile.IsNull(node) || isNumber(node) {
		return "", false
	}
	if node.ShortTag() == "!!binary" {
		err := node.Decode(&text)
		return text, err == nil
	}
	return node.Value, true
}
