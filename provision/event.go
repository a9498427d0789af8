package provision

import (
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// EventType says which fields of an Event are set.
type EventType string

// An operation emits Started, then any number of StepChanged and Logged, then Finished.
const (
	Started     EventType = "started"
	StepChanged EventType = "step"
	Logged      EventType = "log"
	Finished    EventType = "finished"
)

// StepState is the state of one step.
type StepState string

// The states of a step.
const (
	StepPending  StepState = "pending"
	StepRunning  StepState = "running"
	StepWaiting  StepState = "waiting"
	StepDone     StepState = "done"
	StepExisting StepState = "borrowed"
	StepKept     StepState = "kept"
	StepFailed   StepState = "failed"
)

// Settled reports whether the step needs no more work.
func (s StepState) Settled() bool { return s == StepDone || s == StepExisting || s == StepKept }

// Label is the state's name in text output. It differs only for StepExisting, whose JSON value cannot change.
func (s StepState) Label() string {
	if s == StepExisting {
		return "existing"
	}
	return string(s)
}

// Step is the progress of one resource.
type Step struct {
	ID    string    `json:"id"`
	Group string    `json:"group"`
	State StepState `json:"state"`
	// Detail is the service's description of its progress, or why the step failed or the resource was kept.
	Detail string `json:"detail,omitzero"`
	// Action is what the operation does to the resource. It is empty for a resource that is only checked.
	Action Action `json:"action,omitzero"`
	// Manual is the area, if another team carries out the action.
	Manual Area `json:"manual,omitzero"`
}

// Changed reports whether the step's action has been carried out.
func (s Step) Changed() bool {
	return s.Action != "" && s.State == StepDone || s.Action == Update && s.State == StepExisting
}

// Event is one entry of the stream that every view consumes, and a line of `-o json`.
// Its text contains no control characters.
type Event struct {
	Time time.Time `json:"time"`
	Type EventType `json:"type"`
	// Name, Operation and Target are set on Started and Finished.
	Name      string          `json:"name,omitzero"`
	Operation state.Operation `json:"operation,omitzero"`
	Target    *state.Target   `json:"target,omitzero"`
	// Product is set on Started.
	Product string `json:"product,omitzero"`
	// Steps is set on Started. It lists every step as pending, with the groups in display order.
	Steps []Step `json:"steps,omitempty"`
	// Step is set on StepChanged.
	Step *Step `json:"step,omitzero"`
	// Line, on Logged, is a line of the install or uninstall log.
	Line string `json:"line,omitzero"`
	// Phase, Outputs and Next are set on Finished.
	Phase   state.Phase `json:"phase,omitzero"`
	Outputs *Outputs    `json:"outputs,omitzero"`
	Next    *state.Next `json:"next,omitzero"`
	// Awaiting, on Finished, is what another team has yet to do.
	Awaiting []TeamRequest `json:"awaiting,omitempty"`
}
