// Package provision is the engine. It plans, applies and destroys a graph of small
// resources, journals each write before making it, and emits events. It owns all
// scheduling, waiting and retrying, and imports no SDK: kinds live in its sub-packages.
package provision

import (
	"context"
	"maps"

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

// Unrepeatable is embedded in a kind of which a second create would make a twin, or do other harm.
// After a lost reply the engine then distrusts "absent" for a while.
type Unrepeatable struct{}

func (Unrepeatable) unrepeatable() {}

// Overwrites is embedded in a kind whose create would replace someone else's resource of that
// name. A plan may be minutes old, so the engine observes once more right before the create.
type Overwrites struct{}

func (Overwrites) overwrites() {}

// Slow is embedded in a kind whose create may be under way for as long as a request can last.
// After a lost reply, "absent" is distrusted four times as long.
type Slow struct{}

func (Slow) slow() {}

// Unmistakable is embedded in a kind whose id the service makes up and never gives again, and that has no
// tags. A read could tell nothing of whose it is, so its first delete is sent without one.
type Unmistakable struct{}

func (Unmistakable) unmistakable() {}

// Errand is embedded in a kind that is a piece of work, and no resource. It leaves the graph with no line in the plan.
type Errand struct{}

func (Errand) errand() {}

// Nameless is a kind whose resources have no name, token or tag to be found again by.
type Nameless interface {
	// Census lists the ids that exist, for the intent. No other run of the home
	// takes one until release is called.
	Census(context.Context) (ids []string, release func(), err error)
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

	owner, runName string
	imported       bool
	journal        *task
}

// Remember journals a new Known from within an Update or Delete, such as where to follow it.
func (op Op[Out]) Remember(out Out) error {
	op.journal.node.Handle = marshal(out)
	return op.journal.save()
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
	Owner  Owner
	Out    Out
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
