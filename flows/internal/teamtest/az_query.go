package teamtest

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// queryStep matches a field, a flattening, a filter or a list of fields.
	queryStep = regexp.MustCompile(`^\.?(?:(\w+)|"([^"]+)"|(\[\])|\[\?([^\]]+)\]|\[([\w, ]+)\])`)
	// queryTerm matches one term of a filter.
	queryTerm = regexp.MustCompile(`^(?:(\w+)=='([^']*)'|contains\((\w+), '([^']*)'\)|!(\w+))$`)
)

// query evaluates the part of JMESPath that the scripts use, and panics on any other.
func query(value any, expression string) any {
	if first, second, ok := strings.Cut(expression, " || "); ok {
		if result := query(value, first); result != nil {
			return result
		}
		return query(value, second)
	}
	if expression == "" || value == nil {
		return value
	}
	step := queryStep.FindStringSubmatch(expression)
	rest, items := expression[len(step[0]):], []any{}
	switch {
	case step[3] != "":
		for _, item := range value.([]any) {
			if inner, nested := item.([]any); nested {
				items = append(items, inner...)
			} else {
				items = append(items, item)
			}
		}
	case step[4] != "":
		items = slices.DeleteFunc(slices.Clone(value.([]any)), func(item any) bool { return !satisfies(item, step[4]) })
	case step[5] != "":
		for name := range strings.SplitSeq(step[5], ", ") {
			items = append(items, query(value, name))
		}
		return query(items, rest)
	default:
		return query(value.(object)[step[1]+step[2]], rest)
	}
	// A projection applies to each item, up to the next flattening.
	each, after, flattens := strings.Cut(rest, "[]")
	projected := []any{}
	for _, item := range items {
		if result := query(item, each); result != nil {
			projected = append(projected, result)
		}
	}
	if flattens {
		return query(projected, "[]"+after)
	}
	return projected
}

func satisfies(item any, filter string) bool {
	for text := range strings.SplitSeq(filter, " && ") {
		term := queryTerm.FindStringSubmatch(text)
		value := query(item, term[1]+term[3]+term[5])
		switch {
		case term[1] != "" && value != term[2], term[3] != "" && !slices.Contains(value.([]any), any(term[4])),
			term[5] != "" && value != nil:
			return false
		}
	}
	return true
}

// tsv prints a text, or a list of texts with one on each line.
func tsv(value any) (text string) {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			text += item.(string) + "\n"
		}
	} else if value != nil {
		text = value.(string) + "\n"
	}
	return text
}
