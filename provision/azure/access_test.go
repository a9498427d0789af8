package azure

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEachCloudHasItsOwnEndpoints(t *testing.T) {
	for cloud, want := range map[string]Endpoints{
		"AzurePublicCloud": {"https://login.microsoftonline.com/", "https://management.azure.com", "https://graph.microsoft.com"},
		"AzureUSGovernmentCloud": {"https://login.microsoftonline.us/", "https://management.usgovcloudapi.net",
			"https://graph.microsoft.us"},
	} {
		if got := cloudNamed(cloud).Endpoints; got != want {
			t.Errorf("%s: got %v", cloud, got)
		}
	}
}

func TestTheDefaultSubscriptionComesFromTheEnvironmentOrTheCLI(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("AZURE_CONFIG_DIR", folder)
	t.Setenv("AZURE_SUBSCRIPTION_ID", "")
	// az writes it with a byte order mark.
	profile := "\ufeff" + `{"subscriptions": [{"id": "a", "environmentName": "AzureCloud", "isDefault": false},` +
		`{"id": "b", "environmentName": "AzureCloud", "isDefault": true}]}`
	if err := os.WriteFile(filepath.Join(folder, "azureProfile.json"), []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	// Nothing here connects, so no credential chain runs.
	public, government := Ambient("AzurePublicCloud"), Ambient("AzureUSGovernmentCloud")
	if public.DefaultSubscription() != "b" || government.DefaultSubscription() != "" {
		t.Errorf("got %q and %q", public.DefaultSubscription(), government.DefaultSubscription())
	}
	t.Setenv("AZURE_SUBSCRIPTION_ID", "c")
	static := Static("AzurePublicCloud", Endpoints{}, Login{}, nil)
	if public.DefaultSubscription() != "c" || static.DefaultSubscription() != "" {
		t.Errorf("got %q and %q", public.DefaultSubscription(), static.DefaultSubscription())
	}
}
