package sandbox

import (
	"errors"
	"net"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

// DefaultRegion is the AWS region of a client that Env has configured.
const DefaultRegion = aws.HomeRegion

// StoredSecret names a secret by its Key Vault URL, or by its name and region in Secrets Manager.
type StoredSecret struct{ ID, Region string }

func (at StoredSecret) inKeyVault() bool { return strings.Contains(at.ID, "://") }

func (at StoredSecret) account(w *world) *aws.Account {
	return &w.in(strings.HasPrefix(at.Region, "us-gov-")).AWS
}

// PutSecret creates a secret or gives it a new value, and returns its ARN or the URL of the new version.
func (s *Sandbox) PutSecret(at StoredSecret, value string) (id string, err error) {
	err = s.control(func(w *world) (err error) {
		if now := time.Now().UTC(); at.inKeyVault() {
			id, err = w.Azure.PutSecret(at.ID, value, now)
		} else {
			id, err = at.account(w).PutSecret(at.Region, at.ID, value, clock.Clock{Now: now})
		}
		return err
	})
	return id, err
}

// DeleteSecret deletes a secret from Key Vault, or schedules its deletion in Secrets Manager.
func (s *Sandbox) DeleteSecret(at StoredSecret) error {
	return s.control(func(w *world) error {
		if at.inKeyVault() {
			return w.Azure.WithdrawSecret(at.ID, true)
		}
		return at.account(w).DeleteSecret(at.Region, at.ID, clock.Clock{Now: time.Now().UTC()})
	})
}

// DisableSecret disables the latest version of a secret in Key Vault.
func (s *Sandbox) DisableSecret(at StoredSecret) error {
	if !at.inKeyVault() {
		return errors.New("only a secret in Key Vault can be disabled")
	}
	return s.control(func(w *world) error { return w.Azure.WithdrawSecret(at.ID, false) })
}

// resolveVault fails as a resolver does for a key vault that does not exist. It accepts any other host.
func (s *Sandbox) resolveVault(host string) error {
	if !azure.IsVault(host) {
		return nil
	}
	return s.peek(func(w *world) error {
		if !w.Azure.HasVault(host) {
			return &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
		}
		return nil
	})
}
