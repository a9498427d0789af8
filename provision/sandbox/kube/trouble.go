package kube

import (
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var troubles = map[wire.Trouble]wire.Refusal{
	wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "TooManyRequests"},
	wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "ServiceUnavailable"},
	wire.Denied:      {Status: http.StatusForbidden, Code: "Forbidden"},
	wire.Expired:     {Status: http.StatusUnauthorized, Code: "Unauthorized"},
	wire.Invalid:     {Status: http.StatusBadRequest, Code: "BadRequest"},
}

// Refuse answers with a trouble, in the API's own terms.
func (q *Request) Refuse(trouble wire.Trouble, message string) wire.Reply {
	return q.Fail(refuse(troubles[trouble].Status, troubles[trouble].Code, "%s", message))
}
