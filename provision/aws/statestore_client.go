package aws

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// StateStore is a state.ObjectStore in a folder of an S3 bucket. Its errors also wrap a *provision.Fault.
type StateStore struct {
	at       state.Location
	s3       *s3.Client
	redactor *provision.Redactor
	// uploads has only PutObject, so that the renewal of a lease never waits behind a burst of other requests.
	uploads, others *provision.Limiter
	// configured is the region of the first request, and of a new bucket. region is the bucket's own, once S3 has named it.
	configured string
	region     atomic.Pointer[string]
	// lacksKMSKey is set once the bucket is known to have no default KMS key.
	lacksKMSKey atomic.Bool
}

// StateStore returns the storage at a location, and sends no request. The region, or else the configured one, is where Init
// creates the bucket. An existing bucket is found in any region of the same partition.
func (a Access) StateStore(at state.Location, region string, log *slog.Logger) *StateStore {
	// S3 serves thousands of requests a second under one prefix, and a listing of runs reads every journal.
	const inFlight = 64
	client := a.In(region, log)
	limiter := func() *provision.Limiter {
		return provision.NewWideLimiter("s3", inFlight, log).WithRedactor(client.redactor)
	}
	s := &StateStore{at: at, redactor: client.redactor, uploads: limiter(), others: limiter(), configured: client.region}
	s.region.Store(&client.region)
	// This client shares no reads with a plan, and send limits it, so that the deadline covers the reading of a body.
	s.s3 = s3.New(client.s3.Options(), func(o *s3.Options) { o.APIOptions = append(slices.Clone(a.config.APIOptions), rejectProxyReplies) })
	return s
}

type s3Option = func(*s3.Options)

const putObject = "PutObject"

// send makes one request. If S3 refuses it and names another region for the bucket, this and all later requests go there.
// The permissions are those that the request needs.
func (s *StateStore) send(ctx context.Context, limiter *provision.Limiter, name, permissions string,
	request func(context.Context, s3Option) error,
) error {
	err := limiter.Pass(ctx, name, func(ctx context.Context) error {
		region := *s.region.Load()
		in := func(o *s3.Options) { o.Region = region }
		err := request(ctx, in)
		if actual := redirection(err); actual != "" && actual != region {
			s.region.Store(&actual)
			region = actual
			err = request(ctx, in)
		}
		return classify(err, s.quoting(name, err))
	})
	fault, failed := errors.AsType[*provision.Fault](err)
	switch {
	case !failed:
		return err
	case fault.Code == "NoSuchBucket":
		return &storageError{state.ErrNoStorage, "the bucket " + s.at.Bucket + " does not exist", err}
	// After a conflict with a concurrent write, only another attempt shows whether the object has changed.
	case fault.Code == "ConditionalRequestConflict", fault.Code == "RequestTimeout", fault.Code == "KMS.ThrottlingException",
		fault.Class == provision.Lagging:
		fault.Class = provision.Transient
	case fault.Code == "NotImplemented":
		fault.Class = provision.Permanent
	case fault.Code == "AccessDenied":
		fault.Message += "; this needs " + permissions
	}
	switch {
	case fault.Code == "PreconditionFailed":
	case fault.Class == provision.Permanent, fault.Class == provision.SignIn:
		return &storageError{state.ErrStorageRefused, err.Error(), err}
	// A bare 404 may come from a proxy.
	case fault.Class == provision.Missing && !strings.HasPrefix(fault.Code, "NoSuch") && fault.Code != noEncryption:
		fault.Class = provision.Transient
	}
	return err
}

// call is send for an operation whose whole reply is its output.
func call[In, Out any](ctx context.Context, s *StateStore, name, permissions string,
	operation func(context.Context, *In, ...s3Option) (*Out, error), input *In,
) (out *Out, err error) {
	err = s.send(ctx, s.others, name, permissions, func(ctx context.Context, in s3Option) (err error) {
		out, err = operation(ctx, input, in)
		return err
	})
	return out, err
}

// redirection returns the region that a refusal names. S3 answers 301, or 400 if the signature or an opt-in region is the cause.
func redirection(err error) string {
	reply, replied := errors.AsType[*awshttp.ResponseError](err)
	if !replied || reply.Response == nil || reply.HTTPStatusCode() < 300 || reply.HTTPStatusCode() > 400 {
		return ""
	}
	return reply.Response.Header.Get("X-Amz-Bucket-Region")
}

// quoting withholds what S3 says about an upload, which may be a secret, unless that is about permissions or the KMS key.
func (s *StateStore) quoting(operation string, err error) func(string) string {
	api, understood := errors.AsType[smithy.APIError](err)
	if operation != putObject || !understood || api.ErrorCode() == "AccessDenied" || strings.HasPrefix(api.ErrorCode(), "KMS.") {
		return s.redactor.Quote
	}
	return func(string) string { return "S3 did not accept the upload" }
}

func incompleteReply() error {
	return &provision.Fault{Class: provision.Transient, Message: "the reply from S3's address is incomplete; a proxy may have changed it"}
}

// storageError is one of the errors of package state, with a message that names the storage.
type storageError struct {
	kind    error
	message string
	cause   error
}

func (e *storageError) Error() string { return provision.Printable(e.message) }

func (e *storageError) Is(target error) bool { return target == e.kind }

func (e *storageError) Unwrap() error { return e.cause }
