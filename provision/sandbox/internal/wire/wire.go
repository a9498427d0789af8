// Package wire defines the types that the sandbox and its simulators exchange. It imports only the standard library.
package wire

import (
	"crypto/rand"
	"encoding/hex"
	"net/http"
)

// Reply is a response that has not been sent yet, because the store is saved first.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Call names a request for the log.
type Call struct {
	Service, Action string
	// Mutating means that the request asks for a change, whether or not it succeeds.
	Mutating bool
	// DryRun means that the request only runs the checks of a write. They see the same data as that write would.
	DryRun bool
	// Storage means that the request is for a storage service. It does not advance installs or other timed operations, because a
	// client that keeps its state there sends such requests between all others.
	Storage bool
	// Objects means that the request reads or writes only objects. They are strongly consistent, and are kept outside the world.
	Objects bool
}

// Resource is one line of the inventory.
type Resource struct {
	Service, Type, ID, Name string
	Tags                    map[string]string
}

// RandomID returns n random characters of an ASCII alphabet.
func RandomID(alphabet string, n int) string {
	id := make([]byte, n)
	rand.Read(id)
	for i, b := range id {
		id[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(id)
}

// UUID returns a random id in the shape that request ids have.
func UUID() string {
	raw := make([]byte, 16)
	rand.Read(raw)
	h := hex.EncodeToString(raw)
	return h[:8] + "-" + h[8:12] + "-4" + h[13:16] + "-a" + h[17:20] + "-" + h[20:]
}

// Failure is a kind of error for which each service has its own status and code.
type Failure int

// The kinds of failure.
const (
	Throttled Failure = iota
	Unavailable
	Denied
	// Expired means that the caller's credentials have expired. Signing in again would fix it.
	Expired
	Invalid
)

// ErrorCode is a service's status and code for a Failure.
type ErrorCode struct {
	Status int
	Code   string
}
