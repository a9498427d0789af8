package teamtest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

// Az is a test double for the Azure CLI. It accepts only the commands and flags in azCommands, and fails the test on any other.
// It sends the requests that the real commands send to a simulated Azure.
type Az struct {
	// Cloud and Subscription are what the CLI is signed in to.
	Cloud, Subscription string
	// Send makes a request as the team. A URL that starts with a slash is in ARM.
	Send func(method, url, body string, header http.Header) (status int, reply string)

	t   *testing.T
	dir string

	mu    sync.Mutex
	calls [][]string
}

// azProgram passes its arguments to the test's process. The first line of the answer is the exit code.
const azProgram = `#!/usr/bin/env bash
exec 3<>/dev/tcp/127.0.0.1/%d
printf '%%s\0' "$#" "$@" >&3
read -r code <&3
if [ "$code" = 0 ]; then cat <&3; else cat <&3 >&2; fi
exit "$code"
`

// NewAz returns a CLI that works until the test ends.
func NewAz(t *testing.T) *Az {
	az := &Az{t: t, dir: t.TempDir()}
	listener := flowtest.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	for name, text := range map[string]string{"az": fmt.Sprintf(azProgram, listener.Addr().(*net.TCPAddr).Port), "sleep": "#!/bin/sh\n"} {
		flowtest.Must(0, os.WriteFile(filepath.Join(az.dir, name), []byte(text), 0o700))
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			az.answer(conn)
			_ = conn.Close()
		}
	}()
	return az
}

func (az *Az) answer(conn io.ReadWriter) {
	az.mu.Lock()
	defer az.mu.Unlock()
	in := bufio.NewReader(conn)
	next := func() string { return strings.TrimSuffix(flowtest.Must(in.ReadString(0)), "\x00") }
	arguments := make([]string, flowtest.Must(strconv.Atoi(next())))
	for i := range arguments {
		arguments[i] = next()
	}
	az.calls = append(az.calls, arguments)
	if output, err := az.execute(arguments); err != nil {
		_, _ = fmt.Fprintf(conn, "1\nERROR: %v\n", err)
	} else {
		_, _ = fmt.Fprint(conn, "0\n", output)
	}
}

// Run runs bash with this CLI on the path, and returns all that it printed. The script's sleeps take no time.
func (az *Az) Run(arguments ...string) (string, error) {
	bash := exec.CommandContext(az.t.Context(), "bash", arguments...)
	bash.Env = []string{"PATH=" + az.dir + string(os.PathListSeparator) + os.Getenv("PATH"), "TMPDIR=" + az.dir}
	output, err := bash.CombinedOutput()
	return string(output), err
}

// Calls lists the arguments of every call so far.
func (az *Az) Calls() [][]string {
	az.mu.Lock()
	defer az.mu.Unlock()
	return slices.Clone(az.calls)
}

// azFlags has the values of each flag, by its name without dashes.
type azFlags map[string][]string

func (f azFlags) get(name string) string { return strings.Join(f[name], " ") }

func (az *Az) execute(arguments []string) (string, error) {
	var words []string
	flags, last := azFlags{}, ""
	for _, argument := range arguments {
		if name, isFlag := strings.CutPrefix(argument, "--"); isFlag {
			flags[name], last = nil, name
		} else if last == "" {
			words = append(words, argument)
		} else {
			flags[last] = append(flags[last], argument)
		}
	}
	command, known := azCommands[strings.Join(words, " ")]
	if !known || !command.accepts(flags) || !slices.Contains([]string{"tsv", "none"}, flags.get("output")) {
		az.t.Errorf("the Azure CLI would not accept: %q", arguments)
		return "", fmt.Errorf("unrecognized arguments: %q", arguments)
	}
	result, err := command.run(az, flags)
	if err != nil || flags.get("output") == "none" {
		return "", err
	}
	return tsv(query(result, flags.get("query"))), nil
}

// accepts checks the flags against a usage in which ? marks an optional flag, + one with several values, and ! one with none.
func (c azCommand) accepts(flags azFlags) bool {
	used := 0
	for usage := range strings.FieldsSeq(c.usage + " output query?") {
		values, given := flags[strings.TrimRight(usage, "?+!")]
		switch {
		case !given && strings.Contains(usage, "?"):
			continue
		case !given, (len(values) == 0) != strings.Contains(usage, "!"), len(values) > 1 && !strings.Contains(usage, "+"),
			// The CLI would read a value that starts with @ from a file.
			slices.ContainsFunc(values, func(value string) bool { return value == "" || value[0] == '@' }):
			return false
		}
		used++
	}
	return used == len(flags)
}
