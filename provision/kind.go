// Package provision is the engine. It plans, applies and destroys a graph of small
// resources, journals each write before making it, and emits events. It owns all
// scheduling, waiting and retrying, and imports no SDK: kinds live in its sub-packages.
package provision

import (
	"context"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/state"
)

// The tags, or OCM properties, on everything that a run makes.
const (
	runTag  = "shiftwiz-run"
	nameTag = "shiftwiz-name"
)

// Kind is one type of resource. In and Out are journalled as JSON, so they hold no
// secrets and their keys are part of the state format. A kind may also be a Creator,
// Updater or Deleter; one that is no Creator comes with the node that it is part of.
//
// If In has a method Fixed() In, that gives the inputs without those that may differ
// once the resource exists. Otherwise none may.
type Kind[In, Out any] interface {
	// Name identifies the kind in journals.
	Name() string
	// Observe never writes. An error of class Missing counts as Absent.
	Observe(context.Context, Op[Out], In) (Observation[Out], error)
}

// Creator makes a resource with one write, and returns it as Ready or Pending.
type Creator[In, Out any] interface {
	Create(context.Context, Op[Out], In) (Observation[Out], error)
}

// Updater mends a resource that was observed as Drifted.
type Updater[In, Out any] interface {
	Update(context.Context, Op[Out], In) error
}

// Deleter removes Op.Known. If it is not gone at once, the engine observes until it is.
type Deleter[In, Out any] interface {
	Delete(context.Context, Op[Out], In) (gone bool, err error)
}

// Lister is a kind that has a second way to find a resource, through another call than Observe makes.
// The engine does not believe "not found" while the listing has the resource.
type Lister[In, Out any] interface {
	Listed(context.Context, Op[Out], In) (bool, error)
}

// Prober is a kind that can tell whether a resource exists even while the service's reads are stale, usually by a
// write that changes nothing. A plan never probes. An error of class Missing counts as IsGone.
type Prober[In, Out any] interface {
	Probe(context.Context, Op[Out], In) (Evidence, error)
}

// Evidence is the answer of a probe.
type Evidence int

// The answers.
const (
	NoEvidence Evidence = iota
	Exists
	IsGone
)

// Deduplicator is a NonIdempotent kind that can find what the creates of Op.Intent made besides Op.Known.
// Current says that the listing has Op.Known, and so is at least as new as that resource.
type Deduplicator[In, Out any] interface {
	Duplicates(context.Context, Op[Out], In) (duplicates []Out, current bool, err error)
}

// Child is a kind that has no tags, and is addressed by a name within another resource.
type Child[In any] interface {
	// Parent gives the CloudID of that resource.
	Parent(In) string
}

// Container is a kind whose resources can hold what the inputs do not describe, such as a role's additional policies.
// The Resource of each is a path within the node.
type Container[In, Out any] interface {
	Unmanaged(context.Context, Op[Out], In) ([]Unmanaged, error)
}

// Traits are what the engine must know of a kind's API. A kind gives them with a method Traits() Traits.
type Traits struct {
	// NonIdempotent says that a second create would make a duplicate, or do other harm.
	NonIdempotent bool
	// Overwrites says that a create would replace someone else's resource of that name. A plan may be
	// minutes old, so the engine observes once more right before the create.
	Overwrites bool
	// Slow says that a create may be under way for as long as a request can last.
	Slow bool
	// UniqueID says that a delete can reach no resource but Op.Known. It is then safe to send when a read shows
	// nothing, and its reply tells whether the resource was there.
	UniqueID bool
	// DeleteUnread says that a read could tell nothing that a delete needs, so the first delete is sent without one.
	DeleteUnread bool
	// Enclosed says that the service refuses to delete what the resource needs while it exists, or deletes both.
	// So it cannot be left behind unnoticed.
	Enclosed bool
	// Cluster says that the service would let what the resource needs be deleted under it. Nothing short of proof
	// that it is gone lets a destroy go on.
	Cluster bool
	// LaggingWrites says that a write may be answered from as far in the past as a read. A refusal that may be lag is
	// then retried for ReadLag, and a delete's "not found" proves nothing of a resource that is newer than that.
	LaggingWrites bool
	// Rewrites are the keys of the inputs that Update can send although its reads show no difference. See Op.MustSend.
	Rewrites []string
	// OneOff says that it is a piece of work, and no resource. It leaves the graph with no line in the plan.
	OneOff bool
	// Format is the first state format that has the kind, if that is not 1. An input key that is newer than its kind
	// says so with a struct tag, such as format:"2".
	Format int
}

// Unnamed is a kind whose resources have no name, token or tag to be found again by.
type Unnamed interface {
	// ListIDs lists the ids that exist, for the intent. No other run of the home
	// takes one until release is called.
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
	// Removing is set when the resource is on its way out.
	Removing bool
	// LogSeen counts the log lines that observations have returned so far.
	LogSeen int
	// Acted is set once this operation has sent its update or delete. If the service then
	// fails at it, that is an error, and not a reason to send another.
	Acted bool
	// Created is set once the service has accepted this operation's create.
	Created bool
	// Repeated is set if a create was sent again although an earlier one may have taken effect.
	Repeated bool
	// Adopting is set while a run is built from what exists. Intent is set too, but no create was sent with
	// these inputs, so whatever the service does not read back is unknown.
	Adopting bool
	// Undecided is set for a recovered run, until the user has said whether to prune. A Container then also lists what
	// others add routinely, such as tags, since it may be the run's own and have left the spec.
	Undecided bool

	// answers are the user's to a question of Choose, and asked are the ids that such questions have named.
	answers, asked []string
	rewrite        []string
	owner, runName string
	imported       bool
	journal        *task
}

// Remember journals a new Known from within an Update or Delete, such as where to follow it.
func (op Op[Out]) Remember(out Out) error {
	op.journal.node.Handle = marshal(out)
	return op.journal.save()
}

// MustSend tells an Update to send the inputs with these keys whatever it reads, because that read may be
// from before the run's previous update.
func (op Op[Out]) MustSend(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(op.rewrite, key) })
}

// Tags returns the given sets of tags as one, with the run's own on top. What was imported never gets those.
func (op Op[Out]) Tags(sets ...map[string]string) map[string]string {
	tags := map[string]string{}
	for _, set := range sets {
		maps.Copy(tags, set)
	}
	if !op.imported {
		tags[runTag], tags[nameTag] = op.owner, op.runName
	}
	return tags
}

// Imported reports whether the run has taken the resource over, and did not make it.
func (op Op[Out]) Imported() bool { return op.imported }

// OwnerTag is the tag to search for the run's resources by.
func (op Op[Out]) OwnerTag() (key, value string) { return runTag, op.owner }

// Whose reads the owner from a resource's tags. A kind treats what was imported as the run's, and the engine never deletes it.
func (op Op[Out]) Whose(tags map[string]string) Owner {
	if op.imported || tags[runTag] == op.owner {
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
	// Busy is Pending, and the service takes no delete until it is through.
	Busy
)

// Owner is what a resource's tags say of who made it.
type Owner int

// The owners. An Untagged resource is the run's only if the journal says so.
const (
	Untagged Owner = iota
	Us
	Other
)

// Observation is a resource as the service has it.
type Observation[Out any] struct {
	Status Status
	// Certain says that Absent cannot be a stale read, as when the service shows the resource as deleted.
	Certain bool
	Owner   Owner
	Out     Out
	// CloudID is the id or ARN by which clusters and other runs refer to it.
	CloudID string
	// Detail says what it is waiting for, how it has drifted, or why it failed.
	Detail string
	// Fields are what an update would change.
	Fields []Field
	// Log holds the lines after Op.LogSeen.
	Log []string
}

// None is the Out of a kind that has nothing to tell.
type None struct{}
