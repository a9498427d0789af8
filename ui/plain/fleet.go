package plain

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Prefixed returns a writer that starts each line with a run's name. Each write must be of whole lines.
func Prefixed(w io.Writer, name string) io.Writer {
	return prefixed{w, provision.Printable(name) + ": "}
}

type prefixed struct {
	to     io.Writer
	prefix string
}

func (p prefixed) Write(text []byte) (int, error) {
	var all strings.Builder
	for line := range strings.Lines(string(text)) {
		all.WriteString(p.prefix + line)
	}
	_, err := io.WriteString(p.to, all.String())
	return len(text), err
}

// FleetLines is Lines for several runs. Each line starts with its run's name, and each run's end has a line.
func FleetLines(w io.Writer, events <-chan provision.Event, runs []*fleet.Run) {
	outs, second := map[string]*lineWriter{}, time.NewTicker(time.Second)
	defer second.Stop()
	for {
		select {
		case event, open := <-events:
			if !open {
				return
			}
			out := cmp.Or(outs[event.Name], &lineWriter{Writer: Prefixed(w, event.Name)})
			outs[event.Name] = out
			if out.event(event); event.Type == provision.Finished {
				delete(outs, event.Name)
				fmt.Fprintln(out, Outcome(event))
			}
		case now := <-second.C:
			for _, r := range runs {
				if out := outs[r.Name]; out != nil {
					out.report(r.Progress(), now)
				}
			}
		}
	}
}

// Outcome describes a Finished event in one line.
func Outcome(event provision.Event) string {
	text := strings.ReplaceAll(string(event.Phase), "-", " ")
	if event.Next != nil {
		reason, _, _ := strings.Cut(event.Next.Reason, "\n")
		text += ": " + reason
	}
	return text
}

// FleetSummary writes each run's outcome to w and, as for a single run, why it stopped and its next command to messages.
// The runs that need attention come last, where they stay in view. For a run that was not started, again is the command.
func FleetSummary(w, messages io.Writer, f *fleet.Fleet, again string) error {
	var err error
	for _, fine := range []bool{true, false} {
		for _, r := range f.Runs {
			if (r.Succeeded() || r.Spared()) == fine {
				err = cmp.Or(err, runSummary(w, r))
				runNext(prefixed{messages, "  "}, r, again)
			}
		}
	}
	return err
}

func runSummary(w io.Writer, r *fleet.Run) error {
	if r.Status.Phase == "" {
		outcome := "not started"
		if r.Spared() {
			outcome = string(fleet.Spared)
		}
		_, err := fmt.Fprintf(w, "%s: %s\n", provision.Printable(r.Name), outcome)
		return err
	}
	fmt.Fprintln(w, Headline(r.Status))
	if r.Changed {
		Actions(prefixed{w, "  "}, r.Status)
	}
	// The roles of a RoleConfig would bury the other runs. `shiftwiz status` has them.
	status := r.Status
	status.Cluster = nil
	return writeRows(w, details(status, false))
}

func runNext(w io.Writer, r *fleet.Run, again string) {
	switch {
	case r.Err == nil:
		Next(w, r.Status)
	case r.Spared():
		fmt.Fprintln(w, provision.PrintableLines(r.Err.Error()))
	default:
		fmt.Fprintf(w, "%s\nNext: %s\n", provision.PrintableLines(r.Err.Error()), again)
	}
}
