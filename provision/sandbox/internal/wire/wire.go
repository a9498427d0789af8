// Package wire holds what passes between the sandbox and each stand-in cloud.
// It imports only the standard library.
package wire

import (
	"crypto/rand"
	"encoding/hex"
	"net/http"
)

// Reply is an answer that has not been sent yet: the store is made durable first.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Call names a request for the log.
type Call struct {
	Service, Action string
	// Mutating is whether the request asks for a change, granted or not.
	Mutating bool
	// DryRun is whether it asks for the checks of a write alone, which see what that write would.
	DryRun bool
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

// Trouble is a refusal that each service has its own status and code for.
type Trouble int

// The troubles.
const (
	Throttled Trouble = iota
	Unavailable
	Denied
	// Expired is about the caller's credentials, which signing in again would mend.
	Expired
	Invalid
)

// Refusal is a service's status and code for a Trouble.
type Refusal struct {
	Status int
	Code   string
}
