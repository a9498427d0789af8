package sandbox_test

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	storageAudience = "https://storage.azure.com"
	storageAccounts = "/providers/Microsoft.Storage/storageAccounts/"
	teamAccount     = networkGroup + storageAccounts + "team"
	teamContainer   = "https://team.blob.core.windows.net/state"
	accountBody     = `{"location": "eastus", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}}`

	blobOwner, blobContributor = "b7e6dc6d-f1e8-4753-8033-0f276bb0955b", "ba92f5b4-2d11-453d-a403-e96b0029c9fe"
)

func (z *tenant) blob(method, path, body string, headers ...string) answer {
	return z.request(storageAudience, method, teamContainer+path, body,
		append(headers, "x-ms-version", "2023-11-03", "x-ms-blob-type", "BlockBlob")...)
}

func (z *tenant) wantBlobOutcome(a answer, want string) {
	z.Helper()
	if got := cmp.Or(a.header.Get("x-ms-error-code"), strconv.Itoa(a.status)); got != want {
		z.Errorf("got %s, want %s: %s", got, want, a.body)
	}
}

func (z *tenant) grantData(role string) {
	z.arm("PUT", teamAccount+assignments+"/"+wire.UUID(), `{"properties": {"principalId": "00000000-0000-4000-8000-0000000000c1",
		"roleDefinitionId": "/providers/Microsoft.Authorization/roleDefinitions/`+role+`"}}`)
}

// startStorage returns a tenant with a versioned account and a container, and no data role.
func startStorage(t *testing.T) *tenant {
	z := startAzure(t, instant)
	z.arm("PUT", teamAccount, accountBody)
	z.arm("PUT", teamAccount+"/blobServices/default", `{"properties": {"isVersioningEnabled": true}}`)
	z.wantBlobOutcome(z.blob("PUT", "?restype=container", ""), "201")
	return z
}

func TestAStorageAccountHasAUniqueNameThatResolvesOnlyWhileItExists(t *testing.T) {
	z := startStorage(t)
	if got := z.arm("PUT", subscription+"/resourceGroups/rg-dns"+storageAccounts+"team", accountBody); got.status != http.StatusConflict {
		t.Errorf("a second account of the name: got %s", got.outcome())
	}
	z.wantBlobOutcome(z.blob("PUT", "2?restype=container", "", "x-ms-blob-public-access", "blob"), "PublicAccessNotPermitted")
	const inGovernment = "https://team.blob.core.usgovcloudapi.net/"
	response, err := z.http.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, inGovernment, nil)))
	if err == nil {
		check(response.Body.Close())
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); !ok || !lookup.IsNotFound {
		t.Errorf("the same name in the other cloud: got %v", err)
	}
}

func TestBlobsNeedADataRoleAndAStorageToken(t *testing.T) {
	z := startStorage(t)
	z.wantBlobOutcome(z.blob("PUT", "/a", "one"), "AuthorizationPermissionMismatch")
	z.grantData(blobContributor)
	z.wantBlobOutcome(z.request(armAudience, "GET", teamContainer+"/a", "", "x-ms-version", "2023-11-03"), "InvalidAuthenticationInfo")
	version := "/a?versionid=" + z.blob("PUT", "/a", "one").header.Get("x-ms-version-id")
	z.wantBlobOutcome(z.blob("DELETE", version, ""), "AuthorizationPermissionMismatch")

	z.grantData(blobOwner)
	z.wantBlobOutcome(z.blob("DELETE", version, ""), "OperationNotAllowedOnRootBlob")
	z.wantBlobOutcome(z.blob("DELETE", "/a", ""), "202")
	z.wantBlobOutcome(z.blob("GET", "/a", ""), "BlobNotFound")
	if got := string(z.blob("GET", version, "").body); got != "one" {
		t.Errorf("the previous version has %q", got)
	}
	z.wantBlobOutcome(z.blob("DELETE", version, ""), "202")
	z.wantBlobOutcome(z.blob("GET", version, ""), "BlobNotFound")
}

func TestPutBlobIsConditional(t *testing.T) {
	z := startStorage(t)
	z.grantData(blobContributor)
	z.wantBlobOutcome(z.blob("PUT", "/a", "none", "If-Match", `"0x1"`), "ConditionNotMet")
	etag := z.blob("PUT", "/a", "one", "If-None-Match", "*").header.Get("ETag")
	z.wantBlobOutcome(z.blob("PUT", "/a", "again", "If-None-Match", "*"), "BlobAlreadyExists")
	z.wantBlobOutcome(z.blob("PUT", "/a", "two", "If-Match", etag), "201")
	z.wantBlobOutcome(z.blob("PUT", "/a", "late", "If-Match", etag), "ConditionNotMet")
	if got := strings.Count(string(z.blob("GET", "?restype=container&comp=list&include=versions", "").body), "<Blob>"); got != 2 {
		t.Errorf("two writes left %d versions", got)
	}
}

func TestBlobRequestsDoNotAdvanceAnInstall(t *testing.T) {
	z := startStorage(t)
	z.grantData(blobContributor)
	z.prepareARO().create("")
	document := func() string { return string(must(os.ReadFile(filepath.Join(z.dir, "store.json")))) }
	before := document()
	z.wantBlobOutcome(z.blob("PUT", "/a", "one"), "201")
	if document() != before {
		t.Error("the request changed the sandbox's document")
	}
}
