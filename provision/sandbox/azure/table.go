package azure

import (
	"maps"
	"slices"
	"strings"
)

// table stores resources by id, ignoring letter case.
type table[T any] map[string]*T

func (t table[T]) get(id string) *T { return t[strings.ToLower(id)] }

func (t *table[T]) put(id string, value *T) {
	if *t == nil {
		*t = table[T]{}
	}
	(*t)[strings.ToLower(id)] = value
}

// under lists the resources at or below a scope, sorted by id.
func (t table[T]) under(scope string) []*T {
	var found []*T
	for _, id := range slices.Sorted(maps.Keys(t)) {
		if within(id, scope) {
			found = append(found, t[id])
		}
	}
	return found
}

func (t table[T]) all() []*T { return t.under("") }

func (t table[T]) find(match func(*T) bool) *T {
	all := t.all()
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return nil
}

// drop removes the resources at or below a scope.
func (t table[T]) drop(scope string) {
	maps.DeleteFunc(t, func(id string, _ *T) bool { return within(id, scope) })
}

func within(id, scope string) bool {
	return scope == "" || strings.HasPrefix(strings.ToLower(id)+"/", strings.ToLower(scope)+"/")
}

// ancestor is the first n segments of an id.
func ancestor(id string, n int) string {
	parts := strings.Split(id, "/")
	return strings.Join(parts[:min(n+1, len(parts))], "/")
}

func groupOf(id string) string { return ancestor(id, 4) }

// topOf returns the id of the top-level resource that is, or contains, the given one.
func topOf(id string) string { return ancestor(id, 8) }

func nameOf(id string) string { return id[strings.LastIndex(id, "/")+1:] }
