package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strconv"
)

// A line is in the first format unless its record says otherwise.
const (
	firstFormat  = 1
	newestFormat = 2
)

// clusterNodePrefix starts the id of a cluster's own node, in every product.
const clusterNodePrefix = "cluster/"

// formatOf reads Node.Format or Begin.Format, which is the last key of its record.
func formatOf(record []byte) int {
	rest, closed := bytes.CutSuffix(record, []byte("}}"))
	for format := newestFormat; closed && format > firstFormat; format-- {
		if bytes.HasSuffix(rest, strconv.AppendInt([]byte(`,"format":`), int64(format), 10)) {
			return format
		}
	}
	return firstFormat
}

// frame returns the part of a line before its record. A closing brace and a newline follow the record.
func frame(seq int, record []byte) []byte {
	return fmt.Appendf(nil, `{"v":%d,"seq":%d,"sum":"%08x","record":`, formatOf(record), seq, crc32.ChecksumIEEE(record))
}

func appendLine(text []byte, seq int, record []byte) []byte {
	return append(append(append(text, frame(seq, record)...), record...), "}\n"...)
}

// countLines is the seq of the last of these whole lines. It is less than Run.Seq once the journal has been compacted.
func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

func encode(seq int, record Record) ([]byte, error) {
	body, err := json.Marshal(record)
	return appendLine(nil, seq, body), err
}

// unframe compares the frame byte for byte, because no checksum covers it. It allows the CRLF of an editor or of Git.
func unframe(seq int, line []byte) (record []byte, ok bool) {
	text, ended := bytes.CutSuffix(line, []byte("\n"))
	text, closed := bytes.CutSuffix(bytes.TrimSuffix(text, []byte("\r")), []byte("}"))
	_, body, _ := bytes.Cut(text, []byte(`"record":`))
	return body, ended && closed && bytes.HasPrefix(text, frame(seq, body))
}

// nodeOf is the id in a node's record as it is written there, or empty.
func nodeOf(record []byte) []byte {
	// A time has no comma, and a quote within a string has a backslash before it.
	_, rest, _ := bytes.Cut(record, []byte(","))
	rest, isNode := bytes.CutPrefix(rest, []byte(`"node":{"id":"`))
	if id, _, found := bytes.Cut(rest, []byte(`","kind":`)); isNode && found {
		return id
	}
	return nil
}

// decode replays records that have passed their checksums. It skips those that later records supersede, which
// are the majority. If a record cannot be decoded, it returns that record's line number.
func decode(records [][]byte, withNodes bool) (run *Run, badLine int) {
	var needed []Record
	settled, dated := make(map[string]bool, len(records)), false
	for i, text := range slices.Backward(records) {
		id := nodeOf(text)
		unwanted := !withNodes && !bytes.HasPrefix(id, []byte(clusterNodePrefix))
		if id != nil && (unwanted || (dated || !withNodes) && settled[string(id)]) {
			continue
		}
		var record Record
		if json.Unmarshal(text, &record) != nil {
			return nil, i + 1
		}
		needed, settled[string(id)] = append(needed, record), true
		dated = dated || record.Node != nil && record.Node.changesOwnedResource()
	}
	run = &Run{Seq: len(records)}
	if len(records) > 0 {
		_, dropped := cutDropped(records[0])
		run.Seq += dropped
	}
	for _, record := range slices.Backward(needed) {
		run.apply(record)
	}
	return run, 0
}

func damaged(path string, line int) error {
	return fmt.Errorf("%s is damaged at line %d, so nothing was changed; restore it from a backup, "+
		"or see \"Damage\" in shiftwiz's docs/safety.md", path, line)
}

// isTorn reports whether an undecodable last line is an unfinished write, on which nothing has relied.
// A line that was complete may be the only record of a resource, so it must not be dropped.
func isTorn(line []byte) bool {
	// After a power cut, the blocks that never reached the disk read as zeros.
	if bytes.Contains(line, []byte{0, 0}) {
		return true
	}
	text, ended := bytes.TrimRight(line, "\x00\r\n"), bytes.HasSuffix(line, []byte("\n"))
	var first json.RawMessage
	if json.NewDecoder(bytes.NewReader(text)).Decode(&first) == nil {
		// Any text after a complete value has overwritten its newline.
		return !ended && len(first) == len(text)
	}
	// An editor may have added a newline to a torn line. A complete line ends in two braces, and one damaged byte leaves one.
	return !ended || !bytes.ContainsRune(text[max(0, len(text)-2):], '}')
}

func newerFormat(path string, version int) error {
	return fmt.Errorf("%s is in format %d, from a newer shiftwiz; upgrade shiftwiz to open it", path, version)
}

// replay returns the run, and how many bytes of the text are whole lines. The path is for errors.
func replay(path string, text []byte, withNodes bool) (run *Run, whole int, err error) {
	if note, rest := cutMoveNote(text); note != nil {
		return nil, 0, &MovedError{Name: printable(note.Name), To: printable(note.To), Finished: len(rest) == 0}
	}
	var records [][]byte
	for line := range bytes.Lines(text) {
		if record, ok := unframe(len(records)+1, line); ok {
			records = append(records, record)
			whole += len(line)
			continue
		}
		var head struct {
			Format int `json:"v"`
		}
		if json.Unmarshal(line, &head) == nil && head.Format > newestFormat {
			return nil, 0, newerFormat(path, head.Format)
		}
		if whole+len(line) < len(text) || !isTorn(line) {
			return nil, 0, damaged(path, len(records)+1)
		}
	}
	run, badLine := decode(records, withNodes)
	if run == nil {
		return nil, 0, damaged(path, badLine)
	}
	return run, whole, nil
}

// replayFile treats a missing file as a run that has not begun. It also returns the complete lines.
func replayFile(path string) (run *Run, whole []byte, err error) {
	return replayFrom(readJournal, path, true)
}

func replayFrom(read func(path string) ([]byte, error), path string, withNodes bool) (run *Run, whole []byte, err error) {
	// A read that spans a writer's trim joins the torn line to what replaced it, so damage must be seen twice.
	for range 2 {
		var text []byte
		if text, err = read(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("read the journal: %w", err)
		}
		var size int
		if run, size, err = replay(path, text, withNodes); err == nil {
			return run, text[:size], nil
		}
	}
	return nil, nil, err
}
