package main

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/ui/markdown"
)

// app contains the flags that commands share, and opens the workspaces that they operate on.
type app struct {
	output, home               string
	debug, sandbox, accessible bool
	// homeGiven and sandboxGiven are set if those flags were on the command line.
	homeGiven, sandboxGiven bool
	// stateFlag is the value of --state, and state is where runs are kept.
	stateFlag string
	state     stateChoice
	// ctx ends at a stop signal. Shared state needs it, because its reads take no context.
	ctx context.Context
	// parsed is set once the command line has been accepted.
	parsed bool

	// shared declares the flags that only some commands have. The fields below it receive their values.
	shared *pflag.FlagSet
	// runner has only the fields that are flags. Each workspace starts with a copy.
	runner     flows.Runner
	yes, prune bool
	full       bool
	timeout    time.Duration
	// comment collects what plan -o markdown prints.
	comment markdown.Plans

	// logOutput is where --debug writes. It changes only before the first request.
	logOutput struct{ io.Writer }
	// mu guards closers, because a screen connects in the background.
	mu      sync.Mutex
	closers []func() error
	// sandboxConnection connects on first use. All workspaces share it.
	sandboxConnection func() (*sandbox.Connection, error)
}

// defaultTimeout is well above the slowest installs and uninstalls that users report.
const defaultTimeout = 2 * time.Hour

func newApp() *app {
	flags := pflag.NewFlagSet("shared", pflag.ContinueOnError)
	a := &app{shared: flags}
	a.logOutput.Writer, a.sandboxConnection = os.Stderr, sync.OnceValues(a.connectSandbox)
	flags.BoolVarP(&a.yes, "yes", "y", false, "skip the confirmation prompt")
	flags.DurationVar(&a.timeout, "timeout", defaultTimeout, "stop waiting after this long (0 for no limit); you can resume later")
	flags.BoolVar(&a.prune, "prune", false, "delete the unmanaged resources that the plan lists; --prune=false keeps them")
	flags.BoolVar(&a.full, "full", false, "in the plan, list every resource with its fields")
	o := &a.runner
	flags.BoolVar(&o.Force, "force", false, "continue even if the resources were exported to Terraform or Cluster API")
	flags.BoolVar(&o.Reinstall, "reinstall", false, "after a failed install, delete only the cluster and install it again")
	flags.BoolVar(&o.SkipExpired, "skip-expired", false, "leave out each spec whose run has expired and was destroyed")
	flags.StringVar(&o.Kubeconfig, "kubeconfig", "", "manage ingress profiles through the current context of this kubeconfig file")
	flags.StringVar(&o.ClientSecretFile, "client-secret-file", "",
		"on ARO with manual: [iam], read the client secret that the other team created from this `FILE`")
	flags.StringArrayVar(&o.Agree, "agree", nil, "agree to the upgrade gate with this `ID` (repeatable); --yes agrees to no gate")
	flags.StringVar(&o.Adopt, "adopt", "",
		"if shiftwiz cannot tell who created a resource: the comma-separated `IDS` that it created, or none")
	return a
}

// addFlags adds the shared flags with these names to a command.
func (a *app) addFlags(c *cobra.Command, names ...string) {
	for _, name := range names {
		c.Flags().AddFlag(a.shared.Lookup(name))
	}
}

func (a *app) setUp(c *cobra.Command) (err error) {
	if err := checkOutputFormat(c, a.output); err != nil {
		return err
	}
	if err := c.ValidateRequiredFlags(); err != nil {
		return err
	}
	a.parsed, a.homeGiven, a.sandboxGiven = true, a.home != "", c.Flags().Changed("sandbox")
	if c.Flags().Changed("prune") {
		a.runner.Prune = &a.prune
	}
	if a.home = cmp.Or(a.home, os.Getenv("SHIFTWIZ_HOME")); a.home == "" {
		if a.home, err = defaultStateDir(); err != nil {
			return usagef("could not find a state directory (%v); set --home or SHIFTWIZ_HOME", err)
		}
	}
	if a.home, err = filepath.Abs(a.home); err != nil {
		return err
	}
	a.ctx = cmp.Or(a.ctx, c.Context())
	return a.chooseState(c)
}

func (a *app) onClose(release func() error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closers = append(a.closers, release)
}

func (a *app) close() {
	a.mu.Lock()
	closers := a.closers
	a.mu.Unlock()
	for _, release := range closers {
		// The outcome has been reported, and all that matters is on disk.
		_ = release()
	}
}

func defaultStateDir() (string, error) {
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

// canInterview is true with --accessible even without a terminal, because that mode reads and writes plain lines.
func (a *app) canInterview() bool { return a.canDraw() || a.accessible && !a.json() }

func (a *app) logger() *slog.Logger {
	if !a.debug {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(slog.NewTextHandler(&a.logOutput, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func (a *app) logsToStderr() bool { return a.debug && a.logOutput.Writer == os.Stderr }

// moveLogOffScreen sends the debug log to a file if it would otherwise draw over the wizard.
func (a *app) moveLogOffScreen() error {
	if !a.logsToStderr() || !isTerminal(os.Stderr) {
		return nil
	}
	if err := os.MkdirAll(a.home, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(a.home, "debug.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	a.logOutput.Writer = file
	a.onClose(file.Close)
	tell("Logging to %s", file.Name())
	return nil
}
