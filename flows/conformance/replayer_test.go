//go:build conformance

package conformance

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// recordedCall is one exchange of the Azure CLI with live Azure.
type recordedCall struct {
	Method, URL    string
	Request, Reply json.RawMessage
	Status         int
	Headers        map[string]string
}

// recording replaces Azure's host names with the sandbox's, so that no link in a reply leads to Azure.
func recording(t *testing.T) []recordedCall {
	t.Helper()
	at := azureEndpoints(spec.AzurePublic)
	hosts := strings.NewReplacer("https://management.azure.com", at.ARM, "https://graph.microsoft.com", at.Graph)
	return decoded[[]recordedCall](t, []byte(hosts.Replace(string(externalData(t, "aro-recorded.json")))))
}

// at returns a recorded reply as the answer to a GET of another URL.
func (k recordedCall) at(link string) recordedCall {
	k.Method, k.URL, k.Status = http.MethodGet, link, http.StatusOK
	return k
}

// listedAt returns a recorded resource as the only item of a list.
func (k recordedCall) listedAt(link string) recordedCall {
	k.Reply = json.RawMessage(`{"value": [` + string(k.Reply) + `]}`)
	return k.at(link)
}

// absent returns a "not found" reply. The recording has none, because the CLI does not read before it writes.
func (k recordedCall) absent() recordedCall {
	return recordedCall{Method: http.MethodGet, URL: k.URL, Status: http.StatusNotFound,
		Reply: json.RawMessage(`{"error": {"code": "ResourceNotFound", "message": "It is not there."}}`)}
}

func (k recordedCall) operation() string { return k.Headers["azure-asyncoperation"] }

func (k recordedCall) id(t *testing.T) azure.ID { return decoded[struct{ ID azure.ID }](t, k.Reply).ID }

// answers reports whether the call matches a request. It ignores the api-version and, as ARM does, the letter case of the path.
func (k recordedCall) answers(r *http.Request) bool {
	recorded, err := url.Parse(k.URL)
	if err != nil {
		return false
	}
	want, got := recorded.Query(), r.URL.Query()
	want.Del("api-version")
	got.Del("api-version")
	if strings.HasSuffix(path.Dir(recorded.Path), "/roleAssignments") {
		// The client chooses an assignment's name.
		recorded.Path = path.Join(path.Dir(recorded.Path), path.Base(r.URL.Path))
	}
	return k.Method == r.Method && recorded.Host == r.URL.Host &&
		strings.EqualFold(recorded.Path, r.URL.Path) && want.Encode() == got.Encode()
}

// replayer replays recorded calls in order. A repeated read receives its last reply again.
type replayer struct {
	t *testing.T

	mu     sync.Mutex
	calls  []recordedCall
	played int
	// written is our last write, and tags are the last tags that we sent.
	written recordedCall
	tags    json.RawMessage
	// rename replaces the resource name in a recorded write with the name in our write.
	rename *strings.Replacer
}

// startReplayer returns a client that signs in to the sandbox, and receives every other reply from the replayer.
func startReplayer(t *testing.T) (*replayer, *azure.Client) {
	t.Helper()
	p, box := &replayer{t: t, rename: strings.NewReplacer()}, startAzure(t, "instant", true)
	t.Cleanup(func() { p.load() })
	client, err := azureAccess(spec.AzurePublic, roundTripper(func(r *http.Request) (*http.Response, error) {
		if "https://"+r.URL.Host == azureEndpoints(spec.AzurePublic).Login {
			return box.Transport().RoundTrip(r)
		}
		return served(p, r), nil
	})).Connect(noLog)
	must(t, err)
	return p, client
}

// load adds calls to replay, and requires that the client has sent all the earlier calls.
func (p *replayer) load(calls ...recordedCall) {
	p.t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, left := range p.calls[p.played:] {
		p.t.Errorf("the client never sent %s %s", left.Method, left.URL)
	}
	p.played, p.calls = len(p.calls), append(p.calls, calls...)
}

func (p *replayer) next(r *http.Request) (recordedCall, bool) {
	if p.played < len(p.calls) && p.calls[p.played].answers(r) {
		p.played++
		return p.calls[p.played-1], true
	}
	for _, earlier := range slices.Backward(p.calls[:p.played]) {
		if r.Method == http.MethodGet && earlier.answers(r) {
			return earlier, true
		}
	}
	return recordedCall{}, false
}

func (p *replayer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k, found := p.next(r)
	sent, err := io.ReadAll(r.Body)
	if !found || err != nil {
		p.t.Errorf("the recording has no answer to %s %s", r.Method, r.URL)
		reply(w, http.StatusBadRequest, map[string]string{"code": "NotRecorded"})
		return
	}
	if r.Method != http.MethodGet {
		p.written = recordedCall{Method: r.Method, URL: r.URL.Path, Request: sent}
		recorded, _, _ := strings.Cut(k.URL, "?")
		p.rename = strings.NewReplacer(path.Base(recorded), path.Base(r.URL.Path))
		if ours := members(sent)["tags"]; ours != nil {
			p.tags = ours
		}
	}
	// Azure returns the tags that it received, and our tags identify the resource's owner.
	if resource := members(k.Reply); resource["location"] != nil && p.tags != nil {
		resource["tags"] = p.tags
		k.Reply, _ = json.Marshal(resource) // The value was just decoded from JSON.
	}
	for name, value := range k.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(k.Status)
	if string(k.Reply) != "null" {
		_, _ = p.rename.WriteString(w, string(k.Reply)) // The writer is in memory.
	}
}

// members returns nil unless the text is a JSON object.
func members(text []byte) (object map[string]json.RawMessage) {
	_ = json.Unmarshal(text, &object)
	return object
}
