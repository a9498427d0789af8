package state

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

func (h directory) healthPath(name string) string {
	return filepath.Join(h.runDir(name), "health.json")
}

// CachedHealth returns what CacheHealth last saved under the run's name, or nothing. The text may be damaged, or from an earlier run.
func (h directory) CachedHealth(run *Run) []byte {
	if !namePattern.MatchString(run.Name) {
		return nil
	}
	text, _ := os.ReadFile(h.healthPath(run.Name))
	return text
}

// CacheHealth saves what a service last reported about the run's cluster. It takes no lock, so it works while another process
// writes the run. Nothing depends on the cache, so a full or read-only disk is not an error.
func (h Home) CacheHealth(run *Run, text []byte) {
	if namePattern.MatchString(run.Name) && !bytes.Equal(h.CachedHealth(run), text) {
		if h.IsShared() {
			_ = os.MkdirAll(h.runDir(run.Name), 0o700)
		}
		_ = atomic.WriteFile(h.healthPath(run.Name), bytes.NewReader(text))
	}
}
