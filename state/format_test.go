package state

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var everyValue = flag.Bool("every-value", false, "damage each byte of the journal in all 255 ways")

// released is the journal of a real run, as format 1's first release wrote it.
func released(t testing.TB) []byte {
	text, err := os.ReadFile("testdata/osd.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }

// decodeAsDocumented reads whole lines as any JSON library would, and checks nothing.
func decodeAsDocumented(t *testing.T, text []byte) *Run {
	t.Helper()
	run := &Run{}
	for raw := range bytes.Lines(text) {
		var line struct {
			Record struct {
				Record
				Dropped int
			}
		}
		check(t, json.Unmarshal(raw, &line))
		if run.Seq == 0 {
			run.Seq = line.Record.Dropped
		}
		run.Seq++
		run.apply(line.Record.Record)
	}
	return run
}

func TestLinesAreWrittenAsTheyWereReleased(t *testing.T) {
	for i, line := range slices.Collect(bytes.Lines(released(t))) {
		var record Record
		body, ok := unframe(i+1, line)
		check(t, json.Unmarshal(body, &record))
		if again, err := encode(i+1, record); !ok || err != nil || !bytes.Equal(again, line) {
			t.Errorf("%v: got %swant %s", err, again, line)
		}
	}
}

func TestARealJournalCutAtAnyByteIsItsWholeLines(t *testing.T) {
	text, want := released(t), &Run{}
	for cut := range len(text) + 1 {
		lines := wholeLines(text[:cut])
		if len(lines) == cut {
			want = decodeAsDocumented(t, lines)
		}
		if run, whole, err := replay("j", text[:cut], true); err != nil || whole != len(lines) || !reflect.DeepEqual(run, want) {
			t.Fatalf("cut at %d: %d bytes are whole, want %d: %v", cut, whole, len(lines), err)
		}
	}
}

func TestAnyDamagedByteIsAnErrorAtItsLine(t *testing.T) {
	text := released(t)
	for at, was := range text {
		values := []byte{was ^ 1, was ^ 0x20, '\n', '\r', 0, ' ', '}', '"', '\\'}
		column := at - len(wholeLines(text[:at]))
		if *everyValue {
			values = nil
			for value := range 256 {
				values = append(values, byte(value))
			}
		} else if column > len(frame(1, nil)) && !slices.Contains(text[at:min(at+3, len(text))], '\n') {
			// Within a record the checksum sees all values alike, so they take turns.
			values = values[at%len(values):][:1]
		}
		damaged := fmt.Sprintf("damaged at line %d,", bytes.Count(text[:at], []byte("\n"))+1)
		for _, value := range values {
			// The file's last newline, as a zero or as the first half of a CRLF, is a torn write.
			if value == was || at == len(text)-1 && (value == 0 || value == '\r') {
				continue
			}
			want := damaged
			if bytes.HasSuffix(text[:at], []byte(`{"v":`)) && value > '0'+newestFormat && value <= '9' {
				want = "from a newer shiftwiz"
			}
			text[at] = value
			if _, _, err := replay("j", text, true); !strings.Contains(fmt.Sprint(err), want) {
				t.Fatalf("byte %d as %q for %q: got %v, want %q", at, value, was, err, want)
			}
		}
		text[at] = was
	}
}

func TestALineThatIsLostDoubledOrMovedIsAnError(t *testing.T) {
	lines := slices.Collect(bytes.Lines(released(t)))
	wantDamage := func(at int, parts ...[][]byte) {
		t.Helper()
		_, _, err := replay("j", bytes.Join(slices.Concat(parts...), nil), true)
		if !strings.Contains(fmt.Sprint(err), fmt.Sprintf("damaged at line %d,", at)) {
			t.Errorf("got %v, want damage at line %d", err, at)
		}
	}
	for i := range lines {
		wantDamage(i+2, lines[:i+1], lines[i:])
		// Without its last line, a journal is only an earlier one.
		if i+1 < len(lines) {
			wantDamage(i+1, lines[:i], lines[i+1:])
			wantDamage(i+1, lines[:i], lines[i+1:i+2], lines[i:i+1], lines[i+2:])
		}
	}
}

func TestAJournalSurvivesEditorsAndPowerCuts(t *testing.T) {
	clean := string(released(t))
	crlf, zeros, lines := strings.ReplaceAll(clean, "\n", "\r\n"), strings.Repeat("\x00", 4096), strings.Count(clean, "\n")
	next, err := encode(lines+1, Record{Node: &Node{ID: "lost", Inputs: []byte(`{"tags":{"a":"b","sum":"c"}}`)}})
	check(t, err)
	for title, c := range map[string]struct{ kept, tail string }{
		"CRLF":                            {crlf, ""},
		"CRLF and a torn line":            {crlf, string(next[:50])},
		"a blank last line":               {clean, "\n"},
		"a torn line that an editor ends": {clean, string(next[:50]) + "\r\n"},
		"a torn line with a tag like sum": {clean, string(next[:len(next)-3])},
		"zeros":                           {clean, zeros},
		"a line's start and zeros":        {clean, string(next[:50]) + zeros},
		"zeros and a line's end":          {clean, zeros + string(next[50:])},
		"a zero for the newline":          {clean, string(next[:len(next)-1]) + "\x00"},
	} {
		t.Run(title, func(t *testing.T) {
			home, _ := written(t)
			check(t, os.WriteFile(home.journalPath("r"), []byte(c.kept+c.tail), 0o600))
			j, err := home.Open("r")
			check(t, err)
			check(t, j.Append(node("added", Done)))
			check(t, j.Close())
			after, err := os.ReadFile(home.journalPath("r"))
			check(t, err)
			run, whole, err := replay("j", after, true)
			check(t, err)
			if !strings.HasPrefix(string(after), c.kept) || whole != len(after) || run.Seq != lines+1 || !run.Nodes["added"].Live() {
				t.Errorf("the journal ends in %q", after[len(c.kept):])
			}
		})
	}
}

func TestAReadThatSpansATrimIsNotDamage(t *testing.T) {
	lines := slices.Collect(bytes.Lines(released(t)))
	// The first read has a torn line that the writer then trimmed, and the rest of what it wrote there.
	reads := [][]byte{slices.Concat(lines[0], lines[2][:60], lines[1][60:], lines[2]), slices.Concat(lines[:3]...)}
	run, _, err := replayFrom(func(string) (text []byte, _ error) {
		text, reads = reads[0], reads[1:]
		return text, nil
	}, "j", true)
	if err != nil || run.Seq != 3 {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestADraftOfFormat1Opens(t *testing.T) {
	home := InDirectory(t.TempDir())
	check(t, home.SaveDraft(Draft{Name: "d"}))
	path, err := home.draftPath("d")
	check(t, err)
	check(t, os.WriteFile(path, []byte(`{"v":1,"name":"d","product":"osd","page":"cluster","answers":{"name":"d"}}`), 0o600))
	want := Draft{Format: 1, Name: "d", Product: "osd", Page: "cluster", Answers: map[string]string{"name": "d"}}
	if draft, err := home.Draft("d"); err != nil || !reflect.DeepEqual(draft, want) {
		t.Errorf("got %+v, %v", draft, err)
	}
}

func TestOnlyANodeThatNeedsItIsWrittenInFormat2(t *testing.T) {
	var text []byte
	for i, c := range []struct {
		node Node
		head string
	}{
		{Node{ID: "a", Inputs: []byte(`{"a":1,"format":2}`)}, `{"v":1,`},
		{Node{ID: "b", Inputs: []byte(`{}`), Note: "kept", Format: 2}, `{"v":2,`},
	} {
		line, err := encode(i+1, Record{Node: &c.node})
		if text = append(text, line...); err != nil || !bytes.HasPrefix(line, []byte(c.head)) {
			t.Errorf("got %s, %v; want it to start with %s", line, err, c.head)
		}
	}
	if run, _, err := replay("j", text, true); err != nil || run.Nodes["b"].Format != 2 {
		t.Errorf("got %+v, %v", run, err)
	}
}
