package aws

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// containsForeign begins the reason why a bucket or a VPC cannot be deleted.
const containsForeign = "contains resources that shiftwiz did not create: "

func signInFault(reason string) *provision.Fault {
	return &provision.Fault{Class: provision.SignIn, Message: reason +
		"; sign in with `aws sso login` or `aws configure`, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"}
}

// rejectProxyReplies checks a reply before the SDK parses it. The SDK would treat a proxy's page as an empty list or a
// successful delete, and any 404 from S3 as "not found". Replies from AWS itself have a request id.
func rejectProxyReplies(stack *middleware.Stack) error {
	step := middleware.DeserializeMiddlewareFunc("rejectProxyReplies", func(ctx context.Context, in middleware.DeserializeInput,
		next middleware.DeserializeHandler,
	) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		reply, replied := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !replied || reply.Header.Get("X-Amzn-Requestid")+reply.Header.Get("X-Amz-Request-Id") != "" {
			return out, metadata, err
		}
		if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html") || reply.Body == http.NoBody {
			err = provision.Unreadable("AWS", reply.Response)
		}
		return out, metadata, err
	})
	return stack.Deserialize.Add(step, middleware.After)
}

func classify(err error, quote func(string) string) error {
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*provision.Fault](err); ok {
		return fault
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return &provision.Fault{Class: provision.Transient, Message: "cannot find " + dns.Name + "; check the network"}
	}
	if lost, ok := errors.AsType[*url.Error](err); ok {
		return &provision.Fault{Class: provision.Transient, Message: "no reply from AWS: " + lost.Err.Error()}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &provision.Fault{Class: provision.Transient, Message: "no reply from AWS: " + context.DeadlineExceeded.Error()}
	}
	reply, replied := errors.AsType[*awshttp.ResponseError](err)
	api, understood := errors.AsType[smithy.APIError](err)
	if !replied || !understood {
		return &provision.Fault{Class: provision.Transient, Message: quote(err.Error())}
	}
	// After a signature error, the remaining lines quote the whole request, including the session token.
	reason, _, _ := strings.Cut(api.ErrorMessage(), "\n")
	message := api.ErrorCode() + ": " + strings.TrimSuffix(quote(reason), ".")
	if id := reply.ServiceRequestID(); id != "" {
		message += " (request " + id + ")"
	}
	class := classOf(api.ErrorCode(), api.ErrorMessage(), reply.HTTPStatusCode())
	if class == provision.SignIn {
		return signInFault("AWS refused the credentials: " + message)
	}
	return &provision.Fault{Class: class, Code: api.ErrorCode(), Message: message, RetryAfter: provision.RetryAfter(reply.Response.Header),
		ServiceText: state.NewSecret(api.ErrorMessage())}
}

func classOf(code, message string, status int) provision.Class {
	says := func(text string) bool { return strings.Contains(strings.ToLower(message), text) }
	switch code {
	case "Throttling", "ThrottlingException", "RequestLimitExceeded", "TooManyRequestsException", "SlowDown":
		return provision.Throttled
	case "ExpiredToken", "ExpiredTokenException", "RequestExpired", "InvalidClientTokenId", "InvalidAccessKeyId",
		"UnrecognizedClientException", "SignatureDoesNotMatch", "InvalidSignatureException":
		return provision.SignIn
	case "EntityAlreadyExists", "BucketAlreadyOwnedByYou", "ResourceExistsException", "RouteAlreadyExists",
		"Resource.AlreadyAssociated", "InvalidSubnet.Conflict":
		return provision.Conflict
	case "IdempotentParameterMismatch":
		return provision.SpentToken
	case "ConcurrentModification", "OperationAborted", "DeleteConflict", "DependencyViolation", "InvalidIPAddress.InUse":
		return provision.Lagging
	case "ResourceNotFoundException", "NotFoundException", "Gateway.NotAttached":
		return provision.Missing
	}
	switch {
	case status == http.StatusTooManyRequests:
		return provision.Throttled
	// UnknownError is the SDK's code for a body that it could not parse, such as a proxy's page.
	case status >= http.StatusInternalServerError, code == "UnknownError":
		return provision.Transient
	case strings.HasPrefix(code, "NoSuch"), strings.HasSuffix(code, "NotFound"):
		return provision.Missing
	case code == "AuthFailure" && says("credentials"):
		return provision.SignIn
	case code == "InvalidInput" && says("has been taken"):
		return provision.Conflict
	// EC2 returns AuthFailure for an address that a deleted NAT gateway has not released yet.
	case code == "AuthFailure", code == "MalformedPolicyDocument" && says("invalid principal"),
		// The route was requested before the gateway's attachment had propagated.
		code == "InvalidParameterValue" && says("different networks"):
		return provision.Lagging
	default:
		return provision.Permanent
	}
}

// unlessMissing treats "not found" as success.
func unlessMissing(err error) error {
	if provision.Is(err, provision.Missing) {
		return nil
	}
	return err
}
