package azure

const (
	// Every disk encryption set has this identity, and its key in this vault of its own resource group.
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
	out.Properties.Key = &activeKey{reference{groupOf(d.ID) + "/providers/" + vaultType + "/" + vaultName},
		"https://" + vaultName + ".vault.sandbox.invalid/keys/disks/1"}
	return out
}
