package cloudconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

const maxFileSize = 1 << 20

// readObject returns the one Kubernetes object in a file. The command is one that writes such a file.
func readObject(r io.Reader, kind, command string) (*yaml.Node, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileSize {
		return nil, errors.New("the file is larger than 1 MiB; check that it is the right file")
	}
	object, err := parse(text)
	if err != nil {
		return nil, err
	}
	for object.Kind == yaml.MappingNode {
		var header struct {
			Kind  string
			Items []yaml.Node
		}
		if err := decode(object, &header); err != nil {
			return nil, unreadable(err)
		}
		if header.Kind == kind || header.Kind == "" {
			return object, nil
		}
		// oc get wraps its answer in a list unless it is given a name.
		if header.Kind != "List" && header.Kind != kind+"List" {
			break
		}
		if len(header.Items) != 1 {
			return nil, fmt.Errorf("the file lists %d objects, not one; save the output of: %s", len(header.Items), command)
		}
		object = &header.Items[0]
	}
	return nil, fmt.Errorf("the file holds no %s; check that it says \"kind: %[1]s\", or save the output of: %s", kind, command)
}

// parse returns the one document in YAML or JSON text, or the zero node if there is none.
func parse(text []byte) (*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(text))
	if err != nil {
		return nil, unreadable(err)
	}
	root := &yaml.Node{}
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, unreadable(err)
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		if !root.IsZero() {
			return nil, fmt.Errorf("line %d: a second document starts here; keep only one", document.Content[0].Line)
		}
		root = document.Content[0]
		if err := checkUnique(root); err != nil {
			return nil, err
		}
		// Only a full decoding finds the aliases that loop or swell.
		if err := decode(root, new(any)); err != nil {
			return nil, unreadable(err)
		}
	}
}

// decode leaves repeated keys to checkUnique, as the library's own check takes quadratic time.
func decode[T any](node *yaml.Node, out *T) error {
	return node.Load(out, yaml.WithUniqueKeys(false))
}

func checkUnique(node *yaml.Node) error {
	lines := map[string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			key := resolve(child).Value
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

// unreadable keeps only the place of a YAML error: the library's messages quote the text.
func unreadable(err error) error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return errors.New("not valid YAML or JSON; check the indentation, quotes and aliases")
	}
	problem := "not valid YAML or JSON; check the indentation (spaces only), colons, commas and quotes"
	switch {
	case cause.Stage == yaml.ReaderStage:
		return errors.New("not readable as text; save it as UTF-8, without control characters")
	case cause.Stage == yaml.ConstructorStage:
		problem = "this value or alias does not fit here; remove or correct it"
	case strings.Contains(cause.Message, "Unicode character escape"):
		problem = `a \u escape is not a whole character; write the character itself in place of a surrogate pair`
	}
	return fmt.Errorf("line %d, column %d: %s", max(cause.Mark.Line, 1), max(cause.Mark.Column, 1), problem)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// asBool reads as Kubernetes does, in YAML 1.1, where a bare yes or off is a boolean too.
func asBool(node *yaml.Node) (value, ok bool) {
	node = resolve(node)
	ok = (node.ShortTag() == "!!bool" || node.ShortTag() == "!!str" && node.Style == 0) && node.Decode(&value) == nil
	return value, ok
}

// asString gives the text of what Kubernetes reads as a string, which a bare date is too.
func asString(node *yaml.Node) (text string, ok bool) {
	node = resolve(node)
	if _, isBool := asBool(node); isBool || node.Kind != yaml.ScalarNode || isNull(node) || isNumber(node) {
		return "", false
	}
	if node.ShortTag() == "!!binary" {
		err := node.Decode(&text)
		return text, err == nil
	}
	return node.Value, true
}
