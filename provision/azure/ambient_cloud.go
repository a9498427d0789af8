package azure

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/textfile"
)

var cliInGovernment = regexp.MustCompile(`(?im)^\[cloud\][^\[]*^name\s*=\s*AzureUSGovernment\s*$`)

// AmbientCloud returns the cloud for work that has no spec to name one. The Azure CLI's AZURE_CLOUD_NAME selects it, or else
// the SDK's AZURE_AUTHORITY_HOST, or else `az cloud set`.
func AmbientCloud() string {
	var government bool
	if name := os.Getenv("AZURE_CLOUD_NAME"); name != "" {
		government = strings.HasPrefix(strings.ToLower(name), "azureusgovernment")
	} else if authority := os.Getenv("AZURE_AUTHORITY_HOST"); authority != "" {
		government = strings.Contains(strings.ToLower(authority), "login.microsoftonline.us")
	} else {
		config, _ := textfile.Read(filepath.Join(cliFolder(), "config")) // Without the file, the CLI uses the public cloud too.
		government = cliInGovernment.Match(config)
	}
	if government {
		return "AzureUSGovernmentCloud"
	}
	return "AzurePublicCloud"
}
