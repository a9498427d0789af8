package azure

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

func TestTheStorageSuiteOnTheSandbox(t *testing.T) {
	withoutRegionDetection(t)
	speed, err := sandbox.ParseSpeed("instant")
	w := blobWorld{T: t}
	w.check(err)
	w.box, err = sandbox.Open(sandbox.Options{Dir: t.TempDir(), Speed: speed})
	w.check(err)
	connection := w.box.InMemory()
	t.Cleanup(func() { w.check(connection.Close()) })
	w.transport = connection.Transport()
	w.ready()
	storetest.OnStore(t, func(*testing.T) state.ObjectStore { return w.openIn(publicCloud, testURL+"/"+rand.Text(), Placement{}) })
}

func TestBlobsAreNeverStaleAndAgeOnTheServicesClock(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		s := w.ready()
		w.check(w.box.AddFault(sandbox.Fault{Kinds: []string{"stale"}, Seconds: 600}))
		ctx, stop := provision.WithSharedReads(w.Context())
		defer stop()
		_, _, err := s.Get(ctx, "lease")
		w.wantError(err, state.ErrNoObject)
		etag := w.put(s, "lease", "one", "two")
		time.Sleep(5 * time.Second)
		info, body, err := s.Get(ctx, "lease")
		listed, listErr := s.List(ctx, "")
		w.check(errors.Join(err, listErr))
		want := state.ObjectInfo{Key: "lease", ETag: etag, Age: 5 * time.Second}
		if info != want || string(body) != "two" || !slices.Equal(listed, []state.ObjectInfo{want}) {
			w.Errorf("got %v, %q and %v, want %v", info, body, listed, want)
		}
	})
}

func TestOnlyTheServiceCanSayThatABlobIsAbsentOrWritten(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		s := w.ready()
		w.put(s, "journal", "one")
		for _, fault := range []sandbox.Fault{{Kinds: []string{"html"}, Status: 404}, {Kinds: []string{"html"}, Status: 200},
			{Kinds: []string{"empty"}, Status: 201}, {Kinds: []string{"empty"}, Status: 412}, {Kinds: []string{"error"}},
			{Kinds: []string{"throttle"}}, {Kinds: []string{"cut-reply"}}, {Kinds: []string{"hang"}}} {
			w.check(errors.Join(w.box.ClearFaults(), w.box.AddFault(fault)))
			before := len(w.requests())
			_, _, getErr := s.Get(w.Context(), "journal")
			_, putErr := s.Put(w.Context(), "journal", []byte("two"), "")
			_, listErr := s.List(w.Context(), "")
			for i, err := range []error{getErr, putErr, listErr, s.Purge(w.Context(), "journal")} {
				_, final := errors.AsType[storageError](err)
				if final || !provision.Is(err, provision.Transient) && !provision.Is(err, provision.Throttled) {
					w.Errorf("%v %d, call %d: got %v, want a temporary fault", fault.Kinds, fault.Status, i, err)
				}
			}
			if sent := len(w.requests()) - before; sent != 4 {
				w.Errorf("%v: 4 calls sent %d requests", fault.Kinds, sent)
			}
		}
		w.check(w.box.ClearFaults())
		_, _, err := w.openIn(publicCloud, "azblob://teamstate/other", Placement{}).Get(w.Context(), "journal")
		w.wantError(err, state.ErrNoStorage, "has no container other")
	})
}

func TestARefusalIsFinalAndQuotesNoSecret(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		s := w.ready()
		for kind, want := range map[string]string{"deny": "Storage Blob Data Contributor", "expired": "az login", "echo": "InvalidInput"} {
			w.check(errors.Join(w.box.ClearFaults(), w.box.AddFault(sandbox.Fault{Kinds: []string{kind}, Service: "blob"})))
			_, putErr := s.Put(w.Context(), "password", []byte("hunter2"), "")
			_, _, getErr := s.Get(w.Context(), "password")
			for _, err := range []error{putErr, getErr} {
				w.wantError(err, state.ErrStorageRefused, want)
				if !isFinal(err) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "eyJ") {
					w.Errorf("%s: got %v", kind, err)
				}
			}
		}
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		direct := w.transport
		var hosts []string
		w.transport = transportFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodPut {
				return direct.RoundTrip(r)
			}
			hosts = append(hosts, r.URL.Host)
			return &http.Response{StatusCode: http.StatusTemporaryRedirect, Body: http.NoBody, Request: r,
				Header: http.Header{"Location": {"https://elsewhere.invalid/"}}}, nil
		})
		if _, err := w.open().Put(w.Context(), "password", []byte("hunter2"), ""); err == nil || len(hosts) != 1 {
			w.Errorf("got %v, after requests to %v", err, hosts)
		}
	})
}

func TestListingsAreReadToTheLastPage(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		direct := w.transport
		w.transport = transportFunc(func(r *http.Request) (*http.Response, error) {
			if query := r.URL.Query(); query.Get("comp") == "list" {
				query.Set("maxresults", "2")
				r = r.Clone(r.Context())
				r.URL.RawQuery = query.Encode()
			}
			return direct.RoundTrip(r)
		})
		s := w.ready()
		for _, key := range []string{"a/1", "a/2", "a/3", "a+b", "ab"} {
			w.put(s, key, "one", "two", "three")
		}
		if all, err := s.List(w.Context(), "a"); len(all) != 5 || err != nil {
			w.Errorf("got %v, %v", all, err)
		}
		w.check(s.Purge(w.Context(), "a/"))
		if left, err := s.copiesOf(w.Context(), "a/"); len(left) != 0 || err != nil {
			w.Errorf("%d copies remain: %v", len(left), err)
		}
	})
}

func TestPurgeDeletesEveryCopyOrSaysWhatRemains(t *testing.T) {
	const versioned, soft = `"isVersioningEnabled":true`, `"deleteRetentionPolicy":{"enabled":true,"days":7`
	for _, c := range []struct{ settings, role, want string }{
		{"", dataContributor, ""},
		{versioned, blobDataOwner, ""},
		{versioned + "," + soft + `,"allowPermanentDelete":true}`, blobDataOwner, ""},
		{versioned + "," + soft + "}", blobDataOwner, "restorable for up to 8 days"},
		{soft + "}", dataContributor, "restorable for up to 8 days"},
		{versioned, dataContributor, "needs the role Storage Blob Data Owner"},
	} {
		inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
			w.foreignAccount("", "", c.role)
			s := w.ready()
			w.put(s, "secrets/older", "from before the settings")
			w.administer(testAccount+blobSettingsPath, `{"properties":{`+c.settings+`}}`)
			w.put(s, "secrets/password", "one", "two", "three")
			w.put(s, "secrets-kept", "one")
			_, err := s.container.NewBlobClient("prod/secrets/password").CreateSnapshot(w.Context(), nil)
			w.check(errors.Join(err, s.Purge(w.Context(), "secrets")))

			err = s.Purge(w.Context(), "secrets/")
			left, listErr := s.copiesOf(w.Context(), "secrets/")
			live, liveErr := s.List(w.Context(), "")
			w.check(errors.Join(listErr, liveErr))
			if (err == nil) != (c.want == "") || (len(left) == 0) != (c.want == "") || len(live) != 1 || live[0].Key != "secrets-kept" {
				w.Errorf("%s: got %v, with %d copies left and %v", c.settings, err, len(left), live)
			}
			w.wantText(fmt.Sprint(err), c.want)
			if errors.Is(err, ErrSoftDeleted) != strings.Contains(c.want, "restorable") {
				w.Errorf("%s: got %v", c.settings, err)
			}
		})
	}
}

func TestManyReadsTakeTwoRoundTripsAndDoNotDelayAWrite(t *testing.T) {
	const roundTrip = 100 * time.Millisecond
	inBlobWorld(t, sandbox.Options{Latency: roundTrip}, func(w blobWorld) {
		s := w.ready()
		etag, start := w.put(s, "lease", "one"), time.Now()
		var reads sync.WaitGroup
		for range 100 {
			reads.Go(func() {
				if _, _, err := s.Get(context.Background(), "lease"); err != nil {
					w.Error(err)
				}
			})
		}
		time.Sleep(time.Millisecond)
		_, err := s.Put(w.Context(), "lease", []byte("two"), etag)
		written := time.Since(start)
		reads.Wait()
		if err != nil || written >= 2*roundTrip || time.Since(start) > 2*roundTrip {
			w.Errorf("the write took %v and the reads %v: %v", written, time.Since(start), err)
		}
	})
}
