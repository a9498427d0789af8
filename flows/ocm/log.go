package ocm

import (
	"context"
	"fmt"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Log shows each line of a run's install log, or of its uninstall log once that has begun.
// If every is above 0, it looks for more so often, until the log ends. A log that is withheld is one line that says so.
func (p *Product) Log(ctx context.Context, home state.Home, run *state.Run, every time.Duration, show func(line string) error) error {
	req, err := flows.StoredRequest(home, run)
	if err != nil {
		return err
	}
	s, err := p.session(req)
	if err != nil {
		return err
	}
	if s.gateway.URL != run.Target.OCMURL {
		return &flows.Conflict{Reason: fmt.Sprintf("%s was made at %s, not %s; sign in there", run.Name, run.Target.OCMURL, s.gateway.URL)}
	}
	for place := (ocm.LogPlace{}); ; {
		lines, err := provision.Read(ctx, func(ctx context.Context) (lines []string, err error) {
			lines, place, err = s.ocm.Log(ctx, run.Nodes[clusterNode(run.Name)].CloudID, place)
			return lines, err
		})
		if err != nil {
			return fmt.Errorf("read the log of %s: %w", run.Name, err)
		}
		for _, line := range lines {
			if err := show(s.known.Quote(provision.Printable(line))); err != nil || line != "" && s.known.Withholding() {
				return err
			}
		}
		if every == 0 || place.Ended {
			return nil
		}
		select {
		case <-time.After(every):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
