package markdown_test

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/markdown"
)

const commentLimit = 65_536

func comment(runs []markdown.Run) string { return markdown.Plan(markdown.Plans{Runs: runs}, true) }

// rendered passes raw HTML through, so that any which gets out of a text shows as an element.
func rendered(t *testing.T, source string) string {
	t.Helper()
	var page bytes.Buffer
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()))
	if err := parser.Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>([^<]*)</code>`)
	collapsed   = regexp.MustCompile(`(?s)<details>.*?</details>`)
)

// outsideCode is the page with every code element emptied. GitHub makes mentions, references, emoji and math only from what remains.
func outsideCode(page string) string { return codeElement.ReplaceAllString(page, "<code/>") }

// planWith has the text wherever a user or a service can put one.
func planWith(name, text string) markdown.Run {
	s := spec.Spec{Name: name, Product: spec.ROSAHCP, Region: "us-east-2", Tags: map[string]string{text: text}}
	field := []provision.Field{{Path: "tags." + text, From: text, To: text + "2"}}
	return markdown.Run{Name: name, Preview: &flows.Preview{
		Operation: state.Apply, Resolved: s, Before: s, Target: state.Target{Region: text, AWSAccount: text},
		Checks: []flows.Check{{Name: text, Warning: strings.ReplaceAll(text, "\n", " ")}},
		Changes: []provision.Change{
			{Action: provision.Update, Resource: "role/" + text, Group: "Account roles", Fields: field},
			{Action: provision.Update, Resource: "settings/" + name,
				Fields: []provision.Field{{Path: "api.visibility", From: "Private", To: "Public"}}},
			{Action: provision.Create, Resource: "group-member/cluster-admins/" + text},
			provision.Deletion("identity-provider/"+text, "Access"),
		},
		Unmanaged: []provision.Unmanaged{{Resource: text, Detail: text}},
		Gates:     []provision.UpgradeGate{{ID: text, Description: text, URL: text}},
		Cost: &cost.Estimate{Hourly: 1, Monthly: 730, AsOf: text,
			Items: []cost.Item{{Name: text, Hourly: 1}}, Unknown: []string{text}},
	}}
}

func fleetWith(text string) []markdown.Run {
	return []markdown.Run{planWith("a"+text, text), {Name: text, Err: errors.New(strings.ReplaceAll(text, "\n", "\r"))}}
}

var fragments = []string{
	"`", "``", "```", "````", strings.Repeat("`", 90), "~~~", "~~", "|", `\|`, `\`, "|---|", "\n", "\r", "\r\n", "\n\n", "\n```\n",
	"\t", " ",
	"    ", "[a](https://example.org)", "![a](https://example.org/a.png)", "[^1]", "[a]: https://example.org", "https://example.org",
	"www.example.org", "a@example.org", "<https://example.org>", "<img src=x>", "</details>", "</code>", "<!--", "-->", "&amp;", "&#64;",
	"@name", "@org/team", "#12", "GH-12", ":smile:", "$x$", "$$", "$`x`$", "*", "**", "_", "# ", "> ", "- [ ] ", "1. ", "===", "---",
	"[!WARNING]", "\x1b[31m", "\x00", "\xff", "\u202e", "\u2028", "\u0085", "\u00a0", "é", "語", "word",
}

func hostileText(random *rand.Rand) string {
	// One letter keeps the text from being blank, which would remove its line.
	pieces := []string{" x "}
	for range 1 + random.IntN(8) {
		pieces = append(pieces, fragments[random.IntN(len(fragments))])
	}
	random.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	return strings.Join(pieces, "")
}

func TestNoTextChangesThePageOutsideCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, runs := range []func(string) []markdown.Run{fleetWith, func(text string) []markdown.Run { return fleetWith(text)[:1] }} {
		want := outsideCode(rendered(t, comment(runs("harmless"))))
		if found := regexp.MustCompile(`harmless|<a |<img|[@#$]|:\w+:`).FindString(want); found != "" {
			t.Fatalf("%q is outside code:\n%s", found, want)
		}
		for range 400 {
			text := hostileText(random)
			source := comment(runs(text))
			if got := outsideCode(rendered(t, source)); got != want {
				t.Fatalf("%q changes the page.\nsource:\n%s\ngot:\n%s\nwant:\n%s", text, source, got, want)
			}
			if !utf8.ValidString(source) || strings.ContainsAny(source, "\x00\x1b\r\u202e\u2028") {
				t.Fatalf("%q leaves a control character in:\n%q", text, source)
			}
		}
	}
}

func TestTextIsShownAsItWasWritten(t *testing.T) {
	for _, text := range []string{"`a` and ``b``", `a|b\|c\`, "<b>@name</b> &amp; #12 :smile: $x$", "[a](https://example.org)"} {
		page := rendered(t, comment([]markdown.Run{{Name: "lab", Err: errors.New(text)}}))
		if spans := codeElement.FindAllStringSubmatch(page, -1); html.UnescapeString(spans[len(spans)-1][1]) != text {
			t.Errorf("%q became:\n%s", text, page)
		}
	}
}

func shows(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("%q is missing from:\n%.3000s", text, page)
		}
	}
}

func TestWhatAReviewerDecidesOnIsNotCollapsed(t *testing.T) {
	source := comment([]markdown.Run{planWith("lab", "thing"), {Name: "shop.yaml", Err: errors.New("no such region")}})
	shows(t, collapsed.ReplaceAllString(source, ""), "failed for 1 of 2 specs", "1 to create, 2 to change, 1 to delete", "no such region",
		"provider thing", "Exposes the API to the internet", "--agree thing", "Warnings", "Unmanaged", "$1.00 an hour")
	shows(t, strings.Join(collapsed.FindAllString(source, -1), ""), "Cost by item", "~ role/thing")
	if strings.Contains(source, "shortened") {
		t.Errorf("a short plan is cut:\n%s", source)
	}
}

func bigPlan(name string, creates, deletes int) markdown.Run {
	p := &flows.Preview{Operation: state.Apply, Resolved: spec.Spec{Name: name}}
	for i := range creates {
		p.Changes = append(p.Changes, provision.Change{Action: provision.Create,
			Resource: fmt.Sprint("thing/", strings.Repeat("語", 30), i)})
	}
	for i := range deletes {
		p.Changes = append(p.Changes, provision.Deletion(fmt.Sprintf("thing/%s-%d-%s", name, i, strings.Repeat("x", 40)), ""))
	}
	return markdown.Run{Name: name, Preview: p}
}

func TestALongPlanLosesItsDetailFirst(t *testing.T) {
	many := func(runs, creates, deletes int) (all []markdown.Run) {
		for i := range runs {
			all = append(all, bigPlan(fmt.Sprint("lab-", i), creates, deletes))
		}
		return append(all, bigPlan("last", 0, 20))
	}
	for name, tc := range map[string]struct {
		runs []markdown.Run
		want []string
	}{
		"many changes": {many(10, 100, 0), []string{"1000 to create", "thing/last-19-", "more lines"}},
		"many runs":    {many(2000, 1, 0), []string{"2000 to create", "thing/last-19-", "more specs"}},
		"many deletes": {many(10, 0, 200), []string{"2020 to delete", "thing/lab-9-0-", "thing/last-19-", "more lines"}},
		"all delete":   {many(1000, 0, 2), []string{"2020 to delete", "more specs"}},
		"a long error": {[]markdown.Run{{Name: "lab", Err: errors.New(strings.Repeat("語`", 50_000) + " the cause")}},
			[]string{"the cause"}},
	} {
		t.Run(name, func(t *testing.T) {
			source := comment(tc.runs)
			if len(source) > commentLimit || !utf8.ValidString(source) {
				t.Errorf("the comment has %d bytes, or is not UTF-8", len(source))
			}
			shows(t, source, append(tc.want, "shortened to fit")...)
			if page := outsideCode(rendered(t, source)); strings.ContainsAny(page, "`語") {
				t.Errorf("the cut has broken a block of code:\n%.3000s", page)
			}
		})
	}
}
