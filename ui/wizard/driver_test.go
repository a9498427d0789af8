package wizard

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/questions/questionstest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/internal/screentest"
	"github.com/shiftwiz/shiftwiz/ui/preview"
)

// driver runs the model with no terminal and no goroutine, so a test decides when each reply arrives.
type driver struct {
	t       testing.TB
	options Options
	catalog *questionstest.Catalog
	azure   *questionstest.Azure
	m       *model
	// slow keeps calls in pending until settle.
	slow    bool
	pending []tea.Cmd

	taken      []string
	problems   func(spec.Spec) spec.Problems
	previewErr error
	warning    string
	previews   []*flows.Preview
	// subject is the last one that was rendered.
	subject export.Subject
	saved   []preview.Saved
}

func newDriver(t testing.TB, sandbox bool) *driver {
	d := &driver{t: t, catalog: questionstest.New(), azure: &questionstest.Azure{}}
	d.options = Options{
		Lookup: questionstest.Lookup(d.catalog, d.azure), Home: state.InDirectory(t.TempDir()), Sandbox: sandbox,
		Preview: d.preview, Render: d.render, Saved: d.keep,
		Taken: func(name string) bool { return slices.Contains(d.taken, name) },
	}
	return d
}

func (d *driver) preview(_ context.Context, s spec.Spec) (*flows.Preview, error) {
	if d.previewErr != nil {
		return nil, d.previewErr
	}
	p := &flows.Preview{
		Target: state.Target{AWSAccount: "123456789012"}, Resolved: s.WithDefaults(),
		Checks: []flows.Check{{Name: "credentials"}, {Name: "quotas", Warning: "could not be read"}, {Name: "version"}},
		Changes: []provision.Change{
			{Action: provision.Create, Group: "Account roles", Resource: "role/installer"},
			{Action: provision.Create, Group: "Account roles", Resource: "role/support"},
			{Action: provision.Create, Group: "Cluster", Resource: "cluster/" + s.Name},
		},
	}
	if s.Product == spec.ARO {
		p.Target, p.Changes = state.Target{AzureSubscription: s.Azure.Subscription}, p.Changes[2:]
	}
	p.Checks[1].Warning = cmp.Or(d.warning, p.Checks[1].Warning)
	if d.problems != nil {
		p.Checks[2].Problems = d.problems(s)
	}
	d.previews = append(d.previews, p)
	return p, nil
}

func (d *driver) start() *driver {
	d.m = newModel(d.t.Context(), d.options)
	if d.m.done {
		return d
	}
	d.pending = []tea.Cmd{d.m.Init()}
	return d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
}

// startAt opens a draft named pay.
func (d *driver) startAt(page string, answers map[string]string) *driver {
	d.saveDraft(state.Draft{Name: "pay", Page: page, Answers: answers})
	d.options.Draft = "pay"
	return d.start()
}

func (d *driver) saveDraft(draft state.Draft) {
	d.t.Helper()
	if err := d.options.Home.SaveDraft(draft); err != nil {
		d.t.Fatal(err)
	}
}

func (d *driver) update(msg tea.Msg) {
	if _, cmd := d.m.Update(msg); cmd != nil {
		d.pending = append(d.pending, cmd)
	}
	d.m.View()
}

func (d *driver) send(msg tea.Msg) *driver {
	if d.update(msg); !d.slow {
		d.settle()
	}
	return d
}

// finishOne completes the oldest call.
func (d *driver) finishOne() {
	cmd := d.pending[0]
	d.pending = d.pending[1:]
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		d.pending = append(d.pending, msg...)
	case spinner.TickMsg, tea.QuitMsg:
	default:
		d.update(msg)
	}
}

func (d *driver) settle() *driver {
	for len(d.pending) > 0 {
		d.finishOne()
	}
	return d
}

var namedKeys = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft,
	"right": tea.KeyRight, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "backspace": tea.KeyBackspace, "f1": tea.KeyF1, "f2": tea.KeyF2,
}

// keyPresses takes the names of keys; any other word is typed.
func keyPresses(words string) (all []tea.KeyPressMsg) {
	for word := range strings.FieldsSeq(words) {
		if letter, ok := strings.CutPrefix(word, "ctrl+"); ok {
			all = append(all, tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl})
		} else if code, ok := namedKeys[word]; ok {
			all = append(all, tea.KeyPressMsg{Code: code})
		} else {
			for _, r := range strings.ReplaceAll(word, "space", " ") {
				all = append(all, tea.KeyPressMsg{Code: r, Text: string(r)})
			}
		}
	}
	return all
}

func (d *driver) press(words string) *driver {
	for _, msg := range keyPresses(words) {
		d.send(msg)
	}
	return d
}

func (d *driver) screen() string { return ansi.Strip(d.m.frame()) }

func (d *driver) sees(texts ...string) *driver {
	d.t.Helper()
	for _, text := range texts {
		if !strings.Contains(d.screen(), text) {
			d.t.Fatalf("no %q on:\n%s", text, d.screen())
		}
	}
	return d
}

func (d *driver) lacks(text string) *driver {
	d.t.Helper()
	if strings.Contains(d.screen(), text) {
		d.t.Fatalf("%q is on:\n%s", text, d.screen())
	}
	return d
}

func (d *driver) stays() *driver {
	d.t.Helper()
	if d.m.done {
		d.t.Fatalf("ended with %+v, %v", d.m.result, d.m.err)
	}
	return d
}

func (d *driver) ends(want Result) {
	d.t.Helper()
	if !d.m.done || d.m.result != want || d.m.err != nil {
		d.t.Fatalf("done is %t with %+v, %v; want %+v, on:\n%s", d.m.done, d.m.result, d.m.err, want, d.screen())
	}
}

// creates checks that the latest preview was confirmed, and returns its spec.
func (d *driver) creates() spec.Spec {
	d.t.Helper()
	if len(d.previews) == 0 {
		d.t.Fatalf("no preflight ran:\n%s", d.screen())
	}
	latest := d.previews[len(d.previews)-1]
	d.ends(Result{Create: latest})
	return latest.Resolved
}

func (d *driver) hasDrafts(want ...string) *driver {
	d.t.Helper()
	if got, err := d.options.Home.DraftNames(); err != nil || !slices.Equal(got, want) {
		d.t.Fatalf("the drafts are %v, %v; want %v", got, err, want)
	}
	return d
}

func TestMain(m *testing.M) { screentest.Main(m) }
