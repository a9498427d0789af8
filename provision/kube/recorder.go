package kube

import (
	"net/http"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// recorder records what client-go does not expose: the token that a request carries, whatever its source, and the reply's audit id.
type recorder struct {
	next    http.RoundTripper
	secrets *provision.Redactor
}

// auditKey is the context key of a *string that receives the audit id.
type auditKey struct{}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	_, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	r.secrets.Conceal(credential)
	response, err := r.next.RoundTrip(request)
	if id, wanted := request.Context().Value(auditKey{}).(*string); wanted && err == nil {
		*id = response.Header.Get("Audit-Id")
	}
	return response, err
}
