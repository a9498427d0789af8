package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

func (s *Store[T]) logPath() string { return filepath.Join(s.dir, "requests.jsonl") }

// Append adds a line of JSON to the log. It does not sync: written data survives the process anyway, and reads are also
// logged and must stay cheap.
func (s *Store[T]) Append(line []byte) (err error) {
	file, err := os.OpenFile(s.logPath(), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// A killed writer may have left a partial line, which must not be joined to this one.
	var record []byte
	if info.Size() > 0 {
		last := make([]byte, 1)
		if _, err := file.ReadAt(last, info.Size()-1); err != nil {
			return err
		}
		if last[0] != '\n' {
			record = append(record, '\n')
		}
	}
	_, err = file.Write(append(append(record, line...), '\n'))
	return err
}

// Lines returns the log's complete lines, oldest first.
func (s *Store[T]) Lines() ([][]byte, error) {
	raw, err := os.ReadFile(s.logPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var lines [][]byte
	for line := range bytes.Lines(raw) {
		if json.Valid(line) {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// ClearLog empties the log.
func (s *Store[T]) ClearLog() error { return os.WriteFile(s.logPath(), nil, 0o600) }
