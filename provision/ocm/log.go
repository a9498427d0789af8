package ocm

import (
	"context"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// logLines gives the whole lines past those seen. A log that has not begun has none.
func logLines(ctx context.Context, log *cmv1.LogClient, seen int) ([]string, error) {
	reply, err := log.Get().Offset(seen).SendContext(ctx)
	lines := strings.Split(reply.Body().Content(), "\n")
	return lines[:len(lines)-1], unlessMissing(err)
}

// LogPlace is how far a cluster's log has been read. The zero LogPlace is its start.
type LogPlace struct {
	// Uninstall says which of the two logs it is in.
	Uninstall bool
	// Ended says that no more will come.
	Ended bool
	seen  int
}

// Log reads on in a cluster's install log, or in its uninstall log once that has begun. The lines are not redacted.
func (c *Client) Log(ctx context.Context, cluster string, from LogPlace) ([]string, LogPlace, error) {
	// The state is read first, so that no line can come after an end.
	reply, err := c.cluster(cluster).Get().SendContext(ctx)
	if provision.Is(err, provision.Missing) && from.Uninstall {
		return nil, LogPlace{Uninstall: true, Ended: true}, nil
	} else if err != nil {
		return nil, from, err
	}
	next, log := from, c.cluster(cluster).Logs().Install()
	switch reply.Body().State() {
	case cmv1.ClusterStateUninstalling:
		if log = c.cluster(cluster).Logs().Uninstall(); !from.Uninstall {
			next = LogPlace{Uninstall: true}
		}
	case cmv1.ClusterStateWaiting, cmv1.ClusterStateValidating, cmv1.ClusterStatePending, cmv1.ClusterStateInstalling:
	default:
		if next.Ended = true; from.Uninstall {
			log = c.cluster(cluster).Logs().Uninstall()
		}
	}
	lines, err := logLines(ctx, log, next.seen)
	if err != nil {
		return nil, from, err
	}
	next.seen += len(lines)
	return lines, next, nil
}
