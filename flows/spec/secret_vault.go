package spec

import (
	"regexp"
	"strings"
)

// vaultFormat is the state format that added the keys awsSecret, keyVault and key.
const vaultFormat = 2

const awsSecretName = `[\w/+=.@-]`

// The patterns of a reference to a vault. A token is sent to a Key Vault URL, so its host must be a vault's.
var (
	AWSSecretPattern = regexp.MustCompile(
		`^(arn:aws(?:-us-gov)?:secretsmanager:([a-z]{2,4}(?:-[a-z]+)+-\d+):\d{12}:secret:` + awsSecretName + `+|` + awsSecretName + `+)$`)
	KeyVaultPattern = regexp.MustCompile(`^https://([A-Za-z][-A-Za-z0-9]{1,22}[A-Za-z0-9])\.vault\.(azure\.net|usgovcloudapi\.net)` +
		`(?::443)?/secrets/([-A-Za-z0-9]+)(?:/([0-9A-Fa-f]{32}))?/?$`)
	SecretKeyPattern = regexp.MustCompile(`^[^\x00-\x1f\x7f]+$`)
)

// Vault returns the cloud whose service has the secret, or "" for a variable or a file.
func (s Secret) Vault() Cloud {
	switch {
	case s.AWSSecret != "":
		return CloudAWS
	case s.KeyVault != "":
		return CloudAzure
	default:
		return ""
	}
}

// InVault reports whether the secret is in AWS Secrets Manager or Azure Key Vault.
func (s Secret) InVault() bool { return s.Vault() != "" }

// AWSRegion returns the region in the secret's ARN. It is empty for a name.
func (s Secret) AWSRegion() string {
	if parts := AWSSecretPattern.FindStringSubmatch(s.AWSSecret); parts != nil {
		return parts[2]
	}
	return ""
}

// KeyVaultAddress has the parts of a secret's URL. Version is empty for the latest one.
type KeyVaultAddress struct {
	Cloud                AzureCloud
	Vault, Name, Version string
}

// KeyVaultAddress reports false unless the secret has a valid Key Vault URL.
func (s Secret) KeyVaultAddress() (KeyVaultAddress, bool) {
	parts := KeyVaultPattern.FindStringSubmatch(s.KeyVault)
	if parts == nil {
		return KeyVaultAddress{}, false
	}
	at := KeyVaultAddress{AzurePublic, strings.ToLower(parts[1]), parts[3], parts[4]}
	if parts[2] != "azure.net" {
		at.Cloud = AzureUSGovernment
	}
	return at, true
}

// checkVaultSecret quotes no value, as checkSecret does not.
func checkVaultSecret(ps *Problems, path string, s Secret) {
	// A name has up to 512 characters in AWS, and its ARN adds 7. A name in Key Vault has up to 127.
	const longestAWSName, arnSuffix, longestVaultName, longestKey = 512, 7, 127, 256
	awsName := len(s.AWSSecret[strings.LastIndex(s.AWSSecret, ":")+1:])
	if s.AWSRegion() != "" {
		awsName -= arnSuffix
	}
	switch at, isURL := s.KeyVaultAddress(); {
	case s.AWSSecret != "" && (!AWSSecretPattern.MatchString(s.AWSSecret) || awsName > longestAWSName):
		ps.Add(path+".awsSecret", "is not the name or ARN of a secret in AWS Secrets Manager",
			"write a name such as prod/github, or arn:aws:secretsmanager:REGION:ACCOUNT:secret:NAME, and not the secret's value")
	case s.KeyVault != "" && (!isURL || len(at.Name) > longestVaultName):
		ps.Add(path+".keyVault", "is not the URL of a secret in Azure Key Vault",
			"write https://VAULT.vault.azure.net/secrets/NAME, with /VERSION if you need one; in Azure Government, "+
				"the host is VAULT.vault.usgovcloudapi.net")
	case s.Key != "" && (!SecretKeyPattern.MatchString(s.Key) || len(s.Key) > longestKey):
		ps.Add(path+".key", "is not the name of a JSON key", "write the key's name, such as password, and not its value")
	}
}
