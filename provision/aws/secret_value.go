package aws

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// SecretValue reads the current text of a secret in Secrets Manager, by name or ARN. Its error is a *provision.SecretError.
func (c *Client) SecretValue(ctx context.Context, id string) (state.Secret, error) {
	out, err := c.secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
	switch {
	case err != nil:
		return state.Secret{}, c.explainSecret(id, err)
	case len(out.SecretBinary) > 0:
		return state.Secret{}, &provision.SecretError{Reason: "the secret in Secrets Manager is binary",
			Fix: "store it as text, with `" + c.putSecretCommand() + "`"}
	default:
		return state.NewSecret(aws.ToString(out.SecretString)), nil
	}
}

func (c *Client) putSecretCommand() string {
	return c.Command("secretsmanager put-secret-value", "--secret-id ID --secret-string file://FILE")
}

func (c *Client) explainSecret(id string, err error) error {
	const permissions = "ask for the permission secretsmanager:GetSecretValue on the secret, " +
		"and for kms:Decrypt on its key if that is a customer managed key"
	isARN, reply := strings.HasPrefix(id, "arn:"), err.Error()
	if !isARN {
		// A denial quotes the name, which may be the secret itself, put in the wrong place.
		reply = strings.ReplaceAll(reply, "resource: "+id, "resource: [its name]")
	}
	e := &provision.SecretError{Reason: "could not read the secret from Secrets Manager: " + reply, Cause: err}
	switch missing := provision.Is(err, provision.Missing); {
	case missing && provision.Mentions(err, "secret value"):
		e.Reason, e.Fix = "the secret in Secrets Manager has no current value", "store one with `"+c.putSecretCommand()+"`"
	case missing && isARN:
		e.Reason, e.Fix = "Secrets Manager has no secret with that ARN", "copy the ARN from `"+c.Command("secretsmanager list-secrets")+"`"
	case missing:
		e.Reason = "Secrets Manager has no secret of that name in " + c.region
		e.Fix = "check the name; for a secret in another region or account, write its ARN"
	case provision.HasCode(err, "InvalidRequestException") && provision.Mentions(err, "delet"):
		e.Reason = "the secret in Secrets Manager is scheduled for deletion"
		e.Fix = "restore it with `" + c.Command("secretsmanager restore-secret", "--secret-id ID") + "`, or name another secret"
	case provision.HasCode(err, "AccessDeniedException"), provision.HasCode(err, "AccessDenied"):
		e.Fix = permissions
	case provision.HasCode(err, "DecryptionFailure"):
		e.Fix = "check that the secret's KMS key is enabled, and ask for the permission kms:Decrypt on that key"
	}
	return e
}
