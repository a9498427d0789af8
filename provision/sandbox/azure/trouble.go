package azure

import (
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var troubles = map[string]map[wire.Trouble]wire.Refusal{
	armService: {
		wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "TooManyRequests"},
		wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "ServiceUnavailable"},
		wire.Denied:      {Status: http.StatusForbidden, Code: "AuthorizationFailed"},
		wire.Expired:     {Status: http.StatusUnauthorized, Code: "ExpiredAuthenticationToken"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "InvalidRequestContent"},
	},
	graphService: {
		wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "TooManyRequests"},
		wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "ServiceUnavailable"},
		wire.Denied:      {Status: http.StatusForbidden, Code: "Authorization_RequestDenied"},
		wire.Expired:     {Status: http.StatusUnauthorized, Code: "InvalidAuthenticationToken"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: graphBadRequest},
	},
	loginService: {
		wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "temporarily_unavailable"},
		wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "temporarily_unavailable"},
		wire.Denied:      {Status: http.StatusBadRequest, Code: "unauthorized_client"},
		wire.Expired:     {Status: http.StatusUnauthorized, Code: "invalid_client"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "invalid_request"},
	},
}

// loginNumbers begin the sign-in service's descriptions.
var loginNumbers = map[wire.Trouble]string{wire.Denied: "AADSTS700016: ", wire.Expired: expiredSecret + ": ", wire.Invalid: "AADSTS900144: "}

// Refuse answers with a trouble, in the service's own terms.
func (q *Request) Refuse(trouble wire.Trouble, message string) wire.Reply {
	if q.Service == loginService {
		message = loginNumbers[trouble] + message
	}
	refusal := troubles[q.Service][trouble]
	return q.Fail(&fault{status: refusal.Status, Code: refusal.Code, Message: message})
}
