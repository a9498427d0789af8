package textfile

import (
	"errors"
	"fmt"
	"os"
	"testing"
)

func TestAPipeGivesItsTextToEveryReader(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close() //nolint:errcheck // It is only read.
	_, err = in.WriteString("secret")
	if err := errors.Join(err, in.Close()); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if text, err := Read(fmt.Sprint("/dev/fd/", out.Fd())); string(text) != "secret" || err != nil {
			t.Errorf("read %q, %v", text, err)
		}
	}
}
