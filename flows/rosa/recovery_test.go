package rosa_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

var (
	reading  = regexp.MustCompile(`^(GET |HEAD |Get|List|Describe|POST /auth|POST /aws_inquiries)`)
	randomID = regexp.MustCompile(`[a-z0-9]{32}|oidc-[a-z0-9]{8}`)
)

// write names a mutating call in a way that holds from one run to the next, or is empty.
func write(c call) string {
	if reading.MatchString(c.name) {
		return ""
	}
	name := randomID.ReplaceAllString(c.name, "ID")
	if c.request.Method == http.MethodPut {
		name += "?" + c.request.URL.RawQuery
	}
	return name
}

// writesOf lists the sorts of mutating call that an operation makes.
func (w *world) writesOf(operation func()) []string {
	var mu sync.Mutex
	var names []string
	w.inject(func(c call, send func() *http.Response) (*http.Response, error) {
		mu.Lock()
		defer mu.Unlock()
		if name := write(c); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return send(), nil
	})
	operation()
	w.inject(nil)
	return names
}

// once applies a fault to the first write of a sort.
func once(name string, f fault) fault {
	var done atomic.Bool
	return func(c call, send func() *http.Response) (*http.Response, error) {
		if write(c) == name && !done.Swap(true) {
			return f(c, send)
		}
		return send(), nil
	}
}

// TestAStopAtEachSortOfWrite loses the reply to the first write of each sort, and stops there.
func TestAStopAtEachSortOfWrite(t *testing.T) {
	t.Parallel()
	var covered []string
	for _, s := range []spec.Spec{cluster("c", "pools: [{name: a}, {name: b}]"), roleConfig("r", "roles: {oidc: {type: Unmanaged}}")} {
		w := newWorld(t)
		creates := w.writesOf(func() { w.ready(s) })
		whole := w.census()
		deletes := w.writesOf(func() { w.clean(s.Name) })
		if len(creates) < 8 || len(deletes) < 5 {
			t.Fatalf("too few writes were seen: %v, %v", creates, deletes)
		}
		// The second spec repeats only the call that makes another kind there.
		creates, deletes = without(creates, without(covered, []string{"POST /oidc_configs"})), without(deletes, covered)
		covered = slices.Concat(creates, deletes)
		stopped := func(t *testing.T, name string) *world {
			t.Parallel()
			w := newWorld(t)
			w.inject(once(name, w.die(true)))
			return w
		}
		for _, name := range creates {
			t.Run(fmt.Sprint(s.Kind, "/resume after ", name), func(t *testing.T) {
				w := stopped(t, name)
				w.expect(w.apply(s), state.PhaseInterrupted, "shiftwiz resume")
				w.expect(w.resume(s.Name), state.PhaseReady)
				if got := w.census(); got != whole {
					t.Errorf("got  %s\nwant %s", got, whole)
				}
				w.clean(s.Name)
			})
			t.Run(fmt.Sprint(s.Kind, "/destroy after ", name), func(t *testing.T) {
				w := stopped(t, name)
				w.expect(w.apply(s), state.PhaseInterrupted)
				w.clean(s.Name)
			})
		}
		for _, name := range deletes {
			t.Run(fmt.Sprint(s.Kind, "/resume after ", name), func(t *testing.T) {
				w := stopped(t, name)
				w.expect(w.apply(s), state.PhaseReady)
				w.expect(w.destroy(s.Name), state.PhaseInterrupted)
				w.expect(w.resume(s.Name), state.PhaseDestroyed)
				w.holds(w.before)
			})
		}
	}
}

func TestLostRepliesAndThrottlingAreSatOut(t *testing.T) {
	t.Parallel()
	s := example("rosa-hcp")
	reference := newWorld(t)
	reference.ready(s)
	for name, f := range map[string]fault{
		"a lost reply": func(_ call, send func() *http.Response) (*http.Response, error) {
			must(0, send().Body.Close())
			return nil, io.ErrUnexpectedEOF
		},
		"a lost request": func(call, func() *http.Response) (*http.Response, error) { return nil, io.ErrUnexpectedEOF },
		"throttling":     answer(http.StatusTooManyRequests, "application/json", "{}"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			var met sync.Map
			w.inject(func(c call, send func() *http.Response) (*http.Response, error) {
				if _, again := met.LoadOrStore(write(c), true); write(c) == "" || again {
					return send(), nil
				}
				return f(c, send)
			})
			w.ready(s)
			if got, want := w.census(), reference.census(); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			w.clean(s.Name)
		})
	}
}

func TestIAMLagIsSatOutAndADenialIsNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var denials atomic.Int32
	w.inject(on("CreateOpenIDConnectProvider", func(c call, send func() *http.Response) (*http.Response, error) {
		denials.Add(1)
		return iamError("AccessDenied")(c, send)
	}))
	w.expect(w.apply(cluster("c", inPreparedVPC)), state.PhaseFailed, "oidc-provider/managed: ", "AccessDenied", "shiftwiz resume c")
	if denials.Load() != 1 {
		t.Errorf("a denied create was sent %d times", denials.Load())
	}
	w.inject(once("POST /clusters", ocmError(http.StatusBadRequest, "Failed to assume role with ARN x: AccessDenied")))
	w.expect(w.resume("c"), state.PhaseReady)
}

func TestCredentialsThatExpireMidwayLeaveTheRunWaiting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.inject(on("AttachRolePolicy", iamError("ExpiredToken")))
	status := w.expect(w.apply(roleConfig("r", "")), state.PhaseWaiting, "aws sso login", "shiftwiz resume r")
	if strings.Count(status.Next.Reason, "aws sso login") != 1 {
		t.Errorf("one cause is told more than once:\n%s", status.Next.Reason)
	}
	w.inject(nil)
	w.expect(w.resume("r"), state.PhaseReady)
	w.clean("r")
}

func TestAManagedOIDCConfigAfterALostReply(t *testing.T) {
	t.Parallel()
	lose := func(t *testing.T, applied bool) (w *world, stranger func() string) {
		t.Parallel()
		w = newWorld(t)
		stranger = func() string { return field(w.ocm(http.MethodPost, "/oidc_configs", `{"managed":true}`), "id") }
		stranger()
		w.before = w.inventory()
		w.inject(once("POST /oidc_configs", w.die(applied)))
		w.expect(w.apply(roleConfig("r", "")), state.PhaseInterrupted)
		return w, stranger
	}
	t.Run("one that was there before is never taken", func(t *testing.T) {
		w, _ := lose(t, false)
		w.expect(w.resume("r"), state.PhaseReady)
		w.mentions(w.census(), "2 oidc-config")
		w.clean("r")
	})
	t.Run("one that has a provider is someone else's", func(t *testing.T) {
		w, _ := lose(t, false)
		var theirs string
		w.elsewhere(w.newHome(), func() { theirs = w.ready(roleConfig("other", "")).Outputs.OIDCID })
		if got := w.expect(w.resume("r"), state.PhaseReady).Outputs.OIDCID; got == theirs {
			t.Errorf("it took the other's config")
		}
	})
	t.Run("one in another journal is someone else's", func(t *testing.T) {
		w, _ := lose(t, false)
		w.inject(once("CreateOpenIDConnectProvider", w.die(false)))
		theirs := w.expect(w.apply(roleConfig("other", "")), state.PhaseInterrupted).Outputs.OIDCID
		if got := w.expect(w.resume("r"), state.PhaseReady).Outputs.OIDCID; got == theirs || theirs == "" {
			t.Errorf("it has %q, and the other %q", got, theirs)
		}
		w.clean("r", "other")
	})
	t.Run("between two, the user chooses", func(t *testing.T) {
		w, stranger := lose(t, true)
		ours := strings.Fields(slices.DeleteFunc(without(w.inventory(), w.before), func(r string) bool { return !strings.HasPrefix(r, "oidc-config") })[0])[1]
		theirs := stranger()
		w.expect(w.resume("r"), state.PhaseWaiting, ours, theirs, "shiftwiz resume r --adopt")
		w.Adopt = "another"
		w.expect(w.resume("r"), state.PhaseWaiting)
		w.Adopt = ours
		if got := w.expect(w.resume("r"), state.PhaseReady).Outputs.OIDCID; got != ours {
			t.Errorf("it has %s, not %s", got, ours)
		}
		w.ocm(http.MethodDelete, "/oidc_configs/"+theirs, "")
		w.clean("r")
	})
	t.Run("a destroy asks too, and none leaves both", func(t *testing.T) {
		w, stranger := lose(t, true)
		stranger()
		w.expect(w.destroy("r"), state.PhaseWaiting, "--adopt")
		w.Adopt = "none"
		w.expect(w.resume("r"), state.PhaseDestroyed)
		w.mentions(w.census(), "3 oidc-config")
	})
	t.Run("an adopted one is kept once its maker uses it", func(t *testing.T) {
		w, stranger := lose(t, false)
		theirs := stranger()
		w.inject(once("CreateOpenIDConnectProvider", w.die(false)))
		w.expect(w.resume("r"), state.PhaseInterrupted)
		w.elsewhere(w.newHome(), func() { w.ready(roleConfig("other", "roles: {oidc: {id: "+theirs+"}}")) })
		w.mentions(fmt.Sprint(w.destroy("r").Steps), "oidc-config/managed OIDC kept used by arn:")
		w.mentions(w.census(), "2 oidc-config", "1 oidc-provider")
	})
}
