package flows

import (
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// protect stops an operation from changing resources that were exported to another tool, unless it is forced.
func (r *Runner) protect(p *Preview, run *state.Run) error {
	if run.RunID != p.begin.RunID {
		return nil
	}
	format, err := r.Home.Exported(run)
	if p.begin.Forced = format != "" && (r.Force || p.resuming && run.Forced); err != nil || format == "" || p.begin.Forced {
		return err
	}
	// A run may be exported while it lacks its ingress profiles, which the other tool does not take over.
	finishing := p.resuming && !slices.ContainsFunc(p.Changes, func(c provision.Change) bool { return c.Action != provision.Create })
	if len(p.Changes) > 0 && !finishing {
		p.Protected = r.ExportedError(run.Name, format)
	}
	return nil
}

// ExportedError is the refusal to change a run that was exported in the format.
func (r *Runner) ExportedError(name, format string) error {
	return &Conflict{fmt.Sprintf("%s was exported as %s, so another tool may manage its resources now. Nothing was changed.\n"+
		"If shiftwiz still manages them, add --force to the command apply, edit or destroy.\nTo leave them to the other tool, run: %s",
		name, format, r.Suggest("shiftwiz forget "+name))}
}
