package state

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Contents is an overview of a Home that opens no journal or draft.
type Contents struct {
	// Names are those of the runs and drafts, readable or not, in order and in lower case.
	Names []string
	// Stamp changes when one of their files is written, added or removed.
	Stamp string
}

// Contents omits what cannot be listed. Names and DraftNames report that.
// It is meant for polling, so it lists shared storage only every few seconds.
func (h Home) Contents() Contents {
	var stamp strings.Builder
	if h.IsShared() {
		h.shared = h.shared.reusing(pollInterval)
		h.shared.stamp(&stamp)
	}
	runs, _ := h.Names()
	drafts, _ := h.DraftNames()
	for _, folder := range []string{"runs", "drafts"} {
		// The separator makes the walk follow a folder that is a symbolic link.
		root := filepath.Join(h.Dir(), folder) + string(filepath.Separator)
		_ = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return Contents{slices.Compact(slices.Sorted(slices.Values(append(runs, drafts...)))), stamp.String()}
}
