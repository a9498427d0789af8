package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
)

const (
	// compactAbove is the size in bytes up to which a journal keeps its whole history.
	compactAbove = 256 << 10
	// compactRatio keeps a run with many resources from being rewritten by every operation.
	compactRatio = 4
)

// droppedKey ends the first record of a compacted journal. It counts the records that compaction has removed, so
// that Run.Seq never goes back, and a plan that was made from an earlier journal cannot match a later one.
const droppedKey = `,"dropped":`

// cutDropped returns the record without that count, and the count.
func cutDropped(record []byte) (rest []byte, dropped int) {
	at := bytes.LastIndex(record, []byte(droppedKey))
	if at < 0 {
		return record, 0
	}
	// A key of a nested object has more than one brace after its value.
	count, err := strconv.ParseUint(string(bytes.TrimSuffix(record[at+len(droppedKey):], []byte("}"))), 10, 31)
	if err != nil {
		return record, 0
	}
	return append(record[:at:at], '}'), int(count)
}

// compactIfLarge returns the compacted form of a journal's complete lines, or nil if they should stay unchanged.
func compactIfLarge(text []byte, run *Run) []byte {
	if len(text) <= compactAbove {
		return nil
	}
	if short := compact(text, run); len(short)*compactRatio < len(text) {
		return short
	}
	return nil
}

// compact returns a journal of only the records that the run depends on, or nil if it cannot.
// Records are copied as bytes, so that they keep the keys that only a later build knows.
func compact(text []byte, run *Run) []byte {
	var records [][]byte
	for line := range bytes.Lines(text) {
		record, _ := unframe(len(records)+1, line)
		records = append(records, record)
	}
	index, err := indexRecords(records)
	if err != nil || index.begin < 0 {
		return nil
	}
	records[0], _ = cutDropped(records[0])
	var short []byte
	kept := index.needed(run)
	for i, at := range kept {
		record := records[at]
		if i == 0 {
			record = fmt.Appendf(nil, "%s%s%d}", bytes.TrimSuffix(record, []byte("}")), droppedKey, run.Seq-len(kept))
		}
		short = appendLine(short, i+1, record)
	}
	// The journal may be the only record of a resource, so a long one is better than one that differs.
	if again, _, err := replay("", short, true); err != nil || !sameRun(*again, *run) {
		return nil
	}
	return short
}

// sameRun treats a run whose nodes have all been dropped as equal to one that never had any.
func sameRun(a, b Run) bool {
	if len(a.Nodes) == 0 && len(b.Nodes) == 0 {
		a.Nodes = b.Nodes
	}
	return reflect.DeepEqual(a, b)
}

// recordIndex has the positions of the records that a replay depends on. A position is -1 if there is no such record.
type recordIndex struct {
	// begin and end are those of the last operation.
	begin, end int
	// formerBegin is the last one with another run id, and firstBegin is the one that follows it.
	formerBegin, firstBegin int
	// changed is the record that sets Run.Changed. It belongs to changedNode.
	changed     int
	changedNode string
	// latest is by node id.
	latest map[string]int
	// unknown are the records of a type that only a later build knows.
	unknown []int
}

func indexRecords(records [][]byte) (recordIndex, error) {
	index := recordIndex{begin: -1, end: -1, formerBegin: -1, firstBegin: -1, changed: -1, latest: map[string]int{}}
	var runID string
	for i, text := range records {
		var record Record
		switch err := json.Unmarshal(text, &record); {
		case err != nil:
			return index, err
		case record.Begin != nil:
			if record.Begin.RunID != runID {
				runID, index.formerBegin, index.firstBegin = record.Begin.RunID, index.begin, i
			}
			index.begin, index.end = i, -1
		case record.Node != nil:
			index.latest[record.Node.ID] = i
			if record.Node.changesOwnedResource() {
				index.changed, index.changedNode = i, record.Node.ID
			}
		case record.End != nil:
			index.end = i
		default:
			index.unknown = append(index.unknown, i)
		}
	}
	return index, nil
}

// needed lists the positions to keep, in the order to write them. A begin comes first, so that
// the first lines of a damaged journal are still a run that can be destroyed.
func (index recordIndex) needed(run *Run) []int {
	body := append([]int{index.changed, index.end}, index.unknown...)
	// Gone nodes stay too: their generations keep client tokens from being used twice, and a repeated destroy looks for them.
	for id := range run.Nodes {
		body = append(body, index.latest[id])
	}
	first := index.begin
	_, remembered := run.Nodes[index.changedNode]
	forgotten := index.changed >= 0 && !remembered
	if forgotten {
		body = append(body, index.latest[index.changedNode])
	}
	slices.Sort(body)
	body = slices.Compact(body)
	if forgotten {
		// The node has to be replayed for its time, and then forgotten again by a change of run id.
		split, _ := slices.BinarySearch(body, index.firstBegin)
		first, body = index.formerBegin, slices.Insert(body, split, index.begin)
	}
	return slices.DeleteFunc(slices.Insert(body, 0, first), func(at int) bool { return at < 0 })
}
