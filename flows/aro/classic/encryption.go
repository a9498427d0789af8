package classic

import (
	"context"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/network"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

const encryptionSetKey = "azure.diskEncryptionSet"

// CheckEncryptionSet finds problems that would make the machines' disks fail after ARO has accepted the cluster.
func CheckEncryptionSet(ctx context.Context, s subscription.Session, c Cluster) func(*flows.Check) {
	id := azure.ID(s.Spec.Azure.DiskEncryptionSet)
	if id == "" {
		return func(*flows.Check) {}
	}
	read := provision.LaterWith(ctx, s.Azure.EncryptionSet, id)
	return func(check *flows.Check) {
		switch set, err := read(); {
		case !subscription.InRegion(check, s, encryptionSetKey, id, set.Region, err) || c.Submitted:
		case set.State != "Succeeded":
			check.Problems.Add(encryptionSetKey, id.Name()+" is in the state "+set.State, "wait until it is Succeeded; if it is Failed, "+
				"run: az disk-encryption-set update --ids "+spec.ShellWord(string(id))+" --key-url KEY_URL")
		case set.Vault != "" && set.Principal != "":
			checkVault(ctx, check, s.Azure, set)
		}
	}
}

func checkVault(ctx context.Context, check *flows.Check, client *azure.Client, set azure.EncryptionSet) {
	name := set.Vault.Name()
	vault, err := provision.Read(ctx, func(ctx context.Context) (azure.Vault, error) { return client.VaultOf(ctx, set) })
	if err != nil {
		check.Warn(fmt.Sprintf("could not check the key vault %s: %v", name, err))
		return
	}
	if !vault.PurgeProtection {
		check.Problems.Add(encryptionSetKey, "its key vault, "+name+", has no purge protection, which Azure requires for disks",
			"run: az keyvault update --name "+name+" --enable-purge-protection true")
	}
	grant := fmt.Sprintf("az keyvault set-policy --name %s --object-id %s --key-permissions get wrapKey unwrapKey", name, set.Principal)
	if vault.UsesRoles {
		grant = fmt.Sprintf("az role assignment create --assignee %s --role 'Key Vault Crypto Service Encryption User' --scope %s",
			set.Principal, spec.ShellWord(string(set.Vault)))
	}
	if !vault.GrantsAccess {
		check.Warn("the key vault " + name + " does not give the disk encryption set access; " +
			"the install will fail unless the set has access through a group or on the key itself; run: " + grant)
	}
}

// AddEncryptionSet adds the spec's disk encryption set, if it has one, and returns the role that the cluster needs on it.
func AddEncryptionSet(g subscription.Graph, s spec.Spec) []subscription.RoleScope {
	id := azure.ID(s.Azure.DiskEncryptionSet)
	if id == "" {
		return nil
	}
	return []subscription.RoleScope{{ID: id, Node: network.AddExisting(g, "disk-encryption-set", id), Role: azure.Reader}}
}
