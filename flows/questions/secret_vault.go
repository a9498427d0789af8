package questions

import (
	"regexp"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// plainName matches a name that is made of several words. Most secrets are valid names too, so a draft keeps no other.
var plainName = regexp.MustCompile(`^[a-z]{1,20}\d{0,2}([-_./][a-z]{0,20}\d{0,4})+$|` +
	`^[A-Za-z]{1,20}\d{0,2}([-_.][A-Za-z]{1,20}\d{0,2})*(/[A-Za-z]{1,20}\d{0,2}([-_.][A-Za-z]{0,20}\d{0,2})*)+$`)

// plainKey is the same for the key of a JSON object.
var plainKey = regexp.MustCompile(`^[a-z]{1,16}([A-Z][a-z]{1,15}|[-_.][a-z]{1,16})*$|^[A-Z]{1,16}(_[A-Z]{1,16})*$`)

// isReference tells a reference to a vault from a secret that was pasted instead.
func isReference(s spec.Secret) bool {
	_, isURL := s.KeyVaultAddress()
	return (isURL || s.AWSRegion() != "" || plainName.MatchString(s.AWSSecret)) && (s.Key == "" || plainKey.MatchString(s.Key))
}

// vaultQuestions ask for the secret's place in each vault, and for the JSON key, which the other two write.
func vaultQuestions(secret *Question) (aws, azure, key *Question) {
	part := func(name, label, hint, detail string) *Question {
		return &Question{Key: secret.Key + Key("."+name), path: secret.path + "." + name, Label: label, Advanced: secret.Advanced,
			hint: hint, detail: detail}
	}
	place := func(q *Question, reference func(value string) spec.Secret) *Question {
		q.otherPaths, q.summary, q.nonEmpty = []string{secret.path}, "from %s", true
		q.forDraft = func(value string) string { return textIf(isReference(reference(strings.TrimSpace(value))), value) }
		q.set = func(s *spec.Spec, value string) *spec.Problem {
			from := reference(value)
			from.Key = key.Value()
			secret.in(s).SetSecret(from)
			return nil
		}
		return q
	}
	key = part("key", "JSON key", "Only if the secret is key/value JSON: the key that has the value.",
		`The console of Secrets Manager saves a secret as JSON by default. For {"password": "…"}, enter password. `+
			"Leave this empty for a secret in plain text.")
	key.summary = "key %s"
	key.forDraft = func(value string) string { return textIf(plainKey.MatchString(strings.TrimSpace(value)), value) }
	aws = part(fromAWSSecret, "Secret name or ARN", "Its name or ARN in AWS Secrets Manager, not its value.",
		"Each plan and apply reads the secret with your AWS credentials, and needs secretsmanager:GetSecretValue. "+
			"A name is looked up in the cluster's AWS region, or else in your default one. An ARN can be in any region.")
	azure = part(fromKeyVault, "Secret URL", "Such as https://VAULT.vault.azure.net/secrets/NAME.",
		"Each plan and apply reads the secret with your Azure credentials, and needs the role Key Vault Secrets User. "+
			"Without a version at the end of the URL, it reads the latest one.")
	return place(aws, func(id string) spec.Secret { return spec.Secret{AWSSecret: id} }),
		place(azure, func(link string) spec.Secret { return spec.Secret{KeyVault: link} }), key
}
