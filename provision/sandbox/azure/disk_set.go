package azure

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	// Every disk encryption set has this identity. Its key is in a vault with this name, in the same resource group.
	diskSetPrincipal = "00000000-0000-4000-8000-0000000000e1"
	vaultName        = "kv-shared"
	vaultType        = "Microsoft.KeyVault/vaults"
)

type diskSet struct {
	header
	Identity   *systemIdentity `json:"identity,omitempty"`
	Properties struct {
		provisioned
		Key *activeKey `json:"activeKey,omitempty"`
	} `json:"properties"`
}

type systemIdentity struct {
	Type        string `json:"type"`
	PrincipalID string `json:"principalId"`
}

type activeKey struct {
	Vault reference `json:"sourceVault"`
	URL   string    `json:"keyUrl"`
}

func viewDiskSet(_ *cloud, d *diskSet) diskSet {
	out := diskSet{header: d.header, Identity: &systemIdentity{"SystemAssigned", diskSetPrincipal}}
	out.Properties.State = succeeded
	out.Properties.Key = &activeKey{reference{vaultOf(d.ID)},
		"https://" + vaultName + ".vault.sandbox.invalid/keys/disks/1"}
	return out
}

type vault struct {
	header
	Properties struct {
		PurgeProtection bool           `json:"enablePurgeProtection"`
		RBAC            bool           `json:"enableRbacAuthorization"`
		Policies        []accessPolicy `json:"accessPolicies"`
	} `json:"properties"`
}

type accessPolicy struct {
	ObjectID    string              `json:"objectId"`
	Permissions map[string][]string `json:"permissions"`
}

func vaultOf(id string) string { return groupOf(id) + "/providers/" + vaultType + "/" + vaultName }

func (w *cloud) isVault(id string) bool {
	return w.DiskSets.find(func(d *diskSet) bool { return strings.EqualFold(vaultOf(d.ID), id) }) != nil
}

func getVault(c *call) (wire.Reply, error) {
	if !c.isVault(c.id) {
		return wire.Reply{}, missing(c.id)
	}
	v := vault{header: header{ID: c.id, Name: vaultName, Type: vaultType, Location: c.Groups.get(groupOf(c.id)).Location}}
	v.Properties.PurgeProtection = true
	v.Properties.Policies = []accessPolicy{{diskSetPrincipal, map[string][]string{"keys": {"get", "wrapKey", "unwrapKey"}}}}
	return ok(v)
}
