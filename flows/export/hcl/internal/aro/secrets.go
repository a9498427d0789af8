package aro

import (
	"cmp"

	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// vaultSecret reads a secret from Key Vault, if the vault is in the provider's cloud.
func (w *writer) vaultSecret(name string, from spec.Secret) tf.Expr {
	at, ok := from.KeyVaultAddress()
	if !ok || at.Cloud != cmp.Or(w.Spec.Azure.Cloud, spec.AzurePublic) {
		return ""
	}
	w.Note("The module looks for the key vault %s in the cluster's subscription. "+
		"If it is in another, set key_vault_id for %s in secrets.tf.", at.Vault, name)
	// The data source needs the vault's id, and a URL has only its name.
	file := w.File("secrets.tf")
	vaults := file.Data("azurerm_resources", name+"_vault").Text("type", "Microsoft.KeyVault/vaults").Text("name", at.Vault)
	value := file.Data("azurerm_key_vault_secret", name).Set("key_vault_id", tf.Code("one(%s).id", vaults.Ref("resources"))).
		Text("name", at.Name).Text("version", at.Version).Ref("value")
	if from.Key == "" {
		return tf.Code("trimspace(%s)", value)
	}
	// A pull secret may be a nested object.
	value = tf.Code("jsondecode(%s)[%s]", value, tf.String(from.Key))
	return tf.Code("try(trimspace(%s), jsonencode(%s))", value, value)
}
