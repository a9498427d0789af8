package ocm

import (
	"slices"
	"strings"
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

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

// sortedSet returns the values of all the lists, sorted and without duplicates.
func sortedSet(lists ...[]string) []string { return slices.Compact(sorted(slices.Concat(lists...))) }

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
