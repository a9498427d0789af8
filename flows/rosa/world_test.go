package rosa_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	awssdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/rosa"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// world is a sandbox and a home. Requests go straight to the sandbox's handler, past an optional fault.
type world struct {
	*testing.T
	*flows.Runner
	box    *sandbox.Sandbox
	before []string

	mu    sync.Mutex
	fault fault
	// stop interrupts the operation that is under way.
	stop context.CancelCauseFunc
}

// call is a request, named by its AWS action or by its method and path.
type call struct {
	name, body string
	request    *http.Request
}

// fault stands between the client and the sandbox. It calls send to let the request take effect.
type fault func(c call, send func() *http.Response) (*http.Response, error)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t *testing.T) *world { return openWorld(t, false) }

func openWorld(t *testing.T, bare bool) *world {
	t.Helper()
	w := &world{T: t, box: must(sandbox.Open(sandbox.Options{Dir: t.TempDir(), Speed: must(sandbox.ParseSpeed("instant")), Bare: bare}))}
	w.before, w.Runner = w.inventory(), w.newHome()
	return w
}

// newHome is another person's laptop, signed in to the same account.
func (w *world) newHome() *flows.Runner {
	clouds := rosa.Clouds{AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, w),
		OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
			Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: w}}
	return &flows.Runner{Home: state.Home(w.TempDir()),
		Product: rosa.New(func() (rosa.Clouds, error) { return clouds, nil }, slog.New(slog.DiscardHandler)),
		Timing:  provision.Timing{MinPoll: time.Millisecond, MaxPoll: 20 * time.Millisecond, Patience: 300 * time.Millisecond, Lag: time.Second, Doubt: 20 * time.Millisecond},
		Suggest: func(command string) string { return command }}
}

// elsewhere does something from another home, which this one's journals know nothing of.
func (w *world) elsewhere(other *flows.Runner, do func()) {
	own := w.Runner
	w.Runner = other
	do()
	w.Runner = own
}

func (w *world) inject(f fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fault = f
}

func (w *world) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	c := call{name: request.Method + " " + strings.TrimPrefix(request.URL.Path, "/api/clusters_mgmt/v1"), request: request}
	if request.Body != nil {
		c.body = string(must(io.ReadAll(request.Body)))
	}
	if form, _ := url.ParseQuery(c.body); form.Has("Action") {
		c.name = form.Get("Action")
	} else if _, action, ok := strings.Cut(request.Header.Get("X-Amz-Target"), "."); ok {
		c.name = action
	}
	send := func() *http.Response {
		reply, copied := httptest.NewRecorder(), request.Clone(context.Background())
		copied.Body = io.NopCloser(strings.NewReader(c.body))
		w.box.ServeHTTP(reply, copied)
		response := reply.Result()
		response.Request = request
		return response
	}
	w.mu.Lock()
	f := w.fault
	w.mu.Unlock()
	if f == nil {
		return send(), nil
	}
	return f(c, send)
}

// on applies a fault to the calls whose name starts with prefix.
func on(prefix string, f fault) fault {
	return func(c call, send func() *http.Response) (*http.Response, error) {
		if strings.HasPrefix(c.name, prefix) {
			return f(c, send)
		}
		return send(), nil
	}
}

func answer(status int, contentType, body string) fault {
	return func(c call, _ func() *http.Response) (*http.Response, error) {
		return &http.Response{StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)), Request: c.request,
			Header: http.Header{"Content-Type": {contentType}, "X-Amzn-Requestid": {"r-1"}}, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}

func ocmError(status int, reason string) fault {
	return answer(status, "application/json", fmt.Sprintf(`{"kind":"Error","code":"CLUSTERS-MGMT-%d","reason":%q,"operation_id":"op-1"}`, status, reason))
}

func iamError(code string) fault {
	return answer(http.StatusForbidden, "text/xml", "<ErrorResponse><Error><Code>"+code+"</Code><Message>no</Message></Error><RequestId>r-1</RequestId></ErrorResponse>")
}

// rewrite replaces text in the replies.
func rewrite(old, with string) fault {
	return func(_ call, send func() *http.Response) (*http.Response, error) {
		response := send()
		body := bytes.ReplaceAll(must(io.ReadAll(response.Body)), []byte(old), []byte(with))
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		return response, nil
	}
}

// die stops the operation as a kill would, just before or just after the request takes effect.
func (w *world) die(applied bool) fault {
	return func(_ call, send func() *http.Response) (*http.Response, error) {
		if applied {
			must(0, send().Body.Close())
		}
		w.stop(flows.ErrInterrupted)
		return nil, io.ErrUnexpectedEOF
	}
}

func example(name string) spec.Spec {
	text := must(os.ReadFile(filepath.Join("..", "..", "assets", "examples", name+".yaml")))
	return must(spec.Load(name, bytes.NewReader(text))).Spec
}

func parse(kind spec.Kind, name, rest string) spec.Spec {
	if !strings.Contains(rest, "region:") {
		rest += "\nregion: us-east-2"
	}
	return must(spec.Load(name, strings.NewReader(fmt.Sprintf("apiVersion: shiftwiz/v1\nkind: %s\nname: %s\nproduct: rosa-hcp\n%s", kind, name, rest)))).Spec
}

func cluster(name, rest string) spec.Spec { return parse(spec.KindCluster, name, rest) }

func roleConfig(name, rest string) spec.Spec { return parse(spec.KindRoleConfig, name, rest) }

const inPreparedVPC = "\nnetwork: {subnets: [subnet-0a000000000000001, subnet-0b000000000000001]}\n"

func (w *world) preview(s spec.Spec) *flows.Preview { return must(w.Preview(w.Context(), s)) }

func (w *world) run(p *flows.Preview) flows.Status {
	w.Helper()
	operation, err := w.Start(p)
	if err != nil {
		w.Fatalf("start: %v", err)
	}
	ctx, stop := context.WithCancelCause(w.Context())
	defer stop(nil)
	w.stop = stop
	events := provision.NewStream()
	status := operation.Run(ctx, events)
	var last provision.Event
	for event := range events.Events() {
		last = event
	}
	if last.Type != provision.Finished || last.Phase != status.Phase {
		w.Errorf("the last event is %+v, and the phase %s", last, status.Phase)
	}
	return status
}

func (w *world) apply(s spec.Spec) flows.Status { return w.run(w.preview(s)) }

func (w *world) resume(name string) flows.Status {
	return w.run(must(w.PreviewResume(w.Context(), name)))
}

func (w *world) destroy(name string) flows.Status {
	return w.run(must(w.PreviewDestroy(w.Context(), name)))
}

// expect checks a phase, and that the reason for stopping mentions each phrase.
func (w *world) expect(status flows.Status, phase state.Phase, phrases ...string) flows.Status {
	w.Helper()
	if status.Phase != phase {
		w.Fatalf("%s is %s, want %s; next: %+v", status.Name, status.Phase, phase, status.Next)
	}
	if len(phrases) > 0 {
		w.mentions(status.Next.Reason+"\n"+status.Next.Command, phrases...)
	}
	return status
}

func (w *world) mentions(text string, phrases ...string) {
	w.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			w.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

// ready applies a spec, and checks that a second plan is empty.
func (w *world) ready(s spec.Spec) flows.Status {
	w.Helper()
	status := w.expect(w.apply(s), state.PhaseReady)
	if p := w.preview(s); len(p.Changes) > 0 || p.Rejection() != nil {
		w.Fatalf("a second plan has %+v, %v", p.Changes, p.Problems())
	}
	return status
}

// refused checks that preflight has one problem for each phrase, and wrote nothing.
func (w *world) refused(s spec.Spec, phrases ...string) {
	w.Helper()
	writes := len(w.writes())
	problems := w.preview(s).Problems()
	w.mentions(problems.Error(), phrases...)
	if len(problems) != len(phrases) {
		w.Errorf("want %d problems, got:\n%v", len(phrases), problems)
	}
	if later := w.writes()[writes:]; len(later) > 0 {
		w.Errorf("preflight wrote: %v", later)
	}
}

// clean destroys runs, and checks that the account is as it was at first.
func (w *world) clean(names ...string) {
	w.Helper()
	for _, name := range names {
		if status := w.expect(w.destroy(name), state.PhaseDestroyed); len(status.Outputs.Roles) > 0 && status.Next == nil {
			w.Errorf("a destroyed run has outputs: %+v", status.Outputs)
		}
	}
	w.holds(w.before)
}

func (w *world) holds(want []string) {
	w.Helper()
	if now := w.inventory(); !slices.Equal(now, want) {
		w.Errorf("left over: %v\nmissing: %v", without(now, want), without(want, now))
	}
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

func (w *world) inventory() []string {
	var all []string
	for _, r := range must(w.box.Inventory()) {
		all = append(all, fmt.Sprint(r.Type, " ", r.ID, " ", r.Tags))
	}
	return all
}

func (w *world) resources(resourceType string) []sandbox.Resource {
	return slices.DeleteFunc(must(w.box.Inventory()), func(r sandbox.Resource) bool { return r.Type != resourceType })
}

// census counts the resources of each type.
func (w *world) census() string {
	counts := map[string]int{}
	for _, r := range must(w.box.Inventory()) {
		counts[r.Type]++
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[name], " ", name))
	}
	return strings.Join(parts, ", ")
}

func (w *world) writes() []sandbox.Request {
	return slices.DeleteFunc(must(w.box.Requests()), func(r sandbox.Request) bool { return !r.Mutating })
}

func (w *world) awsConfig() awssdk.Config {
	return awssdk.Config{Region: "us-east-2", BaseEndpoint: new(sandbox.AWSEndpoint), HTTPClient: &http.Client{Transport: w},
		Credentials: credentials.NewStaticCredentialsProvider(sandbox.AccessKeyID, sandbox.SecretAccessKey, "")}
}

func (w *world) iam() *iam.Client { return iam.NewFromConfig(w.awsConfig()) }

func (w *world) ec2() *ec2.Client { return ec2.NewFromConfig(w.awsConfig()) }

// ocm calls the service as someone other than shiftwiz would.
func (w *world) ocm(method, path, body string) string {
	w.Helper()
	call := func(method, address, contentType, body, token string) string {
		request := httptest.NewRequestWithContext(w.Context(), method, address, strings.NewReader(body))
		request.Header.Set("Content-Type", contentType)
		request.Header.Set("Authorization", token)
		reply := httptest.NewRecorder()
		if w.box.ServeHTTP(reply, request); reply.Code >= http.StatusBadRequest {
			w.Fatalf("%s %s: %s", method, address, reply.Body)
		}
		return reply.Body.String()
	}
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {"cloud-services"}, "refresh_token": {sandbox.OCMToken}}
	token := field(call(http.MethodPost, sandbox.OCMTokenURL, "application/x-www-form-urlencoded", form.Encode(), ""), "access_token")
	return call(method, sandbox.OCMURL+"/api/clusters_mgmt/v1"+path, "application/json", body, "Bearer "+token)
}

// field is the first string of that key in compact JSON.
func field(body, key string) string {
	_, rest, _ := strings.Cut(body, `"`+key+`":"`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}
