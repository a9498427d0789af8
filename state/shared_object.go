package state

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// objectFormat is the version of a header. The journal's lines have their own.
const objectFormat = 1

// The keys of shared state. Unlike a file's name, a key is the same on every system.
const (
	runsPrefix = "runs/"
	runSuffix  = ".jsonl"
)

func runKey(name string) string { return runsPrefix + strings.ToLower(name) + runSuffix }

func secretsPrefix(run string) string { return "secrets/" + strings.ToLower(run) + "/" }

func lockKey(purpose string) string { return "locks/" + purpose + ".json" }

// idPattern matches a lease's token and a count. Such an id names a write, or the object of a secret.
var idPattern = regexp.MustCompile(`^[a-z2-7]{26}-\d+$`)

// object is a run or a lock: a header on the first line, and then the run's journal.
type object struct {
	header
	text []byte
}

type header struct {
	Format int `json:"format"`
	// Write is the id of the write. It makes each body unique, and so each ETag, and identifies a write whose reply was lost.
	Write string `json:"write"`
	// Previous is the last write before the lease was taken.
	Previous string `json:"previous,omitzero"`
	// Holder is nil once the lease is released.
	Holder   *holder `json:"holder,omitzero"`
	Exported string  `json:"exported,omitzero"`
	// Secrets has the id of each secret's object by name, and Retired has the ids that may not be purged yet.
	Secrets  map[string]string `json:"secrets,omitempty"`
	Retired  []string          `json:"retired,omitempty"`
	Arrivals map[string]bool   `json:"arrivals,omitempty"`
}

// printable is for text that another machine has written.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsPrint(c) {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

// clone returns an object that can be changed, and whose text can be appended to, without changing the original.
func (o object) clone() object {
	o.Secrets, o.Retired, o.Arrivals, o.text = maps.Clone(o.Secrets), slices.Clone(o.Retired), maps.Clone(o.Arrivals), slices.Clip(o.text)
	return o
}

func (o object) encode() []byte {
	// A header is plain data, which always encodes.
	first, _ := json.Marshal(o.header)
	return slices.Concat(first, []byte("\n"), o.text)
}

func decodeObject(url string, body []byte) (object, error) {
	first, text, _ := bytes.Cut(body, []byte("\n"))
	o := object{text: slices.Clip(text)}
	err := json.Unmarshal(first, &o.header)
	if o.Format > objectFormat {
		return object{}, newerFormat(url, o.Format)
	}
	// An id becomes part of a key that is purged.
	ids := slices.AppendSeq(append([]string{o.Write}, o.Retired...), maps.Values(o.Secrets))
	if err != nil || o.Format != objectFormat || slices.ContainsFunc(ids, func(id string) bool { return !idPattern.MatchString(id) }) {
		return object{}, damaged(url, 1)
	}
	return o, nil
}

// withLateSends adds a record for each create that a lost writer has left unanswered. That writer may have been
// paused or queued after it journalled the intent, so it may have sent the request at any time until the given one.
func withLateSends(text []byte, until time.Time) []byte {
	run, whole, err := replay("", text, true)
	if err != nil {
		return text
	}
	var records []Record
	for _, n := range run.LiveNodes() {
		// Every reader must add the same number of records, whatever its clock says, because a writer compares Run.Seq.
		if n.Stage == Intended && !n.Sent.IsZero() {
			if until.After(n.Sent) {
				n.Sent = until.UTC()
			}
			records = append(records, Record{Node: &n})
		}
	}
	longer, err := withRecords(slices.Clip(text[:whole]), records)
	if err != nil {
		return text
	}
	return longer
}
