package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// app holds the flags that every command has, and what follows from them.
type app struct {
	output, home               string
	debug, sandbox, accessible bool
	// exportOnly is the wizard's flag of that name.
	exportOnly bool
	// parsed is set once the command line has been accepted.
	parsed bool
	// homeGiven and sandboxGiven say that those flags were on the command line.
	homeGiven, sandboxGiven bool

	log     *slog.Logger
	closers []func() error
}

func (a *app) setUp(c *cobra.Command) (err error) {
	if a.output != "text" && a.output != "json" {
		return fmt.Errorf("-o must be text or json, not %q", a.output)
	}
	if err := c.ValidateRequiredFlags(); err != nil {
		return err
	}
	a.parsed, a.homeGiven, a.sandboxGiven = true, a.home != "", c.Flags().Changed("sandbox")
	a.log = slog.New(slog.DiscardHandler)
	if a.debug {
		a.logTo(os.Stderr)
	}
	if a.home = cmp.Or(a.home, os.Getenv("SHIFTWIZ_HOME")); a.home == "" {
		if a.home, err = stateFolder(); err != nil {
			return usageError(fmt.Sprintf("there is no folder to keep runs in (%v); give --home or SHIFTWIZ_HOME", err))
		}
	}
	a.home, err = filepath.Abs(a.home)
	return err
}

func (a *app) close() {
	for _, release := range a.closers {
		// The outcome has been reported, and all that matters is on disk.
		_ = release()
	}
}

func stateFolder() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); dir != "" {
		return filepath.Join(dir, "shiftwiz"), nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "shiftwiz"), err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "shiftwiz"), err
}

func (a *app) json() bool { return a.output == "json" }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func canPrompt() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

func (a *app) canDraw() bool {
	return !a.json() && !a.accessible && isTerminal(os.Stdin) && isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"
}

// canInterview holds for plain lines even without a terminal, since the flag asks for them.
func (a *app) canInterview() bool { return a.canDraw() || a.accessible && !a.json() }

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

var shellWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellQuote makes text one word of a POSIX shell.
func shellQuote(text string) string {
	if shellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
