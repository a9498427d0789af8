package spec

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows/spec/yamlfile"
)

// maxSelector is in bytes. Parsing a selector takes up to a hundred times its size in memory.
const maxSelector = 256 << 10

// decoder fills a Spec from YAML nodes. Unlike the library's decoder, it continues after an error, keeps the text of each
// scalar (4.20 stays 4.20), and records the position of each key.
type decoder struct {
	positions positions
	problems  Problems
	// folder is the directory that file paths are relative to.
	folder string
	// tagged maps a key's path to its full text, for each value of an ingress profile whose first word YAML parsed as a tag.
	tagged map[string]string
}

func (d *decoder) fail(path string, at *yaml.Node, message, fix string) {
	d.problems.add(Problem{Path: path, Message: message, Fix: fix, Line: at.Line, Column: at.Column})
}

func (d *decoder) value(f *Field, path string, node *yaml.Node, into reflect.Value) {
	if node = yamlfile.Resolve(node); yamlfile.IsNull(node) || d.problems.full() {
		return
	}
	if d.customType(path, node, into) {
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		before := len(d.problems)
		target := reflect.New(into.Type().Elem())
		if d.value(f, path, node, target.Elem()); len(d.problems) == before || node.Kind == yaml.MappingNode {
			into.Set(target)
		}
	case reflect.Struct:
		d.fields(f, path, node, into)
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		for _, e := range d.entries(path, node) {
			item := reflect.New(into.Type().Elem()).Elem()
			d.value(f, d.enter(path, e.key), e.value, item)
			into.SetMapIndex(reflect.ValueOf(e.key.Value), item)
		}
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			d.fail(path, node, "must be a list", `start each item with "- ", or write [a, b]`)
			return
		}
		into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
		for i, item := range node.Content {
			d.positions.set(index(path, i), position{item.Line, item.Column})
			d.value(f, index(path, i), item, into.Index(i))
		}
	default:
		d.scalar(path, node, into)
	}
}

// customType decodes the types that have their own syntax. It reports whether it handled the node.
func (d *decoder) customType(path string, node *yaml.Node, into reflect.Value) bool {
	switch target := into.Addr().Interface().(type) {
	case *Taint:
		if node.Kind != yaml.ScalarNode {
			return false
		}
		*target = ParseTaint(node.Value)
	case *Secret:
		d.secret(path, node, target)
	case *Path:
		d.scalar(path, node, into)
		*target = target.From(d.folder)
	case *ProxyURL:
		var text string
		d.scalar(path, node, reflect.ValueOf(&text).Elem())
		*target = ParseProxyURL(text)
	case *Proxy:
		// Inside braces a comma ends a value, so the rest of a password would be reported as an unknown key.
		if !hasKey(node, func(key string) bool { return strings.Contains(key, "@") }) {
			return false
		}
		d.fail(path, node, "has a URL that is split at a comma", howToEncode)
	default:
		return false
	}
	return true
}

// secret decodes a reference to a secret. It never quotes an unknown key, which may be part of a pasted secret.
func (d *decoder) secret(path string, node *yaml.Node, into *Secret) {
	parts := into.parts()
	if node.Kind != yaml.MappingNode || hasKey(node, func(key string) bool { return parts[key] == nil }) {
		d.fail(path, node, "must say where the secret is, and not contain it", howToGiveASecret)
		return
	}
	for _, e := range d.entries(path, node) {
		d.value(nil, d.enter(path, e.key), e.value, reflect.ValueOf(parts[e.key.Value]).Elem())
	}
	*into = into.From(d.folder)
}

func (d *decoder) scalar(path string, node *yaml.Node, into reflect.Value) {
	if node.Kind != yaml.ScalarNode {
		d.fail(path, node, "must be a single value", "remove the list or the keys under it")
		return
	}
	text := strings.TrimSpace(node.Value)
	if len(text) > maxSelector && strings.HasSuffix(path, "Selector") {
		d.fail(path, node, "is longer than 256 KiB", "use fewer terms")
		return
	}
	if strings.HasPrefix(path, "ingress[") && strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
		d.tagged[path] = strings.TrimSpace(node.Tag + " " + text)
	}
	if problem := parseScalar(text, into); problem != nil {
		d.fail(path, node, problem.Message, problem.Fix)
	}
}

// restoreSelectors puts back the first term of an unquoted selector such as !internal, which YAML parses as a tag. Without
// that term, the profile would serve exactly the routes that it should exclude.
func (d *decoder) restoreSelectors(s Spec) {
	for i := range s.Ingress {
		in := &s.Ingress[i]
		for key, field := range map[string]*string{".routeSelector": &in.RouteSelector, ".namespaceSelector": &in.NamespaceSelector} {
			if text, found := d.tagged[index("ingress", i)+key]; found {
				if whole, ok := parseSelector(text); ok && whole.overlaps(nil) {
					*field = text
				}
			}
		}
	}
}

// spell returns a choice in its canonical letter case. It returns any other text unchanged, for Validate to report.
func spell(c choice, text string) string {
	for _, known := range c.choices() {
		if strings.EqualFold(known, text) {
			return known
		}
	}
	return text
}

func (d *decoder) fields(section *Field, path string, node *yaml.Node, into reflect.Value) {
	keys := make([]string, len(section.children))
	for i, f := range section.children {
		keys[i] = f.Key()
	}
	for _, e := range d.entries(path, node) {
		if d.problems.full() {
			return
		}
		at := d.enter(path, e.key)
		if i := slices.Index(keys, e.key.Value); i >= 0 {
			d.value(section.children[i], at, e.value, into.Field(section.children[i].index))
		} else {
			d.fail(at, e.key, "unknown key", DidYouMean("%q", e.key.Value, keys, "remove it; `shiftwiz schema` lists the keys"))
		}
	}
}

// enter records the position of a key, and returns its path.
func (d *decoder) enter(path string, key *yaml.Node) string {
	path = child(path, key.Value)
	d.positions.set(path, position{key.Line, key.Column})
	return path
}

// child returns the path of a key. It quotes a key that is empty or has special characters.
func child(path, key string) string {
	key = truncate(key)
	if quoted := strconv.Quote(key); key == "" || quoted != `"`+key+`"` {
		key = quoted
	}
	if path == "" {
		return key
	}
	return path + "." + key
}
