package plain

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestChooseAsksUntilANumberIsGiven(t *testing.T) {
	in := strings.NewReader("\nsecond\n0\n3\n 2\r\nyes\n")
	var out strings.Builder
	chosen, err := (Console{in, &out}).Choose(t.Context(), "Which cluster?", []string{"first", "sec\x1b[2Jond"})
	if chosen != 1 || err != nil {
		t.Fatalf("got %d, %v", chosen, err)
	}
	if shown := out.String(); !strings.HasPrefix(shown, "Which cluster?\n  1) first\n  2) sec") || strings.Contains(shown, "\x1b") ||
		strings.Count(shown, "from 1 to 2") != 5 {
		t.Errorf("showed %q", shown)
	}
	if rest, _ := io.ReadAll(in); string(rest) != "yes\n" {
		t.Errorf("left %q for the next prompt", rest)
	}
}

func TestChooseFailsWithoutAnAnswer(t *testing.T) {
	for _, typed := range []string{"", "9\n", "1"} {
		console := Console{strings.NewReader(typed), io.Discard}
		if _, err := console.Choose(t.Context(), "Which?", []string{"only"}); !errors.Is(err, io.EOF) {
			t.Errorf("after %q: %v", typed, err)
		}
	}
	if _, err := (Console{strings.NewReader("1\n"), io.Discard}).Choose(t.Context(), "Which?", nil); err == nil {
		t.Error("chose from nothing")
	}

	silent, keyboard := io.Pipe()
	t.Cleanup(func() { _ = keyboard.Close() })
	left := errors.New("left")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(left)
	if _, err := (Console{silent, io.Discard}).Choose(ctx, "Which?", []string{"only"}); !errors.Is(err, left) {
		t.Errorf("when cancelled: %v", err)
	}
}
