package spec

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// selector is a parsed label selector: one requirement for each key. Keys are independent of each other.
type selector map[string]requirement

// requirement combines all the terms about one key. The zero value matches anything.
type requirement struct {
	present, absent bool
	// allowed is nil if no term lists the allowed values.
	allowed, excluded map[string]bool
}

// parseSelector returns an empty selector and false for text that an IngressController does not support.
func parseSelector(text string) (selector, bool) {
	// The parser stops at a NUL, and takes quadratic time to build its error for a list of invalid values.
	if strings.ContainsRune(text, 0) || listsBadValue(text) {
		return nil, false
	}
	terms, err := labels.ParseToRequirements(text)
	if err != nil {
		return nil, false
	}
	s := selector{}
	for _, term := range terms {
		r := s[term.Key()]
		switch term.Operator() {
		case selection.Exists:
			r.present = true
		case selection.DoesNotExist:
			r.absent = true
		case selection.In, selection.Equals, selection.DoubleEquals:
			allowed := map[string]bool{}
			for _, value := range term.ValuesUnsorted() {
				if r.allows(value) {
					allowed[value] = true
				}
			}
			r.present, r.allowed = true, allowed
		case selection.NotIn, selection.NotEquals:
			if r.excluded == nil {
				r.excluded = map[string]bool{}
			}
			for _, value := range term.ValuesUnsorted() {
				r.excluded[value] = true
			}
		default:
			return nil, false
		}
		s[term.Key()] = r
	}
	return s, true
}

var valueList = regexp.MustCompile(`\([^)]*`)

func listsBadValue(text string) bool {
	for _, list := range valueList.FindAllString(text, -1) {
		for value := range strings.SplitSeq(list[1:], ",") {
			if value = strings.TrimSpace(value); value != "" && !labelValueFormat.matches(value) {
				return true
			}
		}
	}
	return false
}

func (r requirement) allows(value string) bool {
	return (r.allowed == nil || r.allowed[value]) && !r.excluded[value]
}

// compatible reports whether some value of the label, or its absence, meets both requirements.
func (r requirement) compatible(other requirement) bool {
	switch {
	case !r.present && !other.present:
		return true
	case r.absent || other.absent:
		return false
	case r.allowed == nil && other.allowed == nil:
		return true
	case r.allowed == nil:
		r, other = other, r
	}
	for value := range r.allowed {
		if r.allows(value) && other.allows(value) {
			return true
		}
	}
	return false
}

// overlaps reports whether some set of labels matches both selectors.
func (s selector) overlaps(other selector) bool {
	for _, keys := range []selector{s, other} {
		for key := range keys {
			if !s[key].compatible(other[key]) {
				return false
			}
		}
	}
	return true
}

// needsLabel reports whether the selector excludes objects that have no labels.
func (s selector) needsLabel() bool {
	for _, r := range s {
		if r.present {
			return true
		}
	}
	return false
}
