package rhcs

import (
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// vaultSecret reads a secret from Secrets Manager, if the module has the aws provider.
func (w *writer) vaultSecret(name string, from spec.Secret) tf.Expr {
	if from.AWSSecret == "" || !w.Spec.OwnAccount() {
		return ""
	}
	value := w.File("aws_secrets.tf").Data("aws_secretsmanager_secret_version", name).Text("secret_id", from.AWSSecret).
		Text("region", from.AWSRegion()).Ref("secret_string")
	if from.Key != "" {
		value = tf.Code("jsondecode(%s)[%s]", value, tf.String(from.Key))
	}
	return tf.Code("trimspace(%s)", value)
}
