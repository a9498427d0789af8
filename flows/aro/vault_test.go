package aro_test

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAROReadsItsSecretsFromBothVaults(t *testing.T) {
	t.Parallel()
	w, sent := newWorld(t), ""
	w.Products[spec.CloudAWS] = ocmflow.New(func() (ocmflow.Clouds, error) {
		return ocmflow.Clouds{AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, w)}, nil
	}, slog.New(slog.DiscardHandler))
	inAWS := sandbox.StoredSecret{ID: "pull", Region: "eu-west-1"}
	inAzure := sandbox.StoredSecret{ID: "https://team.vault.azure.net/secrets/principal"}
	clientID, newSecret := w.ownPrincipal()
	first, second := newSecret(), newSecret()
	arn := flowtest.Must(w.box.PutSecret(inAWS, `{"pull":`+pullSecret+`}`))
	flowtest.Must(w.box.PutSecret(inAzure, first))
	withKey := func(key string) spec.Spec {
		return cluster("c", fmt.Sprintf("azure: {pullSecret: {awsSecret: %q, key: %q}, "+
			"servicePrincipal: {clientID: %s, clientSecret: {keyVault: %q}}}", arn, key, clientID, inAzure.ID))
	}
	w.Refused(withKey(""), "if it is one value of a JSON object, set key")
	w.recordCreate(&sent)
	w.Ready(withKey("pull"))
	w.Mentions(sent, fmt.Sprintf(`"pullSecret":%q`, pullSecret), first)

	// A pull secret is JSON by nature, so it needs no key.
	s := withKey("")
	flowtest.Must(w.box.PutSecret(inAWS, pullSecret))
	w.Ready(s)

	// A spec that omits the service principal inherits its reference.
	flowtest.Must(w.box.PutSecret(inAzure, second))
	w.Plans(cluster("c", ""), "update cluster/c servicePrincipal.clientSecret")
	w.Ready(s)
	for _, secret := range []string{first, second, "cHVsbC1zZWNyZXQ"} {
		if files := w.filesWith(secret); len(files) > 0 {
			t.Errorf("a secret is in %v", files)
		}
	}

	flowtest.Must(0, errors.Join(w.box.DeleteSecret(inAWS), w.box.DisableSecret(inAzure)))
	w.Mentions(w.warnings(w.Plans(s)), "is disabled, so shiftwiz assumes that the secret is unchanged")
	w.Expect(w.Destroy("c"), state.PhaseDestroyed)
}
