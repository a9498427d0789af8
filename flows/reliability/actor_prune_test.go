package reliability

import "github.com/shiftwiz/shiftwiz/flows"

// setPrune gives --prune, or takes it away for nil. It reports whether this build has the flag.
func setPrune(*flows.Runner, *bool) bool { return false }
