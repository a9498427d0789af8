package azure

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	aro "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/redhatopenshift/armredhatopenshift"

	"github.com/shiftwiz/shiftwiz/provision"
)

// operation is the status of a write that Azure completes in the background.
type operation struct {
	Status string
	Error  serviceError
}

func (o operation) failed() bool { return o.Status == "Failed" || o.Status == "Canceled" }

func readOperation(ctx context.Context, c *Client, link string) (operation, error) {
	return call[operation](ctx, c.arm, http.MethodGet, link)
}

// begun is the reply to a write.
type begun struct {
	// operation is the URL to follow. The SDK's poller would not outlive the process.
	operation string
	status    int
	cluster   aro.OpenShiftCluster
}

func begin(ctx context.Context, write func(context.Context) error) (begun, error) {
	var response *http.Response
	if err := write(policy.WithCaptureResponse(ctx, &response)); err != nil {
		return begun{}, err
	}
	reply := begun{operation: response.Header.Get("Azure-AsyncOperation"), status: response.StatusCode}
	_ = runtime.UnmarshalAsJSON(response, &reply.cluster) // The write was accepted, and a later read has all that the body does.
	return reply, nil
}

// LastWrite is part of a network resource's output. Azure says why a write failed only at the URL in the write's reply.
type LastWrite struct {
	// Write is that URL, until the write is seen to have succeeded.
	Write string `json:"write,omitzero"`
}

func (w *LastWrite) lastWrite() *LastWrite { return w }

// withLastWrite is a pointer to an output that has a LastWrite.
type withLastWrite[Out any] interface {
	*Out
	lastWrite() *LastWrite
}

// These types are for a resource that has no other output.
type (
	childOp   = provision.Op[LastWrite]
	childSeen = provision.Observation[LastWrite]
)

// beginCreate sends a PUT that Azure completes in the background.
func beginCreate[Out any, P withLastWrite[Out]](ctx context.Context, id ID, put func(context.Context) error,
) (provision.Observation[Out], error) {
	seen := provision.Observation[Out]{Status: provision.Busy, CloudID: id.Key(), Detail: "creating"}
	reply, err := begin(ctx, put)
	P(&seen.Out).lastWrite().Write = reply.operation
	return seen, err
}

// beginChange sends an update or a delete, and records the URL of its operation in the journal.
func beginChange[Out any, P withLastWrite[Out]](ctx context.Context, op provision.Op[Out], write func(context.Context) error) error {
	reply, err := begin(ctx, write)
	if err != nil {
		return err
	}
	out := *op.Known
	P(&out).lastWrite().Write = reply.operation
	return op.Remember(out)
}

// withWriteResult adds the result of the run's last write to an observation.
func withWriteResult[Out any, P withLastWrite[Out]](ctx context.Context, c *Client, op provision.Op[Out],
	seen provision.Observation[Out], err error,
) (provision.Observation[Out], error) {
	link := P(cmp.Or(op.Known, new(Out))).lastWrite().Write
	if op.Removing || seen.Status != provision.Ready {
		P(&seen.Out).lastWrite().Write = link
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
