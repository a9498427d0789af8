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

// unregistered replaces the several codes that mean that a subscription has not registered a provider.
const unregistered = "MissingSubscriptionRegistration"

// RegisterAgain says how to restore the resource provider's own service principal.
const RegisterAgain = "register the provider again: az provider register --namespace " + AROProvider + " --wait"

// serviceError is how ARM, its providers and Graph say what went wrong.
type serviceError struct {
	Code, Message, Target string
	Details               []serviceError
}

// text redacts each message before trimming it, because trimming could cut a secret.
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

func (e serviceError) is(codes ...string) bool { return slices.Contains(codes, e.Code) }

func (e serviceError) mentions(phrase string) bool {
	return strings.Contains(strings.ToLower(e.Message), phrase)
}

// classify returns nil for a successful reply.
func (g guard) classify(request *http.Request, response *http.Response, err error) error {
	if fault, ok := errors.AsType[*provision.Fault](err); ok {
		return fault
	}
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			// The error's URL may have kilobytes of signed parameters.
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
	// Azure DNS omits the envelope.
	var reply struct {
		serviceError
		Error *serviceError
	}
	_ = json.Unmarshal(text, &reply)
	e := *cmp.Or(reply.Error, &reply.serviceError)
	if e.Code == "" {
		return fault
	}
	fault.Code, fault.Message, fault.ServiceText = e.Code, e.text(g.secrets), state.NewSecret(e.Message)
	if id := cmp.Or(response.Header.Get("X-Ms-Request-Id"), response.Header.Get("Request-Id")); id != "" {
		fault.Message += " (request " + id + ")"
	}
	switch challenge := claimsChallenge.FindStringSubmatch(response.Header.Get("WWW-Authenticate")); {
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
	case status == http.StatusUnauthorized && challenge != nil:
		fault.Class, fault.Message = provision.SignIn, fault.Message+"; "+needsMFA("az login --claims-challenge "+challenge[1])
	case status == http.StatusUnauthorized:
		fault.Class, fault.Message = provision.SignIn, fault.Message+g.howToSignIn()
	case e.is(unregistered, "SubscriptionNotRegistered", "ResourceProviderNotRegistered", "SubscriptionHasNoUsages"),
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
	switch {
	// A subscription that is not visible, or a call that ARM does not know, does not prove that a resource is deleted.
	case status == http.StatusNotFound &&
		!e.is("SubscriptionNotFound", "InvalidResourceType", "InvalidResourceNamespace", "NoRegisteredProviderFound"):
		return provision.Missing
	case status == http.StatusPreconditionFailed,
		e.is("RoleAssignmentExists", "Request_MultipleObjectsWithSameKeyValue", "RequestNotAllowed"),
		status == http.StatusBadRequest && e.mentions("same value for property uniquename"):
		return provision.Conflict
	// Azure DNS also uses this code for a CNAME of the same name, which is not temporary.
	case e.Code == "Conflict" && e.mentions("another operation is pending"):
		return provision.Lagging
	case strings.HasPrefix(e.Code, "InUse"), e.is("AnotherOperationInProgress", "RetryableError", "ReferencedResourceNotProvisioned",
		"PrincipalNotFound", "Directory_ConcurrencyViolation", "StorageAccountOperationInProgress", "StorageAccountIsNotProvisioned"):
		return provision.Lagging
	// Graph has two more ways to say that a new application has not replicated yet.
	case e.Code == "Authorization_RequestDenied" && e.mentions("local tenant"),
		status == http.StatusBadRequest && e.mentions("appid") && e.mentions("valid"):
		return provision.Lagging
	default:
		return provision.Permanent
	}
}
