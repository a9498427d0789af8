package state

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Contents is an overview of the state directory that opens no journal or draft.
type Contents struct {
	// Names are those of the runs and drafts, readable or not, in order and in lower case.
	Names []string
	// Stamp changes when one of their files is written, added or removed.
	Stamp string
}

// Contents omits what cannot be listed. Names and DraftNames report that.
func (h directory) Contents() Contents {
	runs, _ := h.Names()
	drafts, _ := h.DraftNames()
	var stamp strings.Builder
	for _, folder := range []string{"runs", "drafts"} {
		// The separator makes the walk follow a folder that is a symbolic link.
		root := filepath.Join(string(h), folder) + string(filepath.Separator)
		_ = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return Contents{slices.Compact(slices.Sorted(slices.Values(append(runs, drafts...)))), stamp.String()}
}
