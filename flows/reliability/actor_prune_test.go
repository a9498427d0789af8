package reliability

import "github.com/shiftwiz/shiftwiz/flows"

// setPrune gives --prune, or takes it away for nil. It reports whether this build has the flag.
// To run the stories on a release without it, have this return false and nothing else.
func setPrune(r *flows.Runner, prune *bool) bool {
	r.Prune = prune
	return true
}
