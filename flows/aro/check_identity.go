package aro

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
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
func marked(runID string, text state.Secret) secret {
	sum := sha256.Sum256([]byte(runID + text.Reveal()))
	return secret{text, hex.EncodeToString(sum[:6])}
}

// markedPullSecret encodes the text again, so that a pull secret has one mark however it was laid out. It is zero for any other text.
func markedPullSecret(runID string, text state.Secret) secret {
	var parsed struct {
		Auths map[string]map[string]json.RawMessage `json:"auths"`
	}
	if json.Unmarshal([]byte(text.Reveal()), &parsed) != nil || len(parsed.Auths) == 0 {
		return secret{}
	}
	compact, _ := json.Marshal(parsed)
	return marked(runID, state.NewSecret(string(compact)))
}

// openSecrets tells a rotated secret by the marks in the journal's cluster.
func openSecrets(req flows.Request) *flows.Secrets {
	in, out, _ := provision.Stored(req.Run.Nodes[clusterNode(req.Typed.Name)], azure.Cluster{})
	return flows.OpenSecrets(req, func(from spec.Secret, text state.Secret) bool {
		sent, now := cmp.Or(out.SecretMark, in.SecretMark), marked(req.RunID, text)
		if from == req.Before.Resolved.Azure.PullSecret {
			sent, now = cmp.Or(out.PullSecretMark, in.PullSecretMark), markedPullSecret(req.RunID, text)
		}
		return req.Adopting == provision.NotAdopting && sent != "" && sent != unseenSecret && sent != now.mark
	})
}

// unchanged returns an error unless the cluster can be taken to have a secret that could not be read.
func (f *preflight) unchanged(key, delivered string, unread error) error {
	if changed := f.known.Unchanged(key, delivered); changed != nil && f.Adopting == provision.NotAdopting {
		return fmt.Errorf("%w, and %w", unread, changed)
	}
	return nil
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
	delivered := f.stored.SecretMark != "" && f.storedIn.ClientID == own.ClientID
	if err != nil && delivered {
		// An update that ARO has accepted carries the new secret already.
		if changed := f.unchanged(key, cmp.Or(f.stored.SendingMark, f.stored.SecretMark), err); changed != nil {
			err, delivered = changed, false
		}
	}
	switch {
	case err != nil && delivered:
		f.clientSecret.mark = f.stored.SecretMark
		if !f.Imported() || f.stored.SecretMark != unseenSecret {
			check.Warn(fmt.Sprintf("%s: %v, so it is taken to be unchanged", key, err))
		}
	case err != nil:
		check.Problems.Add(key, err.Error(), "put the secret there")
	default:
		f.clientSecret = marked(f.RunID, text)
		f.known.Sending(key, text, f.clientSecret.mark)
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

// readPullSecret needs no text once the cluster exists, since ARO's API takes a pull secret only at creation.
func (f *preflight) readPullSecret(check *flows.Check) {
	const key = "azure.pullSecret"
	const setWithOC = "set it with `oc set data secret/pull-secret -n openshift-config --from-file=.dockerconfigjson=FILE`, and then remove " + key + " from the spec"
	from := f.spec.Azure.PullSecret
	if from == (spec.Secret{}) {
		if !f.sent {
			check.Warn(key + " is not set, so the cluster will have no samples and no operator catalogs of Red Hat or its partners; " +
				"download one from https://console.redhat.com/openshift/install/pull-secret")
		}
		return
	}
	// A recovered cluster is taken to have the file's.
	fixed := f.sent && f.Adopting != provision.Recovering
	if fixed && f.Typed.Azure.PullSecret == (spec.Secret{}) {
		f.pullSecret.mark = f.storedIn.PullSecretMark
		return
	}
	text, err := flows.ReadSecret(from)
	switch f.pullSecret = markedPullSecret(f.RunID, text); {
	case err != nil && !f.sent:
		check.Problems.Add(key, err.Error(), "put the pull secret there")
	case err != nil:
		if changed := f.unchanged(key, f.storedIn.PullSecretMark, err); changed != nil {
			check.Problems.Add(key, changed.Error(), "put the cluster's pull secret there, or remove the key")
		}
	case f.pullSecret.mark == "":
		check.Problems.Add(key, `is not JSON of the form {"auths": {HOST: {…}}}`, "download it again from the Red Hat console")
	case fixed && f.pullSecret.mark != cmp.Or(f.stored.PullSecretMark, f.storedIn.PullSecretMark):
		check.Problems.Add(key, "is not the one that the cluster was created with, and ARO's API cannot change it", setWithOC)
	default:
		f.known.Sending(key, text, f.pullSecret.mark)
	}
	if fixed {
		f.pullSecret.mark = f.storedIn.PullSecretMark
	}
}
