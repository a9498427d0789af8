package azure

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const storageAccountType = storageProvider + "/storageAccounts"

var accountName = regexp.MustCompile(`^[a-z0-9]{3,24}$`)

// storageAccount is an account with its child resources, which Resource Manager serves under their own paths.
type storageAccount struct {
	accountDocument
	// Key distinguishes the account's blobs from those of an earlier account with the same name.
	Key        string
	Blobs      blobSettings
	Lifecycle  *lifecyclePolicy `json:",omitempty"`
	Containers table[container] `json:",omitempty"`
}

type accountDocument struct {
	header
	Kind string `json:"kind"`
	SKU  struct {
		Name string `json:"name"`
	} `json:"sku"`
	Properties struct {
		provisioned
		PublicAccess bool   `json:"allowBlobPublicAccess"`
		SharedKeys   *bool  `json:"allowSharedKeyAccess,omitempty"`
		PreferEntra  bool   `json:"defaultToOAuthAuthentication"`
		HTTPSOnly    bool   `json:"supportsHttpsTrafficOnly"`
		MinimumTLS   string `json:"minimumTlsVersion,omitempty"`
		Hierarchical bool   `json:"isHnsEnabled,omitempty"`
	} `json:"properties"`
}

type blobSettings struct {
	Versioning bool `json:"isVersioningEnabled,omitempty"`
	SoftDelete struct {
		Enabled   bool `json:"enabled"`
		Days      int  `json:"days,omitempty"`
		Permanent bool `json:"allowPermanentDelete"`
	} `json:"deleteRetentionPolicy"`
}

// lifecyclePolicy is stored, but never deletes anything.
type lifecyclePolicy struct {
	Policy struct {
		Rules []struct {
			Name       string `json:"name"`
			Enabled    *bool  `json:"enabled,omitempty"`
			Type       string `json:"type"`
			Definition struct {
				Filters struct {
					Types    []string `json:"blobTypes"`
					Prefixes []string `json:"prefixMatch,omitempty"`
				} `json:"filters"`
				Actions struct {
					Base     lifecycleActions `json:"baseBlob,omitempty"`
					Snapshot lifecycleActions `json:"snapshot,omitempty"`
					Version  lifecycleActions `json:"version,omitempty"`
				} `json:"actions"`
			} `json:"definition"`
		} `json:"rules"`
	} `json:"policy"`
}

// lifecycleActions has the condition of each action, such as delete.
type lifecycleActions map[string]struct {
	AfterCreation     *float64 `json:"daysAfterCreationGreaterThan,omitempty"`
	AfterModification *float64 `json:"daysAfterModificationGreaterThan,omitempty"`
}

func storageAccounts(w *cloud) table[storageAccount] { return w.StorageAccounts }

func (w *cloud) accountNamed(name string) *storageAccount {
	return w.StorageAccounts.find(func(a *storageAccount) bool { return a.Name == name })
}

func viewAccount(w *cloud, a *storageAccount) accountDocument {
	out := a.accountDocument
	out.Properties.State = w.stateOf(a.ID)
	return out
}

func checkAccountName(c *call) (wire.Reply, error) {
	var in struct{ Name, Type string }
	if err := c.decode(&in); err != nil {
		return wire.Reply{}, err
	}
	var out struct {
		Available bool   `json:"nameAvailable"`
		Reason    string `json:"reason,omitempty"`
	}
	switch {
	case in.Type != storageAccountType:
		return wire.Reply{}, invalid("InvalidValuesForRequestParameters", "Values for request parameters are invalid: type.")
	case !accountName.MatchString(in.Name):
		out.Reason = "AccountNameInvalid"
	case c.accountNamed(in.Name) != nil:
		out.Reason = "AlreadyExists"
	}
	out.Available = out.Reason == ""
	return ok(out)
}

// putAccount also answers a PATCH. Either one changes the properties that it names in an account that exists.
func putAccount(c *call) (wire.Reply, error) {
	name, old := nameOf(c.id), c.StorageAccounts.get(c.id)
	a := cmp.Or(old, &storageAccount{Key: wire.UUID()})
	before := a.header
	if err := c.decode(&a.accountDocument); err != nil {
		return wire.Reply{}, err
	}
	var err error
	switch {
	case old == nil && c.http.Method == patch:
		err = missing(c.id)
	case !accountName.MatchString(name):
		err = invalid("AccountNameInvalid", "%s is not a valid storage account name.", name)
	case old == nil && c.accountNamed(name) != nil:
		err = refuse(http.StatusConflict, "StorageAccountInAnotherResourceGroup",
			"The account %s is already in another resource group in this subscription.", name)
	case c.running(c.id) != nil:
		err = accountBusy()
	case a.Kind != "StorageV2" || !slices.Contains([]string{"Standard_LRS", "Standard_ZRS", "Standard_GRS"}, a.SKU.Name):
		err = invalid("InvalidValuesForRequestParameters", "The sandbox has only StorageV2 accounts with a standard SKU.")
	case !slices.Contains([]string{"", "TLS1_0", "TLS1_1", "TLS1_2"}, a.Properties.MinimumTLS):
		err = invalid("InvalidValuesForRequestParameters", "Values for request parameters are invalid: minimumTlsVersion.")
	default:
		err = c.admit(&a.header, before)
	}
	if a.Etag = ""; err != nil {
		return wire.Reply{}, err
	}
	if old != nil {
		return ok(viewAccount(c.cloud, a))
	}
	c.StorageAccounts.put(a.ID, a)
	reply, j := emptyReply(http.StatusAccepted), c.begin(a.ID, creating, c.Now)
	reply.Header.Set("Location", c.pollURL(storage+"/locations/"+a.Location+"/asyncoperations/"+j.ID))
	return reply, nil
}

func accountBusy() error {
	return refuse(http.StatusConflict, "StorageAccountOperationInProgress",
		"An operation is currently performing on this storage account that requires exclusive access.")
}

func getAccountResult(c *call) (wire.Reply, error) {
	if j, err := c.job(); err == nil && !j.End.IsZero() && c.StorageAccounts.get(j.Target) != nil {
		return ok(viewAccount(c.cloud, c.StorageAccounts.get(j.Target)))
	}
	return getJobResult(c)
}

// onAccount wraps an operation on a child resource. Resource Manager has checked that the account exists.
func onAccount(do func(*call, *storageAccount) (wire.Reply, error)) operation {
	return func(c *call) (wire.Reply, error) {
		if c.running(topOf(c.id)) != nil {
			return wire.Reply{}, refuse(http.StatusConflict, "StorageAccountIsNotProvisioned",
				"The storage account provisioning state must be 'Succeeded' before executing the operation.")
		}
		return do(c, c.StorageAccounts.get(topOf(c.id)))
	}
}

// child is the envelope of a child resource.
type child[T any] struct {
	header
	Properties T `json:"properties"`
}

func childReply[T any](c *call, properties T) (wire.Reply, error) {
	return ok(child[T]{header{ID: c.id, Name: nameOf(c.id), Type: c.route.resourceType()}, properties})
}

func getBlobSettings(c *call, a *storageAccount) (wire.Reply, error) { return childReply(c, a.Blobs) }

func putBlobSettings(c *call, a *storageAccount) (wire.Reply, error) {
	if err := c.decode(&child[*blobSettings]{Properties: &a.Blobs}); err != nil {
		return wire.Reply{}, err
	}
	switch soft := a.Blobs.SoftDelete; {
	case soft.Enabled && (soft.Days < 1 || soft.Days > 365):
		return wire.Reply{}, invalid("InvalidXmlDocument", "The retention must be between 1 and 365 days.")
	case a.Blobs.Versioning && a.Properties.Hierarchical:
		return wire.Reply{}, invalid("FeatureNotSupportedForAccount", "Versioning is not supported for the account.")
	}
	return getBlobSettings(c, a)
}

func getLifecycle(c *call, a *storageAccount) (wire.Reply, error) {
	if a.Lifecycle == nil {
		return wire.Reply{}, refuse(http.StatusNotFound, "ManagementPolicyNotFound", "No ManagementPolicy found for account %s", a.Name)
	}
	return childReply(c, a.Lifecycle)
}

// putLifecycle replaces all the rules.
func putLifecycle(c *call, a *storageAccount) (wire.Reply, error) {
	var in child[lifecyclePolicy]
	if err := c.decode(&in); err != nil {
		return wire.Reply{}, err
	}
	for _, rule := range in.Properties.Policy.Rules {
		actions := rule.Definition.Actions
		valid := rule.Name != "" && rule.Type == "Lifecycle" && len(rule.Definition.Filters.Types) > 0 &&
			len(actions.Base)+len(actions.Snapshot)+len(actions.Version) > 0
		for _, condition := range actions.Version {
			valid = valid && condition.AfterCreation != nil && condition.AfterModification == nil
		}
		if !valid {
			return wire.Reply{}, invalid("InvalidManagementPolicyRule", "ManagementPolicy rule %s is invalid.", rule.Name)
		}
	}
	a.Lifecycle = &in.Properties
	return getLifecycle(c, a)
}

// putContainer is Resource Manager's way to create a container or change its access level.
func putContainer(c *call, a *storageAccount) (wire.Reply, error) {
	var in child[struct {
		Access string `json:"publicAccess"`
	}]
	if err := c.decode(&in); err != nil {
		return wire.Reply{}, err
	}
	status := putStatus(a.Containers.get(nameOf(c.id)) != nil)
	if err := a.setContainer(nameOf(c.id), strings.TrimPrefix(strings.ToLower(in.Properties.Access), "none"), c.Now); err != nil {
		return wire.Reply{}, err
	}
	reply, err := childReply(c, in.Properties)
	reply.Status = status
	return reply, err
}
