package flows

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// ReadSecret reads a secret from where the spec says, without the space around it.
func ReadSecret(from spec.Secret) (state.Secret, error) {
	text, where := os.Getenv(from.Env), "the environment variable "+from.Env
	if from.File != "" {
		var err error
		// A path that names no file may be the secret itself, put in the wrong place.
		if text, err = readText(from.File); errors.Is(err, fs.ErrNotExist) {
			return state.Secret{}, errors.New("its file does not exist")
		} else if err != nil {
			return state.Secret{}, err
		}
		where = from.File
	}
	if text = strings.TrimSpace(text); text == "" {
		return state.Secret{}, fmt.Errorf("%s is empty or not set", where)
	}
	return state.NewSecret(text), nil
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
