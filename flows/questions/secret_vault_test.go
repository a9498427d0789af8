package questions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/questions/questionstest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	vaultURL  = "https://team.vault.azure.net/secrets/login"
	secretARN = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:login-AbC1eF"

	rosaWithVaults = onAWSIn + `product: rosa-hcp
identityProviders:
  - {name: hub, github: {clientID: a, clientSecret: {awsSecret: prod/GitHub, key: clientSecret}, organizations: [acme]}}
  - {name: mail, google: {clientID: a, clientSecret: {keyVault: "` + vaultURL + `"}, hostedDomain: example.org}}
`
	aroWithVaults = inAzure + "azure: {pullSecret: {awsSecret: '" + secretARN + "', key: pull}, " +
		"servicePrincipal: {clientID: " + clientID + ", clientSecret: {keyVault: '" + vaultURL + "'}}}"
)

func TestAnEditMovesASecretToAnotherVault(t *testing.T) {
	e := editing(t, questionstest.Stored(rosaWithVaults))
	e.change("hub", "Secret source", "keyVault", "Secret URL", vaultURL)
	e.change("mail", "Secret source", "awsSecret", "Secret name or ARN", secretARN, "JSON key", "google")
	s := e.Spec()
	hub, mail := s.IdentityProviders[0].GitHub.ClientSecret, s.IdentityProviders[1].Google.ClientSecret
	if hub != (spec.Secret{KeyVault: vaultURL}) || mail != (spec.Secret{AWSSecret: secretARN, Key: "google"}) || len(e.Problems()) > 0 {
		t.Errorf("got %v and %v, with %v", hub, mail, e.Problems())
	}
}

func TestThePullSecretsQuestionTakesAVault(t *testing.T) {
	for typed, want := range map[string]spec.Secret{
		vaultURL: {KeyVault: vaultURL}, secretARN: {AWSSecret: secretARN},
		"awsSecret:prod/pull#json": {AWSSecret: "prod/pull", Key: "json"},
	} {
		iv := onARO(t, azure{}, "azure.pullSecret", " "+typed)
		if got := iv.Spec().Azure.PullSecret; got != want || offline(iv.Answers()).Spec().Azure.PullSecret != want {
			t.Errorf("%s gives %#v, and the draft %v", typed, got, iv.Answers())
		}
	}
}

func TestADraftDropsASecretThatWasPastedInPlaceOfItsReference(t *testing.T) {
	const secret = provider + ".github.clientSecret"
	for _, pasted := range []string{marker, "3f786850e387550fdab836ed7e6dc881de23001b", "Correct-Horse-Battery-9",
		"wJalr/K7MDENG+bPx", "a8Q~x.y"} {
		for key, source := range map[string]string{".awsSecret": "awsSecret", ".keyVault": "keyVault", ".key": "awsSecret"} {
			iv := onAWS(t, "identityProviders=1 "+provider+"=github "+secret+"Source="+source+" "+secret+".awsSecret=a/b", nil)
			iv.Find(questions.Key(secret + key)).Answer(pasted)
			if kept := fmt.Sprint(iv.Answers(), iv.Problems()); strings.Contains(kept, pasted) {
				t.Errorf("%s keeps it in %s", key, kept)
			}
		}
	}
}
