package kube

import (
	"net/http"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// tap notes what client-go keeps to itself: the token that a request carries, wherever
// that came from, and the id of the reply.
type tap struct {
	next    http.RoundTripper
	secrets *provision.Redactor
}

// auditKey is that of a *string in a request's context, which gets the id.
type auditKey struct{}

func (t tap) RoundTrip(request *http.Request) (*http.Response, error) {
	_, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	t.secrets.Conceal(credential)
	response, err := t.next.RoundTrip(request)
	if id, wanted := request.Context().Value(auditKey{}).(*string); wanted && err == nil {
		*id = response.Header.Get("Audit-Id")
	}
	return response, err
}
