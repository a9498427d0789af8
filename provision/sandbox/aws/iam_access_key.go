package aws

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const maxAccessKeys = 2

type accessKey struct {
	// Only a digest of the secret is stored, so that a test that searches the files for a leaked secret does not find it here.
	ID, Digest string
	Created    time.Time
	Propagated bool
	LastUsed   time.Time `json:",omitzero"`
	LastRegion string    `json:",omitempty"`
}

func digest(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

func (u *user) key(id string) *accessKey {
	return first(u.Keys, func(k *accessKey) bool { return k.ID == id })
}

func (a *Account) accessKey(id string) (*user, *accessKey) {
	for _, u := range a.Users {
		if k := u.key(id); k != nil {
			return u, k
		}
	}
	return nil, nil
}

// KeyOwner describes the user of an access key to a service that has the key.
type KeyOwner struct {
	Name          string
	Administrator bool
}

// KeyOwner returns the owner of a key that exists and has propagated.
func (a *Account) KeyOwner(id string) (KeyOwner, bool) {
	u, k := a.accessKey(id)
	if k == nil || !k.Propagated {
		return KeyOwner{}, false
	}
	return KeyOwner{u.Name, slices.Contains(u.Attached, a.Localize(administratorAccess))}, true
}

// IsKeySecret reports whether an access key has this secret.
func (a *Account) IsKeySecret(id, secret string) bool {
	_, k := a.accessKey(id)
	return k != nil && k.Digest == digest(secret)
}

// UseAccessKey records that a service has used a key, if it exists.
func (a *Account) UseAccessKey(id, region string, now time.Time) {
	if _, k := a.accessKey(id); k != nil {
		k.LastUsed, k.LastRegion = now, region
	}
}

func (u *user) keyXML(name string, k *accessKey, secret string) node {
	return element(name, text("UserName", u.Name), text("AccessKeyId", k.ID), text("Status", "Active"),
		timestamp("CreateDate", k.Created), optional("SecretAccessKey", secret))
}

func createAccessKey(c *call, u *user) ([]node, error) {
	if len(u.Keys) >= maxAccessKeys {
		return nil, conflict("LimitExceeded", "Cannot exceed quota for AccessKeysPerUser: %d", maxAccessKeys)
	}
	secret := wire.RandomID("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 40)
	k := &accessKey{ID: iamID("AKIA")[:20], Digest: digest(secret), Created: c.Now}
	u.Keys = append(u.Keys, k)
	return []node{u.keyXML("AccessKey", k, secret)}, nil
}

func listAccessKeys(c *call, u *user) ([]node, error) {
	var ids []string
	for _, k := range u.Keys {
		ids = append(ids, k.ID)
	}
	return c.iamPage("AccessKeyMetadata", ids, func(id string) node { return u.keyXML("member", u.key(id), "") })
}

func deleteAccessKey(c *call, u *user) ([]node, error) {
	k := u.key(c.get("AccessKeyId"))
	if k == nil {
		return nil, noSuchEntity("The Access Key with id %s cannot be found.", c.get("AccessKeyId"))
	}
	u.Keys = slices.DeleteFunc(u.Keys, func(other *accessKey) bool { return other == k })
	return nil, nil
}

// getAccessKeyLastUsed denies access to an unknown key, because it might belong to another account.
func getAccessKeyLastUsed(c *call) ([]node, error) {
	u, k := c.account.accessKey(c.get("AccessKeyId"))
	if k == nil {
		return nil, refuse(http.StatusForbidden, "AccessDenied",
			"Not authorized to perform iam:GetAccessKeyLastUsed on access key %s", c.get("AccessKeyId"))
	}
	use := []node{text("ServiceName", "N/A"), text("Region", "N/A")}
	if !k.LastUsed.IsZero() {
		use = []node{text("ServiceName", "ec2"), text("Region", k.LastRegion), timestamp("LastUsedDate", k.LastUsed)}
	}
	return []node{text("UserName", u.Name), element("AccessKeyLastUsed", use...)}, nil
}
