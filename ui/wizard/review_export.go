package wizard

import "github.com/shiftwiz/shiftwiz/ui/theme"

// exportable needs only answers that are sound. The name of a live run is not, so no export can make that run's twin.
func (r *review) exportable() bool {
	return r.m.options.Render != nil && !r.iv.Loading() && len(r.iv.Problems()) == 0
}

func (r *review) export() {
	// Saving looks at the name afresh: another process may have taken it meanwhile.
	if r.m.save(true); r.exportable() {
		r.m.exporter.open(r)
	} else if len(r.problems()) > 0 {
		r.focus = problemID(0)
	}
}

// signIn leaves the export-only mode, unless the wizard was started in it.
func (r *review) signIn() {
	if !r.m.options.ExportOnly {
		r.iv.SetOffline(false)
		r.iv.Retry()
		r.m.showReview()
	}
}

func (r *review) offlineConfirmation(width int) []string {
	if !r.exportable() {
		return theme.Hang("", "Nothing can be exported until the problems are mended.", theme.Muted, width)
	}
	return append(theme.Hang("", "Without credentials nothing can be created.", theme.Muted, width),
		theme.Focus.Render(theme.Cut("Press enter to export "+r.iv.Spec().Name, width)))
}

func (r *review) offlineHints() []hint {
	hints := []hint{{keys.up, "change an answer"}, {keys.back, "back"}}
	if r.exportable() {
		hints = append([]hint{{keys.enter, "export"}}, hints...)
	}
	if !r.m.options.ExportOnly {
		hints = append(hints, hint{keys.retry, "sign in"})
	}
	return hints
}
