// Package schema describes a spec file as JSON Schema, for editors. It takes the forms that the loader
// does, and refuses what one field alone shows to be wrong. Of the project, it imports only spec.
package schema

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// JSON is the schema, with the same bytes each time.
func JSON() ([]byte, error) {
	// Editors show a description best where it stands beside its key, and not behind a reference.
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true}
	root := reflector.Reflect(spec.Spec{})
	root.Title = "shiftwiz spec"
	root.Description = "A managed OpenShift cluster, or roles for one. shiftwiz validate also checks the rules that span several keys."
	refineFields(root, slices.DeleteFunc(spec.Fields(), func(f *spec.Field) bool { return f.Parent() != nil }), true)
	version := root.Properties.Value("apiVersion")
	version.AnyOf, version.Enum = nil, enum([]string{spec.APIVersion})
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

// refineFields requires a key only in a section that cannot be left empty.
func refineFields(s *jsonschema.Schema, fields []*spec.Field, mayRequire bool) {
	for _, f := range fields {
		rule, key := widest(f), f.Key()
		// A key that only some products take is not required on the others.
		if parent := f.Parent(); rule.Required && mayRequire && !slices.Contains(s.Required, key) && (parent == nil || len(f.On) == len(parent.On)) {
			s.Required = append(s.Required, key)
		}
		property := s.Properties.Value(key)
		refine(property, f, f.Type(), rule, !slices.Contains(s.Required, key))
		property.Description = Describe(f)
	}
}

// rule is what a key must satisfy on at least one product.
type rule struct {
	spec.Rule
	patterns []*regexp.Regexp
}

func widest(f *spec.Field) rule {
	wide := rule{Rule: f.RuleOn(f.On[0])}
	wide.Choices = f.Choices()
	for _, product := range f.On {
		r := f.RuleOn(product)
		wide.Min, wide.Max = min(wide.Min, r.Min), max(wide.Max, r.Max)
		for _, pattern := range r.Patterns() {
			if !slices.Contains(wide.patterns, pattern) {
				wide.patterns = append(wide.patterns, pattern)
			}
		}
	}
	return wide
}

// Describe adds the default and the products to a key's documentation.
func Describe(f *spec.Field) string {
	text := f.Doc
	if usual := PerProduct(f, f.DefaultOn); usual != "" {
		text += " Default: " + usual + "."
	}
	if parent := f.Parent(); parent != nil && len(f.On) < len(parent.On) || parent == nil && len(f.On) < len(spec.AllOfferings()) {
		text += " Only on " + f.On.String() + "."
	}
	return text
}

// PerProduct lists each distinct text that is not empty, with its products unless all of the key's products have it.
func PerProduct(f *spec.Field, text func(spec.Product) string) string {
	var values []string
	on := map[string]spec.Offerings{}
	for _, product := range f.On {
		if value := text(product); value != "" {
			if on[value] == nil {
				values = append(values, value)
			}
			on[value] = append(on[value], product)
		}
	}
	for i, value := range values {
		if len(on[value]) < len(f.On) {
			values[i] += " on " + on[value].String()
		}
	}
	return strings.Join(values, "; ")
}

// refine adds a field's rule to what reflection made of its type, and the other ways to write it.
// The loader takes null, or empty text, for an optional value that is left out.
func refine(s *jsonschema.Schema, f *spec.Field, t reflect.Type, rule rule, optional bool) {
	mayRequire := t != f.Type() || t.Kind() == reflect.Pointer
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	types := []string{s.Type}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[spec.ProxyURL]():
		*s, types = jsonschema.Schema{}, []string{"string"}
	case t == reflect.TypeFor[spec.Secret]():
		refineSecret(s, f)
	case kind == reflect.Struct:
		if refineFields(s, f.Children(), mayRequire); t == reflect.TypeFor[spec.Taint]() {
			effect := f.Children()[len(f.Children())-1]
			s.Pattern, types = inAnyCase("^[^:=]+(=[^:]*)?:(%s)$", effect.Choices()...), append(types, "string")
		}
	case kind == reflect.Slice:
		s.UniqueItems = rule.Distinct && len(f.Children()) == 0
		refine(s.Items, f, t.Elem(), rule, false)
	case kind == reflect.Map:
		refine(s.AdditionalProperties, f, t.Elem(), rule, true)
		if keys := rule.Keys; keys != nil {
			s.PropertyNames = &jsonschema.Schema{Enum: enum(keys.Choices), Pattern: anyOf(keys.Patterns(), false)}
		}
	case kind == reflect.Int:
		s.Minimum, s.Maximum = json.Number(strconv.Itoa(rule.Min)), json.Number(strconv.Itoa(rule.Max))
		s.Pattern, types = `^\d+$`, append(types, "string")
	case kind == reflect.Bool:
		// To an editor that reads YAML 1.2, yes and no are text.
		s.Pattern, types = inAnyCase("^(%s)$", "true", "false", "yes", "no", "on", "off"), append(types, "string")
	case len(rule.Choices) > 0:
		// The enum is what an editor offers.
		s.AnyOf = []*jsonschema.Schema{{Enum: enum(rule.Choices)}, {Pattern: orEmpty(inAnyCase("^(%s)$", rule.Choices...), optional)}}
	default:
		s.Pattern, types = anyOf(rule.patterns, optional), append(types, unquoted(rule.patterns)...)
	}
	if optional {
		types = append(types, "null")
	}
	if s.Type = types[0]; len(types) > 1 {
		// The library has a field for only one type.
		s.Type, s.Extras = "", map[string]any{"type": types}
	}
}

func refineSecret(s *jsonschema.Schema, f *spec.Field) {
	s.MaxProperties = new(uint64(1))
	env, file := s.Properties.Value("env"), s.Properties.Value("file")
	refine(env, f, reflect.TypeFor[string](), rule{patterns: []*regexp.Regexp{spec.EnvPattern}}, true)
	refine(file, f, reflect.TypeFor[string](), rule{}, true)
	env.Description, file.Description = "The environment variable that has the secret.", "The file that has the secret, relative to the spec."
}

// unquoted lists what else YAML may take text for that has no quotes. The loader keeps it as it was written.
func unquoted(patterns []*regexp.Regexp) (types []string) {
	takes := func(samples ...string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return slices.ContainsFunc(samples, p.MatchString) })
	}
	if takes("4.20", "123456789012") {
		types = append(types, "number")
	}
	if takes("true") {
		types = append(types, "boolean")
	}
	return types
}

func enum(choices []string) (values []any) {
	for _, choice := range choices {
		values = append(values, choice)
	}
	return values
}
