package provision

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/state"
)

// TeamRequest is a change that another team has been asked to make, and that shiftwiz has not seen yet.
type TeamRequest struct {
	Resource string `json:"resource"`
	Area     Area   `json:"area"`
	Action   Action `json:"action"`
	// Differences say how an existing resource differs from what is needed.
	Differences []string `json:"differences,omitempty"`
}

// Wanted lists, in the graph's order, the nodes of the last apply that another team must create or keep up to date.
// It omits what belongs to someone else, and what has left the spec.
func Wanted(run *state.Run) (nodes []state.Node) {
	for _, step := range run.Steps {
		n := run.Nodes[step.ID]
		leaving := run.Operation == state.Destroy || step.Action == string(Delete) || n.Awaited() == string(Delete)
		if n.Live() && n.Manual != nil && !leaving && (n.Owner != "" || n.Awaited() != "") {
			if run.Ended(state.PhaseReady) {
				// The items may have been removed between the node's record and the end of the apply.
				n.Manual = new(*n.Manual)
				n.Manual.Prune = nil
			}
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// TeamRequests lists what a run is waiting for another team to do.
func TeamRequests(run *state.Run) (all []TeamRequest) {
	for _, n := range Wanted(run) {
		if n.Awaited() != "" {
			all = append(all, TeamRequest{n.ID, Area(n.Manual.Area), Action(n.Awaited()), slices.Clone(n.Manual.Differences)})
		}
		for _, item := range n.Manual.Prune {
			all = append(all, TeamRequest{Resource: n.ID + "/" + item.Path, Area: Area(n.Manual.Area), Action: Delete})
		}
	}
	for _, step := range run.Steps {
		if n := run.Nodes[step.ID]; n.Awaited() == string(Delete) {
			all = append(all, TeamRequest{Resource: n.ID, Area: Area(n.Manual.Area), Action: Delete})
		}
	}
	return all
}
