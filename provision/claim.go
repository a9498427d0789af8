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
	// foreign resources belong to someone else, and are only checked.
	foreign claim = iota
	// imported resources can also be updated.
	imported
	// owned resources can also be deleted.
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

// claim decides who owns an observed resource. parent is the claim on the node that it is part of.
func (n *node) claim(record state.Node, seen rawObservation, parent claim) claim {
	switch {
	case seen.Status == Absent, seen.Owner == Other:
		return foreign
	case record.Imported:
		return imported
	// An untagged resource is the run's if it was absent before the run's intent.
	case seen.Owner == Us, record.Owner != "":
		return owned
	// The resource is only a setting of its parent.
	case n.Use == Share:
		return parent
	default:
		return foreign
	}
}

// observedRecord returns the record of a node whose resource was observed to exist.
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

// refuse returns a Refusal if the node cannot be applied to the observed resource.
func (n *node) refuse(record state.Node, seen rawObservation, c claim, mayChange bool) error {
	const notOwned = "already exists, and shiftwiz has no record of creating it for this spec"
	reason := ""
	switch {
	case seen.Status == Absent && n.Use == MustExist:
		reason = "does not exist"
	case seen.Status == Absent && n.Irreplaceable && (record.Imported || record.Handle != nil):
		fix := "if it was deleted, run `shiftwiz destroy` and then apply the spec again"
		if record.Imported {
			fix = "remove its record with `shiftwiz forget`"
		} else if record.Stage != state.Done {
			fix = "if it was deleted after a failed install, add --reinstall"
		}
		return &Refusal{Reason: "no longer exists, and shiftwiz does not recreate it automatically", Fix: fix}
	case seen.Status == Absent && n.driver.create == nil && record.Handle != nil:
		return &Refusal{Key: n.Key, Reason: "no longer exists, and the service creates it only together with " + n.PartOf,
			Fix: "recreate it manually with its old name"}
	case seen.Status == Absent:
	case c == foreign && n.Irreplaceable:
		return &Refusal{Key: n.Key, Reason: notOwned,
			Fix: n.Fix + "; or take it over, with `shiftwiz recover` if shiftwiz created it, and otherwise with `shiftwiz import`"}
	case c == foreign && n.Use == Own:
		reason = notOwned
		if seen.Status == Drifted && len(seen.Fields) == 0 {
			reason = strings.TrimSuffix(reason+": it "+seen.Detail, ": it ")
		}
	case seen.Status == Drifted && c == owned && n.handedOff() && record.Stage == state.Requested:
		// The team can correct what the kind cannot.
	case seen.Status == Drifted && (c == foreign && !mayChange || n.driver.update == nil):
		reason = seen.Detail
	}
	if reason == "" {
		return nil
	}
	return &Refusal{Key: n.Key, Reason: reason, Fix: cmp.Or(n.Fix, "fix or delete the resource, and try again")}
}
