package state

import (
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// Operation is what a run was last asked to do.
type Operation string

// The operations.
const (
	Apply   Operation = "apply"
	Destroy Operation = "destroy"
)

// Phase is the overall state of a run.
type Phase string

// The phases. A journal stores only those that an operation ends in.
const (
	PhaseDraft       Phase = "draft"
	PhaseRunning     Phase = "running"
	PhaseInterrupted Phase = "interrupted"
	PhaseWaiting     Phase = "waiting"
	PhaseFailed      Phase = "failed"
	PhaseReady       Phase = "ready"
	PhaseDestroying  Phase = "destroying"
	PhaseDestroyed   Phase = "destroyed"
	// PhaseUnmanaged describes a cluster that has no run.
	PhaseUnmanaged Phase = "unmanaged"
)

// Target is where a run's resources live. A run is never continued against another.
type Target struct {
	Sandbox      bool   `json:"sandbox"`
	Region       string `json:"region,omitzero"`
	AWSAccount   string `json:"awsAccount,omitzero"`
	AWSEndpoint  string `json:"awsEndpoint,omitzero"`
	OCMURL       string `json:"ocmURL,omitzero"`
	Organization string `json:"ocmOrganization,omitzero"`

	AzureSubscription string `json:"azureSubscription,omitzero"`
	AzureEndpoint     string `json:"azureEndpoint,omitzero"`
}

// Begin opens an operation.
type Begin struct {
	Operation Operation `json:"operation"`
	// RunID is the random id in the owner tag of everything that the run creates.
	RunID    string          `json:"runID"`
	Name     string          `json:"name"`
	Product  string          `json:"product"`
	Target   Target          `json:"target"`
	Caller   string          `json:"caller"`
	Typed    json.RawMessage `json:"typed"`
	Resolved json.RawMessage `json:"resolved"`
	Steps    []Step          `json:"steps"`
	Schedule Schedule        `json:"schedule,omitzero"`
	// Prune names the unmanaged resources that the user has asked this apply to delete.
	Prune []string `json:"prune,omitempty"`
	// Undecided means that the run was recovered, and that the user has not decided whether to delete unmanaged resources.
	Undecided bool `json:"undecided,omitzero"`
	// AfterRecovery means that Prune is the answer to that question.
	AfterRecovery bool `json:"afterRecovery,omitzero"`
	// Forced means that the user has asked for the operation although the run was exported to another tool.
	Forced bool `json:"forced,omitzero"`
	// RunningVersion is the version that the cluster had when the operation began, if the operation upgrades it.
	// It is only displayed, so a build that drops it loses nothing.
	RunningVersion string `json:"runningVersion,omitzero"`
	// Expiry is what the spec's expiresAfter comes to.
	Expiry Expiry `json:"expiry,omitzero"`
	// Format is the first format that has all of the specs' keys, if that is not 1. It must stay the last field.
	Format int `json:"format,omitzero"`
}

// Step names a node that an operation will handle.
type Step struct {
	ID    string `json:"id"`
	Group string `json:"group"`
	// Action is create, update or delete. It is empty for a node that is only checked.
	Action string `json:"action,omitzero"`
}

// End closes an operation. One that was killed has none.
type End struct {
	Phase Phase `json:"phase"`
	Next  *Next `json:"next,omitzero"`
	// Failed are the nodes that stopped it.
	Failed []string `json:"failed,omitempty"`
}

// Next says why a run stopped, and the command that continues it.
type Next struct {
	Reason  string `json:"reason" text:"lines"`
	Command string `json:"command"`
}

// Stage is how far one node has come.
type Stage string

// The stages.
const (
	// Intended: a create was about to be sent, and may have been. The resource was absent before.
	Intended Stage = "intended"
	// Created: the service has the resource, but it is not ready.
	Created Stage = "created"
	// Done: the resource is ready.
	Done Stage = "done"
	// Deleting: a delete was about to be sent, and may have been.
	Deleting Stage = "deleting"
	// Kept: a destroy left it, because something else uses it.
	Kept Stage = "kept"
	// Gone: the resource was deleted, was never created, or no longer belongs to this run.
	Gone Stage = "gone"
)

// Node is all that is needed to find and delete one resource without its spec.
type Node struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	Group string `json:"group"`
	Stage Stage  `json:"stage"`
	// Scope names the account that the resource is in, if that is not the run's own.
	Scope  string          `json:"scope,omitzero"`
	Needs  []string        `json:"needs,omitempty"`
	PartOf string          `json:"partOf,omitzero"`
	Inputs json.RawMessage `json:"inputs"`
	Handle json.RawMessage `json:"handle,omitempty"`
	// CloudID is the id or ARN by which clusters and other runs refer to it.
	CloudID string `json:"cloudID,omitzero"`
	// Owner is the id of the run that created the resource, or empty if no run did.
	Owner string `json:"owner,omitzero"`
	// Imported resources are never deleted, but they are updated to match the spec.
	Imported bool `json:"imported,omitzero"`
	// AccountWide resources serve other clusters too, and are never deleted.
	AccountWide bool `json:"accountWide,omitzero"`
	// Generation counts the resources that this node has had before. Client tokens depend on it.
	Generation int `json:"generation,omitzero"`
	// Sent is the latest time at which a create that may have taken effect is known to have been in progress.
	Sent   time.Time `json:"sent,omitzero"`
	Intent *Intent   `json:"intent,omitzero"`
	// Earlier covers creates of unknown outcome that were then repeated, until they are known to have produced no duplicate.
	Earlier *Intent `json:"earlier,omitzero"`
	// Found is when the run first saw a resource for which it has sent no create.
	Found time.Time `json:"found,omitzero"`
	// Updated is when the run last changed the resource, and Deleted when it last deleted one of this node.
	// For a while after each, a read may still show what was there before.
	Updated time.Time `json:"updated,omitzero"`
	Deleted time.Time `json:"deleted,omitzero"`
	// Accepted is when the service last accepted an update or a delete. Only the estimate of progress depends on it.
	Accepted time.Time `json:"accepted,omitzero"`
	// Rewrite are the keys of the inputs that the next update must send, whatever a read shows.
	Rewrite []string `json:"rewrite,omitempty"`
	// Manual is set if another team writes the resource.
	Manual *Manual `json:"manual,omitzero"`
	// HandedOff means that another team has at some time been responsible for the resource, so its Terraform state may have it.
	HandedOff bool `json:"handedOff,omitzero"`
	// Note says why it was not deleted.
	Note string `json:"note,omitzero"`
	// Format is the first state format that has the node's kind and input keys, if that is not 1. An older build would drop
	// those keys, so the line is written in that format, which the older build refuses. Format must stay the last field.
	Format int `json:"format,omitzero"`
}

// Intent covers the create requests whose outcome is unknown.
type Intent struct {
	// Last is when the latest of them was sent.
	Last time.Time `json:"last"`
	// Token is their client token, which tells whether the inputs have changed since.
	// It is empty if the resource may have been created with another.
	Token string `json:"token,omitzero"`
	// Before are the ids that existed before the first, for a kind that has no name or tag.
	Before []string `json:"before,omitempty"`
	// Asked are the ids that an ownership question has named, and AskedAt is when it last named a new one.
	Asked   []string  `json:"asked,omitempty"`
	AskedAt time.Time `json:"askedAt,omitzero"`
	// Replied is set in Node.Earlier if the latest create got its reply, so that the node's resource is the newest.
	Replied bool `json:"replied,omitzero"`
}

// Live reports whether the node may have a resource in the cloud.
func (n Node) Live() bool { return n.Stage != "" && n.Stage != Gone }

// Deletable reports whether the run may delete the node's resource.
func (n Node) Deletable() bool { return n.Live() && n.Owner != "" && !n.AccountWide }

func (n Node) changesOwnedResource() bool {
	return n.Owner != "" && n.Handle != nil && n.Stage != Deleting
}

// Record is one line of a journal. Exactly one of its parts is set.
type Record struct {
	Time  time.Time `json:"time"`
	Begin *Begin    `json:"begin,omitzero"`
	Node  *Node     `json:"node,omitzero"`
	End   *End      `json:"end,omitzero"`
}

// Run is a journal replayed. The zero Run has not begun.
type Run struct {
	Begin
	// End is nil while the last operation is in progress, or if it was killed.
	End   *End
	Nodes map[string]Node
	Seq   int
	// Changed is when a resource that the run owns was last created or deleted.
	Changed time.Time
}

func (r *Run) apply(record Record) {
	switch {
	case record.Begin != nil:
		if record.Begin.RunID != r.RunID {
			// A new run of the same name keeps only the nodes whose resources may still exist.
			maps.DeleteFunc(r.Nodes, func(_ string, n Node) bool { return !n.Live() })
		}
		r.Begin, r.End = *record.Begin, nil
	case record.Node != nil:
		if r.Nodes == nil {
			r.Nodes = map[string]Node{}
		}
		n := *record.Node
		if n.changesOwnedResource() {
			r.Changed = record.Time
		}
		r.Nodes[n.ID] = n
	case record.End != nil:
		r.End = record.End
	}
}

// Ended reports whether the last operation ended in the phase.
func (r *Run) Ended(phase Phase) bool { return r.End != nil && r.End.Phase == phase }

// Imported reports whether the run was read from a cluster that it did not create.
func (r *Run) Imported() bool {
	for _, n := range r.Nodes {
		if n.Imported && n.Live() {
			return true
		}
	}
	return false
}

// LiveNodes lists, by id, the nodes that may have a resource in the cloud.
func (r *Run) LiveNodes() []Node {
	live := slices.Grow([]Node(nil), len(r.Nodes))
	for _, id := range slices.Sorted(maps.Keys(r.Nodes)) {
		if r.Nodes[id].Live() {
			live = append(live, r.Nodes[id])
		}
	}
	return live
}
