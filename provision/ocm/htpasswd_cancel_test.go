package ocm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// watchedContext calls asked on each call of Err, so that a test can follow progress without a clock.
type watchedContext struct {
	context.Context //nolint:containedctx // This type is a context.
	asked           func()
}

func (c watchedContext) Err() error {
	c.asked()
	return c.Context.Err()
}

// hashMany starts to hash 300 passwords, and returns how many were hashed.
func hashMany(ctx context.Context) (int, error) {
	c := &Client{vault: &vault{Redactor: &provision.Redactor{}, texts: map[Mark]state.Secret{}}}
	c.AddSecret("mark", state.NewSecret("A-made-up-password-1"))
	passwords, names := map[string]Mark{}, make([]string, 300)
	for i := range names {
		names[i] = fmt.Sprint("user", i)
		passwords[names[i]] = "mark"
	}
	users, err := c.vault.hashPasswords(ctx, passwords, names)
	return len(slices.DeleteFunc(users, func(user *cmv1.HTPasswdUserBuilder) bool { return user == nil })), err
}

func TestNoPasswordIsHashedAfterAnInterruption(t *testing.T) {
	const before = 2
	interrupted := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	var asked atomic.Int32
	hashed, err := hashMany(watchedContext{ctx, func() {
		if asked.Add(1) > before {
			cancel(interrupted)
		}
	}})
	if hashed > before || !errors.Is(err, interrupted) {
		t.Errorf("hashed %d passwords with error %v, want at most %d and the interruption", hashed, err, before)
	}
}

func TestPasswordsAreHashedOnEveryCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var begun atomic.Int32
		go func() {
			_, _ = hashMany(watchedContext{ctx, func() {
				begun.Add(1)
				<-ctx.Done()
			}})
		}()
		if synctest.Wait(); int(begun.Load()) != min(runtime.GOMAXPROCS(0), 300) {
			t.Errorf("%d hashes started concurrently on %d cores", begun.Load(), runtime.GOMAXPROCS(0))
		}
	})
}
