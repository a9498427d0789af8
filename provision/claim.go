package provision

import (
	"cmp"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// claim is what a run may do to a resource.
type claim int

const (
	// foreign resources are only checked.
	foreign claim = iota
	// imported resources are changed too.
	imported
	// owned resources are deleted too.
	owned
)

func claimOf(n state.Node) claim {
	switch {
	case !n.Live():
		return foreign
	case n.Imported:
		return imported
	case n.Owner != "":
		return owned
	default:
		return foreign
	}
}

func (p *Plan) claimOn(id string) claim {
	if planned := p.planned[id]; planned != nil {
		return planned.claim
	}
	return foreign
}

// claim judges what was seen, given the claim on what the node is part of.
func (n *node) claim(record state.Node, seen rawObservation, parent claim) claim {
	switch {
	case seen.Status == Absent, seen.Owner == Other:
		return foreign
	case record.Imported:
		return imported
	// What has no tags was absent before our intent.
	case seen.Owner == Us, record.Owner != "":
		return owned
	// It is a mere setting of its parent.
	case n.Use == Share:
		return parent
	default:
		return foreign
	}
}

// observedRecord is the record of a node that was seen to be there.
func (e *Engine) observedRecord(record state.Node, seen rawObservation, c claim) state.Node {
	first := record.Handle == nil
	record.Stage, record.Handle, record.CloudID, record.Intent = state.Created, seen.Out, seen.CloudID, nil
	if record.Owner, record.Imported = e.op(record).owner, c == imported; c != owned {
		record.Owner = ""
	}
	if createdAt(record).IsZero() && first && c != foreign {
		record.Found = time.Now().UTC()
	}
	if seen.Status == Ready {
		record.Stage = state.Done
	}
	return record
}

// refuse says why the node cannot go on from what was seen, if it cannot.
func (n *node) refuse(record state.Node, seen rawObservation, c claim, mayChange bool) error {
	reason := ""
	switch {
	case seen.Status == Absent && n.Use == MustExist:
		reason = "does not exist"
	case seen.Status == Absent && n.Irreplaceable && (record.Imported || record.Handle != nil):
		fix := "if it was deleted, destroy the run, then apply"
		if record.Imported {
			fix = "forget the run"
		} else if record.Stage != state.Done {
			fix = "if it was deleted after a failed install, add --reinstall"
		}
		return &Refusal{Reason: "has vanished, and is not made again unasked", Fix: fix}
	case seen.Status == Absent && n.driver.create == nil && record.Handle != nil:
		return &Refusal{Key: n.Key, Reason: "has vanished, and the service makes it only along with " + n.PartOf,
			Fix: "make it again by hand under its old name"}
	case seen.Status == Absent:
	case c == foreign && n.Irreplaceable:
		return &Refusal{Key: n.Key, Reason: "exists, and this run did not make it",
			Fix: n.Fix + "; or take it over, with `shiftwiz recover` if shiftwiz made it, and otherwise with `shiftwiz import`"}
	case c == foreign && n.Use == Own:
		reason = "exists, and this run did not make it"
		if seen.Status == Drifted && len(seen.Fields) == 0 {
			reason = strings.TrimSuffix(reason+": it "+seen.Detail, ": it ")
		}
	case seen.Status == Drifted && (c == foreign && !mayChange || n.driver.update == nil):
		reason = seen.Detail
	}
	if reason == "" {
		return nil
	}
	return &Refusal{Key: n.Key, Reason: reason, Fix: cmp.Or(n.Fix, "mend or remove it, and try again")}
}
