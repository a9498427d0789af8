package yamlfile

import (
	"io"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// headroom is how much the process may grow before the garbage collector works harder than usual.
	headroom = 32 << 20
	// releaseEvery is more than an ordinary file allocates in total.
	releaseEvery = 4 << 20
)

var memoryLimit struct {
	sync.Mutex
	holders int
	former  int64
}

// LimitMemory limits garbage while a file is read and checked. By default, the heap grows to twice the memory in use. This
// sets the runtime's soft limit, so reaching it causes no failure. Calls may overlap.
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

// releasingReader supplies the parser's input, and returns freed memory to the system between reads. The parser's queue
// grows by copying, faster than background collection frees the old copies.
type releasingReader struct {
	io.Reader
	// releasedAt is the total number of bytes allocated at the last release.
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

// finish releases the memory of the queue itself, after the parser has read a large file.
func (r *releasingReader) finish() {
	if r.released {
		debug.FreeOSMemory()
	}
}
