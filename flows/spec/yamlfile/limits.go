package yamlfile

import "go.yaml.in/yaml/v4"

// Every limit except maxSize applies after aliases are expanded.
const (
	maxSize   = 1 << 20
	maxDepth  = 100
	maxValues = 100_000
	maxText   = 4 << 20
)

// maxParserBytes keeps the process under 100 MB, of which the program itself uses 40 MB.
const maxParserBytes = 41_000_000

const (
	tooDeep       = "this is nested more than 100 levels deep"
	tooManyValues = "more than 100,000 keys and values"
	checkTheFile  = "check that it is the right file"
)

// checkCost rejects, before parsing, text that would make the parser use too much memory.
func checkCost(text string) error {
	if separators(text) > maxValues {
		return &Error{Message: "the file contains " + tooManyValues, Fix: checkTheFile}
	}
	switch c := estimate(text); {
	case c.values > maxValues:
		return &Error{Message: "the file contains " + tooManyValues, Fix: checkTheFile}
	case c.bytes > maxParserBytes:
		return &Error{Message: "the file contains too many comments, or too much on one line or between one pair of brackets",
			Fix: checkTheFile + ", and write long lists and mappings with one item on each line and no brackets"}
	case c.tagText > maxText:
		return &Error{Message: "the file's %TAG directives expand to more than 4 MiB of text", Fix: "remove them"}
	}
	return nil
}

// separators counts separators, including those inside strings. This also limits the number of terms in a value that is
// parsed later, such as a selector.
func separators(text string) (count int) {
	for i := range len(text) {
		switch text[i] {
		case ',', '[', '{':
			count++
		case '-', ':', '?':
			if i+1 < len(text) && text[i+1] <= ' ' {
				count++
			}
		}
	}
	return count
}

// checkExpansion checks the limits with aliases expanded. It stops at the first exceeded limit, so it terminates on an alias cycle.
func checkExpansion(root *yaml.Node) error {
	var values, text int
	// alias is the outermost alias that led to the node, or nil.
	var walk func(node, alias *yaml.Node, depth int) error
	walk = func(node, alias *yaml.Node, depth int) error {
		if alias == nil && node.Kind == yaml.AliasNode {
			alias = node
		}
		node = Resolve(node)
		values, text = values+1, text+len(node.Value)
		deep := depth > maxDepth && node.Kind != yaml.ScalarNode
		switch {
		case deep && alias == nil:
			return at(node, tooDeep, checkTheFile)
		case deep:
			return at(alias, "this alias refers to itself, or is nested more than 100 levels deep", "replace the alias with its content")
		case values > maxValues && alias == nil:
			return at(node, "the file contains "+tooManyValues, checkTheFile)
		case values > maxValues:
			return at(alias, "the file expands to "+tooManyValues, "use fewer aliases")
		case text > maxText && alias != nil:
			return at(alias, "the file expands to more than 4 MiB of text", "use fewer aliases")
		}
		for _, child := range node.Content {
			if err := walk(child, alias, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return walk(root, nil, 1)
}
