package reliability

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

var (
	teamState = state.Location{Service: state.S3, Bucket: "team-state", Prefix: "prod/"}
	teamBlobs = flowtest.Must(state.ParseLocation("azblob://teamstate/team-state/prod"))
)

// bucketAt returns a new client of the sandbox's S3 or Blob service.
func (w *world) bucketAt(at state.Location) state.ObjectStore {
	return w.bucketOver(w.network.Transport(), at)
}

func (w *world) bucketOver(transport http.RoundTripper, at state.Location) state.ObjectStore {
	if at.Service == state.S3 {
		return aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, transport).StateStore(at, "us-east-1", w.log)
	}
	return flowtest.Must(azureAccess(spec.AzurePublic, transport).OpenStore(at, azure.Placement{}, w.log))
}

// storedSecrets returns every version of a secret that the sandbox's storage has.
func (w *world) storedSecrets() []sandbox.ObjectVersion {
	return flowtest.Must(w.box.ObjectVersions(teamState.Prefix + "secrets/"))
}

// onNewMachine continues as a process with an empty state directory, and returns its connection to the store.
func (w *world) onNewMachine(store state.ObjectStore) *storetest.Link {
	link, runner := &storetest.Link{ObjectStore: store}, *w.Runner
	runner.Home = state.Shared(w.Context(), w.TempDir(), teamState, link)
	w.Runner = &runner
	w.restart()
	return link
}

func runToEnd(t *testing.T, operation *flows.Operation) flows.Status {
	events := provision.NewStream()
	status := operation.Run(t.Context(), events)
	for event := range events.Events() {
		if event.Type == provision.Finished && event.Phase != status.Phase {
			t.Errorf("the last event is %+v, and the phase %s", event, status.Phase)
		}
	}
	return status
}

func TestSharedStateAtMostDoublesTheRoundTrips(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		options := sandbox.Options{Speed: instant, Latency: roundTrip}
		local, _ := openWorld(t, t.TempDir(), options).timeRoles()
		w, s := openWorld(t, t.TempDir(), options), roleConfigOf("product: rosa-hcp")
		flowtest.Must(0, w.bucketAt(teamState).Init(t.Context(), func(string) {}))
		w.onNewMachine(w.bucketAt(teamState))
		flowtest.Must(0, w.Home.Adopt("other", 0, nil, []state.Record{storetest.Begin("other", "id")}))
		for i, operate := range []func(){
			func() { w.Expect(w.Apply(s), state.PhaseReady) },
			// The command reads the status first.
			func() { w.Expect(w.Destroy(flowtest.Must(w.Status("c")).Name), state.PhaseDestroyed) },
		} {
			time.Sleep(time.Hour)
			link, began := w.onNewMachine(w.bucketAt(teamState)), time.Now()
			operate()
			// The token's renewal is not counted on either side.
			shared, alone := time.Since(began)/roundTrip-1, local[i]/roundTrip-1
			figure := fmt.Sprintf("%d round trips (%s) and %d storage requests; locally %d",
				shared, time.Since(began), len(link.Requests()), alone)
			if printFigure(t, figure); shared > 2*alone {
				t.Error(figure)
			}
		}
	})
}

func TestAHundredSharedRunsAreListedInFewRoundTrips(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := openWorld(t, t.TempDir(), sandbox.Options{Speed: instant, Latency: roundTrip})
		flowtest.Must(0, w.bucketAt(teamState).Init(t.Context(), func(string) {}))
		memory, bucket := &storetest.Memory{}, w.bucketAt(teamState)
		w.onNewMachine(memory)
		for i := range 100 {
			name := fmt.Sprint("run-", i)
			flowtest.Must(0, w.Home.Adopt(name, 0, nil, []state.Record{storetest.Begin(name, "id")}))
			_, body, _ := memory.Get(t.Context(), "runs/"+name+".jsonl")
			flowtest.Must(bucket.Put(t.Context(), "runs/"+name+".jsonl", body, ""))
		}
		link, began := w.onNewMachine(w.bucketAt(teamState)), time.Now()
		listed := flowtest.Must(w.List(flows.Summary))
		took, requests := time.Since(began), len(link.Requests())
		figure := fmt.Sprintf("%d runs in %d round trips and %d requests", len(listed), took/roundTrip, requests)
		if printFigure(t, figure); len(listed) != 100 || took > 15*roundTrip || requests > 102 {
			t.Error(figure)
		}
	})
}

// At each write to the storage, the writer is held for two minutes before or after the write takes effect. Another machine
// destroys the run meanwhile. A writer that has been told that its intent is durable is then about to send its request.
func TestAPausedWriterSendsNothingAfterATakeover(t *testing.T) {
	t.Parallel()
	// The eighth case would be a pause after the end was recorded.
	for at := range 7 {
		simulated(t, fmt.Sprint(at), func(t *testing.T) {
			w, store := newWorld(t), &storetest.Memory{}
			clean, link := w.shape(), w.onNewMachine(store)
			link.Latency = roundTrip
			operation := flowtest.Must(w.Start(w.Plan(roleConfigOf("product: rosa-hcp"))))
			paused, resumed, writes := make(chan struct{}), make(chan struct{}), 0
			link.Intercept(func(r storetest.Request, send func() error) error {
				select {
				case <-paused:
					// The pause also stops the renewals of a lock.
					<-resumed
				default:
				}
				if r.Call != "Put" || r.Key != "runs/c.jsonl" {
					return send()
				}
				if writes++; writes != at/2+1 {
					return send()
				}
				close(paused)
				if at%2 == 0 {
					<-resumed
					return send()
				}
				defer func() { <-resumed }()
				return send()
			})
			stale := make(chan flows.Status)
			go func() { stale <- runToEnd(t, operation) }()
			<-paused
			time.Sleep(2 * time.Minute)

			w.onNewMachine(store)
			if w.Home.Has("c") {
				w.Expect(w.answering(flowtest.Must(w.PreviewDestroy(t.Context(), "c"))), state.PhaseDestroyed)
			} else {
				flowtest.Must(0, w.Home.Forget("c", 0))
			}
			before := len(flowtest.Must(w.box.Requests()))
			close(resumed)
			w.Expect(<-stale, state.PhaseFailed, "has taken over", "shiftwiz status c")
			if sent := flowtest.Must(w.box.Requests())[before:]; len(sent) > 0 || len(differences(w.shape(), clean)) > 0 {
				t.Errorf("the paused writer sent %v, and the differences are %v", sent, differences(w.shape(), clean))
			}
		})
	}
}

func TestEachWriteFollowsItsRecordInSharedState(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w, store, s := newWorld(t), &storetest.Memory{}, roleConfigOf("product: rosa-hcp")
		for _, c := range []struct {
			preview func() *flows.Preview
			phase   state.Phase
		}{
			{func() *flows.Preview { return w.Plan(s) }, state.PhaseReady},
			{func() *flows.Preview { return flowtest.Must(w.PreviewDestroy(t.Context(), "c")) }, state.PhaseDestroyed},
		} {
			link := w.onNewMachine(store)
			operation, writes := flowtest.Must(w.Start(c.preview())), len(w.Writes())
			link.Intercept(func(storetest.Request, func() error) error { return storetest.ErrDown })
			status := w.Expect(runToEnd(t, operation), state.PhaseFailed, flows.StorageAdvice, "s3://team-state/prod")
			if len(w.Writes()) > writes || strings.Count(status.Next.Reason, "could not reach") != 1 {
				t.Errorf("sent %v, and said %s", w.Writes()[writes:], status.Next.Reason)
			}
			time.Sleep(time.Minute)
			w.onNewMachine(store)
			w.Expect(w.Operate(c.preview()), c.phase)
		}
	})
}

func TestAWaitEndsWhenTheLeaseIsLost(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w, store := openWorld(t, t.TempDir(), sandbox.Options{Speed: flowtest.Must(sandbox.ParseSpeed("1"))}), &storetest.Memory{}
		w.onNewMachine(store)
		operation, began := flowtest.Must(w.Start(w.Plan(parse("product: osd\nregion: us-east-2")))), time.Now()
		w.onNewMachine(store).Age(time.Minute)
		time.AfterFunc(5*time.Minute, func() { flowtest.Must(0, flowtest.Must(w.Home.Open("c")).Close()) })
		w.Expect(runToEnd(t, operation), state.PhaseFailed, "has taken over")
		if took := time.Since(began); took > 5*time.Minute+11*time.Second {
			t.Errorf("stopped after %s", took)
		}
	})
}

func TestSecretsFollowARunToOtherMachines(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w, store := newWorld(t), &storetest.Memory{}
		w.onNewMachine(store)
		typed := flowtest.Must(w.Home.Local().SaveSecret("c", state.TypedPrefix+"abc-1", state.NewSecret(githubSecret)))
		s := withGitHub(typed)
		// The first machine stops before it has sent anything.
		w.Expect(w.within(0, w.Plan(s)), state.PhaseFailed)
		if _, err := os.Stat(typed); err == nil {
			t.Error("the typed secret stays on the first machine")
		}
		password := func() string {
			run := flowtest.Must(w.Home.Read("c"))
			return flowtest.Must(flowtest.Must(w.Products.For(s.Product)).Logins(t.Context(), w.Home, run))[0].Password.Reveal()
		}

		w.onNewMachine(store).Intercept(func(r storetest.Request, send func() error) error {
			if strings.HasPrefix(r.Key, "secrets/") {
				return storetest.ErrDown
			}
			return send()
		})
		w.Mentions(flowtest.Must(w.PreviewResume(t.Context(), "c")).Problems().Error(), "could not read the secrets of c")
		w.onNewMachine(store)
		w.Expect(w.Resume("c"), state.PhaseReady)
		generated, shared := password(), w.Home
		for _, secret := range []string{githubSecret, generated} {
			if keys := store.Mentions(secret); len(keys) != 1 || !strings.HasPrefix(keys[0], "secrets/c/") {
				t.Errorf("a secret is in %v", keys)
			}
		}

		w.Home = state.InDirectory(t.TempDir())
		flowtest.Must(0, state.Move(t.Context(), "c", shared, w.Home))
		if p := w.Plans(s); password() != generated || slices.ContainsFunc(p.Checks, func(c flows.Check) bool {
			return strings.Contains(c.Warning, "does not exist")
		}) {
			t.Errorf("the move lost a secret: %v", p.Checks)
		}
		flowtest.Must(0, state.Move(t.Context(), "c", w.Home, shared))
		if _, err := w.Preview(t.Context(), s); !strings.Contains(fmt.Sprint(err), "was moved to s3://team-state/prod") {
			t.Errorf("an apply at the source gives %v", err)
		}
		w.onNewMachine(store)
		if w.Expect(w.Destroy("c"), state.PhaseDestroyed); len(store.Mentions(githubSecret))+len(store.Mentions(generated)) > 0 {
			t.Error("the destroy left a secret")
		}
	})
}
