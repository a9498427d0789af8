package sandbox

import (
	"cmp"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// Caller has the policies of the AWS caller. The zero value allows everything.
type Caller = aws.Caller

// InvalidCaller is the reason why a Caller was refused.
type InvalidCaller struct{ error }

// SetCaller replaces the AWS caller in both partitions. Its policies then decide both real requests and simulations.
func (s *Sandbox) SetCaller(caller Caller) error {
	now := time.Now().UTC()
	return s.control(func(w *world) error {
		if err := cmp.Or(w.AWS.SetCaller(caller, now), w.Gov.AWS.SetCaller(caller, now)); err != nil {
			return InvalidCaller{err}
		}
		return nil
	})
}

// denies reports whether a rule is sure to deny the next such request. It counts nothing. The caller must hold the store's lock.
func (s *Sandbox) denies(call wire.Call) bool {
	// The rules were read for the request that asks this.
	rules, _ := s.rules()
	return rules != nil && slices.ContainsFunc(*rules, func(f Fault) bool {
		certain := slices.Equal(f.Kinds, []string{"deny"}) && cmp.Or(f.Rate, 1) == 1
		injected, _ := f.apply(call)
		return certain && injected.Name != ""
	})
}
