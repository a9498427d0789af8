package reliability

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// The golden files contain what users' journals and clouds depend on: node ids, edges, stored inputs
// and requests. The golden exports are in flows/export/render.
func TestExamplesMatchTheirGoldenFiles(t *testing.T) {
	t.Parallel()
	for _, s := range subjects() {
		simulated(t, s.name, func(t *testing.T) {
			w := openWorld(t, t.TempDir(), s.options())
			w.prepare(s)
			sent := &requestLog{next: w.transport}
			w.transport = sent
			w.restart()

			w.Expect(w.Apply(s.spec), state.PhaseReady)
			run := flowtest.Must(w.Home.Read(s.spec.Name))
			names := nameRandomValues(run)
			got := "# spec\n" + names.in(string(run.Resolved)) + "\n\n# nodes\n" + describeNodes(run, names) +
				"\n# requests of apply\n" + sent.take(names)
			w.restart()
			w.Plans(s.spec)
			got += "\n# requests of plan\n" + sent.take(names)
			w.restart()
			w.Expect(w.Destroy(s.spec.Name), state.PhaseDestroyed)
			got += "\n# requests of destroy\n" + sent.take(names)

			path := filepath.Join("testdata", s.name+".golden")
			if *update {
				flowtest.Must(0, os.WriteFile(path, []byte(got), 0o600))
			}
			if diff := cmp.Diff(string(flowtest.Must(os.ReadFile(path))), got); diff != "" {
				t.Errorf("%s differs (-want +got); if the change is intended, run with -update:\n%s", path, diff)
			}
		})
	}
}

// describeNodes lists the nodes in the order of the run's steps.
func describeNodes(run *state.Run, names randomValues) string {
	var text strings.Builder
	for _, step := range run.Steps {
		n := run.Nodes[step.ID]
		fmt.Fprintf(&text, "%s\n  kind=%s group=%q owned=%t accountWide=%t partOf=%q format=%d\n  needs=%v\n  inputs=%s\n",
			names.in(n.ID), n.Kind, n.Group, n.Owner != "", n.AccountWide, names.in(n.PartOf), n.Format,
			names.in(fmt.Sprint(n.Needs)), names.in(string(n.Inputs)))
	}
	return text.String()
}

// requestLog is a transport that stores each distinct request, because the order and the number of polls vary.
type requestLog struct {
	next http.RoundTripper
	mu   sync.Mutex
	sent map[[2]string]bool
}

func (l *requestLog) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r = r.Clone(r.Context()); r.Body != nil {
		body = flowtest.Must(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	line := strings.TrimSpace(r.Method + " " + r.URL.Host + r.URL.RequestURI() + " " + r.Header.Get("X-Amz-Target"))
	l.mu.Lock()
	if l.sent == nil {
		l.sent = map[[2]string]bool{}
	}
	// A sign-in request contains credentials, and the SDK builds it.
	if !strings.HasSuffix(r.URL.Path, "/token") {
		l.sent[[2]string{line, string(body)}] = true
	}
	l.mu.Unlock()
	return l.next.RoundTrip(r)
}

func (l *requestLog) take(names randomValues) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := map[string]bool{}
	for request := range l.sent {
		lines[strings.TrimSpace(names.in(request[0])+" "+names.in(request[1]))+"\n"] = true
	}
	l.sent = nil
	return strings.Join(slices.Sorted(maps.Keys(lines)), "")
}

// randomValues has a stable name for each value that a service or a run has generated.
type randomValues map[string]string

var (
	randomValue = regexp.MustCompile(`[0-9a-f]{8}-[-0-9a-f]{27}|\b[a-z]+-[0-9a-f]{17}\b|shiftwiz-[0-9a-f]{16,}|\b[a-z0-9]{26,}\b|` +
		`\[[0-9a-f]{12}]|AKIA\w{16}|-oidc-[a-z2-7]{8}(-\w{6}\b)?|\d{4}-\d\d-\d\dT[\d:.]+Z`)
	// generated matches the JSON keys of secrets and of key material.
	generated = regexp.MustCompile(`(?i)^(.*password|.*secret|secret_?(access_key|string)|n|kid)$`)
	spaces    = regexp.MustCompile(`\s+`)
)

// nameRandomValues names each id after the first node that has it.
func nameRandomValues(run *state.Run) randomValues {
	names := randomValues{run.RunID: "<run>", "s" + run.RunID[:7]: "<label>"}
	for _, step := range run.Steps {
		for _, value := range randomValue.FindAllString(run.Nodes[step.ID].CloudID, -1) {
			if names[value] == "" {
				names[value] = "<" + randomValue.ReplaceAllString(step.ID, "") + ">"
			}
		}
	}
	return names
}

// in replaces the random values in JSON, a form or other text.
func (names randomValues) in(text string) string {
	var tree any
	if strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &tree) == nil {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		flowtest.Must(0, encoder.Encode(names.inJSON(tree)))
		return strings.TrimSpace(encoded.String())
	}
	if form, err := url.ParseQuery(text); err == nil && form.Has("Action") {
		var pairs []string
		for key, values := range form {
			// The position of an id in a list may depend on its value.
			pairs = append(pairs, listIndex.ReplaceAllString(key, "[]")+"="+names.in(values[0]))
		}
		slices.Sort(pairs)
		return form.Get("Action") + " " + strings.Join(slices.DeleteFunc(pairs, func(pair string) bool {
			return strings.HasPrefix(pair, "Action=") || strings.HasPrefix(pair, "Version=")
		}), " ")
	}
	if plain, err := url.QueryUnescape(text); err == nil && strings.Contains(text, "%") {
		text = plain
	}
	text = randomValue.ReplaceAllStringFunc(spaces.ReplaceAllString(text, " "), func(value string) string {
		switch {
		case names[value] != "":
			return names[value]
		case strings.Contains(value, "00000000"):
			return value
		default:
			return "<random>"
		}
	})
	for value, name := range names {
		if name == "<label>" {
			text = strings.ReplaceAll(text, value, name)
		}
	}
	return text
}

var listIndex = regexp.MustCompile(`\.\d+$`)

func (names randomValues) inJSON(tree any) any {
	switch tree := tree.(type) {
	case string:
		return names.in(tree)
	case []any:
		for i, item := range tree {
			tree[i] = names.inJSON(item)
		}
		// Random ids and the tags of a map come in any order.
		if text := fmt.Sprint(tree); strings.HasPrefix(text, "[<") || strings.HasPrefix(text, "[shiftwiz-") {
			slices.SortFunc(tree, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
	case map[string]any:
		named := map[string]any{}
		for key, item := range tree {
			if _, isText := item.(string); isText && generated.MatchString(key) {
				item = "<generated>"
			}
			named[names.in(key)] = names.inJSON(item)
		}
		return named
	}
	return tree
}
