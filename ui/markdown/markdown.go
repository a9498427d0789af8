// Package markdown writes plans in GitHub's Markdown, for a comment on a pull request. It imports flows, the outline and
// the other views of a plan, but no SDK.
package markdown

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

const (
	// mostBytes leaves room for a workflow's own lines within the 65,536 characters that GitHub allows in a comment.
	mostBytes = 64_000
	// longestText is the length in bytes of one text in a comment that has to be shortened.
	longestText = 600
)

// Run is the outcome of planning one spec.
type Run struct {
	// Name is the run's, or the file's if that could not be loaded.
	Name string
	// Preview may be nil if Err is set.
	Preview *flows.Preview
	Err     error
}

// Plans is all that one command has planned.
type Plans struct {
	Runs []Run
	// Skipped names the specs that were left out because their runs have expired.
	Skipped []string
	// Unread has the paths in a directory that were not taken as specs.
	Unread []string
}

// Plan returns one comment for the plans. With full, it also lists every resource with its fields.
func Plan(plans Plans, full bool) string {
	c := comment{sections: slice.Map(plans.Runs, func(run Run) section { return sectionOf(run, full) }), skipped: plans.Skipped,
		unread: plans.Unread, runs: len(plans.Runs), text: math.MaxInt}
	for r := range ranks {
		c.lines[r] = math.MaxInt
	}
	if whole := c.String(); len(whole) <= mostBytes {
		return whole
	}
	c.shorten()
	return c.String()
}

// comment is the sections, and how much of them is shown.
type comment struct {
	sections []section
	skipped  []string
	unread   []string
	// lines limits each part of a rank, text limits each text, and runs limits the sections.
	lines      [ranks]int
	text, runs int
	cut        bool
}

// shorten lowers one limit after another until the comment fits. The deletes, risks and failures are the last to be cut.
func (c *comment) shorten() {
	c.cut, c.text = true, longestText
	urgent := slice.Filter(c.sections, section.urgent)
	c.sections = slices.Concat(urgent, slices.DeleteFunc(c.sections, section.urgent))
	// lower sets a limit to the highest value that fits, or else to the least.
	lower := func(limit *int, least, most int) bool {
		tooLong := func(more int) bool {
			*limit = least + more
			return len(c.String()) > mostBytes
		}
		if tooLong(0) {
			return false
		}
		// Showing a part whole removes its note, so the length can fall as the limit rises. The result has always been tried.
		*limit = least + sort.Search(most-least, func(more int) bool { return tooLong(more + 1) })
		return true
	}
	for r := range rankVital {
		if lower(&c.lines[r], 0, mostBytes) {
			return
		}
	}
	_ = lower(&c.runs, len(urgent), c.runs) || lower(&c.lines[rankVital], 1, mostBytes) || lower(&c.runs, 0, c.runs)
}

func (c *comment) String() string {
	blocks := []string{"### shiftwiz plan", c.summary()}
	if c.cut {
		blocks = append(blocks, "**This plan is shortened to fit in a comment.** For all of it, plan without `-o markdown`.")
	}
	if len(c.skipped) > 0 {
		blocks = append(blocks, "Skipped, because of an expiry: "+code(shortened(strings.Join(c.skipped, ", "), c.text))+
			". Delete each of these specs, or change its `expiresAfter` to create it again.")
	}
	if len(c.unread) > 0 {
		blocks = append(blocks, "Not read as specs: "+code(shortened(strings.Join(c.unread, ", "), c.text))+".")
	}
	shown, fleet := c.sections[:c.runs], len(c.sections) > 1
	if fleet && len(shown) > 0 {
		blocks = append(blocks, c.table(shown))
	}
	if hidden := len(c.sections) - len(shown); hidden > 0 {
		blocks = append(blocks, "Not shown: "+widget.Count(hidden, "more spec")+".")
	}
	for _, s := range shown {
		var parts []string
		for _, p := range s.parts {
			if c.lines[p.rank] > 0 {
				parts = append(parts, c.part(p))
			}
		}
		if len(parts) > 0 || !fleet {
			blocks = append(append(blocks, c.heading(s, !fleet)), parts...)
		}
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

// summary counts everything, including what is not shown.
func (c *comment) summary() string {
	to := map[provision.Action]int{}
	var failed, changed, cautions, warnings int
	for _, s := range c.sections {
		for action, n := range s.counts {
			to[action] += n
		}
		if s.failed {
			failed++
		} else if s.changes() {
			changed++
		}
		cautions, warnings = cautions+s.cautions, warnings+s.warnings
	}
	var sentences []string
	say := func(applies bool, format string, args ...any) {
		if applies {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	all := len(c.sections)
	say(failed > 0 && all == 1, "**The plan failed.**")
	say(failed > 0 && all > 1, "**The plan failed for %d of %d specs.**", failed, all)
	say(changed > 0, "**%d to create, %d to change, %d to delete.**", to[provision.Create], to[provision.Update], to[provision.Delete])
	say(changed > 0 && all > 1, "The changes are in %d of %d specs.", changed, all)
	say(changed+failed == 0, "**No changes.**")
	say(cautions > 0, "**Review %s.**", widget.Count(cautions, "risk"))
	say(warnings > 0, "Preflight has %s.", widget.Count(warnings, "warning"))
	return strings.Join(sentences, " ")
}

func (c *comment) table(sections []section) string {
	rows := []string{"| Name | Result | Create | Change | Delete | Risks | Cost |", "|---|---|--:|--:|--:|--:|---|"}
	for _, s := range sections {
		result := "no changes"
		if s.failed {
			result = "**failed**"
		} else if s.changes() {
			result = "changes"
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %d | %d | %s | %s | %s |", cell(shortened(s.name, c.text)), result,
			s.counts[provision.Create], s.counts[provision.Update], stressed(s.counts[provision.Delete]), stressed(s.cautions),
			cell(shortened(s.cost, c.text))))
	}
	return strings.Join(rows, "\n")
}

func (c *comment) heading(s section, withCost bool) string {
	heading := "#### " + code(shortened(s.name, c.text))
	if where := code(shortened(s.where, c.text)); where != "" {
		heading += " in " + where
	}
	if cost := code(shortened(s.cost, c.text)); withCost && cost != "" {
		heading += "\n\nCost: " + cost
	}
	return heading
}

func (c *comment) part(p part) string {
	lines := slice.Map(p.lines[:min(len(p.lines), c.lines[p.rank])], func(line string) string { return shortened(line, c.text) })
	var body string
	if p.language != "" {
		body = fenced(p.language, lines)
	} else {
		body = strings.Join(slice.Map(lines, func(line string) string { return "- " + code(line) }), "\n")
	}
	if hidden := len(p.lines) - len(lines); hidden > 0 {
		body += "\n\nNot shown: " + widget.Count(hidden, "more line") + "."
	}
	if p.collapsed {
		return "<details><summary>" + p.title + "</summary>\n\n" + body + "\n\n</details>"
	}
	return "**" + p.title + "**\n\n" + body
}

func stressed(n int) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("**%d**", n)
}
