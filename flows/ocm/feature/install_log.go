package feature

import (
	"context"
	"fmt"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// InstallLog shows each line of the cluster's install log, or of its uninstall log once that has begun.
// If every is above 0, it polls at that interval until the log ends. A log that cannot be redacted is replaced by one line.
func InstallLog(ctx context.Context, env base.Env, every time.Duration, show func(line string) error) error {
	run := env.Run
	if env.Gateway.URL != run.Target.OCMURL {
		reason := fmt.Sprintf("%s was created at %s, not %s; sign in to %[2]s", run.Name, run.Target.OCMURL, env.Gateway.URL)
		return &flows.Conflict{Reason: reason}
	}
	for position := (ocm.LogPosition{}); ; {
		lines, err := provision.Read(ctx, func(ctx context.Context) (lines []string, err error) {
			lines, position, err = env.OCM.Log(ctx, env.Cluster.Node.CloudID, position)
			return lines, err
		})
		if err != nil {
			return fmt.Errorf("read the log of %s: %w", run.Name, err)
		}
		for _, line := range lines {
			if err := show(env.Known.Quote(provision.Printable(line))); err != nil || line != "" && env.Known.Withholding() {
				return err
			}
		}
		if every == 0 || position.Ended {
			return nil
		}
		select {
		case <-time.After(every):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
