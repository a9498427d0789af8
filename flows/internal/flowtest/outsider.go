package flowtest

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
)

// Outsider signs in with the grant and sends JSON, as someone other than shiftwiz would. A refusal ends the test.
func (w *World) Outsider(tokenURL string, grant url.Values, method, link, body string) string {
	w.Helper()
	send := func(method, link, contentType, body, token string) string {
		request := httptest.NewRequestWithContext(w.Context(), method, link, strings.NewReader(body))
		request.Header.Set("Content-Type", contentType)
		request.Header.Set("Authorization", token)
		reply := httptest.NewRecorder()
		if w.serve(reply, request); reply.Code >= http.StatusBadRequest {
			w.Fatalf("%s %s: %s", method, link, reply.Body)
		}
		return reply.Body.String()
	}
	token := send(http.MethodPost, tokenURL, "application/x-www-form-urlencoded", grant.Encode(), "")
	return send(method, link, "application/json", body, "Bearer "+Field(token, "access_token"))
}
