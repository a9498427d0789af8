package aro

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// secret is one of the user's, with the mark that stands for it in the journal.
type secret struct {
	text state.Secret
	mark string
}

// marked keeps six bytes of a salted hash. Both secrets are long and random, so that gives nothing away.
func (f *preflight) marked(text state.Secret) secret {
	sum := sha256.Sum256([]byte(f.RunID + text.Reveal()))
	return secret{text, hex.EncodeToString(sum[:6])}
}

func (f *preflight) identityCheck(ctx context.Context) func() flows.Check {
	check := flows.Check{Name: "Secrets and service principal"}
	f.readPullSecret(&check)
	own := f.spec.Azure.ServicePrincipal
	if own.ClientID == "" {
		return func() flows.Check { return check }
	}
	const key = "azure.servicePrincipal.clientSecret"
	text, err := flows.ReadSecret(own.ClientSecret)
	switch delivered := f.stored.SecretMark != "" && f.storedIn.ClientID == own.ClientID; {
	case err != nil && delivered:
		f.clientSecret.mark = f.stored.SecretMark
		if !f.Imported() || f.stored.SecretMark != unseenSecret {
			check.Warn(fmt.Sprintf("%s: %v, so it is taken to be unchanged", key, err))
		}
	case err != nil:
		check.Problems.Add(key, provision.Printable(err.Error()), "put the secret there")
	default:
		f.clientSecret = f.marked(text)
	}
	if err != nil {
		return func() flows.Check { return check }
	}
	login := provision.Later(ctx, func(ctx context.Context) (bool, error) {
		return f.azure.TryLogin(ctx, azure.Login{Tenant: f.subscription.Tenant, ClientID: own.ClientID, Secret: text})
	})
	return func() flows.Check {
		switch overreaches, err := login(); {
		case provision.Is(err, provision.SignIn) && f.clientSecret.mark == f.stored.SecretMark:
			// It may have expired since, which must not hold up other changes.
			check.Warn(fmt.Sprintf("the cluster's service principal cannot sign in: %v; give %s a new secret", err, key))
		case provision.Is(err, provision.SignIn):
			check.Problems.Add(key, "the service principal cannot sign in: "+err.Error(), "check the client id, and give a secret's value, not its id")
		case check.Fail("sign in as the service principal", err):
		case overreaches:
			check.Problems.Add("azure.servicePrincipal.clientID", "ARO refuses a service principal that holds Application.ReadWrite.OwnedBy",
				"take that permission away, or use another")
		}
		return check
	}
}

// readPullSecret asks for nothing once the cluster exists, since ARO's API takes one only at creation.
func (f *preflight) readPullSecret(check *flows.Check) {
	const key = "azure.pullSecret"
	from := f.spec.Azure.PullSecret
	if from.Env == "" && from.File == "" {
		return
	}
	text, err := flows.ReadSecret(from)
	var parsed struct {
		Auths map[string]map[string]json.RawMessage `json:"auths"`
	}
	switch {
	case err != nil && !f.sent:
		check.Problems.Add(key, provision.Printable(err.Error()), "put the pull secret there")
	case err != nil:
	case json.Unmarshal([]byte(text.Reveal()), &parsed) != nil || len(parsed.Auths) == 0:
		check.Problems.Add(key, `is not JSON of the form {"auths": {HOST: {…}}}`, "download it again from the Red Hat console")
	default:
		// Encoded again, so that the same secret has one mark however it was laid out.
		compact, _ := json.Marshal(parsed)
		f.pullSecret = f.marked(state.NewSecret(string(compact)))
	}
	// A recovered cluster is taken to have the file's.
	if f.sent && f.Adopting != provision.Recovering {
		if f.stored.Installed && f.pullSecret.mark != "" && f.pullSecret.mark != f.stored.PullSecretMark {
			check.Warn(key + " is not the one that the cluster was made with, and ARO's API cannot change it; set it with oc, in openshift-config/pull-secret")
		}
		f.pullSecret.mark = f.storedIn.PullSecretMark
	}
}
