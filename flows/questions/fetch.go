package questions

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
)

// Request is a query that an Interview needs answered.
type Request catalog.Query

// Reply is the outcome of a Request.
type Reply struct {
	catalog.Result
	request Request
	arrived bool
	err     error
}

// Fetch makes the call. It touches no Interview, so it can run concurrently with one.
func (r Request) Fetch(ctx context.Context, lookup catalog.Lookup) Reply {
	result, err := lookup(ctx, catalog.Query(r))
	return Reply{Result: result, request: r, arrived: true, err: err}
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
