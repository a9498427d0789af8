package state

import "path/filepath"

// CacheDir is the folder for data that can be fetched again. It may not exist, and anyone may delete it at any time.
func (h directory) CacheDir() string { return filepath.Join(string(h), "cache") }
