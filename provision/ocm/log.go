package ocm

import (
	"context"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// logLines returns the complete lines after the first seen lines. A log that does not exist yet has no lines.
func logLines(ctx context.Context, log *cmv1.LogClient, seen int) ([]string, error) {
	rest, err := get(ctx, log.Get().Offset(seen))
	lines := strings.Split(rest.Content(), "\n")
	return lines[:len(lines)-1], unlessMissing(err)
}

// LogPosition is a position in a cluster's log. The zero value is the start of the install log.
type LogPosition struct {
	// Uninstall means that the position is in the uninstall log.
	Uninstall bool
	// Ended means that the log will get no more lines.
	Ended bool
	seen  int
}

// Log returns the next lines of a cluster's install log, or of its uninstall log once that has started. The lines are not redacted.
func (c *Client) Log(ctx context.Context, cluster string, from LogPosition) ([]string, LogPosition, error) {
	// Read the state before the log, so that no line is written after the log is reported as ended.
	live, err := get(ctx, c.cluster(cluster).Get())
	if provision.Is(err, provision.Missing) && from.Uninstall {
		return nil, LogPosition{Uninstall: true, Ended: true}, nil
	} else if err != nil {
		return nil, from, err
	}
	next := from
	switch live.State() {
	case cmv1.ClusterStateUninstalling:
		if !from.Uninstall {
			next = LogPosition{Uninstall: true}
		}
	case cmv1.ClusterStateWaiting, cmv1.ClusterStateValidating, cmv1.ClusterStatePending, cmv1.ClusterStateInstalling:
	default:
		next.Ended = true
	}
	log := c.cluster(cluster).Logs().Install()
	if next.Uninstall {
		log = c.cluster(cluster).Logs().Uninstall()
	}
	lines, err := logLines(ctx, log, next.seen)
	if err != nil {
		return nil, from, err
	}
	next.seen += len(lines)
	return lines, next, nil
}
