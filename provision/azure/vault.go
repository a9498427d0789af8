package azure

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	vaultAPIVersion = "7.4"
	vaultNotFound   = "VaultNotFound"
)

// VaultSecret reads a secret from a key vault of the client's cloud. An empty version is the latest. The error is a *provision.SecretError.
//
// The SDK's client first sends a request without a token, to learn the audience from the challenge. Each cloud has only one
// audience, so this needs one round trip fewer.
func (c *Client) VaultSecret(ctx context.Context, vault, name, version string) (state.Secret, error) {
	at := url.URL{Scheme: "https", Host: vault + "." + c.vaultDomain, RawQuery: "api-version=" + vaultAPIVersion}
	bearer := runtime.NewBearerTokenPolicy(c.tokens, []string{"https://" + c.vaultDomain + "/.default"}, nil)
	pipeline := runtime.NewPipeline("shiftwiz", "v1.0.0", runtime.PipelineOptions{PerRetry: []policy.Policy{bearer, vaultLookup{}}},
		new(c.guarded("Key Vault", at.String(), c.vaultLimiter)))
	reply, err := get[struct {
		Value string `json:"value"`
	}](ctx, apiURL{pipeline, at.JoinPath("secrets", name, version).String()})
	if err != nil {
		return state.Secret{}, explainVault(vault, name, version, err)
	}
	return state.NewSecret(reply.Value), nil
}

// vaultLookup recognizes a vault that does not exist, which has no DNS record.
type vaultLookup struct{}

func (vaultLookup) Do(request *policy.Request) (*http.Response, error) {
	response, err := request.Next()
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound && dns.Name == request.Raw().URL.Hostname() {
		return nil, &provision.Fault{Class: provision.Missing, Code: vaultNotFound, Message: "cannot find " + dns.Name}
	}
	return response, err
}

func explainVault(vault, name, version string, err error) error {
	arguments := " --vault-name " + vault + " --name " + name
	e := &provision.SecretError{Reason: "could not read the secret from Key Vault: " + err.Error(), Cause: err}
	switch forbidden := provision.HasCode(err, "Forbidden"); {
	case provision.HasCode(err, vaultNotFound):
		e.Reason, e.Fix = "the key vault "+vault+" was not found", "check its name in the URL, and that this machine can resolve the host"
	case provision.Is(err, provision.Missing) && version != "":
		e.Reason = "the key vault " + vault + " does not have that version of the secret " + name
		e.Fix = "remove the version from the URL, or choose one from `az keyvault secret list-versions" + arguments + "`"
	case provision.Is(err, provision.Missing):
		e.Reason = "the key vault " + vault + " has no secret " + name
		e.Fix = "check the name; if the secret was deleted, restore it with `az keyvault secret recover" + arguments + "`"
	case forbidden && provision.Mentions(err, "disabled secret"):
		if version != "" {
			arguments += " --version " + version
		}
		e.Reason = "the secret " + name + " in the key vault " + vault + " is disabled"
		e.Fix = "enable it with `az keyvault secret set-attributes" + arguments + " --enabled true`, or name another secret"
	case forbidden && (provision.Mentions(err, "client address") || provision.Mentions(err, "public network access")):
		e.Fix = "run shiftwiz from a network that the vault's firewall allows, or ask for a rule for this address"
	case forbidden:
		e.Fix = "ask for the role Key Vault Secrets User on the secret or its vault, " +
			"or for the secret permission Get if the vault uses access policies"
	case provision.Mentions(err, "AKV10032"):
		e.Fix = "the vault is in another tenant, so sign in to that one with `az login --tenant TENANT`"
	}
	return e
}
