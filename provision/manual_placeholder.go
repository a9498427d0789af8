package provision

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
)

// Placeholder stands, in the inputs of a requested node, for a value that the cloud generates when another requested resource is
// created, such as a VPC's id. A script looks the value up.
type Placeholder struct {
	// Node is the id of the other resource's node, and Key the JSON key of the value in its output.
	Node, Key string
}

var placeholderPattern = regexp.MustCompile(`\{\{shiftwiz:([^{}"\\#]+)#(\w+)\}\}`)

// String is the form in which a placeholder is journalled.
func (p Placeholder) String() string { return "{{shiftwiz:" + p.Node + "#" + p.Key + "}}" }

// Placeholders lists the placeholders in a text, in order.
func Placeholders(text string) (all []Placeholder) {
	for _, match := range placeholderPattern.FindAllStringSubmatch(text, -1) {
		all = append(all, Placeholder{match[1], match[2]})
	}
	return all
}

func hasPlaceholder(inputs json.RawMessage) bool { return placeholderPattern.Match(inputs) }

// placeholderOutput returns an output in which each top-level text is a placeholder.
func placeholderOutput[Out any](node string) json.RawMessage {
	var out Out
	if value := reflect.ValueOf(&out).Elem(); value.Kind() == reflect.Struct {
		for field, item := range value.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); item.Kind() == reflect.String && item.CanSet() && key != "" {
				item.SetString(Placeholder{node, key}.String())
			}
		}
	}
	return marshal(out)
}

// resolvePlaceholders replaces each placeholder whose node has an output by now.
func resolvePlaceholders(inputs json.RawMessage, handle func(node string) json.RawMessage) json.RawMessage {
	return placeholderPattern.ReplaceAllFunc(inputs, func(match []byte) []byte {
		p := Placeholders(string(match))[0]
		var output map[string]json.RawMessage
		if json.Unmarshal(handle(p.Node), &output) != nil || len(output[p.Key]) < len(`""`) {
			return match
		}
		// The placeholder is inside a JSON string, so the value keeps its escapes and loses its quotes.
		return output[p.Key][1 : len(output[p.Key])-1]
	})
}
