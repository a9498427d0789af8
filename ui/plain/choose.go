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
