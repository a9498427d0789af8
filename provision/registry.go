package provision

import (
	"fmt"
	"slices"
)

// Scope names the account that a node's resource is in, for a run that spans several. It is stored, so it never changes.
type Scope string

// MainScope is the account that the run is signed in to.
const MainScope Scope = ""

// scopeFormat is the first state format that has scopes.
const scopeFormat = 2

// Registry has, for each scope, every kind that a journal may contain, with a client for that scope's account.
// A destroy and a refresh have no graph, so they find each node's kind here. A plan refuses a node whose kind is missing.
type Registry map[Scope][]Driver

func (r Registry) find(id string, scope Scope, kind string) (Driver, error) {
	kinds, signedIn := r[scope]
	if !signedIn {
		return Driver{}, fmt.Errorf("%s is in the account %q, and shiftwiz has no credentials for that account", id, scope)
	}
	at := slices.IndexFunc(kinds, func(d Driver) bool { return d.name == kind })
	if at < 0 {
		return Driver{}, fmt.Errorf("%s is of kind %q, from a newer shiftwiz; upgrade shiftwiz to continue", id, kind)
	}
	return kinds[at], nil
}
