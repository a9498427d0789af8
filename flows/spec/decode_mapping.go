package spec

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows/spec/yamlfile"
)

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's own pairs, then those merged in with <<. If a key repeats, the first pair wins.
func (d *decoder) entries(path string, node *yaml.Node) []entry {
	taken := map[string]bool{}
	return slices.DeleteFunc(d.gather(nil, path, node), func(e entry) bool {
		overridden := taken[e.key.Value]
		taken[e.key.Value] = true
		return overridden
	})
}

func (d *decoder) gather(all []entry, path string, node *yaml.Node) []entry {
	if node.Kind != yaml.MappingNode {
		d.fail(path, node, "must have keys and values", `put each "key: value" on its own, indented line`)
		return all
	}
	var merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := yamlfile.Resolve(pair[0]), yamlfile.Resolve(pair[1]); {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case lines[key.Value] > 0:
			d.fail(child(path, key.Value), pair[0], fmt.Sprintf("duplicate key, first on line %d", lines[key.Value]), "remove one of them")
		default:
			lines[key.Value] = pair[0].Line
			all = append(all, entry{key, value})
		}
	}
	for _, source := range merged {
		all = d.gather(all, path, yamlfile.Resolve(source))
	}
	return all
}

// hasKey reports whether a mapping has a matching key. It uses a separate decoder, so that no problem quotes a key.
func hasKey(node *yaml.Node, matches func(key string) bool) bool {
	return slices.ContainsFunc(new(decoder).gather(nil, "", node), func(e entry) bool { return matches(e.key.Value) })
}
