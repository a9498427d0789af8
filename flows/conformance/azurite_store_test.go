//go:build conformance

package conformance

import (
	"crypto/rand"
	"errors"
	"net/http"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

// withHeader adds a header to the requests that create a container.
type withHeader struct {
	http.RoundTripper
	name, value string
}

func (w withHeader) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodPut {
		request = request.Clone(request.Context())
		request.Header.Set(w.name, w.value)
	}
	return w.RoundTripper.RoundTrip(request)
}

// Azurite does not model versions, soft delete or roles, so only the sandbox tests those.
func TestStateOnAzurite(t *testing.T) {
	t.Parallel()
	server := startAzurite(t)
	want := func(t *testing.T, err, sentinel error) {
		t.Helper()
		if !errors.Is(err, sentinel) {
			t.Errorf("got %v, want %v", err, sentinel)
		}
	}
	t.Run("suite", func(t *testing.T) {
		must(t, server.open("suite").Init(t.Context(), func(string) {}))
		storetest.OnStore(t, func(*testing.T) state.ObjectStore { return server.open("suite/" + rand.Text()) })
	})
	t.Run("a missing container is not an absent object", func(t *testing.T) {
		_, _, err := server.open("missing").Get(t.Context(), "journal")
		want(t, err, state.ErrNoStorage)
	})
	t.Run("a public container is refused", func(t *testing.T) {
		careless := server
		careless.blobs = withHeader{server.blobs, "X-Ms-Blob-Public-Access", "blob"}
		must(t, careless.open("public").Init(t.Context(), func(string) {}))
		want(t, server.open("public").CheckPrivate(t.Context()), state.ErrPublicStorage)
		want(t, server.open("public").Init(t.Context(), func(string) {}), state.ErrPublicStorage)
	})
	t.Run("the token's audience is checked", func(t *testing.T) {
		mistaken := server
		mistaken.audience = "https://management.azure.com"
		want(t, mistaken.open("missing").CheckPrivate(t.Context()), state.ErrStorageRefused)
	})
}
