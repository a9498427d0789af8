package spec

import (
	"strings"
	"testing"
)

const (
	vaultURL  = "https://team.vault.azure.net/secrets/github"
	secretARN = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/github-AbCdEf"
)

func withPassword(reference string) (*File, error) {
	text := head + "identityProviders: [{name: a, htpasswd: {users: [{name: u, password: " + reference + "}]}}]"
	return Load("c.yaml", strings.NewReader(text), "")
}

func TestASecretInAVaultNeedsFormat2AndSurvivesItsText(t *testing.T) {
	const version = "0123456789abcdef0123456789abcdef"
	for reference, want := range map[string]Secret{
		"{env: A}":                 {Env: "A"},
		"{awsSecret: prod/github}": {AWSSecret: "prod/github"},
		"{awsSecret: '" + secretARN + "', key: 'a #b'}":  {AWSSecret: secretARN, Key: "a #b"},
		"{keyVault: '" + vaultURL + "', key: password}":  {KeyVault: vaultURL, Key: "password"},
		"{keyVault: '" + vaultURL + "/" + version + "'}": {KeyVault: vaultURL + "/" + version},
		"{keyVault: 'https://Team.vault.usgovcloudapi.net:443/secrets/a/'}": {
			KeyVault: "https://Team.vault.usgovcloudapi.net:443/secrets/a/"},
	} {
		file, err := withPassword(reference)
		if err != nil {
			t.Errorf("%s: %v", reference, err)
			continue
		}
		got := file.Spec.IdentityProviders[0].HTPasswd.Users[0].Password
		if format := file.Spec.StateFormat(); got != want || ParseSecret(got.String()) != want || (format == 2) != (want.Env == "") {
			t.Errorf("%s is %#v in format %d, and its text is %s", reference, got, format, got)
		}
	}
}

func TestABadReferenceToAVaultIsRefusedAndNotQuoted(t *testing.T) {
	const notAName, notAURL = "awsSecret: is not the name or ARN", "keyVault: is not the URL"
	for reference, want := range map[string]string{
		"{awsSecret: MARKER, keyVault: MARKER}":                                 "keep only one of awsSecret and keyVault",
		"{env: MARKER, awsSecret: MARKER}":                                      "keep only one of env and awsSecret",
		"{env: MARKER, key: MARKER}":                                            "key: applies only to awsSecret and keyVault",
		"{key: MARKER}":                                                         "key: applies only to awsSecret and keyVault",
		"{awsSecret: a, MARKER: b}":                                             "{awsSecret: ID} or {keyVault: URL}",
		"{awsSecret: {name: MARKER}}":                                           "must be a single value",
		`{awsSecret: a, key: "MARKER\nb"}`:                                      "key: is not the name of a JSON key",
		"{awsSecret: 'MARKER~1!'}":                                              notAName,
		"{awsSecret: MARKER" + strings.Repeat("a", 507) + "}":                   notAName,
		"{awsSecret: 'arn:aws:ssm:us-east-2:123456789012:p/MARKER'}":            notAName,
		"{keyVault: MARKER}":                                                    notAURL,
		"{keyVault: 'http://team.vault.azure.net/secrets/MARKER'}":              notAURL,
		"{keyVault: 'https://team.vault.azure.net/keys/MARKER'}":                notAURL,
		"{keyVault: 'https://team.example.org/secrets/MARKER'}":                 notAURL,
		"{keyVault: 'https://team.vault.azure.net.example.org/secrets/MARKER'}": notAURL,
		"{keyVault: 'https://team.vault.azure.net@example.org/secrets/MARKER'}": notAURL,
		"{keyVault: 'https://example.org/team.vault.azure.net/secrets/MARKER'}": notAURL,
		"{keyVault: '" + vaultURL + "?MARKER'}":                                 notAURL,
		"{keyVault: '" + vaultURL + "/MARKER'}":                                 notAURL,
	} {
		_, err := withPassword(reference)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "MARKER") {
			t.Errorf("%s: got %v, want %q", reference, err, want)
		}
	}
}
