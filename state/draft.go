package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Draft is the wizard's answers so far, as they were typed, valid or not.
type Draft struct {
	Format  int               `json:"v"`
	Name    string            `json:"name"`
	Product string            `json:"product"`
	Page    string            `json:"page"`
	Answers map[string]string `json:"answers"`
}

func (h directory) draftPath(name string) (string, error) {
	if !namePattern.MatchString(name) {
		return "", fmt.Errorf("%w: %q", ErrNotFound, name)
	}
	return filepath.Join(string(h), "drafts", fileName(name)+".json"), nil
}

// SaveDraft replaces the draft of that name in one step.
func (h directory) SaveDraft(d Draft) error {
	path, err := h.draftPath(d.Name)
	if err != nil {
		return err
	}
	d.Format = firstFormat
	// A draft is plain data, which always encodes.
	text, _ := json.Marshal(d)
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(text))
	}
	if err != nil {
		return fmt.Errorf("save the draft: %w", err)
	}
	return nil
}

func (h directory) Draft(name string) (Draft, error) {
	path, err := h.draftPath(name)
	if err != nil {
		return Draft{}, err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Draft{}, fmt.Errorf("%w: %q", ErrNotFound, name)
	} else if err != nil {
		return Draft{}, fmt.Errorf("read the draft: %w", err)
	}
	var d Draft
	if err := json.Unmarshal(text, &d); err != nil {
		return Draft{}, fmt.Errorf("%s is damaged (%w); delete it to start over", path, err)
	}
	if d.Format > firstFormat {
		return Draft{}, newerFormat(path, d.Format)
	}
	return d, nil
}

// DraftNames lists the drafts in order, and in lower case.
func (h directory) DraftNames() ([]string, error) { return h.list("drafts", ".json") }

// DropDraft removes a draft, if there is one.
func (h directory) DropDraft(name string) error {
	path, err := h.draftPath(name)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("remove the draft: %w", err)
	}
	return nil
}
