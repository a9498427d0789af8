package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Rule is what one key must satisfy by itself. For a list or a map, it applies to each value.
// Rules that involve several keys are in the rules_*.go files.
type Rule struct {
	// Required means that the key must be present whenever its section is.
	Required bool
	// Choices replace those of the key's type in the schema and the wizard.
	Choices []string
	// Min and Max bound a number.
	Min, Max int
	// Distinct means that a list has no duplicates, or that its items have different names.
	Distinct bool
	// MaxItems limits the length of a list. The items of a longer list are not checked.
	MaxItems int
	// Keys is the rule of a map's keys.
	Keys *Rule

	// The text must match the first format. If check is set, it validates the text instead, and only the schema uses the formats.
	formats []format
	check   func(ps *Problems, s Spec, path, text string)
	// hint tells the user what to write for a missing key, if no format does.
	hint string
	// count replaces the length of a list for MaxItems.
	count func(Spec) int
}

// format is a pattern that text must match, with the words for reporting a mismatch.
type format struct {
	pattern   *regexp.Regexp
	noun, fix string
}

func newFormat(pattern, noun, fix string) format {
	return format{regexp.MustCompile(pattern), noun, fix}
}

func (f format) matches(text string) bool { return f.pattern.MatchString(text) }

// optional, required and list return the common rules for a format.
func (f format) optional() Rule { return Rule{formats: []format{f}} }
func (f format) required() Rule { return Rule{formats: []format{f}, Required: true} }
func (f format) list() Rule     { return Rule{formats: []format{f}, Distinct: true} }

// Patterns returns the rule's patterns. Valid text matches at least one. If there are none, the schema accepts any text.
func (r Rule) Patterns() (patterns []*regexp.Regexp) {
	for _, f := range r.formats {
		patterns = append(patterns, f.pattern)
	}
	return patterns
}

// fieldResults is the result of checking each key against its declaration.
type fieldResults struct {
	problems Problems
	// refused are the paths of the keys that this spec does not support.
	refused []string
	// oversized means that a list is over its limit, so the rules across keys could take a very long time.
	oversized bool
}

func checkFields(s Spec, knownProduct bool) (results fieldResults) {
	s.Walk(func(v Value) bool {
		rule := v.Field.RuleOn(s.Product)
		switch ps := &results.problems; {
		case ps.full():
		case !v.Field.TakenBy(s):
			if v.IsSet() && (v.Field.Neutral == "" || v.Text() != v.Field.Neutral) {
				if results.refused = append(results.refused, v.Path); knownProduct {
					message, fix := v.Field.refusal(s)
					ps.Add(v.Path, message, fix)
				}
			}
		case !v.IsSet():
			if rule.Required {
				ps.Add(v.Path, "is missing", rule.advice(v.Field))
			}
		case rule.MaxItems > 0 && rule.length(v) > rule.MaxItems:
			ps.Add(v.Path, fmt.Sprintf("has %d items", rule.length(v)), fmt.Sprintf("use at most %d", rule.MaxItems))
			results.oversized = true
		default:
			rule.checkValue(ps, v)
			return true
		}
		return false
	})
	return results
}

// add appends the problems of other rules, unless they are about a key that has been reported already.
func (results *fieldResults) add(more Problems) {
	for _, p := range results.allowed(more).Besides(results.problems) {
		results.problems.add(p)
	}
}

// allowed omits the problems about keys that were refused as unsupported.
func (results *fieldResults) allowed(ps Problems) Problems {
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool {
		return slices.ContainsFunc(results.refused, func(path string) bool { return Within(p.Path, path) })
	})
}

func (r Rule) length(v Value) int {
	if r.count != nil {
		return r.count(*v.Spec)
	}
	return v.v.Len()
}

func (r Rule) advice(f *Field) string {
	switch {
	case r.hint != "":
		return r.hint
	case len(r.formats) > 0:
		return r.formats[0].fix
	default:
		return "use one of " + strings.Join(f.Choices(), ", ")
	}
}

func (r Rule) checkValue(ps *Problems, v Value) {
	s := *v.Spec
	switch value := v.v.Interface().(type) {
	case choice:
		if text := v.v.String(); !slices.Contains(value.choices(), text) {
			ps.Add(v.Path, fmt.Sprintf("%q is not a valid value", text), "use one of "+strings.Join(value.choices(), ", "))
		}
	case string:
		r.checkText(ps, s, v.Path, value)
	case ProxyURL:
		r.checkText(ps, s, v.Path, value.String())
	case Secret:
		checkSecret(ps, v.Path, value)
	case Path:
		checkPath(ps, v.Path, value)
	case *int:
		ps.within(v.Path, value, r.Min, r.Max)
	case []string:
		r.checkList(ps, s, v.Path, value)
	case map[string]string:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if r.Keys.checkKey(ps, s, child(v.Path, key), key); value[key] != "" {
				r.checkText(ps, s, child(v.Path, key), value[key])
			}
		}
	case map[string][]string:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			r.Keys.checkKey(ps, s, child(v.Path, key), key)
			r.checkList(ps, s, child(v.Path, key), value[key])
		}
	default:
		if r.Distinct {
			checkNames(ps, v)
		}
	}
}

func (r Rule) checkText(ps *Problems, s Spec, path, text string) {
	if r.check != nil {
		r.check(ps, s, path, text)
	} else if len(r.formats) > 0 {
		ps.require(path, text, r.formats[0])
	}
}

func (r *Rule) checkKey(ps *Problems, s Spec, path, key string) {
	switch {
	case r == nil:
	case r.Choices != nil && !slices.Contains(r.Choices, key):
		ps.Add(path, "is not a valid key here", DidYouMean("%q", key, r.Choices, "use "+strings.Join(r.Choices, " or ")))
	default:
		r.checkText(ps, s, path, key)
	}
}

func (r Rule) checkList(ps *Problems, s Spec, path string, items []string) {
	seen := map[string]bool{}
	for i, item := range items {
		before := len(*ps)
		// An invalid item may be part of a pasted password, so only a valid one is quoted.
		if r.checkText(ps, s, index(path, i), item); r.Distinct && seen[item] && len(*ps) == before {
			ps.Add(index(path, i), fmt.Sprintf("%q is listed twice", item), "remove one")
		}
		seen[item] = true
	}
}

func checkNames(ps *Problems, list Value) {
	seen := map[string]bool{}
	for i := range list.v.Len() {
		name := list.v.Index(i).FieldByName("Name").String()
		key := name
		if list.Field.IgnoreCase {
			key = strings.ToLower(name)
		}
		// A name with a colon may be a line of an htpasswd file. Its own rule reports it without quoting it.
		if seen[key] && name != "" && !strings.Contains(name, ":") {
			ps.Add(index(list.Path, i)+".name", fmt.Sprintf("%q is listed twice", name), "remove or rename one")
		}
		seen[key] = true
	}
}
