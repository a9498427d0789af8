package state

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// FuzzReplay splices bytes into a journal. With reframe, they are a record that gets a true
// frame, because no mutation gets past a checksum by chance.
func FuzzReplay(f *testing.F) {
	var clean []byte
	begin, finish := Record{Begin: &Begin{Name: "r", RunID: "one"}}, Record{End: &End{Phase: PhaseReady}}
	for i, record := range []Record{begin, node("a", Intended), node("a", Done), finish} {
		line, err := encode(i+1, record)
		if err != nil {
			f.Fatal(err)
		}
		clean = append(clean, line...)
	}
	end := uint16(len(clean))
	f.Add(uint16(0), end, bytes.SplitAfter(released(f), []byte("\n"))[0], false)
	f.Add(end-9, end, []byte("\x00\x00\x00"), false)
	f.Add(end-1, uint16(0), []byte("\r"), false)
	f.Add(end, uint16(0), []byte(`{"v":2}`), false)
	f.Add(end, uint16(0), []byte(`{"begin":{"runID":"two","steps":[{"id":"a"}]}}`), true)
	f.Add(end, uint16(0), []byte(`{"time":"2030-01-01T00:00:00Z","node":{"id":"b","stage":"gone","owner":"one","handle":{}}}`), true)

	f.Fuzz(func(t *testing.T, at, drop uint16, insert []byte, reframe bool) {
		head := clean[:min(int(at), len(clean))]
		if reframe {
			head = wholeLines(head)
			insert = slices.Concat(frame(bytes.Count(head, []byte("\n"))+1, insert), insert, []byte("}\n"))
		}
		text := slices.Concat(head, insert, clean[min(int(at)+int(drop), len(clean)):])
		run, whole, err := replay("j", text, true)
		if err != nil {
			expected := strings.HasPrefix(err.Error(), "j is damaged at line") || strings.Contains(err.Error(), "from a newer shiftwiz")
			if !expected || bytes.HasPrefix(clean, text) {
				t.Fatalf("%q: %v", text, err)
			}
			return
		}
		kept, dropped := text[:whole], text[whole:]
		if len(wholeLines(kept)) != whole || bytes.Contains(bytes.TrimSuffix(dropped, []byte("\n")), []byte("\n")) {
			t.Fatalf("kept %q, and dropped %q", kept, dropped)
		}
		if want := decodeAsDocumented(t, kept); !reflect.DeepEqual(run, want) {
			t.Fatalf("%q: got %+v, want %+v", text, run, want)
		}
		lf := bytes.ReplaceAll(kept, []byte("\r\n"), []byte("\n"))
		if !reframe && len(insert) < len(frame(1, nil)) && !bytes.HasPrefix(clean, lf) {
			t.Fatalf("a changed line passed: %q", kept)
		}
		next, err := encode(countLines(kept)+1, node("added", Done))
		check(t, err)
		after, _, err := replay("j", slices.Concat(kept, next), true)
		if err != nil || after.Seq != run.Seq+1 || !after.Nodes["added"].Live() {
			t.Fatalf("%q cannot be written on: %v", text, err)
		}
	})
}
