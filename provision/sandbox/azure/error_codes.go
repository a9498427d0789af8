package azure

import (
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var errorCodes = map[string]map[wire.Failure]wire.ErrorCode{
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
	vaultService: vaultErrorCodes,
	loginService: {
		wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "temporarily_unavailable"},
		wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "temporarily_unavailable"},
		wire.Denied:      {Status: http.StatusBadRequest, Code: "unauthorized_client"},
		wire.Expired:     {Status: http.StatusUnauthorized, Code: "invalid_client"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "invalid_request"},
	},
}

// loginNumbers are the prefixes of the sign-in service's error descriptions.
var loginNumbers = map[wire.Failure]string{wire.Denied: "AADSTS700016: ", wire.Expired: expiredSecret + ": ",
	wire.Invalid: "AADSTS900144: "}

// Refuse returns the service's own error reply for a kind of failure.
func (q *Request) Refuse(failure wire.Failure, message string) wire.Reply {
	if q.Service == loginService {
		message = loginNumbers[failure] + message
	}
	refusal := errorCodes[q.Service][failure]
	return q.Fail(&fault{status: refusal.Status, Code: refusal.Code, Message: message})
}
