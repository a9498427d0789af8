package aws

import (
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// Only Service Quotas throttles with a 429.
var (
	queryErrorCodes = map[wire.Failure]wire.ErrorCode{
		wire.Throttled:   {Status: http.StatusBadRequest, Code: "Throttling"},
		wire.Unavailable: {Status: http.StatusInternalServerError, Code: "ServiceFailure"},
		wire.Denied:      {Status: http.StatusForbidden, Code: "AccessDenied"},
		wire.Expired:     {Status: http.StatusForbidden, Code: "ExpiredToken"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "ValidationError"},
	}
	ec2ErrorCodes = map[wire.Failure]wire.ErrorCode{
		wire.Throttled:   {Status: http.StatusServiceUnavailable, Code: "RequestLimitExceeded"},
		wire.Unavailable: {Status: http.StatusInternalServerError, Code: "InternalError"},
		wire.Denied:      {Status: http.StatusForbidden, Code: "UnauthorizedOperation"},
		wire.Expired:     {Status: http.StatusBadRequest, Code: "RequestExpired"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "InvalidParameterValue"},
	}
	s3ErrorCodes = map[wire.Failure]wire.ErrorCode{
		wire.Throttled:   {Status: http.StatusServiceUnavailable, Code: "SlowDown"},
		wire.Unavailable: {Status: http.StatusInternalServerError, Code: "InternalError"},
		wire.Denied:      {Status: http.StatusForbidden, Code: "AccessDenied"},
		wire.Expired:     {Status: http.StatusBadRequest, Code: "ExpiredToken"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "InvalidArgument"},
	}
	jsonErrorCodes = map[wire.Failure]wire.ErrorCode{
		wire.Throttled:   {Status: http.StatusBadRequest, Code: "ThrottlingException"},
		wire.Unavailable: {Status: http.StatusInternalServerError, Code: "InternalFailure"},
		wire.Denied:      {Status: http.StatusBadRequest, Code: "AccessDeniedException"},
		wire.Expired:     {Status: http.StatusBadRequest, Code: "ExpiredTokenException"},
		wire.Invalid:     {Status: http.StatusBadRequest, Code: "ValidationException"},
	}
)

// Refuse returns the service's own error reply for a kind of failure.
func (q *Request) Refuse(failure wire.Failure, message string) wire.Reply {
	return q.Fail(q.failure(failure, message))
}

func (q *Request) failure(failure wire.Failure, message string) error {
	refusal := jsonErrorCodes[failure]
	switch q.Service {
	case "iam", "sts":
		refusal = queryErrorCodes[failure]
	case "ec2":
		refusal = ec2ErrorCodes[failure]
	case "s3":
		refusal = s3ErrorCodes[failure]
	case "servicequotas":
		if failure == wire.Throttled {
			refusal = wire.ErrorCode{Status: http.StatusTooManyRequests, Code: "TooManyRequestsException"}
		}
	}
	return &fault{refusal.Status, refusal.Code, message}
}
