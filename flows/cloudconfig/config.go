package cloudconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/flows/spec/yamlfile"
)

// withCloud returns a config that names the cloud. If the config already does, its bytes are unchanged.
func withCloud(config []byte, cloud spec.AzureCloud) ([]byte, error) {
	root, err := parse(bytes.NewReader(config))
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	settings := map[string]yaml.Node{}
	if !root.IsZero() && decode(root, &settings) != nil {
		return nil, errors.New(`cannot read the config: it is not a mapping; write it as {"name": value, ...}`)
	}
	if node, given := settings["cloud"]; given {
		switch name, ok := asString(&node); {
		case !ok:
			return nil, fmt.Errorf(`the config's "cloud" field is not a string; set it to %s, or remove it`, cloud)
		case strings.EqualFold(name, string(cloud)):
			return config, nil
		case name != "":
			return nil, fmt.Errorf(`the config's "cloud" field (%s) conflicts with the cluster's cloud, %s; `+
				"correct whichever is wrong, or remove the field", describeCloud(name), cloud)
		}
	}
	settings["cloud"] = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: string(cloud)}
	object, err := jsonObject(settings)
	if err != nil {
		return nil, fmt.Errorf("cannot rewrite the config: %w", err)
	}
	rewritten, err := json.MarshalIndent(object, "", "\t")
	if err != nil {
		return nil, fmt.Errorf("cannot rewrite the config: %w", err)
	}
	rewritten = notInYAML.ReplaceAllFunc(rewritten, func(char []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(char)[0]) })
	return append(rewritten, '\n'), nil
}

// notInYAML matches the characters that may be unescaped in JSON but not in YAML. The result is also read as YAML.
var notInYAML = regexp.MustCompile(`[\x7f-\x9f\x{fffe}\x{ffff}]`)

// describeCloud quotes only known names, because an indentation mistake can fold a secret into the field.
func describeCloud(name string) string {
	for _, known := range spec.AzureClouds() {
		if strings.EqualFold(name, known) {
			return known
		}
	}
	return "an unknown name"
}

func jsonObject(nodes map[string]yaml.Node) (map[string]any, error) {
	object := make(map[string]any, len(nodes))
	// The keys are sorted so that the same input always causes the same error.
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		value, err := jsonValue(new(nodes[key]))
		if err != nil {
			return nil, err
		}
		object[key] = value
	}
	return object, nil
}

// jsonValue works from the node's text, as decoding it would round long numbers and reformat dates.
func jsonValue(node *yaml.Node) (any, error) {
	node = yamlfile.Resolve(node)
	switch {
	case node.Kind == yaml.MappingNode:
		var nodes map[string]yaml.Node
		if err := decode(node, &nodes); err != nil {
			return nil, err
		}
		return jsonObject(nodes)
	case node.Kind == yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if list[i], err = jsonValue(item); err != nil {
				return nil, err
			}
		}
		return list, nil
	case isNumber(node):
		return jsonNumber(node)
	}
	if value, ok := asBool(node); ok {
		return value, nil
	}
	if text, ok := asString(node); ok {
		return text, nil
	}
	return nil, nil
}

var (
	integer     = regexp.MustCompile(`^-?\d+$`)
	leadingZero = regexp.MustCompile(`^[-+]?0[\d_]`)
)

func isNumber(node *yaml.Node) bool {
	// The library treats an integer that is too long for a float64 as a string.
	return node.ShortTag() == "!!int" || node.ShortTag() == "!!float" || node.Style == 0 && integer.MatchString(node.Value)
}

func jsonNumber(node *yaml.Node) (json.Number, error) {
	if json.Valid([]byte(node.Value)) {
		return json.Number(node.Value), nil
	}
	// 0123 may mean 83, 123 or an id.
	if !leadingZero.MatchString(node.Value) {
		if whole, ok := new(big.Int).SetString(node.Value, 0); ok {
			return json.Number(whole.String()), nil
		}
		var fraction float64
		if node.Decode(&fraction) == nil {
			if text, err := json.Marshal(fraction); err == nil {
				return json.Number(text), nil
			}
		}
	}
	return "", fmt.Errorf("line %d, column %d: JSON cannot represent this number as it is written; "+
		"quote it, or write it in decimal with no leading zero", node.Line, node.Column)
}
