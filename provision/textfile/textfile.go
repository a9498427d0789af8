// Package textfile reads the small files that users and their other tools save: secrets,
// certificates, logins and kubeconfigs. It imports nothing of the project.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSize = 1 << 20

// ErrTooLarge ends a sentence that begins with a file's path.
var ErrTooLarge = errors.New("is larger than 1 MiB")

// pipes has the function that reads each pipe, by path.
var pipes sync.Map

// Read returns a file's text as UTF-8, without a byte-order mark. A pipe gives its text only once, so that text is kept for
// the other specs that name the pipe, and for a second plan.
func Read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return read(path)
	}
	once, _ := pipes.LoadOrStore(path, sync.OnceValues(func() ([]byte, error) { return read(path) }))
	text, err := once.(func() ([]byte, error))()
	if err != nil || len(text) == 0 {
		pipes.Delete(path)
	}
	return slices.Clone(text), err
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s %w", path, ErrTooLarge)
	}
	return text, err
}
