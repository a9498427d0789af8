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

// FleetSummary writes each run's outcome and next command. The runs that need attention come last, where they stay in view.
// For a run that was not started, again is the command.
func FleetSummary(w io.Writer, f *fleet.Fleet, again string) error {
	var err error
	for _, succeeded := range []bool{true, false} {
		for _, r := range f.Runs {
			if r.Succeeded() == succeeded {
				err = cmp.Or(err, runSummary(w, r, again))
			}
		}
	}
	return err
}

func runSummary(w io.Writer, r *fleet.Run, again string) error {
	indented := prefixed{w, "  "}
	if r.Status.Phase == "" {
		fmt.Fprintf(w, "%s: not started\n", provision.Printable(r.Name))
	} else {
		fmt.Fprintln(w, Headline(r.Status))
		if r.Changed {
			Actions(indented, r.Status)
		}
		// The roles of a RoleConfig would bury the other runs. `shiftwiz status` has them.
		status := r.Status
		status.Cluster = nil
		if err := writeRows(w, details(status, false)); err != nil {
			return err
		}
	}
	if r.Err != nil {
		fmt.Fprintf(indented, "%s\nNext: %s\n", provision.PrintableLines(r.Err.Error()), again)
	} else {
		Next(indented, r.Status)
	}
	return nil
}
