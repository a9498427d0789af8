package flows

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// ReadSecret reads a secret from where the spec says, without the space around it.
func ReadSecret(from spec.Secret) (state.Secret, error) {
	// A variable that was filled from a file has that file's byte-order mark.
	text, where := strings.TrimPrefix(os.Getenv(from.Env), "\ufeff"), "the environment variable "+from.Env
	if from.File != "" {
		var err error
		text, err = readText(from.File)
		// A path that names no file may be the secret itself, put in the wrong place.
		switch unread, named := errors.AsType[*fs.PathError](err); {
		case errors.Is(err, fs.ErrNotExist):
			return state.Secret{}, errors.New("its file does not exist")
		case named:
			return state.Secret{}, fmt.Errorf("its file cannot be read: %w", unread.Err)
		case err != nil:
			return state.Secret{}, err
		}
		where = from.File
	}
	switch text = strings.TrimSpace(text); {
	case text == "":
		return state.Secret{}, fmt.Errorf("%s is empty or not set", where)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		// A request would carry it with other letters, and the login would fail much later.
		return state.Secret{}, fmt.Errorf("%s is not UTF-8 text", where)
	default:
		return state.NewSecret(text), nil
	}
}

func readText(path string) (string, error) {
	const most = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), most+1))
	if len(text) > most {
		return "", fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return string(text), err
}
