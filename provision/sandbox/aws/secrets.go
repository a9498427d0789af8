package aws

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const day = 24 * time.Hour

var secretsProtocol = jsonProtocol{
	"ListSecrets":    typed(listSecrets),
	"CreateSecret":   typed(createSecret),
	"DescribeSecret": typed(describeSecret),
	"GetSecretValue": typed(getSecretValue),
	"PutSecretValue": typed(putSecretValue),
	"DeleteSecret":   typed(deleteSecret),
	"RestoreSecret":  typed(restoreSecret),
	"TagResource":    typed(tagSecret),
	"UntagResource":  typed(untagSecret),
}

var secretName = regexp.MustCompile(`^[\w/+=.@-]{1,512}$`)

type secret struct {
	ARN, Name, Region, Description string
	secretVersion
	Previous secretVersion `json:",omitzero"`
	Tags     tags
	Created  time.Time
	// Deleted is the start of the recovery window, or zero.
	Deleted        time.Time
	RecoveryWindow time.Duration
}

// SecretString returns the text and tags of a secret that can be read.
func (a *Account) SecretString(arn string) (value string, tags map[string]string, ok bool) {
	s := a.Secrets[arn]
	if s == nil || !s.Deleted.IsZero() {
		return "", nil, false
	}
	return s.String, s.Tags, true
}

// secretOutput has the members of all the operations' results.
type secretOutput struct {
	ARN, Name     string
	Description   string   `json:",omitempty"`
	VersionID     string   `json:"VersionId,omitempty"`
	VersionStages []string `json:",omitempty"`
	SecretString  string   `json:",omitempty"`
	SecretBinary  []byte   `json:",omitempty"`
	Tags          []tag    `json:",omitempty"`
	CreatedDate   int64    `json:",omitempty"`
	DeletedDate   int64    `json:",omitempty"`
	DeletionDate  int64    `json:",omitempty"`
}

func (c *call) secret(nameOrARN string) (*secret, error) {
	var partial *secret
	for _, s := range c.account.Secrets {
		switch {
		case s.Region != c.region.Name:
		case s.Name == nameOrARN || s.ARN == nameOrARN:
			return s, nil
		// A partial ARN lacks the hyphen and the six random characters.
		case s.ARN[:strings.LastIndex(s.ARN, "-")] == nameOrARN:
			partial = s
		}
	}
	if partial != nil {
		return partial, nil
	}
	return nil, invalid("ResourceNotFoundException", "Secrets Manager can't find the specified secret.")
}

func (c *call) liveSecret(nameOrARN string) (*secret, error) {
	s, err := c.secret(nameOrARN)
	if err == nil && !s.Deleted.IsZero() {
		return nil, invalid("InvalidRequestException", "You can't perform this operation on the secret because it was marked for deletion.")
	}
	return s, err
}

type createSecretInput struct {
	Name, Description, ClientRequestToken, SecretString string
	SecretBinary                                        []byte
	Tags                                                []tag
}

func createSecret(c *call, in createSecretInput) (secretOutput, error) {
	t, err := secretTags.merge(nil, in.Tags)
	first := secretVersion{in.ClientRequestToken, in.SecretString, in.SecretBinary}
	switch err = cmp.Or(err, first.check()); {
	case err != nil:
		return secretOutput{}, err
	case !secretName.MatchString(in.Name):
		return secretOutput{}, invalid("ValidationException",
			"Invalid name. Must be a valid name containing alphanumeric characters, or any of the following: -/_+=.@")
	}
	s, _ := c.secret(in.Name)
	switch {
	case s == nil:
		suffix := wire.RandomID("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", 6)
		s = &secret{
			ARN:  c.account.Localize("arn:aws:secretsmanager:") + c.region.Name + ":" + AccountID + ":secret:" + in.Name + "-" + suffix,
			Name: in.Name, Region: c.region.Name, Description: in.Description, secretVersion: first, Tags: t, Created: c.Now,
		}
		c.account.Secrets[s.ARN] = s
	case !s.Deleted.IsZero():
		return secretOutput{}, invalid("InvalidRequestException",
			"You can't create this secret because a secret with this name is already scheduled for deletion.")
	case s.Version != in.ClientRequestToken || s.String != in.SecretString || !bytes.Equal(s.Binary, in.SecretBinary):
		return secretOutput{}, invalid("ResourceExistsException", "The operation failed because the secret %s already exists.", in.Name)
	}
	return secretOutput{ARN: s.ARN, Name: s.Name, VersionID: s.Version}, nil
}

func describeSecret(c *call, in struct{ SecretID string }) (secretOutput, error) {
	s, err := c.secret(in.SecretID)
	if err != nil {
		return secretOutput{}, err
	}
	out := secretOutput{ARN: s.ARN, Name: s.Name, Description: s.Description, Tags: s.Tags.sorted(), CreatedDate: s.Created.Unix()}
	if !s.Deleted.IsZero() {
		out.DeletedDate = s.Deleted.Unix()
	}
	return out, nil
}

type deleteSecretInput struct {
	SecretID                   string
	RecoveryWindowInDays       int
	ForceDeleteWithoutRecovery bool
}

func deleteSecret(c *call, in deleteSecretInput) (secretOutput, error) {
	days := cmp.Or(in.RecoveryWindowInDays, 30)
	s, err := c.secret(in.SecretID)
	switch {
	case in.ForceDeleteWithoutRecovery && in.RecoveryWindowInDays != 0:
		return secretOutput{}, invalid("InvalidParameterException",
			"You can't use ForceDeleteWithoutRecovery in conjunction with RecoveryWindowInDays.")
	case days < 7 || days > 30:
		return secretOutput{}, invalid("InvalidParameterException",
			"The RecoveryWindowInDays value must be between 7 and 30 days (inclusive).")
	case in.ForceDeleteWithoutRecovery:
		// A forced delete succeeds even if the secret does not exist.
		s = cmp.Or(s, &secret{ARN: in.SecretID, Name: in.SecretID})
		delete(c.account.Secrets, s.ARN)
		return secretOutput{ARN: s.ARN, Name: s.Name, DeletionDate: c.Now.Unix()}, nil
	case err != nil:
		return secretOutput{}, err
	case s.Deleted.IsZero():
		s.Deleted, s.RecoveryWindow = c.Now, time.Duration(days)*day
	}
	return secretOutput{ARN: s.ARN, Name: s.Name, DeletionDate: s.Deleted.Add(s.RecoveryWindow).Unix()}, nil
}

func restoreSecret(c *call, in struct{ SecretID string }) (secretOutput, error) {
	s, err := c.secret(in.SecretID)
	if err != nil {
		return secretOutput{}, err
	}
	s.Deleted, s.RecoveryWindow = time.Time{}, 0
	return secretOutput{ARN: s.ARN, Name: s.Name}, nil
}

type tagSecretInput struct {
	SecretID string
	Tags     []tag
}

func tagSecret(c *call, in tagSecretInput) (struct{}, error) {
	s, err := c.liveSecret(in.SecretID)
	if err == nil {
		s.Tags, err = secretTags.merge(s.Tags, in.Tags)
	}
	return struct{}{}, err
}

type untagSecretInput struct {
	SecretID string
	TagKeys  []string
}

func untagSecret(c *call, in untagSecretInput) (struct{}, error) {
	s, err := c.liveSecret(in.SecretID)
	if err == nil {
		err = secretTags.remove(s.Tags, in.TagKeys)
	}
	return struct{}{}, err
}
