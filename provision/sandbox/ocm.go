package sandbox

import (
	"errors"
	"fmt"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/ocm"
)

// The service account of the commercial organization. It works only in the sandbox.
const (
	OCMClientID     = ocm.ClientID
	OCMClientSecret = ocm.ClientSecret
)

const (
	ampleOSDQuota = 200
	// maxOSDQuota keeps the node quota that comes with it within OCM's 32 bits.
	maxOSDQuota = 1_000_000
)

func (p *partition) prepareOSD(now time.Time) {
	p.AWS.PrepareCCSAdmin(now)
	p.OCM.OSDQuota = new(ampleOSDQuota)
}

// SetOSDQuota sets how many OSD clusters are allowed in the customer's account, and the same number in Red Hat's. Existing
// clusters remain, and count against the quota.
func (s *Sandbox) SetOSDQuota(clusters int) error {
	if clusters < 0 || clusters > maxOSDQuota {
		return fmt.Errorf("the OSD quota cannot be %d; use 0 to %d", clusters, maxOSDQuota)
	}
	return s.control(func(w *world) error {
		w.OCM.OSDQuota = &clusters
		return nil
	})
}

// SetTokenLife sets how long new OCM access tokens live, in real time.
func (s *Sandbox) SetTokenLife(d time.Duration) error {
	if d <= 0 {
		return fmt.Errorf("the lifetime of a token cannot be %v; use a positive duration", d)
	}
	return s.control(func(w *world) error {
		for _, p := range w.partitions() {
			p.OCM.TokenLife = d
		}
		return nil
	})
}

// CanLogIn reports whether an htpasswd provider of the ready cluster with this name accepts the user and password.
func (s *Sandbox) CanLogIn(cluster, user, password string) (bool, error) {
	var accepted bool
	var refusal error
	err := s.store.Locked(func() error {
		return s.transact(false, func(w *world, _ clock.Clock) outcome {
			var id string
			id, _, refusal = w.named(cluster)
			accepted = w.OCM.Accepts(id, user, password) || w.Gov.OCM.Accepts(id, user, password)
			return untouched
		})
	})
	return accepted, errors.Join(err, refusal)
}

// UseLegacyIngress enables legacy ingress support on the named cluster. On a real cluster, only Red Hat can change this.
func (s *Sandbox) UseLegacyIngress(cluster string) error {
	return s.control(func(w *world) error {
		id, _, err := w.named(cluster)
		w.OCM.UseLegacyIngress(id)
		return err
	})
}
