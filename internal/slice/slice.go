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

// Distinct returns a sorted copy without duplicates.
func Distinct(values []string) []string { return slices.Compact(Sorted(values)) }

// Filter returns a copy with the items that match.
func Filter[T any](items []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) })
}

// First returns the first item that matches, or the zero T.
func First[T any](items []T, matches func(T) bool) (found T) {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return found
}
