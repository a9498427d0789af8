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
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, LookupComment: describe}
	root := reflector.Reflect(spec.Spec{})
	root.Title, root.Description = "shiftwiz spec", "A managed OpenShift cluster, or roles for one. shiftwiz validate also checks the rules that span several keys."
	refineFields(root, reflect.TypeFor[spec.Spec]())
	root.Properties.Set("apiVersion", &jsonschema.Schema{Description: root.Properties.Value("apiVersion").Description, Type: "string", Enum: []any{spec.APIVersion}})
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func refineFields(s *jsonschema.Schema, owner reflect.Type) {
	for field := range owner.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		rule := spec.RuleOf(owner, field)
		if rule.Required {
			s.Required = append(s.Required, key)
		}
		refine(s.Properties.Value(key), field.Type, rule, !slices.Contains(s.Required, key))
	}
}

// refine adds a field's rule to what reflection made of its type, and the other ways to write it.
// The loader takes null, or empty text, for an optional value that is left out.
func refine(s *jsonschema.Schema, t reflect.Type, rule spec.Rule, optional bool) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	types := []string{s.Type}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[spec.ProxyURL]():
		*s, types = jsonschema.Schema{Description: s.Description}, []string{"string"}
	case kind == reflect.Struct:
		refineFields(s, t)
		types = append(types, refineStruct(s, t)...)
	case kind == reflect.Slice:
		s.UniqueItems = rule.Distinct
		refine(s.Items, t.Elem(), rule, false)
	case kind == reflect.Map:
		refine(s.AdditionalProperties, t.Elem(), rule, true)
		if keys := rule.Keys; keys != nil {
			s.PropertyNames = &jsonschema.Schema{Enum: enum(keys.Choices), Pattern: anyOf(keys.Patterns, false)}
		}
	case kind == reflect.Int:
		s.Minimum, s.Maximum = json.Number(strconv.Itoa(rule.Least)), json.Number(strconv.Itoa(rule.Most))
		s.Pattern, types = `^\d+$`, append(types, "string")
	case kind == reflect.Bool:
		// To an editor that reads YAML 1.2, yes and no are text.
		s.Pattern, types = inAnyCase("^(%s)$", "true", "false", "yes", "no", "on", "off"), append(types, "string")
	case len(rule.Choices) > 0:
		// The enum is what an editor offers.
		s.AnyOf = []*jsonschema.Schema{{Enum: enum(rule.Choices)}, {Pattern: orEmpty(inAnyCase("^(%s)$", rule.Choices...), optional)}}
	default:
		s.Pattern, types = anyOf(rule.Patterns, optional), append(types, unquoted(rule.Patterns)...)
	}
	if optional {
		types = append(types, "null")
	}
	if s.Type = types[0]; len(types) > 1 {
		// The library has a field for only one type.
		s.Type, s.Extras = "", map[string]any{"type": types}
	}
}

// refineStruct gives the further types that a file may have in its place.
func refineStruct(s *jsonschema.Schema, t reflect.Type) []string {
	switch t {
	case reflect.TypeFor[spec.Secret]():
		s.MaxProperties = new(uint64(1))
	case reflect.TypeFor[spec.Taint]():
		effect, _ := t.FieldByName("Effect")
		s.Pattern = inAnyCase("^[^:=]+(=[^:]*)?:(%s)$", spec.RuleOf(t, effect).Choices...)
		return []string{"string"}
	}
	return nil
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
