package aws

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const currentStage, previousStage = "AWSCURRENT", "AWSPREVIOUS"

// secretVersion is one value of a secret. The sandbox keeps only the current version and the previous one.
type secretVersion struct {
	Version, String string
	Binary          []byte
}

func (v secretVersion) empty() bool { return v.String == "" && len(v.Binary) == 0 }

func (v secretVersion) check() error {
	switch {
	case len(v.Version) < 32 || len(v.Version) > 64:
		return invalid("ValidationException", "Value at 'clientRequestToken' must have length between 32 and 64")
	case len(v.String)+len(v.Binary) > 65536:
		return invalid("ValidationException", "The secret's value must have length less than or equal to 65536")
	case v.String != "" && len(v.Binary) > 0:
		return invalid("InvalidParameterException",
			"You can't specify both a binary secret value and a string secret value in the same secret.")
	}
	return nil
}

func getSecretValue(c *call, in struct{ SecretID, VersionID, VersionStage string }) (secretOutput, error) {
	s, err := c.liveSecret(in.SecretID)
	if err != nil {
		return secretOutput{}, err
	}
	v, stage := s.secretVersion, currentStage
	if in.VersionStage == previousStage || in.VersionID != "" && in.VersionID == s.Previous.Version {
		v, stage = s.Previous, previousStage
	}
	if v.empty() || cmp.Or(in.VersionID, v.Version) != v.Version || cmp.Or(in.VersionStage, stage) != stage {
		return secretOutput{}, invalid("ResourceNotFoundException",
			"Secrets Manager can't find the specified secret value for staging label: %s", cmp.Or(in.VersionStage, stage))
	}
	return secretOutput{
		ARN: s.ARN, Name: s.Name, VersionID: v.Version, VersionStages: []string{stage},
		SecretString: v.String, SecretBinary: v.Binary, CreatedDate: s.Created.Unix(),
	}, nil
}

type putSecretValueInput struct {
	SecretID, ClientRequestToken, SecretString string
	SecretBinary                               []byte
}

func putSecretValue(c *call, in putSecretValueInput) (secretOutput, error) {
	v := secretVersion{in.ClientRequestToken, in.SecretString, in.SecretBinary}
	s, err := c.liveSecret(in.SecretID)
	switch err = cmp.Or(v.check(), err); {
	case err != nil:
		return secretOutput{}, err
	case v.empty():
		return secretOutput{}, invalid("InvalidRequestException", "You must provide either SecretString or SecretBinary.")
	case v.Version != s.Version:
		s.Previous, s.secretVersion = s.secretVersion, v
	case v.String != s.String || !bytes.Equal(v.Binary, s.Binary):
		return secretOutput{}, invalid("ResourceExistsException",
			"You can't modify an existing version, you can only create a new version.")
	}
	return secretOutput{ARN: s.ARN, Name: s.Name, VersionID: s.Version, VersionStages: []string{currentStage}}, nil
}

// secretsIn returns a call for a change that does not come from a request.
func (a *Account) secretsIn(regionName string, now clock.Clock) (*call, error) {
	region, known := a.Region(regionName)
	if !known {
		return nil, fmt.Errorf("the sandbox has no AWS region %q", regionName)
	}
	return &call{Clock: now, account: a, region: region}, nil
}

// PutSecret creates a secret or replaces its value, and returns its ARN.
func (a *Account) PutSecret(region, name, value string, now clock.Clock) (string, error) {
	c, err := a.secretsIn(region, now)
	if err != nil {
		return "", err
	}
	var out secretOutput
	if existing, _ := c.secret(name); existing == nil {
		out, err = createSecret(c, createSecretInput{Name: name, ClientRequestToken: wire.UUID(), SecretString: value})
	} else {
		existing.Deleted, existing.RecoveryWindow = time.Time{}, 0
		out, err = putSecretValue(c, putSecretValueInput{SecretID: name, ClientRequestToken: wire.UUID(), SecretString: value})
	}
	return out.ARN, err
}

// DeleteSecret schedules a secret for deletion.
func (a *Account) DeleteSecret(region, name string, now clock.Clock) error {
	c, err := a.secretsIn(region, now)
	if err == nil {
		_, err = deleteSecret(c, deleteSecretInput{SecretID: name})
	}
	return err
}
