// Package headroom keeps the garbage collector from running while the SDKs initialize, which would
// be a fifth of a short command's work. It imports nothing, so that it is initialized before they are.
package headroom

// The collector waits until the heap has doubled. These pages are never touched, so they take no memory.
var ballast []byte //nolint:unused // It works by being held.

func init() { ballast = make([]byte, 10<<20) }

// Release lets the collector go back to its own pace.
func Release() { ballast = nil }
