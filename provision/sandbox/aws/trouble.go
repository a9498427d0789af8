package aws

import (
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// Only Service Quotas throttles with a 429.
var (
	queryTroubles = map[wire.Trouble]wire.Refusal{
		wire.Throttled:   {Status: http.StatusBadRequest, Code: "Throttling"},
		wire.Unavailable: {Status: http.StatusInternalServerError, Code: "ServiceFailure"},
		wire.Denied:      {Status: http.StatusForbidden, Code: "AccessDenied"},
		wire.Expired:     {Status: http.StatusForbidden, Code: "ExpiredToken"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "ValidationError"},
	}
	ec2Troubles = map[wire.Trouble]wire.Refusal{
		wire.Throttled:   {Status: http.StatusServiceUnavailable, Code: "RequestLimitExceeded"},
		wire.Unavailable: {Status: http.StatusInternalServerError, Code: "InternalError"},
		wire.Denied:      {Status: http.StatusForbidden, Code: "UnauthorizedOperation"},
		wire.Expired:     {Status: http.StatusBadRequest, Code: "RequestExpired"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "InvalidParameterValue"},
	}
	s3Troubles = map[wire.Trouble]wire.Refusal{
		wire.Throttled:   {Status: http.StatusServiceUnavailable, Code: "SlowDown"},
		wire.Unavailable: {Status: http.StatusInternalServerError, Code: "InternalError"},
		wire.Denied:      {Status: http.StatusForbidden, Code: "AccessDenied"},
		wire.Expired:     {Status: http.StatusBadRequest, Code: "ExpiredToken"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "InvalidArgument"},
	}
	jsonTroubles = map[wire.Trouble]wire.Refusal{
		wire.Throttled:   {Status: http.StatusBadRequest, Code: "ThrottlingException"},
		wire.Unavailable: {Status: http.StatusInternalServerError, Code: "InternalFailure"},
		wire.Denied:      {Status: http.StatusBadRequest, Code: "AccessDeniedException"},
		wire.Expired:     {Status: http.StatusBadRequest, Code: "ExpiredTokenException"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "ValidationException"},
	}
)

// Refuse answers with a trouble, in the service's own terms.
func (q *Request) Refuse(trouble wire.Trouble, message string) wire.Reply {
	refusal := jsonTroubles[trouble]
	switch q.Service {
	case "iam", "sts":
		refusal = queryTroubles[trouble]
	case "ec2":
		refusal = ec2Troubles[trouble]
	case "s3":
		refusal = s3Troubles[trouble]
	case "servicequotas":
		if trouble == wire.Throttled {
			refusal = wire.Refusal{Status: http.StatusTooManyRequests, Code: "TooManyRequestsException"}
		}
	}
	return q.Fail(&fault{refusal.Status, refusal.Code, message})
}
