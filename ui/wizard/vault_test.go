package wizard

import (
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const vaultURL = "https://team.vault.azure.net/secrets/login"

func TestASecretCanComeFromAVault(t *testing.T) {
	s, heard := newDriver(t, false).createInLines("Type add for a new provider|add", "Type (|github", "Client id|abc",
		"Secret source|AWS Secrets Manager", "Secret name or ARN|not a name", "Secret name or ARN|prod/github", "JSON key|secret",
		"Who may log in|acme")
	if got := s.IdentityProviders[1].GitHub.ClientSecret; got != (spec.Secret{AWSSecret: "prod/github", Key: "secret"}) {
		t.Errorf("accessible mode gives %#v after:\n%s", got, heard)
	}

	given := aro()
	given["principalSource"], given["azure.servicePrincipal.clientID"] = "existing", clientID
	given["azure.servicePrincipal.clientSecretSource"] = "file"
	d := newDriver(t, true).startAt("identity", given).press("enter enter").sees("AWS Secrets Manager", "Azure Key Vault")
	d.press("down down enter https://example.org/a enter").sees("is not the URL of a secret")
	a := d.press("ctrl+u " + vaultURL + " enter enter awsSecret:prod/pull enter").sees("prod/pull").press("enter").creates().Azure
	if a.ServicePrincipal.ClientSecret != (spec.Secret{KeyVault: vaultURL}) || a.PullSecret != (spec.Secret{AWSSecret: "prod/pull"}) {
		t.Errorf("the screens give %#v", a)
	}
}
