// Package identity manages the service principal of an ARO cluster, its client secret, and the role assignments of that principal
// and of ARO's own. Of the packages under flows/aro, it imports only subscription.
package identity

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// UnknownMark is the mark of a secret that a cluster received before its journal began.
const UnknownMark = "unseen"

// Secret is a secret that the user supplies, with the mark that represents it in the journal.
type Secret struct {
	Text state.Secret
	Mark string
	// Received is set instead if another team has created a secret for the run's own application.
	Received azure.Received
}

// Marked uses six bytes of a salted hash as the mark. Client secrets and pull secrets are long and random, so that reveals nothing.
func Marked(runID string, text state.Secret) Secret {
	sum := sha256.Sum256([]byte(runID + text.Reveal()))
	return Secret{Text: text, Mark: hex.EncodeToString(sum[:6])}
}

// StoredPrincipal is the service principal that the cluster has, according to the journal. It is zero for a new cluster.
type StoredPrincipal struct {
	// Mark identifies the cluster's secret, and SendingMark the secret in an update that ARO has accepted but not finished.
	ClientID, Mark, SendingMark string
}

// AssumeUnchanged is for a secret that could not be read. It returns nil if the cluster can be assumed to have that secret already.
func AssumeUnchanged(s subscription.Session, key, storedMark string, readErr error) error {
	if changed := s.Known.Unchanged(key, storedMark); changed != nil && s.Adopting == provision.NotAdopting {
		return fmt.Errorf("%w, and %w", readErr, changed)
	}
	return nil
}

const secretKey = "azure.servicePrincipal.clientSecret"

// ReadSecret reads the client secret of the spec's service principal, if the spec names one. The result has no text if the secret
// cannot be read.
func ReadSecret(check *flows.Check, s subscription.Session, stored StoredPrincipal) Secret {
	principal := s.Spec.Azure.ServicePrincipal
	if principal.ClientID == "" {
		return Secret{}
	}
	text, err := s.Known.Read(principal.ClientSecret)
	if err == nil {
		secret := Marked(s.RunID, text)
		s.Known.Sending(secretKey, text, secret.Mark)
		return secret
	}
	if stored.Mark != "" && stored.ClientID == principal.ClientID {
		changed := AssumeUnchanged(s, secretKey, cmp.Or(stored.SendingMark, stored.Mark), err)
		if changed == nil {
			if !s.Imported() || stored.Mark != UnknownMark {
				check.Warn(fmt.Sprintf("%s: %v, so shiftwiz assumes that the secret is unchanged", secretKey, err))
			}
			return Secret{Mark: stored.Mark}
		}
		err = changed
	}
	check.Unreadable(secretKey, err, "store the client secret in that variable or file")
	return Secret{}
}

// CheckSignIn signs in as the spec's service principal, if its secret could be read.
func CheckSignIn(ctx context.Context, s subscription.Session, tenant string, secret Secret, stored StoredPrincipal) func(*flows.Check) {
	if secret.Text.Reveal() == "" {
		return func(*flows.Check) {}
	}
	login := provision.Later(ctx, func(ctx context.Context) (bool, error) {
		return s.Azure.TryLogin(ctx, azure.Login{Tenant: tenant, ClientID: s.Spec.Azure.ServicePrincipal.ClientID, Secret: secret.Text})
	})
	return func(check *flows.Check) {
		switch managesApplications, err := login(); {
		case provision.Is(err, provision.SignIn) && secret.Mark == stored.Mark:
			// The secret may have expired since ARO received it, which must not block other changes.
			check.Warn(fmt.Sprintf("the cluster's service principal cannot sign in: %v; set %s to a new secret", err, secretKey))
		case provision.Is(err, provision.SignIn):
			check.Problems.Add(secretKey, "the service principal cannot sign in: "+err.Error(),
				"check the client id, and use the secret's value, not its id")
		case !check.Fail("sign in as the service principal", err) && managesApplications:
			check.Problems.Add("azure.servicePrincipal.clientID",
				"ARO refuses a service principal that has the permission Application.ReadWrite.OwnedBy",
				"remove that permission, or use another service principal")
		}
	}
}
