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
	// A variable that was filled from a file has that file's byte-order mark.
	text, where := strings.TrimPrefix(os.Getenv(from.Env), "\ufeff"), "the environment variable "+from.Env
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
	switch text = strings.TrimSpace(text); {
	case text == "":
		return state.Secret{}, fmt.Errorf("%s is empty or not set", where)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		// A request would alter the invalid bytes, and the login would fail much later.
		return state.Secret{}, fmt.Errorf("%s is not UTF-8 text", where)
	default:
		return state.NewSecret(text), nil
	}
}
