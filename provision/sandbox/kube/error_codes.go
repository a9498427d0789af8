package kube

import (
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var errorCodes = map[wire.Failure]wire.ErrorCode{
	wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "TooManyRequests"},
	wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "ServiceUnavailable"},
	wire.Denied:      {Status: http.StatusForbidden, Code: "Forbidden"},
	wire.Expired:     {Status: http.StatusUnauthorized, Code: "Unauthorized"},
	wire.Invalid:     {Status: http.StatusBadRequest, Code: "BadRequest"},
}

// Refuse returns the API's own error reply for a kind of failure.
func (q *Request) Refuse(failure wire.Failure, message string) wire.Reply {
	return q.Fail(refuse(errorCodes[failure].Status, errorCodes[failure].Code, "%s", message))
}
