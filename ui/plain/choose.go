package plain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Choose numbers the options, asks until one of the numbers is given, and returns that option's index.
// The end of input is an error that wraps io.EOF.
func Choose(ctx context.Context, in io.Reader, out io.Writer, question string, options []string) (int, error) {
	if len(options) == 0 {
		return 0, errors.New("there is nothing to choose from")
	}
	fmt.Fprintln(out, provision.Printable(question))
	for i, option := range options {
		fmt.Fprintf(out, "  %*d) %s\n", len(strconv.Itoa(len(options))), i+1, provision.Printable(option))
	}
	for {
		fmt.Fprintf(out, "Type a number from 1 to %d: ", len(options))
		line, err := awaitLine(ctx, in)
		if err != nil {
			fmt.Fprintln(out)
			return 0, err
		}
		if n, err := strconv.Atoi(strings.TrimSpace(line)); err == nil && n >= 1 && n <= len(options) {
			return n - 1, nil
		}
		fmt.Fprintln(out, "That is not one of the numbers.")
	}
}

// awaitLine reads a byte at a time, so that what follows the line is left for the next prompt.
func awaitLine(ctx context.Context, in io.Reader) (string, error) {
	var line []byte
	done := make(chan error, 1)
	go func() {
		for next := make([]byte, 1); ; line = append(line, next[0]) {
			if _, err := io.ReadFull(in, next); err != nil || next[0] == '\n' {
				done <- err
				return
			}
		}
	}()
	select {
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("nothing was chosen: %w", err)
		}
		return string(line), nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
