package azure

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	publicCloud    = "AzurePublicCloud"
	testURL        = "azblob://teamstate/runs/prod"
	testAccount ID = "/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/rg-network/providers/" +
		storageAccounts + "/teamstate"
	dataContributor = "ba92f5b4-2d11-453d-a403-e96b0029c9fe"
)

// blobWorld is a sandbox in memory, whose operations take their real time on the simulated clock.
type blobWorld struct {
	*testing.T
	box       *sandbox.Sandbox
	transport http.RoundTripper
}

// withoutRegionDetection stops the sign-in library from querying the instance metadata service, which bypasses the transport.
func withoutRegionDetection(t *testing.T) {
	t.Setenv("AZURE_REGIONAL_AUTHORITY_NAME", "")
	t.Setenv("MSAL_FORCE_REGION", "")
}

func inBlobWorld(t *testing.T, options sandbox.Options, test func(blobWorld)) {
	t.Helper()
	withoutRegionDetection(t)
	synctest.Test(t, func(t *testing.T) {
		// The simulated clock starts before the sandbox's certificates are valid.
		time.Sleep(time.Until(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)))
		w := blobWorld{T: t}
		var err error
		options.Dir = t.TempDir()
		options.Speed, err = sandbox.ParseSpeed("1")
		w.check(err)
		w.box, err = sandbox.Open(options)
		w.check(err)
		connection := w.box.InMemory()
		defer func() { w.check(connection.Close()) }()
		w.transport = connection.Transport()
		test(w)
	})
}

func (w blobWorld) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w blobWorld) openIn(cloud, url string, placement Placement) *blobStore {
	w.Helper()
	var at Endpoints
	at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(cloud)
	login := Login{sandbox.AzureTenantID, sandbox.AzureClientID, state.NewSecret(sandbox.AzureClientSecret)}
	location, err := state.ParseLocation(url)
	w.check(err)
	store, err := Static(cloud, at, login, w.transport).OpenStore(location, placement, slog.New(slog.DiscardHandler))
	w.check(err)
	return store.(*blobStore)
}

func (w blobWorld) open() *blobStore { return w.openIn(publicCloud, testURL, Placement{}) }

// init returns what Init reported, one sentence to a line.
func (w blobWorld) init(s *blobStore) (string, error) {
	var report strings.Builder
	err := s.Init(w.Context(), func(sentence string) { report.WriteString(sentence + "\n") })
	return report.String(), err
}

func (w blobWorld) ready() *blobStore {
	w.Helper()
	s := w.open()
	_, err := w.init(s)
	w.check(err)
	return s
}

// administer writes to Resource Manager as someone else would, and lets the change take effect.
func (w blobWorld) administer(id ID, document string) {
	w.Helper()
	c := w.open().client
	w.check(c.armURL(id, "", storageVersion).do(w.Context(), http.MethodPut, body(json.RawMessage(document))))
	time.Sleep(time.Minute)
	w.inventory()
}

// foreignAccount creates the test account without Init. The caller gets the role, unless that is empty.
func (w blobWorld) foreignAccount(properties, settings, role string) {
	w.Helper()
	w.administer(testAccount, `{"location":"westus2","kind":"StorageV2","sku":{"name":"Standard_ZRS"},"properties":{`+properties+`}}`)
	w.administer(testAccount+blobSettingsPath, `{"properties":{`+settings+`}}`)
	if role != "" {
		w.grant(testAccount, role)
	}
}

func (w blobWorld) grant(scope ID, role string) {
	w.Helper()
	w.administer(scope.Resource("Microsoft.Authorization/roleAssignments", uuid.NewString()), `{"properties":{"principalId":
		"00000000-0000-4000-8000-0000000000c1","roleDefinitionId":"/providers/Microsoft.Authorization/roleDefinitions/`+role+`"}}`)
}

func (w blobWorld) inventory() []sandbox.Resource {
	w.Helper()
	all, err := w.box.Inventory()
	w.check(err)
	return all
}

func (w blobWorld) requests() []sandbox.Request {
	w.Helper()
	all, err := w.box.Requests()
	w.check(err)
	return all
}

// writesDuring returns the actions of the writes that work sends.
func (w blobWorld) writesDuring(work func()) string {
	before := len(w.requests())
	work()
	var actions []string
	for _, r := range w.requests()[before:] {
		if r.Mutating {
			actions = append(actions, r.Action)
		}
	}
	return strings.Join(actions, " ")
}

func (w blobWorld) put(s *blobStore, key string, bodies ...string) (etag string) {
	w.Helper()
	for _, text := range bodies {
		var err error
		etag, err = s.Put(w.Context(), key, []byte(text), etag)
		w.check(err)
	}
	return etag
}

func (w blobWorld) wantText(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
