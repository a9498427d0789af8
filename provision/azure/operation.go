package azure

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision"
)

// operation is the status of a write that Azure completes in the background.
type operation struct {
	Status string
	Error  serviceError
}

func (o operation) failed() bool { return o.Status == "Failed" || o.Status == "Canceled" }

// operationURL returns the URL to follow after a write. The SDK's poller would not outlive the process.
func operationURL(reply *http.Response) string { return reply.Header.Get("Azure-AsyncOperation") }

func readOperation(ctx context.Context, c *Client, link string) (operation, error) {
	return get[operation](ctx, apiURL{c.arm, link})
}

// withWriteResult adds the result of the run's last write to an observation.
func (c *Client) withWriteResult(ctx context.Context, op resourceOp, seen resourceSeen, err error) (resourceSeen, error) {
	link := val(op.Known).Write
	if op.Removing || seen.Status != provision.Ready {
		seen.Out.Write = link
	}
	absent := provision.Is(err, provision.Missing) || err == nil && seen.Status == provision.Absent
	switch {
	case op.Removing:
		if op.Acted && provision.Is(err, provision.Lagging) {
			if reason := whyFailed(ctx, c, link); reason != "" {
				return seen, errors.New("its deletion failed: " + reason)
			}
		}
	case absent && op.Created:
		if reason := whyFailed(ctx, c, link); reason != "" {
			return seen, errors.New("its creation failed: " + reason)
		}
	case err == nil && seen.Status == provision.Failed && seen.Owner != provision.Other && !op.Adopting:
		// Writing a network resource again, unchanged, is how Azure's troubleshooting guide clears the state.
		reason := cmp.Or(whyFailed(ctx, c, link), "the activity log has the reason")
		return seen, &provision.Refusal{Reason: "is in the state Failed: " + reason,
			Fix: "fix the cause, and have Azure try again with `az resource update --ids '" + seen.CloudID + "'`"}
	}
	return seen, err
}

// whyFailed returns "" unless the operation can be read and has failed. Azure keeps operations only for a while.
func whyFailed(ctx context.Context, c *Client, link string) string {
	if link == "" {
		return ""
	}
	operation, err := readOperation(ctx, c, link)
	if err != nil || !operation.failed() {
		return ""
	}
	if operation.Error.Code == "" {
		return "the operation ended as " + operation.Status
	}
	return operation.Error.text(c.secrets)
}
