package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
)

const formatVersion = 1

// line frames a record. Sum is the CRC-32 of the record's bytes as they stand in the line.
type line struct {
	Format int             `json:"v"`
	Seq    int             `json:"seq"`
	Sum    string          `json:"sum"`
	Record json.RawMessage `json:"record"`
}

func checksum(record []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(record)) }

func encode(seq int, record Record) ([]byte, error) {
	body, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(line{Format: formatVersion, Seq: seq, Sum: checksum(body), Record: body})
	return append(text, '\n'), err
}

func newerFormat(path string, version int) error {
	return fmt.Errorf("%s is in format %d, from a newer shiftwiz; upgrade to open it", path, version)
}

// replayFile returns the run, and how many bytes of the file are whole lines.
// A file that does not exist is a run that has not begun.
func replayFile(path string) (run *Run, whole int, err error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("read the journal: %w", err)
	}
	run = &Run{}
	for raw := range bytes.Lines(text) {
		var l line
		var record Record
		framed := json.Unmarshal(raw, &l) == nil
		if framed && l.Format > formatVersion {
			return nil, 0, newerFormat(path, l.Format)
		}
		// Only the last line can be torn, and nothing was done on the strength of one. Two
		// lines that damage has joined are not that.
		if whole+len(raw) == len(text) && (!framed || raw[len(raw)-1] != '\n') && bytes.Count(raw, []byte(`,"sum":"`)) < 2 {
			break
		}
		if !framed || l.Format != formatVersion || l.Seq != run.Seq+1 || l.Sum != checksum(l.Record) ||
			json.Unmarshal(l.Record, &record) != nil {
			return nil, 0, fmt.Errorf("%s is damaged at line %d, so nothing was changed; restore it from a backup", path, run.Seq+1)
		}
		run.apply(record)
		whole += len(raw)
	}
	return run, whole, nil
}
