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

// take is one exchange of the Azure CLI with live Azure.
type take struct {
	Method, URL    string
	Request, Reply json.RawMessage
	Status         int
	Headers        map[string]string
}

// recording has the sandbox's host names, so that not even a link in it leads to Azure.
func recording(t *testing.T) []take {
	t.Helper()
	at := azureEndpoints(spec.AzurePublic)
	hosts := strings.NewReplacer("https://management.azure.com", at.ARM, "https://graph.microsoft.com", at.Graph)
	return decoded[[]take](t, []byte(hosts.Replace(string(judgeData(t, "aro-recorded.json")))))
}

// at is a recorded reply as the answer to a GET of another URL.
func (k take) at(link string) take {
	k.Method, k.URL, k.Status = http.MethodGet, link, http.StatusOK
	return k
}

// listedAt is a recorded resource as the one item of a list.
func (k take) listedAt(link string) take {
	k.Reply = json.RawMessage(`{"value": [` + string(k.Reply) + `]}`)
	return k.at(link)
}

// absent stands in for a reply that the recording lacks, since the CLI does not look before it writes.
func (k take) absent() take {
	return take{Method: http.MethodGet, URL: k.URL, Status: http.StatusNotFound,
		Reply: json.RawMessage(`{"error": {"code": "ResourceNotFound", "message": "It is not there."}}`)}
}

func (k take) operation() string { return k.Headers["azure-asyncoperation"] }

func (k take) id(t *testing.T) azure.ID { return decoded[struct{ ID azure.ID }](t, k.Reply).ID }

// answers ignores the letter case of a path, as ARM does, and the api-version.
func (k take) answers(r *http.Request) bool {
	recorded, err := url.Parse(k.URL)
	if err != nil {
		return false
	}
	want, got := recorded.Query(), r.URL.Query()
	want.Del("api-version")
	got.Del("api-version")
	if strings.HasSuffix(path.Dir(recorded.Path), "/roleAssignments") {
		// Its maker chooses an assignment's name.
		recorded.Path = path.Join(path.Dir(recorded.Path), path.Base(r.URL.Path))
	}
	return k.Method == r.Method && recorded.Host == r.URL.Host && strings.EqualFold(recorded.Path, r.URL.Path) && want.Encode() == got.Encode()
}

// tape plays takes in order. A read may also be repeated, and then gets its last answer again.
type tape struct {
	t *testing.T

	mu     sync.Mutex
	takes  []take
	played int
	// written is our last write, and tags are those of the last that had any.
	written take
	tags    json.RawMessage
	// rename turns the name in a recorded write into the one in ours.
	rename *strings.Replacer
}

// startTape gives a client that signs in to the sandbox, and has every other answer from the tape.
func startTape(t *testing.T) (*tape, *azure.Client) {
	t.Helper()
	p, box := &tape{t: t, rename: strings.NewReplacer()}, startAzure(t, "instant", true)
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

// load adds takes, and requires that the client has asked for all the earlier ones.
func (p *tape) load(takes ...take) {
	p.t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, left := range p.takes[p.played:] {
		p.t.Errorf("the client never sent %s %s", left.Method, left.URL)
	}
	p.played, p.takes = len(p.takes), append(p.takes, takes...)
}

func (p *tape) next(r *http.Request) (take, bool) {
	if p.played < len(p.takes) && p.takes[p.played].answers(r) {
		p.played++
		return p.takes[p.played-1], true
	}
	for _, earlier := range slices.Backward(p.takes[:p.played]) {
		if r.Method == http.MethodGet && earlier.answers(r) {
			return earlier, true
		}
	}
	return take{}, false
}

func (p *tape) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k, found := p.next(r)
	sent, err := io.ReadAll(r.Body)
	if !found || err != nil {
		p.t.Errorf("the tape has no answer to %s %s", r.Method, r.URL)
		reply(w, http.StatusBadRequest, map[string]string{"code": "NotOnTheTape"})
		return
	}
	if r.Method != http.MethodGet {
		p.written = take{Method: r.Method, URL: r.URL.Path, Request: sent}
		recorded, _, _ := strings.Cut(k.URL, "?")
		p.rename = strings.NewReplacer(path.Base(recorded), path.Base(r.URL.Path))
		if ours := members(sent)["tags"]; ours != nil {
			p.tags = ours
		}
	}
	// Azure gives back the tags that it was sent, and ours say who owns the resource.
	if resource := members(k.Reply); resource["location"] != nil && p.tags != nil {
		resource["tags"] = p.tags
		k.Reply, _ = json.Marshal(resource) // It has just been decoded.
	}
	for name, value := range k.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(k.Status)
	if string(k.Reply) != "null" {
		_, _ = p.rename.WriteString(w, string(k.Reply)) // It goes to memory.
	}
}

// members is nil for anything but an object.
func members(text []byte) (object map[string]json.RawMessage) {
	_ = json.Unmarshal(text, &object)
	return object
}
