package rosa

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
// If every is above 0, it looks for more so often, until the log ends.
func (p *Product) Log(ctx context.Context, home state.Home, run *state.Run, every time.Duration, show func(line string) error) error {
	_, resolved, err := flows.StoredSpecs(run)
	if err != nil {
		return err
	}
	services, err := p.open()
	if err != nil {
		return err
	}
	gateway, client := services.ocmIn(resolved.Region)
	if gateway.URL != run.Target.OCMURL {
		return &flows.Conflict{Reason: fmt.Sprintf("%s was made at %s, not %s; sign in there", run.Name, run.Target.OCMURL, gateway.URL)}
	}
	concealFiles(client, home, resolved)
	for place := (ocm.LogPlace{}); ; {
		lines, err := provision.Read(ctx, func(ctx context.Context) (lines []string, err error) {
			lines, place, err = client.Log(ctx, run.Nodes[clusterNode(run.Name)].CloudID, place)
			return lines, err
		})
		if err != nil {
			return fmt.Errorf("read the log of %s: %w", run.Name, err)
		}
		for _, line := range lines {
			if err := show(provision.Printable(line)); err != nil {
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
