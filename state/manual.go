package state

// Requested is the stage of a resource that another team was asked to create, and that shiftwiz has not accepted yet.
// The resource was absent before the request.
const Requested Stage = "requested"

// ManualFormat is the first format that has manual nodes.
const ManualFormat = 2

// Manual is set on a node whose resource another team creates, changes and deletes.
type Manual struct {
	// Area is the item of the spec's key manual that covers the resource.
	Area string `json:"area"`
	// Action is what the team has been asked to do: create, update or delete. It is empty if nothing is awaited.
	Action string `json:"action,omitzero"`
	// Differences say, field by field, how the resource differed from its inputs when it was last read.
	Differences []string `json:"differences,omitempty"`
	// Shared means that the run accepts the resource if another run has created it in the meantime.
	Shared bool `json:"shared,omitzero"`
	// Values are what the team needs besides the inputs, such as an issuer's thumbprint. The kind chooses the keys.
	Values map[string]string `json:"values,omitempty"`
	// Prune are the unmanaged items that the team has been asked to remove from the resource.
	Prune []PrunedItem `json:"prune,omitempty"`
}

// PrunedItem is an unmanaged item of a resource, such as a policy that someone attached to a role.
type PrunedItem struct {
	// Path is the item's place in its node, such as policy/ReadOnlyAccess.
	Path string `json:"path"`
	// Target is how the service names the item, such as the policy's ARN.
	Target string `json:"target"`
}

// Awaited is the action that another team has been asked to take on the node's resource, or "".
func (n Node) Awaited() string {
	if n.Manual == nil || !n.Live() {
		return ""
	}
	return n.Manual.Action
}
