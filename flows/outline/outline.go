// Package outline turns a preview into what a reviewer decides on: a line for each cluster, pool, ingress, identity provider and
// user, and a summary of the rest. It recognizes resources by their ids and groups, which are stored and so never change.
// It imports flows and the engine's types, but no SDK and no UI.
package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Keep is the action of a line about resources that a destroy leaves.
const Keep provision.Action = "keep"

// Outline is a plan for people to read. Its text is safe for a terminal, and has no secrets.
type Outline struct {
	// Lines are what is created or changed. Each change of the plan belongs to exactly one of the Lines and Deletes.
	Lines, Deletes []Line
	Kept           []Line
	// Unmanaged is what the spec does not describe, and the plan leaves alone.
	Unmanaged []provision.Unmanaged
	Gates     []provision.UpgradeGate
	// Totals counts the plan's changes, such as "38 to create, 0 to change, 2 to delete". It is empty if there are none.
	Totals string
	// Cost is nil if the preview has no estimate.
	Cost *Cost
}

// Line is one thing that a plan creates, changes, deletes or keeps.
type Line struct {
	Action provision.Action
	// Subject is short, such as "pool workers" or "network". Text says what it will be or, for a delete, what it was.
	Subject, Text string
	// Name identifies the thing in a sentence, such as "pool workers" or "subnet demo-private".
	Name  string
	Edits []Edit
	// Risks are phrases that say how the change widens access or weakens protection, such as "exposes the API to the internet".
	Risks []string
	// Effects are whole sentences that say how the change disrupts what is running.
	Effects []string
	// Manual is the area, if another team makes the changes. Text says so too.
	Manual provision.Area
	// Changes is empty for something that comes or goes with another resource, such as an ARO cluster's workers.
	Changes []provision.Change
}

// Edit is a value that changes, under the wizard's label for its key.
type Edit struct{ Label, From, To string }

// String gives the edit as "label: old -> new".
func (e Edit) String() string {
	return e.Label + ": " + cmp.Or(e.From, "none") + " -> " + cmp.Or(e.To, "none")
}

// Of outlines a preview that has passed.
func Of(p *flows.Preview) Outline {
	b := &builder{preview: p, destroying: p.Operation == state.Destroy}
	changes := slices.Clone(p.Changes)
	if b.destroying {
		// A destroy's lines are then in the order of the plan that created them.
		slices.Reverse(changes)
	}
	for _, change := range changes {
		s := b.subjectOf(change)
		s.team = change.Manual
		b.add(s, masked(change))
	}
	b.addImplied()
	for _, kept := range p.Kept {
		change := provision.Change{Action: Keep, Resource: kept.Resource, Group: kept.Group}
		s := b.plumbingOf(change)
		s.variant = kept.Reason
		b.add(s, change)
	}
	slices.SortStableFunc(b.entries, func(x, y *entry) int { return cmp.Compare(x.topic, y.topic) })

	o := Outline{Unmanaged: p.LeftAlone(), Gates: p.Gates, Totals: totals(p.Changes), Cost: b.cost()}
	for _, e := range b.entries {
		switch line := b.describe(e); e.action {
		case provision.Delete:
			o.Deletes = append(o.Deletes, line)
		case Keep:
			o.Kept = append(o.Kept, line)
		default:
			o.Lines = append(o.Lines, line)
		}
	}
	b.flagExpiry(o.Lines)
	return provision.Escaped(o)
}

// Deleted names each thing that the plan deletes.
func (o Outline) Deleted() []string {
	return slice.Map(o.Deletes, func(line Line) string { return line.Name })
}

func totals(changes []provision.Change) string {
	if len(changes) == 0 {
		return ""
	}
	to := map[provision.Action]int{}
	for _, change := range changes {
		to[change.Action]++
	}
	manual := len(slice.Filter(changes, func(c provision.Change) bool { return c.Manual != "" }))
	return fmt.Sprintf("%d to create, %d to change, %d to delete", to[provision.Create], to[provision.Update], to[provision.Delete]) +
		when(manual > 0, fmt.Sprintf(" (%d by another team)", manual))
}

type builder struct {
	preview    *flows.Preview
	destroying bool
	entries    []*entry
}

// entry collects the changes of one line.
type entry struct {
	subject
	changes []provision.Change
}

func (b *builder) find(s subject) *entry {
	if at := slices.IndexFunc(b.entries, func(e *entry) bool { return e.subject == s }); at >= 0 {
		return b.entries[at]
	}
	return nil
}

func (b *builder) add(s subject, changes ...provision.Change) {
	e := b.find(s)
	if e == nil {
		e = &entry{subject: s}
		b.entries = append(b.entries, e)
	}
	e.changes = append(e.changes, changes...)
}

// addImplied adds a line for each thing that has no change of its own, because it is part of another resource.
func (b *builder) addImplied() {
	s := b.preview.Resolved
	if whole := b.wholeCluster(); whole != "" {
		for _, pool := range s.Pools {
			b.add(subject{action: whole, topic: topicPool, name: pool.Name})
		}
		// Someone else may have added a profile, but every cluster has the default one.
		b.add(subject{action: whole, topic: topicIngress, name: spec.DefaultIngress})
	}
	for _, e := range slices.Clone(b.entries) {
		if e.topic == topicProvider && e.action == provision.Update {
			added, removed := userChanges(e.changes)
			for _, user := range added {
				b.add(subject{action: provision.Create, topic: topicUser, name: user})
			}
			for _, user := range removed {
				b.add(subject{action: provision.Delete, topic: topicUser, name: user})
			}
		}
	}
}

// wholeCluster is Create if the plan installs the cluster, Delete if it destroys the cluster, and otherwise empty.
func (b *builder) wholeCluster() provision.Action {
	action := provision.Create
	if b.destroying {
		action = provision.Delete
	}
	isWhole := func(c provision.Change) bool { return c.Action == action && isOf("cluster")(c) }
	if slices.ContainsFunc(b.preview.Changes, isWhole) {
		return action
	}
	return ""
}

// specOf is the spec that describes an entry: the last one that was applied, if this apply deletes the entry.
func (b *builder) specOf(e *entry) spec.Spec {
	if e.action == provision.Delete && !b.destroying {
		return b.preview.Before
	}
	return b.preview.Resolved
}

func (b *builder) describe(e *entry) Line {
	var line Line
	switch e.topic {
	case topicCluster:
		line = b.cluster(e)
	case topicPool:
		line = b.pool(e)
	case topicIngress:
		line = b.ingress(e)
	case topicProvider:
		line = b.provider(e)
	case topicUser:
		line = b.user(e)
	case topicPruned:
		line = Line{Subject: e.name, Text: "unmanaged: " + e.variant}
		if isOf("proxy")(e.changes[0]) {
			line.Effects = []string{proxyEffect(b.preview.Resolved)}
		}
	default:
		line = b.plumbing(e)
	}
	line.Action, line.Changes, line.Name, line.Risks = e.action, e.changes, cmp.Or(line.Name, line.Subject), b.risks(e)
	if e.action == provision.Update && len(line.Edits) == 0 {
		line.Text = join(line.Text, "updated to match the spec")
	}
	if line.Manual = e.team; e.team != "" {
		line.Text = strings.TrimSpace(line.Text + " (by another team)")
	}
	return line
}
