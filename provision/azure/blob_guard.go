package azure

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	blobService = "Azure Blob Storage"
	// blobsInFlight lets the journals of 100 runs be read in two round trips.
	blobsInFlight = 64

	blobNotFound      = "BlobNotFound"
	containerNotFound = "ContainerNotFound"
	missingDataRole   = "AuthorizationPermissionMismatch"
	// unresolvedAccount is not a code of the service. An account that does not exist has no DNS record, so nothing answers.
	unresolvedAccount = "UnresolvedAccount"
)

// blobGuard is the guard of the Blob service, which replies in XML. It never shares a reply, because state must be read afresh.
type blobGuard struct {
	*Client
	at   state.Location
	host string
	// Uploads have their own limiter, so that a lease's renewal never waits behind a burst of reads or deletes.
	uploads, others *provision.Limiter
	// answered is set once the account has replied.
	answered atomic.Bool
}

func newBlobGuard(c *Client, at state.Location, log *slog.Logger) *blobGuard {
	limiter := func() *provision.Limiter {
		return provision.NewWideLimiter(blobService, blobsInFlight, log).WithRedactor(c.secrets)
	}
	return &blobGuard{Client: c, at: at, host: at.Account + "." + c.blobDomain, uploads: limiter(), others: limiter()}
}

func (g *blobGuard) Do(request *policy.Request) (response *http.Response, err error) {
	raw, limiter := request.Raw(), g.others
	if raw.Method == http.MethodPut {
		limiter = g.uploads
	}
	err = limiter.Pass(raw.Context(), raw.Method+" "+raw.URL.Path, func(ctx context.Context) error {
		if response, err = request.WithContext(ctx).Next(); err != nil { //nolint:bodyclose // Payload closes it.
			return g.unanswered(err)
		}
		// The pipeline would leave a download to be read later, when the deadline's context has ended.
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(response.Body, state.MaxObjectSize+1), response.Body}
		text, err := runtime.Payload(response)
		if err != nil {
			return g.unanswered(err)
		}
		return g.classify(raw, response, text)
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (g *blobGuard) unanswered(err error) error {
	if fault, ok := errors.AsType[*provision.Fault](err); ok {
		return fault
	}
	// Some resolvers also report a lost network as "no such host", so that counts only for an account that has never answered.
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound && lookup.Name == g.host && !g.answered.Load() {
		return &provision.Fault{Class: provision.Missing, Code: unresolvedAccount,
			Message: fmt.Sprintf("storage account %s was not found, because the name %s does not resolve", g.at.Account, g.host)}
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return &provision.Fault{Class: provision.Transient, Message: fmt.Sprintf("no reply from %s: %v", g.host, err)}
}

// classify returns nil for a successful reply.
func (g *blobGuard) classify(request *http.Request, response *http.Response, text []byte) error {
	status, id := response.StatusCode, response.Header.Get("X-Ms-Request-Id")
	fault := provision.Unreadable(blobService, response)
	if id == "" {
		return fault
	}
	g.answered.Store(true)
	if status < http.StatusMultipleChoices {
		return nil
	}
	var e struct{ Code, Message string }
	_ = xml.Unmarshal(text, &e) // The header has the code too.
	if fault.Code = cmp.Or(response.Header.Get("X-Ms-Error-Code"), e.Code); fault.Code == "" {
		return fault
	}
	fault.Message = fault.Code
	// An upload may be a secret, which the service's text could quote.
	if reason, _, _ := strings.Cut(g.secrets.Quote(e.Message), "\nRequestId:"); reason != "" && request.ContentLength == 0 {
		fault.Message += ": " + strings.TrimSuffix(reason, ".")
	}
	fault.Message += " (request " + id + ")"
	switch {
	case fault.Code == "ServerBusy":
		fault.Class = provision.Throttled
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
	case fault.Code == blobNotFound:
		fault.Class = provision.Missing
	case fault.Code == containerNotFound:
		fault.Class = provision.Missing
		fault.Message = fmt.Sprintf("storage account %s has no container %s", g.at.Account, g.at.Bucket)
	case fault.Code == "ContainerBeingDeleted":
		fault.Class = provision.Lagging
	case status == http.StatusUnauthorized, fault.Code == "AuthenticationFailed":
		fault.Class = provision.SignIn
		fault.Message += "; check that storage account " + g.at.Account + " is in your tenant, since all of Azure shares these names" +
			g.howToSignIn()
	default:
		fault.Class, fault.Message = provision.Permanent, fault.Message+g.advice(request, fault.Code)
	}
	return fault
}

// advice returns text to append to a refusal, or "".
func (g *blobGuard) advice(request *http.Request, code string) string {
	where := fmt.Sprintf("container %s of storage account %s", g.at.Bucket, g.at.Account)
	switch {
	case code == missingDataRole && request.URL.Query().Has("versionid"):
		return "; deleting old versions needs the role Storage Blob Data Owner on " + where
	case code == missingDataRole:
		return "; ask for the role Storage Blob Data Contributor on " + where + ", or for Storage Blob Data Owner, which a destroy " +
			"needs to delete old versions of secrets; a new role can take 10 minutes to take effect"
	case code == "AuthorizationFailure":
		return "; the network rules of storage account " + g.at.Account + " may not allow this machine's address"
	default:
		return ""
	}
}

func hasAnyCode(err error, codes ...string) bool {
	return slices.ContainsFunc(codes, func(code string) bool { return provision.HasCode(err, code) })
}

// storageError is a Fault, and the error of package state that says what the Fault means.
type storageError struct{ fault, sentinel error }

func (e storageError) Error() string { return e.fault.Error() }

func (e storageError) Unwrap() []error { return []error{e.fault, e.sentinel} }

// withSentinel marks a Fault that a retry does not fix, and returns any other error unchanged.
func withSentinel(err error) error {
	_, marked := errors.AsType[storageError](err)
	switch {
	case marked:
		return err
	case hasAnyCode(err, containerNotFound, unresolvedAccount):
		return storageError{err, state.ErrNoStorage}
	case isFinal(err):
		return storageError{err, state.ErrStorageRefused}
	default:
		return err
	}
}

// isFinal reports whether err is a service's definite refusal.
func isFinal(err error) bool {
	fault, ok := errors.AsType[*provision.Fault](err)
	return ok && !slices.Contains([]provision.Class{provision.Transient, provision.Throttled, provision.Lagging}, fault.Class)
}
