package ocm

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// nonEmpty returns the values that are not empty, or nil if there are none.
func nonEmpty(values ...string) (set []string) {
	for _, value := range values {
		if value != "" {
			set = append(set, value)
		}
	}
	return set
}

func splitCommas(list string) []string {
	return nonEmpty(strings.Split(strings.ReplaceAll(list, " ", ""), ",")...)
}

// sortedSet returns the values of all the lists, sorted and without duplicates.
func sortedSet(lists ...[]string) []string {
	return slice.Distinct(slices.Concat(lists...))
}
