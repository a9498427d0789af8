package azure

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// unregistered stands for the several codes that say that a subscription lacks a provider.
const unregistered = "MissingSubscriptionRegistration"

// RegisterAgain is how to get back the resource provider's own service principal.
const RegisterAgain = "register the provider again: az provider register --namespace " + AROProvider + " --wait"

// serviceError is how ARM, its providers and Graph say what went wrong.
type serviceError struct {
	Code, Message, Target string
	Details               []serviceError
}

// text quotes each message before it trims it, which could cut a secret.
func (e serviceError) text(secrets *provision.Redactor) string {
	text := strings.TrimSuffix(e.Code+": "+secrets.Quote(e.Message), ".")
	if e.Target != "" && !secrets.Withholding() {
		text += " (" + secrets.Redact(e.Target) + ")"
	}
	for _, detail := range e.Details {
		text += "; " + detail.text(secrets)
	}
	return text
}

func (e serviceError) mentions(phrase string) bool {
	return strings.Contains(strings.ToLower(e.Message), phrase)
}

// classify is nil for a good reply.
func (g guard) classify(request *http.Request, response *http.Response, err error) *provision.Fault {
	if fault, ok := errors.AsType[*provision.Fault](err); ok {
		return fault
	}
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			// Its URL may have kilobytes of signed parameters.
			err = failed.Err
		}
		return &provision.Fault{Class: provision.Transient, Message: fmt.Sprintf("no reply from %s: %v", g.service, err)}
	}
	text, _ := runtime.Payload(response)
	status, reading := response.StatusCode, request.Method == http.MethodGet
	if status < http.StatusMultipleChoices && (json.Valid(text) || len(text) == 0 && !reading) {
		return nil
	}
	fault := provision.Unreadable(g.service, response)
	// Azure DNS leaves out the envelope.
	var reply struct {
		serviceError
		Error *serviceError
	}
	_ = json.Unmarshal(text, &reply)
	e := *cmp.Or(reply.Error, &reply.serviceError)
	if e.Code == "" {
		return fault
	}
	fault.Code, fault.Message, fault.Said = e.Code, e.text(g.secrets), state.NewSecret(e.Message)
	if id := cmp.Or(response.Header.Get("X-Ms-Request-Id"), response.Header.Get("Request-Id")); id != "" {
		fault.Message += " (request " + id + ")"
	}
	switch {
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
	case status == http.StatusUnauthorized && claimsChallenge.MatchString(response.Header.Get("WWW-Authenticate")):
		claims := claimsChallenge.FindStringSubmatch(response.Header.Get("WWW-Authenticate"))[1]
		fault.Class, fault.Message = provision.SignIn, fault.Message+"; "+needsMFA("az login --claims-challenge "+claims)
	case status == http.StatusUnauthorized:
		fault.Class, fault.Message = provision.SignIn, fault.Message+g.howToSignIn()
	case e.Code == unregistered, e.Code == "SubscriptionNotRegistered", e.Code == "ResourceProviderNotRegistered", e.Code == "SubscriptionHasNoUsages",
		e.Code == "InvalidSubscriptionState" && e.mentions("unregistered"):
		if fault.Class, fault.Code = provision.Lagging, unregistered; reading {
			fault.Class = provision.Missing
		}
	default:
		fault.Class = refusal(status, e)
	}
	return fault
}

func refusal(status int, e serviceError) provision.Class {
	among := func(codes ...string) bool { return slices.Contains(codes, e.Code) }
	switch {
	// A subscription that we can see no more, or a call that ARM does not know, is no proof that a resource is gone.
	case status == http.StatusNotFound && !among("SubscriptionNotFound", "InvalidResourceType", "InvalidResourceNamespace", "NoRegisteredProviderFound"):
		return provision.Missing
	case status == http.StatusPreconditionFailed,
		among("RoleAssignmentExists", "Request_MultipleObjectsWithSameKeyValue", "RequestNotAllowed"),
		status == http.StatusBadRequest && e.mentions("same value for property uniquename"):
		return provision.Conflict
	// Azure DNS has this code for a CNAME of the same name too, which does not pass.
	case e.Code == "Conflict" && e.mentions("another operation is pending"):
		return provision.Lagging
	case strings.HasPrefix(e.Code, "InUse"), among("AnotherOperationInProgress", "RetryableError", "ReferencedResourceNotProvisioned",
		"PrincipalNotFound", "Directory_ConcurrencyViolation"):
		return provision.Lagging
	// Graph has two more ways to say that it has not heard of a new application yet.
	case e.Code == "Authorization_RequestDenied" && e.mentions("local tenant"), status == http.StatusBadRequest && e.mentions("appid") && e.mentions("valid"):
		return provision.Lagging
	default:
		return provision.Permanent
	}
}
