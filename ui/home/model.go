package home

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// pollEvery is how often the state directory is read for the work of other processes.
const pollEvery = time.Second

// pollSharedEvery is longer, because each reading of shared state is a request that is billed.
const pollSharedEvery = 5 * time.Second

// firstPollAfter lets the first frame be drawn before the sign-ins and checks compete with it for the processor.
const firstPollAfter = 50 * time.Millisecond

// overlay covers the list until it closes.
type overlay interface {
	// press handles a key, pasted text or the mouse wheel.
	press(tea.Msg) (closed bool)
	frame(columns, height int) string
}

type model struct {
	*Screen
	ctx context.Context
	// checking ends at a refresh, and showing when the overlay closes. A call's result is dropped once its context has ended.
	checking, showing         context.Context
	stopChecking, stopShowing context.CancelFunc
	// cmds are started at the end of the update.
	cmds []tea.Cmd

	width, height int
	scroll        widget.Scroller
	// rows is the height of the last table.
	rows      int
	filtering bool
	// refreshing is set from the key until the checks have returned.
	refreshing bool
	overlay    overlay

	action Action
	err    error
	done   bool
}

type (
	pollMsg   struct{}
	resultMsg struct {
		ctx   context.Context
		store func()
	}
)

func newModel(ctx context.Context, s *Screen) *model {
	m := &model{Screen: s, ctx: ctx, width: 80, height: 24}
	m.checking, m.stopChecking = context.WithCancel(ctx)
	m.showing, m.stopShowing = context.WithCancel(ctx)
	// These texts can be long, and the messages of the action are hidden behind this screen.
	if o := s.outcome; o.Failed {
		m.overlay, s.outcome = m.showFailure(o.Text), Outcome{}
	} else if o.Warnings != "" {
		m.overlay, s.outcome = m.showWarnings(o), Outcome{}
	}
	return m
}

func (m *model) Init() tea.Cmd { return m.pollAfter(firstPollAfter) }

func (m *model) pollAfter(wait time.Duration) tea.Cmd {
	return m.after(wait, func(time.Time) tea.Msg { return pollMsg{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if m.done {
		return m, nil
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		// The size is the first message, and must not start the checks ahead of the first poll.
		m.width, m.height = msg.Width, msg.Height
		return m, nil
	case pollMsg:
		m.poll()
	case resultMsg:
		if msg.ctx.Err() == nil {
			msg.store()
		}
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseWheelMsg:
		m.input(msg)
	}
	if m.done {
		return m, tea.Quit
	}
	return m, m.work()
}

func (m *model) background(ctx context.Context, c call) {
	m.cmds = append(m.cmds, func() tea.Msg { return resultMsg{ctx, c(ctx)} })
}

// work starts the checks that are due, and whatever the update has asked for.
func (m *model) work() tea.Cmd {
	order := m.fleet.runs
	if e := m.current(m.entries()); e != nil {
		order = append([]*entry{e}, order...)
	}
	for _, c := range m.fleet.due(order, m.now()) {
		m.background(m.checking, c)
	}
	if c := m.fleet.listOthers(); c != nil {
		m.background(m.checking, c)
	}
	m.refreshing = m.refreshing && m.fleet.inFlight != [checkCount]int{}
	cmds := m.cmds
	m.cmds = nil
	return tea.Batch(cmds...)
}

// poll waits between the end of one reading and the start of the next, so that slow readings cannot overlap.
func (m *model) poll() {
	source, stamp, returned, every := m.fleet.source, m.fleet.stamp, m.returned, pollEvery
	if m.options.Storage != "" {
		every = pollSharedEvery
	}
	again := func() { m.cmds = append(m.cmds, m.pollAfter(every)) }
	m.background(m.ctx, func(context.Context) func() {
		if stamp != "" && stamp == source.Contents().Stamp {
			return again
		}
		store := m.reload(source, returned)
		return func() {
			first := m.unread && returned == nil
			if store(); first {
				m.leaveIfNothingToShow()
			}
			again()
		}
	})
}

// leaveIfNothingToShow decides what the caller does before it opens the screen on a state directory.
func (m *model) leaveIfNothingToShow() {
	if m.err = m.fleet.unavailable; m.err != nil {
		m.finish(Action{})
	} else if m.fleet.problem == "" && !slices.ContainsFunc(m.fleet.runs, (*entry).Exists) {
		m.finish(Action{Verb: Create})
	}
}

func (m *model) entries() []*entry { return m.fleet.visible(m.filter, m.now()) }

// current is the entry under the cursor, or nil. The cursor follows its entry while others come and go,
// and keeps its row when the entry goes.
func (m *model) current(entries []*entry) *entry {
	if len(entries) == 0 {
		return nil
	}
	if at := slices.IndexFunc(entries, func(e *entry) bool { return e.key == m.selected }); at >= 0 {
		m.cursor = at
	}
	m.cursor = min(m.cursor, len(entries)-1)
	m.selected = entries[m.cursor].key
	return entries[m.cursor]
}

func (m *model) finish(action Action) { m.action, m.done = action, true }

func (m *model) close() {
	m.stopShowing()
	m.showing, m.stopShowing = context.WithCancel(m.ctx)
	m.overlay = nil
}

func (m *model) refresh() {
	m.stopChecking()
	m.checking, m.stopChecking = context.WithCancel(m.ctx)
	m.fleet.reconnect(m.options.Connect())
	m.fleet.expire()
	m.refreshing = true
}
