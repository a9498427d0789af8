package reliability

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// The three moments of a write at which a run is killed.
const (
	beforeTheRequest = "before the request"
	beforeTheReply   = "before the reply"
	beforeTheRecord  = "before the record"
)

// crash is what remains after a kill at one moment: the state directory and the services' data.
type crash struct {
	operation state.Operation
	// number is the position of the write in its operation.
	number         int
	action, moment string
	at             time.Time
	disk           fstest.MapFS
}

func (c crash) String() string {
	return fmt.Sprintf("%s %02d %s %s", c.operation, c.number, c.action, c.moment)
}

// recording is an undisturbed apply and destroy.
type recording struct {
	subject
	crashes []crash
	// calls lists each type of request, as service:action.
	calls []string
	// whole is the shape of the inventory after the apply, and empty is its shape after the destroy.
	whole, empty []string
}

// recorder releases one write at a time, when every other goroutine of the run is blocked. The disk is then as a kill
// would leave it, and the intents of all the other pending writes are in the journal too.
type recorder struct {
	*world
	recording

	mu sync.Mutex
	// held are the waiting writes. Writes wait only while holding is set.
	held    []heldWrite
	holding bool
	arrived chan struct{}
}

type heldWrite struct {
	request sandbox.Request
	answer  func()
	release chan struct{}
}

func record(t *testing.T, s subject, faults ...sandbox.Fault) (recorded recording) {
	simulate(t, func(t *testing.T) {
		r := &recorder{recording: recording{subject: s}, arrived: make(chan struct{}, 1)}
		options := s.options()
		options.Around = r.hold
		r.world = openWorld(t, t.TempDir(), options)
		r.prepare(s)
		before := r.shape()
		for _, f := range faults {
			flowtest.Must(0, r.box.AddFault(f))
		}
		r.holding = true
		r.follow(state.Apply, func() { r.Expect(r.Apply(s.spec), state.PhaseReady) })
		r.whole = r.shape()
		// Let the apply's grace periods expire, as they usually have before a destroy.
		time.Sleep(time.Hour)
		r.follow(state.Destroy, func() { r.Expect(r.Destroy(s.spec.Name), state.PhaseDestroyed) })
		if r.empty = r.shape(); !s.bare && !slices.Equal(r.empty, before) {
			t.Fatalf("an undisturbed destroy left: %v", differences(r.empty, before))
		}
		for _, request := range flowtest.Must(r.box.Requests()) {
			r.calls = append(r.calls, callOf(request))
		}
		r.calls = slices.Compact(slices.Sorted(slices.Values(r.calls)))
		recorded = r.recording
	})
	return recorded
}

func callOf(r sandbox.Request) string { return r.Service + ":" + r.Action }

func (r *recorder) hold(request sandbox.Request, answer func()) {
	r.mu.Lock()
	if !request.Mutating || !r.holding {
		r.mu.Unlock()
		answer()
		return
	}
	write := heldWrite{request, answer, make(chan struct{})}
	r.held = append(r.held, write)
	r.mu.Unlock()
	select {
	case r.arrived <- struct{}{}:
	default:
	}
	<-write.release
}

// next waits for a write, and chooses by action name so that the order depends little on the scheduler.
func (r *recorder) next(done <-chan struct{}) (heldWrite, bool) {
	for {
		synctest.Wait()
		r.mu.Lock()
		slices.SortStableFunc(r.held, func(a, b heldWrite) int { return strings.Compare(b.request.Action, a.request.Action) })
		if len(r.held) > 0 {
			defer r.mu.Unlock()
			write := r.held[0]
			r.held = r.held[1:]
			return write, true
		}
		r.mu.Unlock()
		select {
		case <-r.arrived:
		case <-done:
			return heldWrite{}, false
		}
	}
}

func (r *recorder) follow(operation state.Operation, run func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		run()
	}()
	for number := 1; ; number++ {
		write, more := r.next(done)
		if !more {
			return
		}
		note := func(moment string, disk fstest.MapFS) {
			r.crashes = append(r.crashes, crash{operation, number, callOf(write.request), moment, time.Now(), disk})
		}
		note(beforeTheRequest, r.disk())
		write.answer()
		applied := r.disk()
		note(beforeTheReply, applied)
		close(write.release)
		synctest.Wait()
		// A write to shared state is never torn, and has its own crashes.
		if r.shared == nil {
			note(beforeTheRecord, r.torn(applied, r.disk()))
		}
	}
}

// torn returns the disk midway through the first journal record after a reply. It has half of that
// line, and the secret files that were written because of the reply.
func (r *recorder) torn(before, after fstest.MapFS) fstest.MapFS {
	disk, journal := maps.Clone(before), path.Join("home", "runs", r.spec.Name, "journal.jsonl")
	for name, file := range after {
		if strings.Contains(name, "/secrets/") {
			disk[name] = file
		}
	}
	old := len(before[journal].Data)
	line, _, _ := bytes.Cut(after[journal].Data[old:], []byte("\n"))
	disk[journal] = &fstest.MapFile{Data: after[journal].Data[:old+len(line)/2], Mode: 0o600}
	return disk
}

func (w *world) disk() fstest.MapFS {
	disk, folder := fstest.MapFS{}, os.DirFS(w.dir)
	flowtest.Must(0, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Base(name) != "requests.jsonl" {
			disk[name] = &fstest.MapFile{Data: flowtest.Must(fs.ReadFile(folder, name)), Mode: 0o600}
		}
		return err
	}))
	return disk
}

// reopen returns the world that the next command finds, one second after the kill.
func (c crash) reopen(t *testing.T) *world {
	time.Sleep(time.Until(c.at.Add(time.Second)))
	dir := t.TempDir()
	flowtest.Must(0, os.CopyFS(dir, c.disk))
	w := openWorld(t, dir, sandbox.Options{Speed: instant})
	// Each open intent has a grace period of 15 s, and polling it fifty times would only slow the test.
	w.Timing.MinPoll = 4 * time.Second
	return w
}
