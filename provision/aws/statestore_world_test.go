package aws

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

var (
	teamBucket = new("team")
	teamState  = state.Location{Service: state.S3, Bucket: *teamBucket, Prefix: "prod/"}
	noLog      = slog.New(slog.DiscardHandler)
)

// storageWorld is a sandbox in memory. Its S3 client plays the bucket's administrator.
type storageWorld struct {
	*testing.T
	box       *sandbox.Sandbox
	transport http.RoundTripper
	admin     *s3.Client
}

func newStorageWorld(t *testing.T, options sandbox.Options) *storageWorld {
	options.Dir, options.Bare = t.TempDir(), true
	w := &storageWorld{T: t, box: succeed(sandbox.Open(options))}
	connection := w.box.InMemory()
	t.Cleanup(func() { succeed(0, connection.Close()) })
	w.transport = connection.Transport()
	w.admin = w.access().In("us-east-1", noLog).s3
	return w
}

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *storageWorld) access() Access {
	return Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, w.transport)
}

func (w *storageWorld) store() *StateStore { return w.access().StateStore(teamState, "", noLog) }

// init returns the report, with a sentence on each line.
func (w *storageWorld) init(s *StateStore) (string, error) {
	var report []string
	err := s.Init(w.Context(), func(sentence string) { report = append(report, sentence) })
	return strings.Join(report, "\n"), err
}

func (w *storageWorld) initialized() *StateStore {
	s := w.store()
	succeed(w.init(s))
	return s
}

// foreignBucket creates a bucket that allows ACLs, and has no public access block.
func (w *storageWorld) foreignBucket() {
	succeed(w.admin.CreateBucket(w.Context(), &s3.CreateBucketInput{Bucket: teamBucket, ObjectOwnership: "ObjectWriter"}))
	succeed(w.admin.DeletePublicAccessBlock(w.Context(), &s3.DeletePublicAccessBlockInput{Bucket: teamBucket}))
}

func (w *storageWorld) inject(kind, action string) {
	succeed(0, w.box.AddFault(sandbox.Fault{Kinds: []string{kind}, Action: action}))
}

// during returns the requests that the sandbox receives while work runs.
func (w *storageWorld) during(work func()) []sandbox.Request {
	before := len(succeed(w.box.Requests()))
	work()
	return succeed(w.box.Requests())[before:]
}

func hasWrite(requests []sandbox.Request) bool {
	return slices.ContainsFunc(requests, func(r sandbox.Request) bool { return r.Mutating })
}

// expect checks that err is the given error of package state and no other. A nil kind stands for a temporary error.
func (w *storageWorld) expect(err, kind error, phrases ...string) {
	w.Helper()
	if err == nil {
		w.Fatalf("got no error, want %v", kind)
	}
	for _, known := range []error{state.ErrNoObject, state.ErrObjectChanged, state.ErrNoStorage, state.ErrPublicStorage,
		state.ErrStorageRefused} {
		if errors.Is(err, known) != errors.Is(kind, known) {
			w.Errorf("got %q, want %v", err, kind)
		}
	}
	w.mentions(err.Error(), phrases...)
}

func (w *storageWorld) mentions(text string, phrases ...string) {
	w.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			w.Errorf("%q lacks %q", text, phrase)
		}
	}
}

// answering replaces the replies to the requests whose URL contains the text.
type answering struct {
	next   http.RoundTripper
	text   string
	status int
	body   string
}

func (a answering) RoundTrip(request *http.Request) (*http.Response, error) {
	if !strings.Contains(request.URL.String(), a.text) {
		return a.next.RoundTrip(request)
	}
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/xml")
	reply.WriteHeader(a.status)
	_, err := reply.WriteString(a.body)
	return reply.Result(), err
}
