package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/progress"
)

// operating holds the flags of the commands that write.
type operating struct {
	yes, force bool
	timeout    time.Duration
	// adopt is the flag of a destroy.
	adopt string
}

// defaultTimeout is well above the slowest installs and uninstalls that users report.
const defaultTimeout = 2 * time.Hour

func (o *operating) register(c *cobra.Command) {
	c.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	c.Flags().DurationVar(&o.timeout, "timeout", defaultTimeout, "stop waiting after this long, or never if 0; the run can be resumed")
	forceFlag(c, &o.force)
}

func forceFlag(c *cobra.Command, force *bool) {
	c.Flags().BoolVar(force, "force", false, "go on although the run was exported to Terraform or Cluster API")
}

// pruneFlag gives a function that reads it. That gives nil if it was not on the command line.
func pruneFlag(c *cobra.Command) func() *bool {
	prune := c.Flags().Bool("prune", false, "delete the unmanaged resources that the plan lists; --prune=false says to keep them")
	return func() *bool {
		if !c.Flags().Changed("prune") {
			return nil
		}
		return prune
	}
}

func adoptFlag(c *cobra.Command) *string {
	return c.Flags().String("adopt", "", "where nothing shows who created a resource: the `IDS` of the run's own, with commas between, or none")
}

// mayAsk fails early, before any request, if there will be a question and nobody to answer it.
func (o operating) mayAsk(verb string) error {
	if o.yes || canPrompt() {
		return nil
	}
	return usageError("there is no terminal to ask on; add --yes to " + verb + " without asking")
}

// confirm shows the plan, and asks unless --yes was given or there is nothing to do. The plan of a destroy is shown only with the question.
func (a *app) confirm(ctx context.Context, p *flows.Preview, o operating) error {
	if p.Protected != nil {
		return p.Protected
	}
	if o.yes || len(p.Changes) == 0 || p.Undecided() {
		a.announce(p)
		return nil
	}
	if err := o.mayAsk(string(p.Operation())); err != nil {
		return err
	}
	plain.Plan(os.Stderr, p)
	has := func(action provision.Action) bool {
		return slices.ContainsFunc(p.Changes, func(c provision.Change) bool { return c.Action == action })
	}
	question := "What is made in " + plain.Where(p.Target) + " costs money until it is destroyed."
	switch {
	case p.Operation() == state.Destroy:
		question = "This deletes " + p.Resolved.Name + " from " + plain.Where(p.Target) + ", for good."
	case has(provision.Delete):
		question = "This permanently deletes the resources marked - from " + p.Resolved.Name + ", in " + plain.Where(p.Target) + "."
	case !has(provision.Create):
		question = "This changes " + p.Resolved.Name + " in " + plain.Where(p.Target) + ", in place."
	case p.Target.Sandbox:
		question = "The SANDBOX costs nothing."
	}
	return goAhead(ctx, question)
}

// announce prints the plan of an apply that asks no question.
func (a *app) announce(p *flows.Preview) {
	if p.Operation() != state.Apply {
		return
	}
	// A reader that has gone must not end the apply.
	outliveReaders()
	if a.json() {
		plain.Plan(os.Stderr, p)
	} else {
		plain.Plan(os.Stdout, p)
		fmt.Println()
	}
}

// goAhead asks, and fails unless the answer is yes.
func goAhead(ctx context.Context, question string) error {
	yes, err := plain.Confirm(ctx, os.Stdin, os.Stderr, question)
	if err == nil && !yes {
		err = usageError("Nothing was changed.")
	}
	return err
}

// operate carries out a preview, shows its events in the way that suits the output, and sums up.
func (a *app) operate(ctx context.Context, s site, p *flows.Preview, timeout time.Duration) error {
	outliveReaders()
	operation, err := s.Start(p)
	if errors.Is(err, state.ErrUnwritable) {
		// There is no record of this operation, so resume would go on with another, or with none.
		return fmt.Errorf("%w\nNothing was changed. %s\nNext: %s", err, flows.DiskAdvice, commandLine())
	} else if err != nil {
		return err
	}
	live := a.canDraw() && !a.debug
	if live {
		var stop func()
		ctx, stop = untilTerminalCloses(ctx)
		defer stop()
	}
	ctx, detach := context.WithCancelCause(ctx)
	defer detach(nil)
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("still not done after %s, the --timeout", timeout))
		defer cancel()
	}
	events, finished := provision.NewStream(), make(chan flows.Status, 1)
	go func() { finished <- operation.Run(ctx, events) }()
	switch {
	case a.json():
		err = plain.JSON(os.Stdout, events.Events())
	case live:
		err = a.timing(s, p.Resolved.Name).Run(events.Events(), s.Suggest("shiftwiz resume "+p.Resolved.Name), func() { detach(flows.ErrInterrupted) })
	default:
		plain.Lines(os.Stdout, events.Events())
	}
	status := <-finished
	if err != nil {
		// The work went on without the view, and its outcome is what the exit code reports.
		fmt.Fprintln(os.Stderr, "could not show the progress:", err)
	}
	if !a.json() {
		plain.Actions(os.Stdout, status)
	}
	return a.sumUp(s, status)
}

func (a *app) timing(s site, name string) progress.Timing {
	t := progress.Timing{Sent: map[string]time.Time{}}
	if run, err := s.Home.Read(name); err == nil {
		for _, n := range run.LiveNodes() {
			t.Sent[n.ID] = n.Sent
		}
	}
	if options, err := a.sandboxOptions(); err == nil && s.Sandbox {
		t.Pace = options.Speed.Pace
	}
	return t
}

// commandLine is the command that is running, as a shell takes it.
func commandLine() string {
	words := make([]string, len(os.Args))
	for i, word := range os.Args {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

// sumUp gives the run's outcome, whether or not anyone is left to read of it.
func (a *app) sumUp(s site, status flows.Status) error {
	if !a.json() {
		if err := plain.Summary(os.Stdout, status); err != nil {
			fmt.Fprintln(os.Stderr, "could not show the summary:", err)
		}
	}
	plain.Next(os.Stderr, status)
	if !a.json() && status.Phase == state.PhaseReady {
		for _, next := range s.nextSteps(status) {
			fmt.Fprintf(os.Stderr, "%s: %s\n", next.to, next.do)
		}
	}
	return exitFor(status)
}

// settled reports on a run that has nothing left to do, as an operation would have.
func (a *app) settled(s site, status flows.Status) error {
	if a.json() {
		if err := json.NewEncoder(os.Stdout).Encode(status.Event()); err != nil {
			return err
		}
	}
	return a.sumUp(s, status)
}

// passed is nil if the preflight of a run that is under way lets it go on.
func passed(s site, p *flows.Preview, again string) error {
	plain.Warnings(os.Stderr, p)
	rejection := p.Rejection()
	switch {
	case rejection == nil:
		return nil
	case rejection.SignIn:
		fmt.Fprintf(os.Stderr, "%v\nNext: %s\n", rejection, s.Suggest(again))
		return exitWaiting
	default:
		return rejection
	}
}
