package plain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Console asks questions a line at a time.
type Console struct {
	In  io.Reader
	Out io.Writer
}

// Ask returns the next line. A terminal does not echo a secret. The end of input is an error that wraps io.EOF.
func (c Console) Ask(ctx context.Context, prompt string, secret bool) (string, error) {
	fmt.Fprint(c.Out, provision.Printable(prompt))
	read := func() (string, error) { return readLine(c.In) }
	file, isFile := c.In.(*os.File)
	terminal := isFile && term.IsTerminal(int(file.Fd()))
	if terminal && secret {
		// A read that is abandoned would leave the echo off.
		if before, err := term.GetState(int(file.Fd())); err == nil {
			defer term.Restore(int(file.Fd()), before) //nolint:errcheck // This fails only if the terminal has closed.
		}
		read = func() (string, error) {
			line, err := term.ReadPassword(int(file.Fd()))
			return string(line), err
		}
	}
	line, err := await(ctx, read)
	if err != nil || secret || !terminal {
		fmt.Fprintln(c.Out)
	}
	return line, err
}

// readLine reads a byte at a time, so that what follows the line is left for the next prompt.
func readLine(in io.Reader) (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if _, err := io.ReadFull(in, next); err != nil || next[0] == '\n' {
			return string(line), err
		}
	}
}

// await returns the result of read, or the context's cause. A last line without a newline is not an answer.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("the input ended before an answer: %w", err)
		}
		return line, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// Confirm asks for the word yes. Anything else, the end of input included, is a no.
func Confirm(ctx context.Context, in io.Reader, w io.Writer, question string) (bool, error) {
	fmt.Fprintf(w, "%s\nType yes to continue: ", question)
	line, _ := await(ctx, func() (string, error) { return readLine(in) })
	if ctx.Err() != nil {
		fmt.Fprintln(w)
		return false, context.Cause(ctx)
	}
	return strings.EqualFold(strings.TrimSpace(line), "yes"), nil
}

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
		line, err := Console{in, out}.Ask(ctx, fmt.Sprintf("Type a number from 1 to %d: ", len(options)), false)
		if err != nil {
			return 0, err
		}
		if n, err := strconv.Atoi(strings.TrimSpace(line)); err == nil && n >= 1 && n <= len(options) {
			return n - 1, nil
		}
		fmt.Fprintln(out, "That is not one of the numbers.")
	}
}
