//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

// TestTheREADMEsCommandsRun takes them in order, in a terminal, signed in to the sandbox as to a real account.
func TestTheREADMEsCommandsRun(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	readme, err := os.ReadFile(inRepo("README.md"))
	sh.must(err)
	sh.must(os.CopyFS(sh.path("assets/examples"), os.DirFS(inRepo("assets/examples"))))
	example, err := os.ReadFile(inRepo("assets/examples/rosa-hcp.yaml"))
	sh.must(err)
	sh.must(os.CopyFS(sh.path("clusters"), fstest.MapFS{"demo.yaml": {Data: example}}))
	sh.serve(sandbox.Options{})
	signedIn, err := sandbox.Env(sh.path("state/sandbox/cloud"))
	sh.must(err)
	sh = sh.with(signedIn...)

	ran := 0
	for _, block := range regexp.MustCompile("(?s)```sh\r?\n(.*?)```").FindAllSubmatch(readme, -1) {
		for line := range strings.Lines(string(block[1])) {
			line, _, _ = strings.Cut(line, " #")
			switch words := strings.Fields(line); words[0] {
			case "shiftwiz":
				sh.runInTerminal(words[1:])
			case "export":
				sh = sh.with(words[1])
			case "make":
				// .ci/run runs these in full, and one of them runs this test.
				sh.inCheckout("make", append([]string{"--dry-run"}, words[1:]...)...)
			case "go":
				sh.inCheckout("go", words[1:]...)
				installed := exec.CommandContext(t.Context(), sh.path("installed/shiftwiz"), "demo", "--home", "installed")
				installed.Dir, installed.Env = sh.dir, sh.env
				sh.must(installed.Run())
			default:
				t.Errorf("nothing runs %q", line)
			}
			ran++
		}
	}
	if ran < 10 {
		t.Errorf("only %d commands were found", ran)
	}
}

func (sh shell) inCheckout(program string, args ...string) {
	sh.Helper()
	command := exec.CommandContext(sh.Context(), program, args...)
	command.Dir, command.Env = inRepo("."), append(os.Environ(), "GOBIN="+sh.path("installed"))
	if output, err := command.CombinedOutput(); err != nil {
		sh.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
}

// runInTerminal says yes to a question, and leaves a wizard once it shows.
func (sh shell) runInTerminal(args []string) {
	sh.Helper()
	term, want := startCommand(sh.TB, ownTerminal, sh.command(strings.Join(args, " "))), exitDone
	switch {
	case len(args) == 0 || args[0] == "new" || args[0] == "demo" || args[0] == "edit":
		term.press("", "step 1 of")
		term.press(ctrlC)
		want = exitInterrupted
	case slices.Contains(args, "--expired"):
		term.press("", "has expired")
	case args[0] == "apply" || args[0] == "destroy":
		term.press("", "Type yes")
		term.press("yes" + enter)
	}
	term.exits(want)
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(inRepo("docs/*.md"))
	heading, notInAnchor := regexp.MustCompile(`(?m)^#+ (.*?)\r?$`), regexp.MustCompile(`[^-\w ]`)
	for _, page := range append(pages, inRepo("README.md"), inRepo("CHANGELOG.md")) {
		text, _ := os.ReadFile(page)
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)#?([^:)]*)\)`).FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			linked, _ := os.ReadFile(target)
			found := link[2] == ""
			for _, title := range heading.FindAllStringSubmatch(string(linked), -1) {
				found = found || strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == link[2]
			}
			if err != nil || !found {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), link[0])
			}
		}
	}
}
