package yamlfile

import (
	"io"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// headroom is what the process may grow by before the garbage collector works harder than usual.
	headroom = 32 << 20
	// releaseEvery is more than an ordinary file allocates in all.
	releaseEvery = 4 << 20
)

var memoryLimit struct {
	sync.Mutex
	holders int
	former  int64
}

// LimitMemory keeps garbage from piling up while a file is read and checked: by default, the heap grows to twice
// what is in use. The limit is the runtime's soft one, so nothing fails on reaching it. Calls may overlap.
func LimitMemory() (restore func()) {
	memoryLimit.Lock()
	defer memoryLimit.Unlock()
	if memoryLimit.holders++; memoryLimit.holders == 1 {
		used := metric("/memory/classes/total:bytes") - metric("/memory/classes/heap/released:bytes")
		memoryLimit.former = debug.SetMemoryLimit(-1)
		debug.SetMemoryLimit(min(memoryLimit.former, used+headroom))
	}
	return func() {
		memoryLimit.Lock()
		defer memoryLimit.Unlock()
		if memoryLimit.holders--; memoryLimit.holders == 0 {
			debug.SetMemoryLimit(memoryLimit.former)
		}
	}
}

func metric(name string) int64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64()) //nolint:gosec // It is a number of bytes.
}

func allocated() int64 { return metric("/gc/heap/allocs:bytes") }

// releasingReader feeds the parser, and returns its garbage to the system between reads. The parser's
// queue grows by copying, faster than a collection in the background frees the old copies.
type releasingReader struct {
	io.Reader
	// releasedAt is what had been allocated at the last release.
	releasedAt int64
	released   bool
}

func (r *releasingReader) Read(p []byte) (int, error) {
	if allocated()-r.releasedAt > releaseEvery {
		debug.FreeOSMemory()
		r.releasedAt, r.released = allocated(), true
	}
	return r.Reader.Read(p)
}

// finish returns the queue itself, once the parser is done with a large file.
func (r *releasingReader) finish() {
	if r.released {
		debug.FreeOSMemory()
	}
}
