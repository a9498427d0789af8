package aro_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// assign creates a role assignment with a random name, and returns its id.
func (h *handOff) assign(scope, role, principal, description string) string {
	id := scope + "/providers/Microsoft.Authorization/roleAssignments/" + uuid.NewString()
	h.arm(http.MethodPut, id, "2022-04-01", fmt.Sprintf(`{"properties":{"principalId":%q,"description":%q,"roleDefinitionId":%q}}`,
		principal, description, subscription+"/providers/Microsoft.Authorization/roleDefinitions/"+role))
	return id
}

func TestATeamMayCreateTheIdentityInItsOwnWay(t *testing.T) {
	t.Parallel()
	h, s := newHandOff(t), cluster("c", "manual: [iam]")
	h.Apply(s)
	mark := azure.OwnerMark(h.runID())
	app := h.graph(http.MethodPost, "/applications", `{"displayName":"shiftwiz-c"}`)
	path := "/applications/" + flowtest.Field(app, "id")
	h.Expect(h.Resume("c"), state.PhaseWaiting, "tags.shiftwiz-run is not set, but must be "+h.runID())

	h.graph(http.MethodPatch, path, `{"tags":["`+mark+`"]}`)
	principal := flowtest.Field(h.graph(http.MethodPost, "/servicePrincipals", `{"appId":"`+flowtest.Field(app, "appId")+`"}`), "id")
	provider := flowtest.Field(h.graph(http.MethodGet, "/servicePrincipals(appId='"+azure.ProviderClientID+"')", ""), "id")
	secret := flowtest.Field(h.graph(http.MethodPost, path+"/addPassword", `{"passwordCredential":{}}`), "secretText")
	wrong := []string{h.assign(ownVnet, azure.Reader, principal, mark),
		h.assign(ownVnet+"/subnets/c-workers", azure.NetworkContributor, provider, mark)}
	// The file is as PowerShell would save it.
	h.Expect(h.Operate(h.previewWith(h.file("secret", "\ufeff"+secret+"\r\n"))), state.PhaseWaiting,
		"role is Reader, but must be Network Contributor", "scope is "+ownVnet+"/subnets/c-workers, but must be "+ownVnet)
	if h.count("PutCluster") > 0 {
		t.Error("the cluster was created")
	}

	for _, id := range wrong {
		h.arm(http.MethodDelete, id, "2022-04-01", "")
	}
	h.assign(ownVnet, azure.NetworkContributor, principal, "For ARO: "+mark)
	h.assign(ownVnet, azure.NetworkContributor, provider, "")
	h.Expect(h.Resume("c"), state.PhaseReady)
	h.Plans(s)
	before := h.Inventory()
	h.team("apply.sh")
	h.Holds(before)
	if status := h.Destroy("c"); len(status.Awaiting) != 2 {
		t.Errorf("want the application and the assignment that has the run's id, got %+v", status.Awaiting)
	}
	h.finishDestroy()
}

func TestTheScriptLeavesAnApplicationOfTheSameNameUnchanged(t *testing.T) {
	t.Parallel()
	h := newHandOff(t)
	path := "/applications/" + flowtest.Field(h.graph(http.MethodPost, "/applications", `{"displayName":"shiftwiz-c"}`), "id")
	h.graph(http.MethodPost, path+"/addPassword", `{"passwordCredential":{}}`)
	theirs := h.graph(http.MethodGet, path, "")
	h.Apply(cluster("c", "manual: [iam]"))
	h.finishApply()
	h.Destroy("c")
	h.finishDestroy()
	if now := h.graph(http.MethodGet, path, ""); now != theirs {
		t.Errorf("the application was %s, and is %s", theirs, now)
	}
}

func TestOnlyTheApplicationsSecretIsAccepted(t *testing.T) {
	t.Parallel()
	h := newHandOff(t)
	h.Apply(cluster("c", "manual: [iam]"))
	refused := func(text, phrase string) {
		t.Helper()
		problems := h.previewWith(h.file("wrong", text)).Problems().Error()
		if h.Mentions(problems, "--client-secret-file", phrase); strings.Contains(problems, text) || len(h.filesWith(text)) > 0 {
			t.Errorf("the text was shown or stored: %s", problems)
		}
	}
	refused("~~~ is not a secret", "there is no application shiftwiz-c")
	h.team("apply.sh")
	h.Expect(h.Resume("c"), state.PhaseWaiting, "shiftwiz does not have its value", "shiftwiz resume c --client-secret-file FILE")
	secret := string(flowtest.Must(os.ReadFile(h.secretFile())))
	refused("~~~ is not a secret", "does not contain one of the application's secrets")
	refused(secret[:30], "cannot sign in with this secret")

	// The team has sent the file, and deleted its own copy.
	flowtest.Must(0, os.Remove(h.secretFile()))
	h.team("apply.sh")
	h.Mentions(h.printed, "az ad app credential delete --id")
	h.Expect(h.Operate(h.previewWith(h.file("secret", secret))), state.PhaseReady)
	if n := h.count("AddPassword"); n != 1 {
		t.Errorf("%d secrets were created", n)
	}
}

func TestARevokedSecretIsRequestedAgain(t *testing.T) {
	t.Parallel()
	h, s := newHandOff(t), cluster("c", "manual: [iam]")
	h.Apply(s)
	h.finishApply()
	first := h.secretFile()
	app, keyID, _ := strings.Cut(h.Resources("password-credential")[0].ID, "/")
	h.graph(http.MethodPost, "/applications/"+app+"/removePassword", `{"keyId":"`+keyID+`"}`)
	h.Later()
	h.Expect(h.Apply(s), state.PhaseWaiting, "create client-secret/shiftwiz-c")
	h.finishApply()
	if h.secretFile() == first || h.count("PatchCluster") != 1 {
		t.Errorf("the cluster did not get a new secret: %q", h.Writes())
	}
	h.checkSecret(h.secretFile())
	h.Plans(s)
}

func TestTheClientSecretFileIsRefusedWhereItHasNoUse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ClientSecretFile = "no-such-file"
	for rest, phrase := range map[string]string{
		"":              "only for an ARO cluster whose spec has manual: [iam]",
		"manual: [iam]": "--client-secret-file: its file does not exist",
		"manual: [iam]\n" + withPrincipal(azure.Reader, "secret"): "has azure.servicePrincipal.clientSecret",
	} {
		_, err := w.Preview(w.Context(), cluster("c", rest))
		w.Mentions(fmt.Sprint(err), phrase)
	}
}
