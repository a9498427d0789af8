package ocm

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

func (t *transport) signInFault(reason string) *provision.Fault {
	return &provision.Fault{Class: provision.SignIn, Message: reason + "; " + t.howToSignIn}
}

// signInErrors are the phrases by which the token service and the SDK reject credentials.
var signInErrors = []string{"invalid_grant", "invalid_client", "unauthorized_client", "invalid_request", "invalid_scope", "access_denied",
	"unavailable or expired"}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// classify returns nil for a successful reply. It redacts the service's reason before trimming it, because trimming could cut a secret.
func (t *transport) classify(response *http.Response, body []byte, err error) *provision.Fault {
	quote := t.vault.Quote
	if response == nil {
		// The SDK only reports the token service's error as text.
		reason := strings.TrimPrefix(err.Error(), "can't get access token: ")
		if mentions(reason, signInErrors...) {
			return t.signInFault("OCM refused the credentials: " + quote(reason))
		}
		if _, lost := errors.AsType[net.Error](err); !lost {
			return &provision.Fault{Class: provision.Transient, Message: "no reply from OCM: " + quote(err.Error())}
		}
		return &provision.Fault{Class: provision.Transient, Message: "no reply from OCM: " + err.Error()}
	}
	status := response.StatusCode
	if err == nil && (status == http.StatusNoContent || status < http.StatusMultipleChoices && json.Valid(body)) {
		return nil
	}
	var reply struct {
		Code, Reason string
		Operation    string `json:"operation_id"`
	}
	fault := provision.Unreadable("OCM", response)
	if json.Unmarshal(body, &reply) != nil || reply.Code == "" && reply.Reason == "" {
		return fault
	}
	fault.Code, fault.Message = reply.Code, reply.Code+": "+strings.TrimSuffix(quote(reply.Reason), ".")
	fault.ServiceText = state.NewSecret(reply.Reason)
	if id := cmp.Or(reply.Operation, response.Header.Get("X-Operation-Id")); id != "" {
		fault.Message += " (operation " + id + ")"
	}
	switch {
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
	case status == http.StatusNotFound:
		fault.Class = provision.Missing
	case status == http.StatusUnauthorized:
		fault.Class, fault.Message = provision.Permanent, fault.Message+"; "+t.howToSignIn
	case status == http.StatusConflict, mentions(reply.Reason, "duplicate", "already exists"):
		fault.Class = provision.Conflict
	case status == http.StatusBadRequest && mentions(reply.Reason, "assume role", "accessdenied", "invalidclienttokenid", "security token"),
		status == http.StatusForbidden && mentions(reply.Reason, "no ocm role"),
		mentions(reply.Reason, "role") && mentions(reply.Reason, "policy", "does not exist", "doesn't exist"):
		// A new role, policy or access key takes a few seconds to propagate from IAM to the rest of AWS.
		fault.Class = provision.Lagging
	default:
		fault.Class = provision.Permanent
	}
	return fault
}

// unlessMissing treats "not found" as success.
func unlessMissing(err error) error {
	if provision.Is(err, provision.Missing) {
		return nil
	}
	return err
}
