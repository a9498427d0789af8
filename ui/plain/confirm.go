package plain

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

// Confirm asks for the word yes. Anything else, the end of input included, is a no.
func Confirm(ctx context.Context, in io.Reader, w io.Writer, question string) (bool, error) {
	fmt.Fprintf(w, "%s\nType yes to go on: ", question)
	answer := make(chan string, 1)
	go func() {
		line, err := bufio.NewReader(in).ReadString('\n')
		if err != nil {
			line = ""
		}
		answer <- line
	}()
	select {
	case line := <-answer:
		return strings.EqualFold(strings.TrimSpace(line), "yes"), nil
	case <-ctx.Done():
		fmt.Fprintln(w)
		return false, context.Cause(ctx)
	}
}
