// Package provision is the engine. It plans, applies and destroys a graph of small resources, journals each write
// before sending it, and emits events. It does all scheduling, waiting and retrying.
// It imports state, but no SDK: the kinds are in its sub-packages.
package provision

import (
	"context"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/state"
)

// The tags, or OCM properties, on everything that a run creates.
const (
	// OwnerKey is the tag that has the run's id.
	OwnerKey = "shiftwiz-run"
	nameTag  = "shiftwiz-name"
)

// Kind is one type of resource. In and Out are journalled as JSON, so they must not contain secrets, and their
// keys are part of the state format. A kind may also be a Creator, Updater or Deleter. If it is not a
// Creator, the service creates the resource together with the node that it is part of.
//
// If In has a method Fixed() In, that method returns only the inputs that cannot change once the resource exists.
// Without the method, no input can change.
type Kind[In, Out any] interface {
	// Name identifies the kind in journals.
	Name() string
	// Observe never writes. An error of class Missing counts as Absent.
	Observe(context.Context, Op[Out], In) (Observation[Out], error)
}

// Creator creates a resource with one write, and returns it as Ready or Pending.
type Creator[In, Out any] interface {
	Create(context.Context, Op[Out], In) (Observation[Out], error)
}

// Updater corrects a resource that was observed as Drifted.
type Updater[In, Out any] interface {
	Update(context.Context, Op[Out], In) error
}

// Deleter deletes Op.Known. If the resource is not gone immediately, the engine polls until it is.
type Deleter[In, Out any] interface {
	Delete(context.Context, Op[Out], In) (gone bool, err error)
}

// Lister is a kind that can also find a resource through a different call than Observe uses.
// The engine does not trust "not found" while the listing contains the resource.
type Lister[In, Out any] interface {
	Listed(context.Context, Op[Out], In) (bool, error)
}

// Prober is a kind that can tell whether a resource exists even while the service's reads are stale, usually by a
// write that changes nothing. A plan never probes. An error of class Missing counts as IsGone.
type Prober[In, Out any] interface {
	Probe(context.Context, Op[Out], In) (Evidence, error)
}

// Evidence is the result of a probe.
type Evidence int

// The results.
const (
	NoEvidence Evidence = iota
	Exists
	IsGone
)

// Deduplicator is a NonIdempotent kind that can find the resources, other than Op.Known, that the creates of Op.Intent produced.
// The result current means that the listing contains Op.Known, and so is at least as new as that resource.
type Deduplicator[In, Out any] interface {
	Duplicates(context.Context, Op[Out], In) (duplicates []Out, current bool, err error)
}

// Child is a kind that has no tags, and is addressed by a name within another resource.
type Child[In any] interface {
	// Parent returns the CloudID of that resource.
	Parent(In) string
}

// Container is a kind whose resources can contain items that the inputs do not describe, such as a role's additional policies.
// Each item's Resource is a path within the node.
type Container[In, Out any] interface {
	Unmanaged(context.Context, Op[Out], In) ([]Unmanaged, error)
}

// Traits describe how a kind's API behaves. A kind declares them with a method Traits() Traits.
type Traits struct {
	// Area is the part of the cloud that the kind writes to, if another team can be responsible for it.
	Area Area
	// NonIdempotent means that a second create would produce a duplicate, or do other harm.
	NonIdempotent bool
	// Overwrites means that a create would replace someone else's resource of that name. A plan may be
	// minutes old, so the engine observes once more right before the create.
	Overwrites bool
	// Slow means that a create may be in progress for as long as a request can last.
	Slow bool
	// UniqueID means that a delete can only affect Op.Known. It is then safe to send even if a read shows
	// nothing, and its reply shows whether the resource existed.
	UniqueID bool
	// DeleteUnread means that a delete needs no information from a read, so the first delete is sent without one.
	DeleteUnread bool
	// Enclosed means that the service refuses to delete the resource's dependencies while it exists, or deletes it with them.
	// The resource therefore cannot be left behind unnoticed.
	Enclosed bool
	// Cluster means that the service allows the resource's dependencies to be deleted while it is running.
	// A destroy therefore continues only with proof that the resource is gone.
	Cluster bool
	// LaggingWrites means that the reply to a write may be as stale as a read. A refusal that may be caused by lag is
	// then retried for ReadLag, and a delete's "not found" proves nothing about a resource that is newer than that.
	LaggingWrites bool
	// Rewrites are the keys of the inputs that Update can send although its reads show no difference. See Op.MustSend.
	Rewrites []string
	// InsideParent means that the resource is read with credentials for the node that it is part of.
	// Not even a prefetch reads it until that node is seen to be the run's.
	InsideParent bool
	// OneOff means that the node is a task, not a resource. Removing it from the graph adds no line to the plan.
	OneOff bool
	// Format is the first state format that has the kind, if that is not 1. An input key that is newer than its kind
	// says so with a struct tag, such as format:"2".
	Format int
}

// Unnamed is a kind whose resources have no name, token or tag by which to find them again.
type Unnamed interface {
	// ListIDs lists the existing ids, for the intent. Other runs in the same state directory
	// cannot list them until release is called.
	ListIDs(context.Context) (ids []string, release func(), err error)
}

// Op is what the engine knows of a node.
type Op[Out any] struct {
	// Token is the same for every attempt to create this one resource.
	Token string
	// Known is the resource as last seen, or nil.
	Known *Out
	// Intent is set while the outcome of a create is unknown.
	Intent *state.Intent
	// Removing is set when the resource is being deleted.
	Removing bool
	// LogSeen counts the log lines that observations have returned so far.
	LogSeen int
	// Acted is set once this operation has sent its update or delete. If the service then
	// fails to complete it, that is an error, and not a reason to send it again.
	Acted bool
	// Created is set once the service has accepted this operation's create.
	Created bool
	// Repeated is set if a create was sent again although an earlier one may have taken effect.
	Repeated bool
	// Adopting is set while a run is built from existing resources. Intent is set too, but no create was sent
	// with these inputs, so any value that the service does not return is unknown.
	Adopting bool
	// Undecided is set for a recovered run until the user has decided whether to prune. A Container then also lists items that
	// others add routinely, such as tags, because the run may have created them before they were removed from the spec.
	Undecided bool

	opInternals
}

// opInternals is the part of an Op that a kind uses only through methods.
type opInternals struct {
	// answers are the user's answers to a question from Choose, and asked are the ids that such questions have named.
	answers, asked []string
	rewrite        []string
	owner, runName string
	imported       bool
	// These are set only for a node that another team writes.
	awaited, unaccepted bool
	pruned              []state.PrunedItem
	// task is nil unless an operation holds the journal.
	task *task
}

// Remember journals a new Known from within an Update or Delete, such as the URL of a background operation.
func (op Op[Out]) Remember(out Out) error {
	op.task.node.Handle = marshal(out)
	if err := op.task.save(); err != nil {
		return err
	}
	return op.task.journal.Sync()
}

// MustSend tells an Update to send the inputs with these keys regardless of what it reads, because the read may
// predate the run's previous update.
func (op Op[Out]) MustSend(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(op.rewrite, key) })
}

// Tags merges the sets of tags and adds the run's owner tags. An imported resource never gets owner tags.
func (op Op[Out]) Tags(sets ...map[string]string) map[string]string {
	tags := map[string]string{}
	for _, set := range sets {
		maps.Copy(tags, set)
	}
	if !op.imported {
		maps.Copy(tags, OwnerTags(op.owner, op.runName))
	}
	return tags
}

// Imported reports whether the run imported the resource instead of creating it.
func (op Op[Out]) Imported() bool { return op.imported }

// OwnerTag is the tag to search for the run's resources by.
func (op Op[Out]) OwnerTag() (key, value string) { return OwnerKey, op.owner }

// OwnerOf reads the owner from a resource's tags. An imported resource counts as Us, but the engine never deletes it.
func (op Op[Out]) OwnerOf(tags map[string]string) Owner {
	if op.imported || tags[OwnerKey] == op.owner {
		return Us
	}
	return Other
}

// Status is what an observation found.
type Status int

// The statuses.
const (
	Absent Status = iota
	Pending
	Ready
	Drifted
	Failed
	Leaving
	// Busy is like Pending, but the service accepts no delete until it has finished.
	Busy
)

// Owner is who created a resource, according to its tags.
type Owner int

// The owners. An Untagged resource is the run's only if the journal says so.
const (
	Untagged Owner = iota
	Us
	Other
)

// Observation is the live state of a resource.
type Observation[Out any] struct {
	Status Status
	// Certain means that Absent cannot be a stale read, as when the service shows the resource as deleted.
	Certain bool
	Owner   Owner
	Out     Out
	// TaggedFor is the value of the resource's OwnerKey tag. Only a kind that runs can share needs to set it.
	TaggedFor string
	// CloudID is the id or ARN by which clusters and other runs refer to it.
	CloudID string
	// Detail describes what the resource is waiting for, how it has drifted, or why it failed.
	Detail string
	// Fields are what an update would change.
	Fields []Field
	// Log contains the lines after Op.LogSeen.
	Log []string
}

// None is the Out of a kind that has no output.
type None struct{}
