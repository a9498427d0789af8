package ocm_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

var (
	reading  = regexp.MustCompile(`^(GET |HEAD |Get|List|Describe|POST /auth|POST /realms|POST /aws_inquiries)`)
	randomID = regexp.MustCompile(`[a-z0-9]{32}|oidc-[a-z0-9]{8}`)
)

// write returns a name for a mutating call that is the same in every run. It is empty for a read.
func write(c flowtest.Call) string {
	if reading.MatchString(c.Name) {
		return ""
	}
	name := randomID.ReplaceAllString(c.Name, "ID")
	if c.Request.Method == http.MethodPut {
		name += "?" + c.Request.URL.RawQuery
	}
	return name
}

func TestIAMLagIsRetriedButADenialIsNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var denials atomic.Int32
	w.Inject(flowtest.On("CreateOpenIDConnectProvider", func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		denials.Add(1)
		return iamError("AccessDenied")(c, send)
	}))
	w.Expect(w.Apply(cluster("c", inPreparedVPC)), state.PhaseFailed, "oidc-provider/managed: ", "AccessDenied", "shiftwiz resume c")
	if denials.Load() != 1 {
		t.Errorf("a denied create was sent %d times", denials.Load())
	}
	w.Inject(w.Once("POST /clusters", ocmError(http.StatusBadRequest, "Failed to assume role with ARN x: AccessDenied")))
	w.Expect(w.Resume("c"), state.PhaseReady)
}

func TestARoleThatOCMSeesOnlyInPartIsWaitedFor(t *testing.T) {
	t.Parallel()
	for reason, status := range map[string]int{
		"Role 'x' has no permission policy":                                     http.StatusBadRequest,
		"Role 'x' is missing the attached managed policy 'y'":                   http.StatusBadRequest,
		"Worker role 'x' does not exist":                                        http.StatusBadRequest,
		"The service-linked role 'x' doesn't exist in AWS account 123456789012": http.StatusBadRequest,
		"The OCM role 'x' has no permission policy":                             http.StatusForbidden,
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t)
			w.Inject(w.Once("POST /clusters", ocmError(status, reason)))
			w.Expect(w.Apply(cluster("c", inPreparedVPC)), state.PhaseReady)
		})
	}
}

func TestCredentialsThatExpireMidwayLeaveTheRunWaiting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.On("AttachRolePolicy", iamError("ExpiredToken")))
	status := w.Expect(w.Apply(roleConfig("r", "")), state.PhaseWaiting, "aws sso login", "shiftwiz resume r")
	if strings.Count(status.Next.Reason, "aws sso login") != 1 {
		t.Errorf("one cause is reported more than once:\n%s", status.Next.Reason)
	}
	w.Inject(nil)
	w.Expect(w.Resume("r"), state.PhaseReady)
	w.Clean("r")
}

func TestAManagedOIDCConfigAfterALostReply(t *testing.T) {
	t.Parallel()
	lose := func(t *testing.T, applied bool) (w *world, foreignConfig func() string) {
		t.Parallel()
		w = newWorld(t)
		foreignConfig = func() string {
			return flowtest.Field(w.ocm(http.MethodPost, "/oidc_configs", `{"managed":true}`), "id")
		}
		foreignConfig()
		w.Before = w.Inventory()
		w.Inject(w.Once("POST /oidc_configs", w.Die(applied)))
		w.Expect(w.Apply(roleConfig("r", "")), state.PhaseInterrupted)
		return w, foreignConfig
	}
	t.Run("a config that existed before is never claimed", func(t *testing.T) {
		w, _ := lose(t, false)
		w.Expect(w.Resume("r"), state.PhaseReady)
		w.Mentions(w.Counts(), "2 oidc-config")
		w.Clean("r")
	})
	t.Run("a config that has a provider is someone else's", func(t *testing.T) {
		w, _ := lose(t, false)
		var theirs string
		w.Elsewhere(w.newHome(), func() { theirs = w.Ready(roleConfig("other", "")).Outputs.OIDCID })
		if got := w.Expect(w.Resume("r"), state.PhaseReady).Outputs.OIDCID; got == theirs {
			t.Errorf("it took the other's config")
		}
	})
	t.Run("a config in another journal is someone else's", func(t *testing.T) {
		w, _ := lose(t, false)
		w.Inject(w.Once("CreateOpenIDConnectProvider", w.Die(false)))
		theirs := w.Expect(w.Apply(roleConfig("other", "")), state.PhaseInterrupted).Outputs.OIDCID
		if got := w.Expect(w.Resume("r"), state.PhaseReady).Outputs.OIDCID; got == theirs || theirs == "" {
			t.Errorf("it has %q, and the other %q", got, theirs)
		}
		w.Clean("r", "other")
	})
	t.Run("between two, the user chooses", func(t *testing.T) {
		w, foreignConfig := lose(t, true)
		ours := strings.Fields(slices.DeleteFunc(flowtest.Without(w.Inventory(), w.Before),
			func(r string) bool { return !strings.HasPrefix(r, "oidc-config") })[0])[1]
		theirs := foreignConfig()
		w.Expect(w.Resume("r"), state.PhaseWaiting, ours, theirs, "shiftwiz resume r --adopt")
		w.Adopt = "another"
		w.Expect(w.Resume("r"), state.PhaseWaiting)
		w.Adopt = ours
		if got := w.Expect(w.Resume("r"), state.PhaseReady).Outputs.OIDCID; got != ours {
			t.Errorf("it has %s, not %s", got, ours)
		}
		w.ocm(http.MethodDelete, "/oidc_configs/"+theirs, "")
		w.Clean("r")
	})
	t.Run("a destroy asks too, and none leaves both", func(t *testing.T) {
		w, foreignConfig := lose(t, true)
		foreignConfig()
		w.Expect(w.Destroy("r"), state.PhaseWaiting, "--adopt")
		w.Adopt = "none"
		w.Expect(w.Resume("r"), state.PhaseDestroyed)
		w.Mentions(w.Counts(), "3 oidc-config")
	})
	t.Run("the user is asked about a single config too", func(t *testing.T) {
		w, foreignConfig := lose(t, false)
		theirs := foreignConfig()
		w.Before = slices.DeleteFunc(w.Inventory(),
			func(r string) bool { return !strings.HasPrefix(r, "oidc-config") && !slices.Contains(w.Before, r) })
		w.Expect(w.Resume("r"), state.PhaseWaiting, theirs, "--adopt")
		w.Adopt = "none"
		w.Expect(w.Resume("r"), state.PhaseReady)
		w.Clean("r")
	})
}
