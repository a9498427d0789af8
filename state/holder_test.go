package state_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

func TestOnlyAHolderThatIsProvenDeadIsReplacedAtOnce(t *testing.T) {
	pid, unusedPID := fmt.Sprint(`"pid":`, os.Getpid()), fmt.Sprint(`"pid":`, math.MaxInt32)
	for name, c := range map[string]struct {
		locked, otherDirectory bool
		replacements           []string
		want                   error
	}{
		"exited":               {replacements: []string{pid, unusedPID}},
		"copied directory":     {want: state.ErrBusy},
		"in another container": {replacements: []string{pid, unusedPID}, locked: true, want: state.ErrBusy},
		"in another directory": {replacements: []string{pid, unusedPID}, otherDirectory: true, want: state.ErrBusy},
		"on another host":      {replacements: []string{pid, unusedPID, `"host":"`, `"host":"other-`}, want: state.ErrBusy},
	} {
		twoMachines(t, func(t *testing.T, _, _ machine, store *storetest.Memory) {
			dir, link, at := t.TempDir(), &storetest.Link{ObjectStore: store}, state.Location{Service: state.S3, Bucket: "team"}
			j := machine{state.Shared(t.Context(), dir, at, link), link}.begin()
			defer j.Close() //nolint:errcheck // The lease is lost.
			if !c.locked {
				link.Intercept(down)
				<-j.Held().Done()
			}
			info, body, _ := store.Get(t.Context(), "runs/prod.jsonl")
			must(store.Put(t.Context(), info.Key, []byte(strings.NewReplacer(c.replacements...).Replace(string(body))), info.ETag))
			if c.otherDirectory {
				dir = t.TempDir()
			}
			home := state.Shared(t.Context(), dir, at, store)
			next, err := home.Open("prod")
			if (err == nil) != (c.want == nil) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
			if expect(t, err, c.want); err == nil {
				expect(t, next.Close(), nil)
			}
		})
	}
}

func TestAReleasedLeaseLeavesNoFile(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, _ machine, _ *storetest.Memory) {
		j, pattern := a.begin(), filepath.Join(a.Dir(), "leases", "*")
		held := must(filepath.Glob(pattern))
		if expect(t, j.Close(), nil); len(held) != 1 || len(must(filepath.Glob(pattern))) > 0 {
			t.Errorf("the files were %v, and are %v", held, must(filepath.Glob(pattern)))
		}
	})
}

func TestASuspendedWriterDoesNotTrustItsLease(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		j := a.begin()
		b.Age(time.Hour)
		expect(t, b.begin().Close(), nil)
		expect(t, j.Confirm(), nil)
		j.Suspend(time.Hour)
		expect(t, j.Confirm(), state.ErrLeaseLost)
	})
}

func TestAHoldersNameStaysText(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, _ machine, store *storetest.Memory) {
		const header = `{"format":1,"write":"aaaaaaaaaaaaaaaaaaaaaaaaaa-1","holder":{"user":"ana\u001b[2J","host":"ci\nready\u202e"}}`
		must(store.Put(t.Context(), "runs/prod.jsonl", []byte(header+"\n"), ""))
		if text := fmt.Sprint(a.CheckFree("prod")); !strings.Contains(text, "ana") || strings.ContainsAny(text, "\x1b\n\u202e") {
			t.Errorf("the error is %q", text)
		}
	})
}
