// Package home is the screen that lists the clusters, from which a user starts everything else. It only reads: what would
// change a cloud is returned to the caller as an Action. It imports flows, state's types and the other ui packages, but no cloud SDK.
package home

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/preview"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// Source reads the state directory and the clouds. The methods that take a context may be slow, and are called concurrently.
type Source interface {
	Contents() state.Contents
	List(flows.Detail) ([]flows.Status, error)
	Status(name string) (flows.Status, error)
	Progress(name string) (flows.Progress, error)
	CachedCost(spec.Spec) cost.Estimate
	ExportSubject(name string) (export.Subject, error)
	FailureError(*flows.Preview) error

	Cost(context.Context, spec.Spec) cost.Estimate
	Health(ctx context.Context, name string) (flows.Health, error)
	PreviewStored(ctx context.Context, name string) (*flows.Preview, error)
	PreviewDestroy(ctx context.Context, name string) (*flows.Preview, error)
	Unmanaged(context.Context) ([]flows.UnmanagedCluster, error)
	// Logins fails, with advice, if the cluster has none.
	Logins(ctx context.Context, name string) ([]flows.Login, error)
	Log(ctx context.Context, name string, follow bool, show func(line string) error) error
}

// Options are everything that the screen gets from outside.
type Options struct {
	// Connect returns a Source with the user's current credentials. It is called each time the screen opens or is refreshed.
	Connect func() Source
	Sandbox bool
	// Storage is the URL of shared state, or empty for the state directory. The screen reads shared state only in the background.
	Storage string
	// Suggest completes a command with the flags that it needs.
	Suggest func(command string) string
	Export  preview.Options
}

// Verb is what the user has asked the caller to do.
type Verb int

// The verbs.
const (
	Quit Verb = iota
	Create
	// Resume continues an unfinished apply, or opens a draft.
	Resume
	Edit
	Scale
	Upgrade
	// Destroy and Discard have been confirmed. Discard is for a draft.
	Destroy
	Discard
	Import
	// Export is returned only in accessible mode. The screen saves exports itself.
	Export
)

// Action is a verb and its object.
type Action struct {
	Verb Verb
	// Run is empty for Quit, Create and Import.
	Run flows.Status
	// Plan is what the user has confirmed for Destroy.
	Plan *flows.Preview
	// Cluster is for Import.
	Cluster flows.UnmanagedCluster
	// Format, Folder and Whole are for Export.
	Whole  bool
	Format export.Format
	Folder string
}

// Outcome reports on the last Action. The zero Outcome shows nothing.
type Outcome struct {
	// Name is the run to select, if any.
	Name string
	Text string
	// Failed means that Text is an error.
	Failed bool
	// Warnings are those that the action has printed, one to a line.
	Warnings string
}

// Screen keeps the selection, the filter and the results of the background checks between actions.
type Screen struct {
	options Options
	fleet   fleet
	// selected is the key of the entry under the cursor, and cursor is its row.
	selected string
	cursor   int
	filter   string
	// outcome is shown until the next key.
	outcome Outcome
	// unread is set until the first listing of shared state, and returned names the run to select after the next.
	unread   bool
	returned *string

	// Tests replace the clock.
	now   func() time.Time
	after func(time.Duration, func(time.Time) tea.Msg) tea.Cmd
}

// New returns a screen that lists the runs, which are the result of Source.List. With shared state, the screen reads them itself.
func New(o Options, runs []flows.Status, err error) *Screen {
	s := &Screen{options: o, now: time.Now, after: tea.Tick}
	s.fleet.source, s.fleet.suggest = o.Connect(), o.Suggest
	if s.unread = o.Storage != ""; !s.unread {
		s.fleet.update(listingOf(s.fleet.source, runs, err))
	}
	s.selected = s.fleet.firstToSelect()
	return s
}

// Run shows the screen until the user chooses an action or ctx ends. If the first listing of shared state has no runs, the action
// is Create. If the storage is unavailable then, that is the error.
func (s *Screen) Run(ctx context.Context) (Action, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, s)
	err := widget.Run(ctx, m, "the home screen")
	return m.action, cmp.Or(err, m.err)
}

// Return prepares the screen to be shown again after an action.
func (s *Screen) Return(o Outcome) {
	s.fleet.reconnect(s.options.Connect())
	// One of them may have been imported.
	s.fleet.others.entries = nil
	if s.outcome, s.returned = o, &o.Name; s.options.Storage == "" {
		s.reload(s.fleet.source, s.returned)()
	}
}

// reload reads the runs, and returns a function that stores them. Only that function needs the goroutine of the screen.
func (s *Screen) reload(source Source, returned *string) (store func()) {
	l := readListing(source)
	storeOutputs := func(*entry) {}
	if returned != nil && slices.ContainsFunc(l.runs, func(run flows.Status) bool { return runKey(run.Name) == runKey(*returned) }) {
		// Only the whole journal shows whether a destroy has kept anything.
		if store, err := readOutputs(context.Background(), source, flows.Status{Name: *returned}); err == nil {
			storeOutputs = store
		}
	}
	return func() {
		if s.fleet.update(l); s.unread {
			s.unread, s.selected = false, s.fleet.firstToSelect()
		}
		if returned != nil {
			s.returned = nil
			s.selectAfterAction(*returned, storeOutputs)
		}
	}
}

func (s *Screen) selectAfterAction(name string, storeOutputs func(*entry)) {
	if len(s.fleet.visible(s.filter, s.now())) == 0 {
		s.filter = ""
	}
	e := s.fleet.find(runKey(name))
	if e == nil {
		return
	}
	storeOutputs(e)
	if s.selected = e.key; !e.vanished() && !e.matches(s.filter, s.now()) {
		s.filter = ""
	}
}
