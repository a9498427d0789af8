package wizard

import (
	"errors"

	"github.com/shiftwiz/shiftwiz/flows/export"
	lines "github.com/shiftwiz/shiftwiz/ui/plain"
)

// render gives a bundle to save. If that would weaken the cluster, it lists the settings and asks first.
func (s *spoken) render(subject export.Subject, format export.Format, note string) (export.Bundle, error) {
	bundle, err := s.bundle(subject, format, note)
	if err != nil || len(bundle.Weakens) == 0 {
		return bundle, err
	}
	for _, w := range bundle.Weakens {
		s.say("Warning: %s: %s", w.Key, w.Reason)
	}
	bundle.Partial, err = lines.Confirm(s.ctx, s.console.In, s.console.Out, "This export drops or weakens those security settings. Save it anyway?")
	if err == nil && !bundle.Partial {
		err = errors.New("the export was not confirmed, so nothing was saved")
	}
	return bundle, err
}
