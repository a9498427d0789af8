// Package slice has the operations that the standard package slices lacks. It imports only the standard library.
package slice

import "slices"

// Map converts each item. The result is never nil.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Sorted returns a sorted copy.
func Sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }
