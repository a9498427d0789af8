package classic

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/identity"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// markedPullSecret re-encodes the text, so that its mark does not depend on formatting. It returns zero for any other text.
func markedPullSecret(runID string, text state.Secret) identity.Secret {
	var parsed struct {
		Auths map[string]map[string]json.RawMessage `json:"auths"`
	}
	if json.Unmarshal([]byte(text.Reveal()), &parsed) != nil || len(parsed.Auths) == 0 {
		return identity.Secret{}
	}
	compact, _ := json.Marshal(parsed)
	return identity.Marked(runID, state.NewSecret(string(compact)))
}

// OpenSecrets opens the run's secrets. It detects a rotated secret by the marks of the cluster in the journal.
func OpenSecrets(req flows.Request) *flows.Secrets {
	in, out, _ := provision.Stored(req.Run.Nodes[nodeID(req.Typed.Name)], azure.Cluster{})
	return flows.OpenSecrets(req, func(from spec.Secret, text state.Secret) bool {
		sent, current := cmp.Or(out.SecretMark, in.SecretMark), identity.Marked(req.RunID, text)
		if from == req.Before.Resolved.Azure.PullSecret {
			sent, current = cmp.Or(out.PullSecretMark, in.PullSecretMark), markedPullSecret(req.RunID, text)
		}
		return req.Adopting == provision.NotAdopting && sent != "" && sent != identity.UnknownMark && sent != current.Mark
	})
}

// ReadPullSecret does not require the text once the cluster exists, because ARO's API accepts a pull secret only at creation.
func ReadPullSecret(check *flows.Check, s subscription.Session, c Cluster) identity.Secret {
	const key = "azure.pullSecret"
	if s.Spec.Azure.PullSecret == (spec.Secret{}) {
		if !c.Submitted {
			check.Warn(key + " is not set, so the cluster will have no samples and no operator catalogs of Red Hat or its partners; " +
				"download one from https://console.redhat.com/openshift/install/pull-secret")
		}
		return identity.Secret{}
	}
	// A recovered cluster is assumed to have the pull secret that the file names.
	fixed := c.Submitted && s.Adopting != provision.Recovering
	if fixed && s.Typed.Azure.PullSecret == (spec.Secret{}) {
		return identity.Secret{Mark: c.in.PullSecretMark}
	}
	text, err := s.Known.ReadDocument(s.Spec.Azure.PullSecret)
	secret := markedPullSecret(s.RunID, text)
	switch {
	case err != nil && !c.Submitted:
		check.Unreadable(key, err, "store the pull secret in that variable or file")
	case err != nil:
		if changed := identity.AssumeUnchanged(s, key, c.in.PullSecretMark, err); changed != nil {
			check.Unreadable(key, changed, "store the cluster's pull secret in that variable or file, or remove this key")
		}
	case secret.Mark == "":
		fix := "download it again from the Red Hat console"
		if s.Spec.Azure.PullSecret.InVault() {
			fix = "if it is one value of a JSON object, set key to its key; otherwise " + fix
		}
		check.Problems.Add(key, `is not JSON of the form {"auths": {HOST: {…}}}`, fix)
	case fixed && secret.Mark != cmp.Or(c.out.PullSecretMark, c.in.PullSecretMark):
		const command = "oc set data secret/pull-secret -n openshift-config --from-file=.dockerconfigjson=FILE"
		check.Problems.Add(key, "differs from the pull secret that the cluster was created with, and ARO's API cannot change it",
			"set it with `"+command+"`, and then remove "+key+" from the spec")
	default:
		s.Known.Sending(key, text, secret.Mark)
	}
	if fixed {
		secret.Mark = c.in.PullSecretMark
	}
	return secret
}

// ReadCredential reads a credential of a stored run's cluster from ARO, and does not store it. It connects only if there is a cluster.
func ReadCredential[T any](ctx context.Context, run *state.Run, connect func() (*azure.Client, error),
	read func(*azure.Client, context.Context, azure.ID) (T, error),
) (credential T, err error) {
	_, cluster, ok := provision.Stored(run.Nodes[nodeID(run.Name)], azure.Cluster{})
	if !ok {
		return credential, &flows.Conflict{Reason: run.Name + " has no cluster"}
	}
	client, err := connect()
	if err != nil {
		return credential, err
	}
	credential, err = provision.Read(ctx, func(ctx context.Context) (T, error) { return read(client, ctx, cluster.ID) })
	if provision.HasCode(err, "RequestNotAllowed") {
		return credential, &flows.Conflict{Reason: fmt.Sprintf("%s has no credentials until it is installed: %v", run.Name, err)}
	} else if err != nil {
		return credential, fmt.Errorf("read the credentials of %s: %w", run.Name, err)
	}
	return credential, nil
}
