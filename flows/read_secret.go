package flows

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/textfile"
	"github.com/shiftwiz/shiftwiz/state"
)

// ReadSecret reads a secret from the variable or file that the spec names, and trims surrounding whitespace.
func ReadSecret(from spec.Secret) (state.Secret, error) {
	text, where := os.Getenv(from.Env), "the environment variable "+from.Env
	if from.File != "" {
		saved, err := textfile.Read(from.File)
		// A path that names no file may be the secret itself, put in the wrong place.
		switch unread, named := errors.AsType[*fs.PathError](err); {
		case errors.Is(err, fs.ErrNotExist):
			return state.Secret{}, errors.New("its file does not exist")
		case named:
			return state.Secret{}, fmt.Errorf("its file cannot be read: %w", unread.Err)
		case err != nil:
			return state.Secret{}, err
		}
		text, where = string(saved), from.File
	}
	secret, err := secretText(text)
	if errors.Is(err, errEmptySecret) {
		return secret, fmt.Errorf("%s %w or not set", where, err)
	} else if err != nil {
		return secret, fmt.Errorf("%s %w", where, err)
	}
	return secret, nil
}

var errEmptySecret = errors.New("is empty")

// secretText trims a secret from any source. Its error is the end of a sentence about that source.
func secretText(text string) (state.Secret, error) {
	// A value that was filled from a file has that file's byte-order mark.
	switch text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")); {
	case text == "":
		return state.Secret{}, errEmptySecret
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		// A request would alter the invalid bytes, and the login would fail much later.
		return state.Secret{}, errors.New("is not UTF-8 text")
	default:
		return state.NewSecret(text), nil
	}
}
