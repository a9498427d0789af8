package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAClusterLivesInBlobStorageAndADestroySaysWhatSoftDeleteKeeps(t *testing.T) {
	t.Parallel()
	const url = "azblob://acmestate/state/prod"
	sh := newShell(t).with(stateVariable + "=" + url)
	example, err := filepath.Abs(inRepo("assets/examples/aro.yaml"))
	sh.must(err)

	sh.run(exitBadInput, "list --sandbox", "storage account acmestate was not found", "shiftwiz state init "+url)
	sh.run(exitDone, "state init --sandbox "+url)
	sh.run(exitDone, "apply --sandbox --yes -f "+example)

	sh.must(sh.cloud().SetAzureSoftDelete("acmestate", 7))
	if report := sh.run(exitDone, "state init --sandbox "+url); !strings.Contains(report, "soft delete is on") {
		t.Errorf("state init does not warn of soft delete:\n%s", report)
	}
	sh.run(exitDone, "destroy --sandbox --yes aro-demo", "Warning: secrets were deleted", "restorable for up to 7 days")
}
