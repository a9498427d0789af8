package ocm

import (
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"slices"
)

type webKey struct{ Kty, Alg, Use, Kid, N, E string }

// checkIssuer makes sure that tokens signed with an unmanaged config's secret
// could be verified by anyone who follows its issuer URL.
func (c *call) checkIssuer(config *oidcConfig) error {
	// The request has no field for an external id, so a role that requires one must not be rejected.
	access := c.asJumpRole(installerPrincipal, "")
	access.Waived = externalIDKey
	if err := c.assume(config.InstallerRoleARN, access); err != nil {
		return err
	}
	key, err := c.signingKey(config)
	if err != nil {
		return err
	}
	var discovery struct {
		Issuer        string   `json:"issuer"`
		KeysURL       string   `json:"jwks_uri"`
		ResponseTypes []string `json:"response_types_supported"`
		SubjectTypes  []string `json:"subject_types_supported"`
		Algorithms    []string `json:"id_token_signing_alg_values_supported"`
	}
	if err := fetch(c, config.IssuerURL+"/.well-known/openid-configuration", &discovery); err != nil {
		return err
	}
	if discovery.Issuer != config.IssuerURL {
		return invalid("The discovery document names issuer '%s', not '%s'", discovery.Issuer, config.IssuerURL)
	}
	if !slices.Contains(discovery.ResponseTypes, "id_token") || !slices.Contains(discovery.SubjectTypes, "public") ||
		!slices.Contains(discovery.Algorithms, "RS256") {
		return invalid("The discovery document must support response type 'id_token', subject type 'public' and algorithm 'RS256'")
	}
	var set struct{ Keys []webKey }
	if err := fetch(c, discovery.KeysURL, &set); err != nil {
		return err
	}
	want, err := publish(&key.PublicKey)
	if err != nil {
		return err
	}
	if !slices.Contains(set.Keys, want) {
		return invalid("No key at '%s' matches the private key in secret '%s'", discovery.KeysURL, config.SecretARN)
	}
	return nil
}

func (c *call) signingKey(config *oidcConfig) (*rsa.PrivateKey, error) {
	value, tags, found := c.account.SecretString(config.SecretARN)
	role := c.account.Role(config.InstallerRoleARN)
	if !found || tags["red-hat-managed"] != "true" || !hasPolicy(role) {
		return nil, invalid("Failed to get secret '%s': AccessDeniedException: role '%s' needs a policy, "+
			"and the secret must exist with the tag red-hat-managed=true",
			config.SecretARN, config.InstallerRoleARN)
	}
	if block, _ := pem.Decode([]byte(value)); block != nil {
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return key, nil
		}
	}
	return nil, invalid("Secret '%s' doesn't hold an RSA private key in PKCS#1 PEM form", config.SecretARN)
}

// fetch reads from the simulated S3, and never from the network.
func fetch[T any](c *call, url string, into *T) error {
	body, found := c.account.PublicObject(url)
	if !found {
		return invalid("Failed to fetch '%s': it doesn't exist, or isn't public", url)
	}
	if err := json.Unmarshal(body, into); err != nil {
		return invalid("Failed to parse '%s': %v", url, err)
	}
	return nil
}

func publish(key *rsa.PublicKey) (webKey, error) {
	der, err := x509.MarshalPKIXPublicKey(key)
	id, encode := sha256.Sum256(der), base64.RawURLEncoding.EncodeToString
	return webKey{"RSA", "RS256", "sig", encode(id[:]), encode(key.N.Bytes()), encode(big.NewInt(int64(key.E)).Bytes())}, err
}
