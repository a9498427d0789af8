package aro_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const day = 24 * time.Hour

// signInWith changes the caller's Graph permissions, and gets a new token.
func (w *world) signInWith(permissions ...string) {
	flowtest.Must(0, w.box.SetGraphPermissions(permissions...))
	w.Products = w.newHome().Products
}

func TestACallerWhoManagesOnlyItsOwnApplicationsOwnsTheClusters(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.signInWith("Application.ReadWrite.OwnedBy")
	var request string
	w.Inject(w.Once("POST v1.0/applications", func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		request = c.Body
		return send(), nil
	}))
	w.Ready(cluster("c", ""))
	// The sandbox makes the caller the owner in any case, but Graph's reference does not promise that.
	w.Mentions(request, `"owners@odata.bind"`, "/directoryObjects/00000000-0000-4000-8000-0000000000c1")
	w.Clean("c")
}

func TestAnApplicationIsRegisteredOnceAfterALostReplyAndStaleReads(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	lose := w.Once("POST v1.0/applications", flowtest.LoseReply)
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		if about(http.MethodGet, "uniqueName")(c) && w.count("CreateApplication") < 2 {
			return armError(http.StatusNotFound, "Request_ResourceNotFound", "It does not exist.")(c, send)
		}
		return lose(c, send)
	})
	w.Ready(cluster("c", ""))
	if sent, created := w.count("CreateApplication"), len(w.Resources("application")); sent != 2 || created != 1 {
		t.Errorf("%d requests registered %d applications", sent, created)
	}
	w.Clean("c")
}

func TestADenialByGraphNamesWhatIsNeeded(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	w.signInWith()
	w.Mentions(w.Plan(s).Problems().Error(), "Application.Read.All", "Directory Readers")

	w.signInWith("Application.Read.All")
	w.Expect(w.Apply(s), state.PhaseFailed, "Application.ReadWrite.OwnedBy", "Application Developer", "azure.servicePrincipal")

	w.signInWith("Application.ReadWrite.All")
	w.Ready(s)
	w.Inject(flowtest.When(about(http.MethodDelete, "/applications/"),
		armError(http.StatusForbidden, "Authorization_RequestDenied", "Insufficient privileges to complete the operation.")))
	w.Expect(w.Destroy("c"), state.PhaseFailed,
		"az ad app owner add --id "+w.Resources("application")[0].ID+" --owner-object-id 00000000-0000-4000-8000-0000000000c1")
}

func TestATenantsSecretPolicyIsExplained(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	id, newSecret := w.ownPrincipal()
	own := cluster("c", withPrincipal(id, w.file("secret", newSecret())))
	w.Before = w.Inventory()

	flowtest.Must(0, w.box.SetAzureSecretPolicy(sandbox.AzureSecretPolicy{Banned: true}))
	w.Expect(w.Apply(s), state.PhaseFailed, "the tenant's policy does not allow client secrets", "exempt the application")
	flowtest.Must(0, w.box.SetAzureSecretPolicy(sandbox.AzureSecretPolicy{MaxLifetime: 90 * day}))
	w.Expect(w.Resume("c"), state.PhaseFailed, "less than two years", "az ad app credential reset", "--end-date", "azure.servicePrincipal")

	w.Ready(own)
	w.Clean("c")
}

func TestASecretIsRenewedInTheLastQuarterOfAShortLifetime(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	w.Ready(s)
	dates := regexp.MustCompile(`"startDateTime":"[^"]*","endDateTime":"[^"]*"`)
	showAs := func(age, left time.Duration) {
		w.Inject(flowtest.Edit(func(body []byte) []byte {
			return dates.ReplaceAll(body, fmt.Appendf(nil, `"startDateTime":%q,"endDateTime":%q`,
				time.Now().Add(-age).Format(time.RFC3339), time.Now().Add(left).Format(time.RFC3339)))
		}))
	}
	renewal := []string{"create client-secret/shiftwiz-c", "update cluster/c servicePrincipal.clientSecret"}
	showAs(20*day, 8*day)
	w.Plans(s)
	showAs(22*day, 6*day)
	w.Plans(s, renewal...)
	showAs(699*day, 31*day)
	w.Plans(s)
	showAs(701*day, 29*day)
	w.Plans(s, renewal...)
}

func TestRolesOnTheResourceGroupAreEnough(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "azure: {resourceGroup: rg-network, encryptionAtHost: true}")
	flowtest.Must(0, w.box.ConfineAzureCaller("rg-network"))
	w.Mentions(w.warnings(w.Plan(s)), "list the sizes", "read the managed resource group", "read the EncryptionAtHost feature")
	w.Refused(cluster("c", "version: 4.19\nazure: {resourceGroup: rg-network}"), "version: must be a full version")
	w.Mentions(w.warnings(w.Plan(cluster("c", "version: 4.19.24\nazure: {resourceGroup: rg-network}"))), "list the versions")
	w.Ready(s)
	w.Clean("c")
}

func TestASubscriptionThatCannotBeSeenIsRefusedWithWhoSignedIn(t *testing.T) {
	t.Parallel()
	newWorld(t).Refused(cluster("c", "azure: {subscription: 11111111-1111-4111-8111-111111111111}"),
		"is not a subscription that the service principal "+sandbox.AzureClientID+" can use")
}

func TestAWriteThatNeedsMFAWaitsWithTheCommandThatMeetsTheChallenge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	flowtest.Must(0, w.box.RequireAzureMFA(true))
	w.Expect(w.Apply(cluster("c", "")), state.PhaseWaiting, "multifactor authentication",
		"`az login --claims-challenge eyJhY2Nlc3NfdG9rZW4i")
	flowtest.Must(0, w.box.RequireAzureMFA(false))
	w.Expect(w.Resume("c"), state.PhaseReady)
}
