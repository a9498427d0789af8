// Package schema describes a spec file as JSON Schema, for editors. The schema accepts the same forms as the loader, and
// rejects the errors that involve a single key. The only project package that it imports is spec.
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

// JSON returns the schema. The output is deterministic.
func JSON() ([]byte, error) {
	// Editors show a description best when it is next to its key, not behind a reference.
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

// refineFields applies each field's rule. It marks a key as required only in a section that cannot be left empty.
func refineFields(s *jsonschema.Schema, fields []*spec.Field, mayRequire bool) {
	for _, f := range fields {
		rule, key := widest(f), f.Key()
		// A key that only some products support is not required on the others.
		onEveryProduct := f.Parent() == nil || len(f.On) == len(f.Parent().On)
		if rule.Required && mayRequire && onEveryProduct && !slices.Contains(s.Required, key) {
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
	if defaults := PerProduct(f, f.DefaultOn); defaults != "" {
		text += " Default: " + defaults + "."
	}
	if parent := f.Parent(); parent != nil && len(f.On) < len(parent.On) || parent == nil && len(f.On) < len(spec.AllOfferings()) {
		text += " Only on " + f.On.String() + "."
	}
	return text
}

// PerProduct lists each distinct non-empty text. It names the products of a text that does not apply to all of the key's products.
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

// refine adds a field's rule and its alternative forms to the schema that was generated from its type. The loader treats
// null or empty text as an omitted optional value.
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
		// An editor that reads YAML 1.2 treats yes and no as strings.
		s.Pattern, types = inAnyCase("^(%s)$", "true", "false", "yes", "no", "on", "off"), append(types, "string")
	case len(rule.Choices) > 0:
		// Editors offer the values of the enum as completions.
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
	// A secret has one source, and only a vault's has a key.
	s.AnyOf = []*jsonschema.Schema{{MaxProperties: new(uint64(1)), Not: &jsonschema.Schema{Required: []string{"key"}}}}
	for _, vault := range []string{"awsSecret", "keyVault"} {
		s.AnyOf = append(s.AnyOf, &jsonschema.Schema{MaxProperties: new(uint64(2)), Required: []string{vault, "key"}})
	}
	part := func(key, description string, patterns ...*regexp.Regexp) {
		property := s.Properties.Value(key)
		refine(property, f, reflect.TypeFor[string](), rule{patterns: patterns}, true)
		property.Description = description
	}
	part("env", "The environment variable that has the secret.", spec.EnvPattern)
	part("file", "The file that has the secret, relative to the spec.")
	part("awsSecret", "The name or ARN of the secret in AWS Secrets Manager.", spec.AWSSecretPattern)
	part("keyVault", "The URL of the secret in Azure Key Vault, with or without a version.", spec.KeyVaultPattern)
	part("key", "The key to read, if the secret in awsSecret or keyVault is a JSON object.", spec.SecretKeyPattern)
}

// unquoted lists the other types that YAML may infer for valid text without quotes. The loader keeps such text as written.
func unquoted(patterns []*regexp.Regexp) (types []string) {
	accepts := func(samples ...string) bool {
		matchesSample := func(p *regexp.Regexp) bool { return slices.ContainsFunc(samples, p.MatchString) }
		return len(patterns) == 0 || slices.ContainsFunc(patterns, matchesSample)
	}
	if accepts("4.20", "123456789012") {
		types = append(types, "number")
	}
	if accepts("true") {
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
