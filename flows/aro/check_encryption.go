package aro

import (
	"context"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// encryptionSetCheck finds what makes the machines' disks fail after ARO has accepted the cluster.
func (f *preflight) encryptionSetCheck(ctx context.Context) func(*flows.Check) {
	const key = "azure.diskEncryptionSet"
	id := azure.ID(f.spec.Azure.DiskEncryptionSet)
	if id == "" {
		return func(*flows.Check) {}
	}
	read := about(ctx, id, f.azure.EncryptionSet)
	return func(check *flows.Check) {
		set, err := read()
		switch {
		case !f.inRegion(check, key, id, set.Region, err) || f.sent:
		case set.State != "Succeeded":
			check.Problems.Add(key, fmt.Sprintf("%s is in the state %s", id.Name(), set.State),
				"wait until it is Succeeded; if it is Failed, run: az disk-encryption-set update --ids "+
					spec.ShellWord(string(id))+" --key-url KEY_URL")
		case set.Vault != "" && set.Principal != "":
			f.checkVault(ctx, check, key, set)
		}
	}
}

func (f *preflight) checkVault(ctx context.Context, check *flows.Check, key string, set azure.EncryptionSet) {
	name := set.Vault.Name()
	vault, err := provision.Read(ctx, func(ctx context.Context) (azure.Vault, error) { return f.azure.VaultOf(ctx, set) })
	if err != nil {
		check.Warn(fmt.Sprintf("could not check the key vault %s: %v", name, err))
		return
	}
	if !vault.PurgeProtection {
		check.Problems.Add(key, "its key vault, "+name+", has no purge protection, which Azure requires for disks",
			"run: az keyvault update --name "+name+" --enable-purge-protection true")
	}
	grant := fmt.Sprintf("az keyvault set-policy --name %s --object-id %s --key-permissions get wrapKey unwrapKey", name, set.Principal)
	if vault.UsesRoles {
		grant = fmt.Sprintf("az role assignment create --assignee %s --role 'Key Vault Crypto Service Encryption User' --scope %s",
			set.Principal, spec.ShellWord(string(set.Vault)))
	}
	if !vault.Admits {
		check.Warn("the key vault " + name + " does not give the disk encryption set access; " +
			"unless it has that through a group or on the key itself, the install fails; run: " + grant)
	}
}
