package aws

import (
	"regexp"
	"slices"
	"strings"
)

// contextKeys has the values of a request's condition keys. Their names ignore case, so they are stored in lower case.
type contextKeys map[string][]string

func (keys contextKeys) set(name string, values ...string) {
	if len(values) > 0 && values[0] != "" {
		keys[strings.ToLower(name)] = values
	}
}

// setTags sets one key for each tag under each prefix. A tag's value may be empty.
func (keys contextKeys) setTags(t tags, prefixes ...string) {
	for _, prefix := range prefixes {
		for key, value := range t {
			keys[strings.ToLower(prefix+key)] = []string{value}
		}
	}
}

var policyVariable = regexp.MustCompile(`\$\{[^}]+}`)

// expand replaces policy variables, such as ${aws:username}. A variable without a value stays, and so matches nothing.
func (keys contextKeys) expand(text string) string {
	return policyVariable.ReplaceAllStringFunc(text, func(variable string) string {
		if values := keys[strings.ToLower(variable[2:len(variable)-1])]; len(values) == 1 {
			return values[0]
		}
		return variable
	})
}

func equal(want, got string) bool { return want == got }

// comparisons are the condition operators that the sandbox evaluates, apart from Null and their negations.
var comparisons = map[string]func(want, got string) bool{
	"StringEquals": equal, "StringEqualsIgnoreCase": strings.EqualFold, "StringLike": glob,
	"ArnEquals": glob, "ArnLike": glob, "Bool": strings.EqualFold,
}

// operator is a condition operator, such as ForAllValues:StringNotLikeIfExists, taken apart.
type operator struct {
	// compare is nil for Null, and for an operator that the sandbox does not evaluate.
	compare                                     func(want, got string) bool
	null, negated, ifExists, forAll, forAnyItem bool
}

func parseOperator(name string) (o operator) {
	name, o.forAll = strings.CutPrefix(name, "ForAllValues:")
	name, o.forAnyItem = strings.CutPrefix(name, "ForAnyValue:")
	name, o.ifExists = strings.CutSuffix(name, "IfExists")
	positive := strings.Replace(name, "Not", "", 1)
	o.null, o.negated, o.compare = name == "Null", positive != name, comparisons[positive]
	return o
}

func (o operator) supported() bool { return o.null || o.compare != nil }

// holds evaluates one key of a condition. A key that the request lacks satisfies only a negated operator, IfExists and ForAllValues.
func (o operator) holds(key string, wanted []conditionValue, keys contextKeys) bool {
	got, present := keys[strings.ToLower(key)]
	switch {
	case !o.supported():
		return false
	case o.null:
		return slices.ContainsFunc(wanted, func(want conditionValue) bool { return (want == "true") != present })
	case !present:
		return o.ifExists || o.forAll || o.negated && !o.forAnyItem
	}
	passes := func(value string) bool {
		matches := func(want conditionValue) bool { return o.compare(keys.expand(string(want)), value) }
		return o.negated != slices.ContainsFunc(wanted, matches)
	}
	if o.forAll || o.negated && !o.forAnyItem {
		return !slices.ContainsFunc(got, func(value string) bool { return !passes(value) })
	}
	return slices.ContainsFunc(got, passes)
}
