package state

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

const redacted = "[redacted]"

// Secret is text that prints, logs and encodes as redacted. The zero Secret is empty.
type Secret struct {
	// A pointer, because fmt prints an unexported field of another struct without calling its methods.
	text *string
}

// NewSecret wraps text.
func NewSecret(text string) Secret { return Secret{&text} }

// Reveal returns the text, for a request's body or a file.
func (s Secret) Reveal() string {
	if s.text == nil {
		return ""
	}
	return *s.text
}

func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

func (h directory) secretsDir(run string) string { return filepath.Join(h.runDir(run), "secrets") }

func (h directory) secretPath(run, name string) (string, error) {
	if !namePattern.MatchString(run) || !namePattern.MatchString(name) {
		return "", fmt.Errorf("%q is not a valid name for a secret of %q", name, run)
	}
	return filepath.Join(h.secretsDir(run), name), nil
}

// SaveSecret writes a secret atomically to a 0600 file in the run's folder, and returns the path.
// The name follows the same rules as a run's name.
func (h directory) SaveSecret(run, name string, s Secret) (string, error) {
	path, err := h.secretPath(run, name)
	if err != nil {
		return "", err
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = atomic.WriteFile(path, strings.NewReader(s.Reveal()))
	}
	if err == nil {
		// The journal is about to say that the secret exists, and a service shows it only once.
		err = h.syncFolders(path)
	}
	if err != nil {
		return "", unwritable(err)
	}
	return path, nil
}

// Secret reads what SaveSecret wrote. The secret is empty if the file does not exist.
func (h directory) Secret(run, name string) (Secret, error) {
	path, err := h.secretPath(run, name)
	if err != nil {
		return Secret{}, err
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Secret{}, fmt.Errorf("read a secret: %w", err)
	}
	return NewSecret(string(text)), nil
}

// SecretNames lists a run's secrets. It is empty if they cannot be listed.
func (h directory) SecretNames(run string) (names []string) {
	entries, _ := os.ReadDir(h.secretsDir(run))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// DropSecret removes a secret, if it exists.
func (h directory) DropSecret(run, name string) error {
	path, err := h.secretPath(run, name)
	if err != nil {
		return err
	}
	return os.RemoveAll(path)
}

func (h directory) DropSecrets(run string) error {
	path, err := h.secretPath(run, "all")
	if err != nil {
		return err
	}
	return os.RemoveAll(filepath.Dir(path))
}
