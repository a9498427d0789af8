package plain

import (
	"context"
	"fmt"
	"io"
	"strings"
)

// Confirm asks for the word yes. Anything else, the end of input included, is a no.
func Confirm(ctx context.Context, in io.Reader, w io.Writer, question string) (bool, error) {
	fmt.Fprintf(w, "%s\nType yes to go on: ", question)
	line, _ := await(ctx, func() (string, error) { return readLine(in) })
	if ctx.Err() != nil {
		fmt.Fprintln(w)
		return false, context.Cause(ctx)
	}
	return strings.EqualFold(strings.TrimSpace(line), "yes"), nil
}
