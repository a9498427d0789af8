package azure

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
)

// cliClientID is the application of the Azure CLI, in every cloud.
const cliClientID = "04b07795-8ddb-461a-bbee-02f9e1bf7b46"

// Caller is the identity that has signed in.
type Caller struct {
	ObjectID string
	// Description says who the caller is and how they signed in.
	Description string
	// Warnings say why the identity may not be the one that the user intended, or may not be sufficient.
	Warnings []string
}

// Caller signs in, and describes the identity.
func (c *Client) Caller(ctx context.Context) (Caller, error) {
	holder, err := c.tokens.claims(ctx, c.audience)
	if err != nil {
		return Caller{}, err
	}
	caller := Caller{ObjectID: cmp.Or(holder.Object, "unknown"), Description: holder.describe()}
	warn := func(text string) {
		caller.Warnings = append(caller.Warnings, "signed in to Azure as "+caller.Description+"; "+text)
	}
	if ignored := c.ignoredVariables(); ignored != "" {
		warn(ignored)
	}
	workload := holder.UserName == "" && holder.ClientID != ""
	if c.ambient && workload && os.Getenv("AZURE_TOKEN_CREDENTIALS") == "" && cliDefault(c.cli).User.Type == "user" {
		warn("that takes precedence over `az login`; to use `az login`, set AZURE_TOKEN_CREDENTIALS=AzureCLICredential")
	}
	// Only the public cloud enforces MFA.
	if holder.UserName != "" && len(holder.Methods) > 0 && !slices.Contains(holder.Methods, "mfa") && c.cli == "AzureCloud" {
		warn("that sign-in did not use multifactor authentication (MFA), which Azure may require for the first change")
	}
	return caller, nil
}

func (c claims) describe() string {
	switch {
	case c.IdentityID != "":
		return "the managed identity of " + c.IdentityID
	case c.UserName != "" && c.ClientID == cliClientID:
		return "the user " + c.UserName + ", through `az login`"
	case c.UserName != "":
		return "the user " + c.UserName
	case c.ClientID != "":
		return "the service principal " + c.ClientID
	default:
		return "an unknown identity"
	}
}

// ignoredVariables returns a warning about variables that are set only for Terraform, or "".
func (a Access) ignoredVariables() string {
	var ignored []string
	for _, name := range []string{"CLIENT_ID", "CLIENT_SECRET", "SUBSCRIPTION_ID", "TENANT_ID"} {
		if a.ambient && os.Getenv("ARM_"+name) != "" && os.Getenv("AZURE_"+name) == "" {
			ignored = append(ignored, name)
		}
	}
	if len(ignored) == 0 {
		return ""
	}
	return "shiftwiz does not read Terraform's ARM_" + strings.Join(ignored, ", ARM_") + ", so to use the same values set AZURE_" +
		strings.Join(ignored, ", AZURE_")
}
