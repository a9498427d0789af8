package home

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// dialogue is the screen as plain lines and numbered choices. Nothing is printed while it waits for an answer.
// A step that returns the zero Action leads back to the list.
type dialogue struct {
	*Screen
	plain.Console
	ctx context.Context
}

// choice is a line of a menu. A nil do quits.
type choice struct {
	label string
	do    func() (Action, error)
}

// RunAccessible is Run for a screen reader. The end of input is an error that wraps io.EOF.
func (s *Screen) RunAccessible(ctx context.Context, console plain.Console) (Action, error) {
	d := &dialogue{s, console, ctx}
	d.say(s.outcome.Text)
	s.outcome = Outcome{}
	for {
		chosen, err := d.choose("Choose a cluster, or something to do.", d.menu())
		if err != nil || chosen.do == nil {
			return Action{}, err
		}
		if action, err := chosen.do(); err != nil || action.Verb != Quit {
			return action, err
		}
	}
}

func (d *dialogue) say(text string) {
	if text != "" {
		fmt.Fprintln(d.Out, provision.PrintableLines(strings.TrimSuffix(text, "\n")))
	}
}

// report says an error, and reports whether there was one.
func (d *dialogue) report(err error) bool {
	if err != nil {
		d.say(err.Error())
	}
	return err != nil
}

func (d *dialogue) choose(question string, choices []choice) (choice, error) {
	at, err := d.Choose(d.ctx, question, slice.Map(choices, func(c choice) string { return c.label }))
	return choices[at], err
}

// wait makes the calls concurrently, and stores their results.
func (d *dialogue) wait(calls []call) {
	stores := make([]func(), len(calls))
	var calling sync.WaitGroup
	for i, c := range calls {
		calling.Go(func() { stores[i] = c(d.ctx) })
	}
	calling.Wait()
	for _, store := range stores {
		store()
	}
}

func (d *dialogue) menu() (choices []choice) {
	d.reload(d.fleet.source, d.returned)()
	if list := d.fleet.listOthers(); list != nil {
		d.wait([]call{list})
		d.report(d.fleet.others.err)
		d.say("Clusters that shiftwiz does not manage: " + fmt.Sprint(len(d.fleet.others.entries)) + ".")
	}
	clusters, total := d.fleet.total()
	summary := widget.Count(clusters, "cluster") + ", " + total.PerMonth() + "."
	if d.options.Sandbox {
		summary = "SANDBOX: " + summary
	}
	if d.options.Storage != "" {
		summary += " The state is in " + d.options.Storage + "."
	}
	d.say(summary)
	d.say(d.fleet.problem)
	entries := d.fleet.visible(d.filter, d.now())
	// Unfinished runs come first, as the screen selects them first.
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(rank(a), rank(b)) })
	for _, e := range entries {
		choices = append(choices, choice{d.line(e), func() (Action, error) { return d.open(e) }})
	}
	others, filter := "Show the clusters that shiftwiz does not manage", "Filter the list"
	if d.fleet.others.shown {
		others = "Hide the clusters that shiftwiz does not manage"
	}
	if d.filter != "" {
		filter = "Change the filter, which is " + d.filter
	}
	return append(choices,
		choice{"Create a cluster", func() (Action, error) { return Action{Verb: Create}, nil }},
		choice{"Check every cluster for upgrades, support and drift", d.checkAll},
		choice{others, func() (Action, error) { d.fleet.others.shown = !d.fleet.others.shown; return Action{}, nil }},
		choice{filter, d.askFilter},
		choice{"Quit", nil})
}

func rank(e *entry) int {
	if e.Unfinished() {
		return 0
	}
	return 1
}

// line is an entry's row, in words.
func (d *dialogue) line(e *entry) string {
	now, _ := e.state(d.now())
	// Nothing is checked in the background here.
	parts := []string{strings.NewReplacer(readyUnchecked, "ready, not checked", " · ", ", ").Replace(now), e.product(), e.Target.Region}
	if e.Cluster != nil {
		parts = append(parts, "version "+e.Cluster.Version)
	}
	if len(e.upgrades()) > 0 {
		parts = append(parts, "upgrade available")
	}
	if e.workers() != "" {
		parts = append(parts, e.workers()+" workers")
	}
	parts = append(parts, e.costText(cost.Estimate.PerMonth))
	return e.Name + ": " + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func (d *dialogue) askFilter() (_ Action, err error) {
	d.filter, err = d.Ask(d.ctx, "Words to look for, or nothing to list everything: ", false)
	d.filter = strings.TrimSpace(d.filter)
	return Action{}, err
}

func (d *dialogue) checkAll() (Action, error) {
	d.say("Checking.")
	d.fleet.reconnect(d.options.Connect())
	d.fleet.expire()
	d.check(d.fleet.runs...)
	return Action{}, context.Cause(d.ctx)
}

// check makes every check of the entries that is due.
func (d *dialogue) check(entries ...*entry) {
	for calls := d.fleet.due(entries, d.now()); len(calls) > 0; calls = d.fleet.due(entries, d.now()) {
		d.wait(calls)
	}
}

// open checks an entry, says its details, and offers its commands.
func (d *dialogue) open(e *entry) (Action, error) {
	if calls := d.fleet.due([]*entry{e}, d.now()); len(calls) > 0 {
		d.say("Checking " + e.Name + ".")
		d.wait(calls)
		d.check(e)
	}
	d.say(d.line(e))
	for _, concern := range e.concerns(d.now()) {
		d.say(concern.text)
	}
	for _, f := range e.facts(d.now()) {
		d.say(strings.TrimPrefix(f.Label+": ", ": ") + f.Value)
	}
	for _, row := range e.costItems().Rows {
		if !row.Sum {
			d.say(row.Name + ": " + row.Monthly + " a month")
		}
	}
	var choices []choice
	for _, c := range commands() {
		if c.refuse(e) != "" {
			continue
		}
		do := func() (Action, error) { return c.action(e), nil }
		if c.speak != nil {
			do = func() (Action, error) { return c.speak(d, e) }
		}
		choices = append(choices, choice{c.key.Help().Desc, do})
	}
	chosen, err := d.choose("What do you want to do with "+e.Name+"?", append(choices, choice{"Go back to the list", nil}))
	if err != nil || chosen.do == nil {
		return Action{}, err
	}
	return chosen.do()
}
