package ocm

import (
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// The codes are those of the sign-in service. OCM's own follow from the status.
var troubles = map[wire.Trouble]wire.Refusal{
	wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "temporarily_unavailable"},
	wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "server_error"},
	wire.Denied:      {Status: http.StatusForbidden, Code: "unauthorized_client"},
	wire.Expired:     {Status: http.StatusUnauthorized, Code: "invalid_grant"},
	wire.Invalid:     {Status: http.StatusBadRequest, Code: "invalid_request"},
}

// Refuse answers with a trouble, in the service's own terms.
func (q *Request) Refuse(trouble wire.Trouble, message string) wire.Reply {
	refusal := troubles[trouble]
	if q.Service != "sso" {
		return q.Fail(&fault{refusal.Status, message})
	}
	if trouble == wire.Expired {
		refusal.Status = http.StatusBadRequest
	}
	return tokenError(refusal.Status, refusal.Code, message)
}
