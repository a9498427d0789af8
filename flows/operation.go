package flows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// ErrInterrupted is the cause with which a caller cancels an operation that the user has interrupted.
var ErrInterrupted = errors.New("interrupted")

// WithTimeout returns the context of an operation that stops after the --timeout, unless that is 0.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("still not done after %s, the --timeout", timeout))
}

// DiskAdvice says what to do about a state.ErrUnwritable.
const DiskAdvice = "Make room on that disk, or make the directory and its files writable."

// StorageAdvice says what to do about a state.StorageError in the middle of an operation.
const StorageAdvice = "Check your connection and your access to that storage. A lease that could not be released lapses within a minute."

// Operation is an apply or destroy that holds its run's lock, and whose start is journalled.
type Operation struct {
	runner, snapshot *Runner
	preview          *Preview
	journal          *state.Journal
}

// Start begins the previewed operation. The caller must then call Run.
func (r *Runner) Start(p *Preview) (*Operation, error) {
	if rejection := p.Rejection(); rejection != nil {
		return nil, rejection
	}
	// The journal's own writes keep this snapshot current.
	snapshot := r.in(r.Home.Snapshot())
	journal, err := r.Home.Open(p.begin.Name)
	if errors.Is(err, state.ErrBusy) {
		return nil, r.explainRace(p.begin.Name, err)
	} else if err != nil {
		return nil, err
	}
	if journal.Run().Seq != p.seq {
		err = r.explainRace(p.begin.Name, changedMeanwhile(p.begin.Name))
	} else if err = r.protect(p, journal.Run()); err == nil {
		// An export may have been made while the user was looking at the plan.
		err = p.Protected
	}
	if err == nil {
		err = r.saveSecrets(p)
	}
	if err == nil {
		p.begin.Schedule = r.schedule(p, journal.Run())
		err = journal.Note(beginRecords(p.begin, p.discovered)...)
	}
	if err == nil && r.Home.Local().Has(p.begin.Name) {
		// The draft is about to be removed.
		err = journal.Sync()
	}
	if err != nil {
		return nil, errors.Join(err, journal.Close())
	}
	if p.begin.Operation == state.Apply {
		// The journal contains the answers. If the draft cannot be removed, the wizard only offers it again.
		_ = r.Home.DropDraft(p.begin.Name)
	}
	return &Operation{runner: r, snapshot: snapshot, preview: p, journal: journal}, nil
}

// beginRecords returns the records that begin an operation, including nodes that were discovered beforehand.
func beginRecords(begin state.Begin, nodes []state.Node) []state.Record {
	records := []state.Record{{Begin: &begin}}
	for i := range nodes {
		records = append(records, state.Record{Node: &nodes[i]})
	}
	return records
}

// askToPrune returns the question for a recovered run. Only its lost journal could show which resources the spec once described.
func askToPrune(unmanaged []provision.Unmanaged) error {
	names := make([]string, len(unmanaged))
	for i, u := range unmanaged {
		names[i] = u.Resource
	}
	return &provision.ActionRequired{Flags: "--prune=false",
		Reason: "after a recovery, shiftwiz cannot tell whether these resources were removed from the spec or added by someone else: " +
			strings.Join(names, ", ") + "; add --prune to delete them, or --prune=false to keep them"}
}

func (r *Runner) saveSecrets(p *Preview) error {
	staged, err := r.stagedSecrets(p)
	if err != nil {
		return err
	}
	all := maps.Clone(staged)
	maps.Copy(all, p.secrets)
	if err := r.Home.SaveSecrets(p.begin.Name, all); err != nil {
		return err
	}
	for name := range staged {
		// A destroy on another machine could not remove this copy. One that stays is removed by a destroy on this one.
		_ = r.Home.Local().DropSecret(p.begin.Name, name)
	}
	return p.saveRecord(false)
}

func (o *Operation) apply(ctx context.Context, events *provision.Stream) error {
	p := o.preview
	if p.Undecided() {
		return askToPrune(p.Unmanaged)
	}
	err := p.engine.Apply(ctx, p.plan, o.journal, events)
	if err == nil {
		err = p.retireSecrets()
	}
	return err
}

// Run does the work, closes the stream, and returns the status that the run is left in.
func (o *Operation) Run(ctx context.Context, events *provision.Stream) Status {
	defer events.Close()
	events.Hide(o.preview.known.redactor())
	begin := o.preview.begin
	steps := make([]provision.Step, len(begin.Steps))
	for i, step := range begin.Steps {
		steps[i] = pendingStep(step)
	}
	events.Emit(provision.Event{Type: provision.Started, Name: begin.Name, Product: begin.Product, Operation: begin.Operation,
		Target: &begin.Target, Steps: steps})

	var err error
	if begin.Operation == state.Apply {
		err = o.apply(ctx, events)
	} else {
		err = o.destroy(ctx, events)
	}
	end := o.preview.redactEnd(o.preview.explainDenials(conclude(begin, err), err))
	unsaved := cmp.Or(o.journal.Note(state.Record{End: &end}), o.journal.Close())
	if errors.Is(unsaved, state.ErrLeaseLost) || state.FromStorage(err) && state.FromStorage(unsaved) {
		// The steps' errors are only its consequences.
		end = o.preview.redactEnd(conclude(begin, unsaved))
	} else if unsaved != nil && !errors.Is(err, state.ErrUnwritable) {
		// Whatever else stopped the run, the next command needs the disk too.
		stopped := end
		if end = conclude(begin, unsaved); stopped.Next != nil {
			end.Failed, end.Next.Reason, end.Next.Command = stopped.Failed, stopped.Next.Reason+"\n"+end.Next.Reason, stopped.Next.Command
		}
	}
	run := o.journal.Run()
	run.End = &end
	status := o.snapshot.status(run, false)
	events.Emit(status.Event())
	return status
}

// conclude turns an operation's error into its final phase and the next command.
func conclude(begin state.Begin, err error) state.End {
	if err == nil {
		if begin.Operation == state.Destroy {
			return state.End{Phase: state.PhaseDestroyed}
		}
		return state.End{Phase: state.PhaseReady}
	}
	end := state.End{Phase: state.PhaseFailed, Next: &state.Next{Reason: err.Error(), Command: "shiftwiz resume " + begin.Name}}
	// Steps that wait for the user do not hide one that has failed.
	onlyWaiting := true
	if failed, ok := errors.AsType[provision.StepErrors](err); ok {
		var reasons []string
		said, forTeam := map[string]bool{}, false
		for _, step := range failed {
			if question, asked := errors.AsType[*provision.ActionRequired](step); !asked {
				end.Failed, onlyWaiting = append(end.Failed, step.ID), false
			} else if question.Team != "" {
				forTeam = true
				continue
			}
			// An expired token or a failed listing stops many steps with the same error, which is reported once.
			if why := step.Err.Error(); !said[why] {
				reasons, said[why] = append(reasons, provision.Printable(step.Error())), true
			}
		}
		if forTeam {
			reasons = append(reasons, awaitingTeam)
		}
		end.Next.Reason = strings.Join(reasons, "\n")
	}
	unwritable := errors.Is(err, state.ErrUnwritable)
	if unwritable {
		end.Next.Reason += "\n" + DiskAdvice
	} else if state.FromStorage(err) {
		unwritable = !provision.Is(err, provision.SignIn)
		end.Next.Reason += "\n" + StorageAdvice
	}
	question, asked := errors.AsType[*provision.ActionRequired](err)
	failure, final := errors.AsType[*provision.Failure](err)
	switch {
	case errors.Is(err, state.ErrLeaseLost):
		end.Next.Command = "shiftwiz status " + begin.Name
	case final:
		advice, command := afterFailure(begin.Name, failure)
		end.Next.Reason, end.Next.Command = end.Next.Reason+"\n"+advice, command
	case unwritable:
		// The operation has failed, even if another step waits for a sign-in.
	case asked && onlyWaiting:
		end.Phase = state.PhaseWaiting
		end.Next.Command = strings.TrimSpace(end.Next.Command + " " + question.Flags)
	case provision.Is(err, provision.SignIn), errors.Is(err, provision.ErrAccepted):
		end.Phase = state.PhaseWaiting
	case errors.Is(err, ErrInterrupted):
		end.Phase = state.PhaseInterrupted
		end.Next.Reason = fmt.Sprintf("the %s was interrupted; work that has already started in the cloud continues", begin.Operation)
	}
	return end
}
