package objects

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
)

// All returns every version in every bucket, whichever service has stored it.
func (r Root) All() (all []Version[json.RawMessage], _ error) {
	buckets, err := readDir(string(r))
	if err != nil {
		return nil, err
	}
	for _, entry := range buckets {
		bucket := Bucket[json.RawMessage]{filepath.Join(string(r), entry.Name())}
		latest, err := bucket.List("")
		if err != nil {
			return nil, err
		}
		for _, v := range latest {
			versions, err := bucket.Versions(v.Key)
			if err != nil {
				return nil, err
			}
			all = append(all, versions...)
		}
	}
	return all, nil
}

// Backdate makes a version that a Root or a Bucket returned that much older.
func (v Version[Meta]) Backdate(by time.Duration) error {
	content, err := os.ReadFile(v.file)
	if err != nil {
		return err
	}
	v.Modified = v.Modified.Add(-by)
	first, err := json.Marshal(v)
	if err != nil {
		return err
	}
	_, compressed, _ := bytes.Cut(content, []byte("\n"))
	return atomic.WriteFile(v.file, bytes.NewReader(bytes.Join([][]byte{first, compressed}, []byte("\n"))))
}
