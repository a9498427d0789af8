package azure

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// This file is the data plane of Key Vault. A spec contains a vault's URL, so vaults have their real host names.

const vaultService = "keyvault"

var (
	vaultDomains = map[string]string{publicCloud: "vault.azure.net", governmentCloud: "vault.usgovcloudapi.net"}
	vaultLabel   = regexp.MustCompile(`^[a-z][-a-z0-9]{1,22}[a-z0-9]$`)
	secretPath   = regexp.MustCompile(`^/secrets/([-0-9A-Za-z]{1,127})/?$`)
	vaultVersion = regexp.MustCompile(`^(7\.[0-6]|2016-10-01|2025-07-01)$`)
)

var vaultRoutes = []route{
	{get, "/secrets/*", "GetSecret", getSecret},
	{get, "/secrets/*/*", "GetSecret", getSecret},
}

var vaultErrorCodes = map[wire.Failure]wire.ErrorCode{
	wire.Throttled:   {Status: http.StatusTooManyRequests, Code: "Throttled"},
	wire.Unavailable: {Status: http.StatusServiceUnavailable, Code: "ServiceUnavailable"},
	wire.Denied:      {Status: http.StatusForbidden, Code: "Forbidden"},
	wire.Expired:     {Status: http.StatusUnauthorized, Code: "Unauthorized"},
	wire.Invalid:     {Status: http.StatusBadRequest, Code: "BadParameter"},
}

// secretStore is a vault's secrets, by lower-case name. Each has its versions, oldest first.
type secretStore map[string][]secretVersion

type secretVersion struct {
	Version, Value string
	Created        time.Time
	Disabled       bool `json:",omitzero"`
}

// vaultCloud returns the cloud of a vault's host, or "" for any other host.
func vaultCloud(host string) string {
	label, domain, _ := strings.Cut(strings.ToLower(host), ".")
	for name, own := range vaultDomains {
		if domain == own && vaultLabel.MatchString(label) {
			return name
		}
	}
	return ""
}

// IsVault reports whether a host name has the form of a key vault's.
func IsVault(host string) bool { return vaultCloud(host) != "" }

// HasVault reports whether a vault exists at a host for which IsVault is true. Only such a host has a DNS record.
func (a *Clouds) HasVault(host string) bool {
	return a != nil && a.ByName[vaultCloud(host)].Vaults[strings.ToLower(host)] != nil
}

func (q *Request) vaultHost() string { return strings.ToLower(q.http.TLS.ServerName) }

func (q *Request) vaultAudience() string { return "https://" + vaultDomains[q.cloudName] }

// vaultChallenge accompanies every 401. The SDKs learn the tenant and the audience from it.
func (q *Request) vaultChallenge() string {
	return fmt.Sprintf(`Bearer authorization="%s/%s", resource="%s"`,
		environments[q.cloudName].url(loginService), TenantID, q.vaultAudience())
}

// authorizeVault lets only the sandbox's caller read, as if it had the role Key Vault Secrets User.
func (c *call) authorizeVault() error {
	const unauthorized = "Unauthorized"
	switch invalidToken := c.authenticate(c.vaultAudience()); {
	case c.Vaults[c.vaultHost()] == nil:
		return refuse(http.StatusNotFound, "VaultNotFound", "The vault %s was not found.", c.vaultHost())
	case c.http.Header.Get("Authorization") == "":
		return refuse(http.StatusUnauthorized, unauthorized, "AKV10000: Request is missing a Bearer or PoP token.")
	case invalidToken != nil && faultOf(invalidToken).Code == "InvalidAuthenticationTokenAudience":
		return refuse(http.StatusUnauthorized, unauthorized,
			"AKV10022: Invalid audience. Expected %s, found: %s.", c.vaultAudience(), c.caller.Audience)
	case invalidToken != nil && c.caller.Issuer != "" && c.caller.Issuer != c.issuer():
		return refuse(http.StatusUnauthorized, unauthorized,
			"AKV10032: Invalid issuer. Expected one of %s, found %s.", c.issuer(), c.caller.Issuer)
	case invalidToken != nil:
		return refuse(http.StatusUnauthorized, unauthorized, "Error validating token. %v", invalidToken)
	case !vaultVersion.MatchString(c.query.Get("api-version")):
		return invalid("BadParameter", "The specified version (%s) is not recognized.", c.query.Get("api-version"))
	case c.route.operation == nil:
		return invalid("BadParameter", "The sandbox does not serve %s %s.", c.http.Method, c.http.URL.Path)
	case c.caller.AppID != ClientID:
		return &fault{status: http.StatusForbidden, Code: "Forbidden", Inner: &innerError{"ForbiddenByRbac"},
			Message: "Caller is not authorized to perform action on resource.\r\nCaller: appid=" + c.caller.AppID +
				"\r\nAction: 'Microsoft.KeyVault/vaults/secrets/getSecret/action'\r\nAssignment: (not found)"}
	}
	return nil
}

// innerError is the more specific code that Key Vault adds to some errors.
type innerError struct {
	Code string `json:"code"`
}

func getSecret(c *call) (wire.Reply, error) {
	versions := c.Vaults[c.vaultHost()][strings.ToLower(c.names[0])]
	at := len(versions) - 1
	if len(c.names) > 1 {
		at = slices.IndexFunc(versions, func(v secretVersion) bool { return strings.EqualFold(v.Version, c.names[1]) })
	}
	if at < 0 {
		return wire.Reply{}, refuse(http.StatusNotFound, "SecretNotFound", "A secret with (name/id) %s was not found in this key vault. "+
			"If you recently deleted this secret you may be able to recover it using the correct recovery command.",
			strings.Join(c.names, "/"))
	}
	v := versions[at]
	if v.Disabled {
		return wire.Reply{}, &fault{status: http.StatusForbidden, Code: "Forbidden", Inner: &innerError{"SecretDisabled"},
			Message: "Operation get is not allowed on a disabled secret."}
	}
	type attributes struct {
		Enabled       bool   `json:"enabled"`
		Created       int64  `json:"created"`
		Updated       int64  `json:"updated"`
		RecoveryLevel string `json:"recoveryLevel"`
	}
	return ok(struct {
		Value      string     `json:"value"`
		ID         string     `json:"id"`
		Attributes attributes `json:"attributes"`
	}{v.Value, secretID(c.vaultHost(), c.names[0]) + "/" + v.Version,
		attributes{true, v.Created.Unix(), v.Created.Unix(), "Recoverable+Purgeable"}})
}

func secretID(host, name string) string { return "https://" + host + "/secrets/" + name }

// locateSecret parses the URL of a secret without a version.
func (a *Clouds) locateSecret(link string) (w *cloud, host, name string, err error) {
	if u, err := url.Parse(link); err == nil && u.Scheme == "https" && IsVault(u.Host) && secretPath.MatchString(u.Path) {
		return a.ByName[vaultCloud(u.Host)], strings.ToLower(u.Host), strings.ToLower(secretPath.FindStringSubmatch(u.Path)[1]), nil
	}
	return nil, "", "", errors.New("a secret's URL must be https://VAULT.vault.azure.net/secrets/NAME, without a version")
}

// PutSecret adds a version to a secret, and returns that version's URL. It creates the vault and the secret if necessary.
func (a *Clouds) PutSecret(link, value string, now time.Time) (string, error) {
	const largest = 25 << 10
	w, host, name, err := a.locateSecret(link)
	if err != nil {
		return "", err
	} else if len(value) > largest {
		return "", errors.New("a secret in Key Vault can have at most 25 KB")
	}
	if w.Vaults == nil {
		w.Vaults = map[string]secretStore{}
	}
	if w.Vaults[host] == nil {
		w.Vaults[host] = secretStore{}
	}
	v := secretVersion{Version: strings.ReplaceAll(wire.UUID(), "-", ""), Value: value, Created: now}
	w.Vaults[host][name] = append(w.Vaults[host][name], v)
	return secretID(host, name) + "/" + v.Version, nil
}

// WithdrawSecret disables the latest version of a secret, or deletes the secret. The vault remains.
func (a *Clouds) WithdrawSecret(link string, remove bool) error {
	w, host, name, err := a.locateSecret(link)
	if err != nil {
		return err
	}
	switch versions := w.Vaults[host][name]; {
	case len(versions) == 0:
		return errors.New("the sandbox has no secret at " + secretID(host, name))
	case remove:
		delete(w.Vaults[host], name)
	default:
		versions[len(versions)-1].Disabled = true
	}
	return nil
}

func (w *cloud) vaultInventory() (all []wire.Resource) {
	for host, secrets := range w.Vaults {
		for name := range secrets {
			all = append(all, wire.Resource{Service: vaultService, Type: "vault-secret", ID: secretID(host, name), Name: name})
		}
	}
	return all
}
