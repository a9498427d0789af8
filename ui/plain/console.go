package plain

import (
	"cmp"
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
	read := c.readLine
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
	line, err := Await(ctx, read)
	if err != nil || secret || !terminal {
		fmt.Fprintln(c.Out)
	}
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), fmt.Errorf("the input ended before an answer: %w", err))
	}
	return line, nil
}

// readLine reads a byte at a time, so that what follows the line is left for the next prompt.
// A last line without a newline is an error, and not an answer.
func (c Console) readLine() (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if _, err := io.ReadFull(c.In, next); err != nil || next[0] == '\n' {
			return string(line), err
		}
	}
}

// Await returns the result of read, or the context's cause, so that Ctrl+C can interrupt a read that never ends.
func Await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var none, value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Confirm asks for the word yes. Anything else, the end of input included, is a no.
func (c Console) Confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprintf(c.Out, "%s\nType yes to continue: ", question)
	line, err := Await(ctx, c.readLine)
	if ctx.Err() != nil {
		fmt.Fprintln(c.Out)
		return false, context.Cause(ctx)
	}
	return err == nil && strings.EqualFold(strings.TrimSpace(line), "yes"), nil
}

// Choose numbers the options, asks until one of the numbers is given, and returns that option's index.
// The end of input is an error that wraps io.EOF.
func (c Console) Choose(ctx context.Context, question string, options []string) (int, error) {
	if len(options) == 0 {
		return 0, errors.New("there is nothing to choose from")
	}
	fmt.Fprintln(c.Out, provision.Printable(question))
	for i, option := range options {
		fmt.Fprintf(c.Out, "  %*d) %s\n", len(strconv.Itoa(len(options))), i+1, provision.Printable(option))
	}
	for {
		line, err := c.Ask(ctx, fmt.Sprintf("Type a number from 1 to %d: ", len(options)), false)
		if err != nil {
			return 0, err
		}
		if n, err := strconv.Atoi(strings.TrimSpace(line)); err == nil && n >= 1 && n <= len(options) {
			return n - 1, nil
		}
		fmt.Fprintln(c.Out, "That is not one of the numbers.")
	}
}
