package flows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// VaultReads lets previews share their reads from Secrets Manager and Key Vault. The zero value is ready for use.
type VaultReads struct {
	// reads has, for each vaultAddress, a function that starts the read once and returns it.
	reads sync.Map
}

// vaultAddress identifies a read. It has no JSON key, because the keys of one secret share a read.
type vaultAddress struct {
	secret    spec.Secret
	awsRegion string
}

// vaultRead waits for a reply.
type vaultRead = func() (state.Secret, error)

// vaults reads one request's secrets, each at most once. Only a preview that may send or compare a secret has one.
// Other commands redact by fingerprint, so they need neither the vault nor a sign-in to its cloud.
type vaults struct {
	*VaultReads
	// awsRegion is the cluster's region. It is empty for a cluster in another cloud.
	awsRegion string
	start     func(vaultAddress) vaultRead
}

// withVaults lets a request read from vaults, and starts to read the secrets that its typed spec names.
func (r *Runner) withVaults(ctx context.Context, req Request) Request {
	req.vaults = &vaults{VaultReads: cmp.Or(r.VaultReads, &VaultReads{}), start: func(at vaultAddress) vaultRead {
		return provision.LaterWith(ctx, r.readVault, at)
	}}
	if req.Typed.Offering().OnAWS() {
		req.vaults.awsRegion = req.Typed.Region
	}
	for _, ref := range req.Typed.References() {
		if ref.Secret.InVault() {
			req.vaults.request(ref.Secret)
		}
	}
	return req
}

func (r *Runner) readVault(ctx context.Context, at vaultAddress) (state.Secret, error) {
	product := r.Products[at.secret.Vault()]
	if product == nil {
		return state.Secret{}, fmt.Errorf("read a secret from %s: %w", at.secret.Vault(), errors.ErrUnsupported)
	}
	return product.VaultSecret(ctx, at.secret, at.awsRegion)
}

func (v *vaults) address(from spec.Secret) vaultAddress {
	if from.Key = ""; from.AWSSecret == "" {
		return vaultAddress{secret: from}
	}
	return vaultAddress{from, cmp.Or(from.AWSRegion(), v.awsRegion)}
}

func (v *vaults) request(from spec.Secret) vaultRead {
	at := v.address(from)
	start, _ := v.reads.LoadOrStore(at, sync.OnceValue(func() vaultRead { return v.start(at) }))
	return start.(func() vaultRead)()
}

// requested reports whether reading the secret needs no additional request.
func (v *vaults) requested(from spec.Secret) bool {
	if v == nil {
		return false
	}
	_, ok := v.reads.Load(v.address(from))
	return ok
}

// read returns a secret's text, or the value of its key.
func (v *vaults) read(from spec.Secret) (state.Secret, error) {
	if v == nil {
		return state.Secret{}, errors.New("this command does not read from a vault")
	}
	stored, err := v.request(from)()
	if err != nil {
		return state.Secret{}, err
	}
	text, err := secretText(stored.Reveal())
	if err != nil {
		return state.Secret{}, &provision.SecretError{Reason: "the secret in the vault " + err.Error(),
			Fix: "store the value there as text"}
	} else if from.Key == "" {
		return text, nil
	}
	return valueOfKey(text, from.Key)
}

// Unreadable records that a secret which is needed could not be read. The fix is for a variable or a file, because a vault's error
// has its own. A failed request counts as in any other check, so an outage or a lapsed sign-in has its usual exit code.
func (c *Check) Unreadable(key string, err error, fix string) {
	_, failed := errors.AsType[*provision.Fault](err)
	if failed {
		c.faults, fix = append(c.faults, err), ""
	}
	if explained, ok := errors.AsType[*provision.SecretError](err); ok {
		fix = explained.Fix
	}
	c.Problems.Add(key, err.Error(), fix)
}
