package markdown

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/outline"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/planview"
)

// width is about what a comment shows of a block of code without scrolling.
const width = 100

// rank is the importance of a part. When a comment is too long, the parts are shortened in this order.
type rank int

const (
	rankFull rank = iota
	rankCost
	rankChanges
	rankNotes
	rankVital
	ranks
)

// part is a titled list, or a titled block of code if it has a language.
type part struct {
	rank            rank
	title, language string
	collapsed       bool
	lines           []string
}

// section is all that a comment can say about one run.
type section struct {
	name, where, cost string
	failed            bool
	counts            map[provision.Action]int
	// cautions counts the risks, disruptions and upgrade gates.
	cautions, warnings int
	parts              []part
}

func (s section) changes() bool { return len(s.counts) > 0 }

// urgent reports whether a reviewer must see the section.
func (s section) urgent() bool { return s.failed || s.counts[provision.Delete]+s.cautions > 0 }

func sectionOf(run Run, full bool) section {
	s := section{name: run.Name, failed: run.Err != nil, counts: map[provision.Action]int{}}
	if s.failed {
		s.list(rankVital, "Why it cannot be planned", strings.Split(run.Err.Error(), "\n"))
	}
	p := run.Preview
	if p == nil {
		return s
	}
	if p.Target.Region != "" {
		s.where = plain.Where(p.Target)
	}
	var o outline.Outline
	if !s.failed {
		o = outline.Of(p)
		s.addDecisions(p, o)
	}
	var warnings []string
	for _, check := range p.Checks {
		warnings = slices.AppendSeq(warnings, strings.Lines(check.Warning))
	}
	s.warnings = len(warnings)
	s.list(rankNotes, "Warnings", warnings)
	s.addDetail(o, full)
	return s
}

// addDecisions adds what a reviewer must not miss.
func (s *section) addDecisions(p *flows.Preview, o outline.Outline) {
	for _, change := range p.Changes {
		s.counts[change.Action]++
	}
	if p.Protected != nil {
		s.cautions++
		s.list(rankVital, "An apply would be refused", strings.Split(p.Protected.Error(), "\n"))
	}
	s.list(rankVital, "Permanently deletes", slice.Map(o.Deletes, func(line outline.Line) string {
		return strings.TrimSuffix(line.Subject+": "+line.Text, ": ")
	}))
	var risks []string
	for _, line := range slices.Concat(o.Lines, o.Deletes) {
		for _, sentence := range append(slice.Map(line.Risks, outline.Sentence), line.Effects...) {
			risks = append(risks, line.Name+": "+sentence)
		}
	}
	s.list(rankVital, "Risks and disruptions", risks)
	s.list(rankVital, "The upgrade needs an agreement", slice.Map(o.Gates, func(gate provision.UpgradeGate) string {
		return "--agree " + gate.ID + ": " + gate.Description + " " + gate.URL
	}))
	s.cautions += len(risks) + len(o.Gates)
}

func (s *section) addDetail(o outline.Outline, full bool) {
	// The risks have a list of their own.
	lines := slice.Map(o.Lines, func(line outline.Line) outline.Line {
		line.Risks, line.Effects = nil, nil
		return line
	})
	s.block(part{rank: rankChanges, title: "Creates and changes", language: "diff"},
		planview.Changes(outline.Outline{Lines: lines}, width, false))
	s.list(rankNotes, "Unmanaged: not in the spec, and deleted only with `--prune`",
		slice.Map(o.Unmanaged, func(u provision.Unmanaged) string { return u.Resource + " (" + u.Detail + ")" }))
	if o.Cost != nil {
		s.cost = o.Cost.Summary
	}
	if s.changes() {
		s.block(part{rank: rankCost, title: "Cost by item", language: "text", collapsed: true}, planview.Cost(o, width, full))
	}
	if full {
		s.block(part{rank: rankFull, title: "Every resource, with its fields", language: "diff", collapsed: true},
			planview.Changes(outline.Outline{Lines: o.Lines, Deletes: o.Deletes}, width, true))
	}
}

func (s *section) list(r rank, title string, items []string) {
	s.add(part{rank: r, title: title, lines: slice.Filter(items, func(item string) bool { return code(item) != "" })})
}

func (s *section) block(p part, styled []string) {
	p.lines = slice.Map(styled, ansi.Strip)
	s.add(p)
}

func (s *section) add(p part) {
	if len(p.lines) > 0 {
		s.parts = append(s.parts, p)
	}
}
