package spec

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// selector is what a label selector asks of each key. Keys are independent of each other.
type selector map[string]demand

// demand is all the terms about one key. The zero demand takes anything.
type demand struct {
	present, absent bool
	// among is nil if no term lists the values to take.
	among, except map[string]bool
}

// parseSelector gives the empty selector, and false, for text that an IngressController cannot hold.
func parseSelector(text string) (selector, bool) {
	// The parser ends at a NUL, and takes quadratic time to word its error about a list of bad values.
	if strings.ContainsRune(text, 0) || listsBadValue(text) {
		return nil, false
	}
	terms, err := labels.ParseToRequirements(text)
	if err != nil {
		return nil, false
	}
	s := selector{}
	for _, term := range terms {
		d := s[term.Key()]
		switch term.Operator() {
		case selection.Exists:
			d.present = true
		case selection.DoesNotExist:
			d.absent = true
		case selection.In, selection.Equals, selection.DoubleEquals:
			among := map[string]bool{}
			for _, value := range term.ValuesUnsorted() {
				if d.takes(value) {
					among[value] = true
				}
			}
			d.present, d.among = true, among
		case selection.NotIn, selection.NotEquals:
			if d.except == nil {
				d.except = map[string]bool{}
			}
			for _, value := range term.ValuesUnsorted() {
				d.except[value] = true
			}
		default:
			return nil, false
		}
		s[term.Key()] = d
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

func (d demand) takes(value string) bool {
	return (d.among == nil || d.among[value]) && !d.except[value]
}

// agrees reports whether one label, or the lack of it, meets both.
func (d demand) agrees(other demand) bool {
	switch {
	case !d.present && !other.present:
		return true
	case d.absent || other.absent:
		return false
	case d.among == nil && other.among == nil:
		return true
	case d.among == nil:
		d, other = other, d
	}
	for value := range d.among {
		if d.takes(value) && other.takes(value) {
			return true
		}
	}
	return false
}

// overlaps reports whether some set of labels meets both.
func (s selector) overlaps(other selector) bool {
	for _, keys := range []selector{s, other} {
		for key := range keys {
			if !s[key].agrees(other[key]) {
				return false
			}
		}
	}
	return true
}

// needsLabel reports whether it leaves out what has no labels.
func (s selector) needsLabel() bool {
	for _, d := range s {
		if d.present {
			return true
		}
	}
	return false
}
