package ocm

import (
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// errorCodes has the codes of the sign-in service. OCM's own codes are derived from the status.
var errorCodes = map[wire.Failure]wire.ErrorCode{
	wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "temporarily_unavailable"},
	wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "server_error"},
	wire.Denied:      {Status: http.StatusForbidden, Code: "unauthorized_client"},
	wire.Expired:     {Status: http.StatusUnauthorized, Code: "invalid_grant"},
	wire.Invalid:     {Status: http.StatusBadRequest, Code: "invalid_request"},
}

// Refuse returns the service's own error reply for a kind of failure.
func (q *Request) Refuse(failure wire.Failure, message string) wire.Reply {
	refusal := errorCodes[failure]
	if q.Service != "sso" {
		return q.Fail(&fault{refusal.Status, message})
	}
	if failure == wire.Expired {
		refusal.Status = http.StatusBadRequest
	}
	return tokenError(refusal.Status, refusal.Code, message)
}
