//go:build conformance

package conformance

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// proxied is an address of moto that adds two refusals. Every other request goes through unchanged.
func (m moto) proxied() string {
	target, err := url.Parse(m.url)
	must(m.t, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: loopback(m.t)}
	return serve(m.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body) // moto refuses one that is cut short.
		r.Body = io.NopCloser(bytes.NewReader(sent))
		switch form, _ := url.ParseQuery(string(sent)); {
		case form.Get("Action") == "DeletePolicy" && m.conflictsWithDelete(r.Context(), form.Get("PolicyArn")):
			w.WriteHeader(http.StatusConflict)
			fmt.Fprint(w, "<ErrorResponse><Error><Code>DeleteConflict</Code><Message>The policy has other versions.</Message></Error></ErrorResponse>")
		case strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".GetAWSDefaultServiceQuota"):
			// moto answers 500, which every preflight would spend seconds retrying.
			reply(w, http.StatusBadRequest, map[string]string{"__type": "AccessDeniedException", "message": "moto has no default quotas"})
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
}

// conflictsWithDelete is a rule of IAM's that moto lacks: a policy stays while it has several versions.
func (m moto) conflictsWithDelete(ctx context.Context, arn string) bool {
	// If this fails, so does the delete.
	versions, err := m.iam.ListPolicyVersions(ctx, &iam.ListPolicyVersionsInput{PolicyArn: &arn})
	return err == nil && len(versions.Versions) > 1
}
