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

func checkSecretName(run, name string) error {
	if !namePattern.MatchString(run) || !namePattern.MatchString(name) {
		return fmt.Errorf("%q is not a valid name for a secret of %q", name, run)
	}
	return nil
}

// SaveSecret stores a secret atomically and durably. The name follows the same rules as a run's name.
// It returns the path of the secret's file, or "" on shared state.
func (h Home) SaveSecret(run, name string, s Secret) (string, error) {
	if err := h.SaveSecrets(run, map[string]Secret{name: s}); err != nil || h.IsShared() {
		return "", err
	}
	return h.secretPath(run, name), nil
}

// SaveSecrets is SaveSecret for several secrets, by name.
func (h Home) SaveSecrets(run string, secrets map[string]Secret) error {
	for name := range secrets {
		if err := checkSecretName(run, name); err != nil {
			return err
		}
	}
	if len(secrets) == 0 {
		return nil
	}
	return h.runs().saveSecrets(run, secrets)
}

// Secret reads what SaveSecret wrote. The secret is empty if it does not exist.
func (h Home) Secret(run, name string) (Secret, error) {
	if err := checkSecretName(run, name); err != nil {
		return Secret{}, err
	}
	return h.runs().secret(run, name)
}

// Secrets reads all of a run's secrets, by name.
func (h Home) Secrets(run string) (map[string]Secret, error) {
	if !namePattern.MatchString(run) {
		return nil, nil
	}
	if !h.shared.reuses {
		h = h.Snapshot()
	}
	names, err := h.runs().secretNames(run)
	secrets := map[string]Secret{}
	for _, name := range names {
		// Another name is not shiftwiz's, such as that of an editor's backup.
		if err == nil && namePattern.MatchString(name) {
			secrets[name], err = h.runs().secret(run, name)
		}
	}
	return secrets, err
}

// SecretNames lists a run's secrets, in order. It is empty if they cannot be listed, which Secrets reports.
func (h Home) SecretNames(run string) []string {
	if !namePattern.MatchString(run) {
		return nil
	}
	names, _ := h.runs().secretNames(run)
	return names
}

// DropSecret removes every version of a secret, if it exists.
func (h Home) DropSecret(run, name string) error {
	if err := checkSecretName(run, name); err != nil {
		return err
	}
	return h.runs().dropSecret(run, name)
}

// DropSecrets removes every version of all of a run's secrets.
func (h Home) DropSecrets(run string) error {
	if err := checkName(run); err != nil {
		return err
	}
	if h.IsShared() {
		if err := h.shared.dropSecrets(run); err != nil {
			return err
		}
	}
	return h.dropSecrets(run)
}

func (h directory) secretsDir(run string) string { return filepath.Join(h.runDir(run), "secrets") }

func (h directory) secretPath(run, name string) string { return filepath.Join(h.secretsDir(run), name) }

// saveSecrets writes 0600 files.
func (h directory) saveSecrets(run string, secrets map[string]Secret) error {
	err := os.MkdirAll(h.secretsDir(run), 0o700)
	for name, s := range secrets {
		if err == nil {
			err = atomic.WriteFile(h.secretPath(run, name), strings.NewReader(s.Reveal()))
		}
		if err == nil {
			// The journal is about to say that the secret exists, and a service shows it only once.
			err = h.syncFolders(h.secretPath(run, name))
		}
	}
	if err != nil {
		return unwritable(err)
	}
	return nil
}

func (h directory) secret(run, name string) (Secret, error) {
	text, err := os.ReadFile(h.secretPath(run, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Secret{}, fmt.Errorf("read a secret: %w", err)
	}
	return NewSecret(string(text)), nil
}

func (h directory) secretNames(run string) (names []string, _ error) {
	entries, err := os.ReadDir(h.secretsDir(run))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the secrets: %w", err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, nil
}

func (h directory) dropSecret(run, name string) error { return os.RemoveAll(h.secretPath(run, name)) }

func (h directory) dropSecrets(run string) error { return os.RemoveAll(h.secretsDir(run)) }
