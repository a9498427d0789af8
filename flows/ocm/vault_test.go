package ocm_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	firstPassword, secondPassword = "Marker-of-a-secret-1", "Marker-of-a-secret-2"
	vaultURL                      = "https://team.vault.azure.net/secrets/login"
	byName, byURL                 = "{awsSecret: prod/login}", "{keyVault: '" + vaultURL + "'}"
)

var inAWS, inAzure = sandbox.StoredSecret{ID: "prod/login", Region: "us-east-2"}, sandbox.StoredSecret{ID: vaultURL}

// newVaultWorld is also signed in to Azure. It sets the environment, so its test cannot be parallel.
func newVaultWorld(t *testing.T) *world {
	// With either of these, the sign-in library may ask the metadata address.
	t.Setenv("AZURE_REGIONAL_AUTHORITY_NAME", "")
	t.Setenv("MSAL_FORCE_REGION", "")
	w := newWorld(t)
	w.Products[spec.CloudAzure] = aro.New(func(cloud spec.AzureCloud) (aro.Clouds, error) {
		var at azure.Endpoints
		at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(string(cloud))
		login := azure.Login{Tenant: sandbox.AzureTenantID, ClientID: sandbox.AzureClientID,
			Secret: state.NewSecret(sandbox.AzureClientSecret)}
		return aro.Clouds{Azure: azure.Static(string(cloud), at, login, w)}, nil
	}, slog.New(slog.DiscardHandler))
	return w
}

func (w *world) put(at sandbox.StoredSecret, value string) string {
	return flowtest.Must(w.box.PutSecret(at, value))
}

// withPasswords has a user u0, u1 and so on for each reference.
func withPasswords(references ...string) spec.Spec {
	var users []string
	for i, reference := range references {
		users = append(users, fmt.Sprintf("{name: u%d, password: %s}", i, reference))
	}
	return osd("c", "identityProviders: [{name: local, htpasswd: {users: ["+strings.Join(users, ", ")+"]}}]")
}

func readsVault(c flowtest.Call) bool {
	return c.Name == "GetSecretValue" || strings.HasPrefix(c.Name, "GET /secrets/")
}

// requestsTo counts the requests so far to any of the services.
func (w *world) requestsTo(services ...string) (n int) {
	for _, r := range flowtest.Must(w.box.Requests()) {
		if slices.Contains(services, r.Service) {
			n++
		}
	}
	return n
}

func TestASecretFromAVaultIsSentRotatedAndNotNeededAfterwards(t *testing.T) {
	const govURL = "https://team.vault.usgovcloudapi.net/secrets/login"
	for name, tc := range map[string]struct {
		at        sandbox.StoredSecret
		reference string
		unused    []string
	}{
		"Secrets Manager":      {inAWS, byName, []string{"login", "keyvault"}},
		"Key Vault":            {inAzure, byURL, []string{"secretsmanager", "sts", "arm"}},
		"Government Key Vault": {sandbox.StoredSecret{ID: govURL}, "{keyVault: '" + govURL + "'}", []string{"secretsmanager"}},
	} {
		t.Run(name, func(t *testing.T) {
			w, s := newVaultWorld(t), withPasswords(tc.reference)
			w.put(tc.at, "\ufeff"+firstPassword+"\r\n")
			w.Ready(s)
			w.logsIn("u0", firstPassword, true)
			w.Mentions(w.journal("c"), `{"v":2,"seq":1,`)

			w.put(tc.at, secondPassword)
			const rotation = "update identity-provider/local users.u0"
			if stored := flowtest.Must(w.PreviewStored(w.Context(), "c")); len(stored.Changes) != 1 {
				t.Errorf("a plan of the stored spec has %v", stored.Changes)
			}
			plan := w.Plans(s, rotation)
			w.Expect(w.Operate(plan), state.PhaseReady)
			w.logsIn("u0", secondPassword, true)
			w.logsIn("u0", firstPassword, false)
			w.lacks(w.journal("c")+string(flowtest.Must(json.Marshal(plan))), "Marker")

			w.Lose("c")
			w.Recover(s)
			w.Plans(s, rotation)
			w.Ready(s)

			flowtest.Must(0, w.box.DeleteSecret(tc.at))
			w.Mentions(warnings(w.Plans(s)), "so shiftwiz assumes that the value is unchanged")
			w.Refused(withPasswords("{awsSecret: prod/other}"), "the last apply did not use that secret")
			w.Inject(flowtest.When(readsVault, func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
				t.Errorf("a command that sends no secret asked for %s", c.Name)
				return send(), nil
			}))
			flowtest.Must(w.Refresh(w.Context(), "c"))
			flowtest.Must(w.Health(w.Context(), "c"))
			w.Expect(w.Destroy("c"), state.PhaseDestroyed)
			// The refused spec made one request to Secrets Manager.
			if n := w.requestsTo(tc.unused...); n > 1 {
				t.Errorf("%d requests went to %v", n, tc.unused)
			}
		})
	}
}

func TestEachSecretIsReadOnceAndAllAtTheSameTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newVaultWorld(t)
		both := fmt.Sprintf(`{"first": %q, "second": %q}`, firstPassword, secondPassword)
		w.put(inAWS, both)
		arn := w.put(sandbox.StoredSecret{ID: "far", Region: "eu-west-1"}, secondPassword)
		pinned := w.put(inAzure, firstPassword)
		w.put(inAzure, secondPassword)
		var mu sync.Mutex
		var began []time.Time
		w.Inject(flowtest.When(readsVault, func(_ flowtest.Call, send func() *http.Response) (*http.Response, error) {
			mu.Lock()
			began = append(began, time.Now())
			mu.Unlock()
			time.Sleep(time.Second)
			return send(), nil
		}))
		w.Expect(w.Apply(withPasswords("{awsSecret: prod/login, key: first}", "{awsSecret: prod/login, key: second}",
			"{keyVault: '"+pinned+"'}", "{awsSecret: '"+arn+"'}", "{keyVault: '"+pinned+"'}", byURL)), state.PhaseReady)
		if len(began) != 4 || began[3].Sub(began[0]) >= time.Second {
			t.Errorf("the four secrets were read at %v", began)
		}
		for i := range 6 {
			w.logsIn(fmt.Sprint("u", i), []string{firstPassword, secondPassword}[i%2], true)
		}
	})
}

func awsError(status int, code, message string) flowtest.Fault {
	return flowtest.Answer(status, "application/x-amz-json-1.1", fmt.Sprintf(`{"__type":%q,"Message":%q}`, code, message))
}

func vaultError(status int, code, message string) flowtest.Fault {
	return flowtest.Answer(status, "application/json", fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message))
}

func TestASecretThatCannotBeReadSaysWhy(t *testing.T) {
	const withKey = "{awsSecret: prod/login, key: password}"
	signedOut, outage, refused := flows.Rejection{SignIn: true}, flows.Rejection{Outage: true}, flows.Rejection{Refused: true}
	for name, tc := range map[string]struct {
		reference, value string
		withdraw         func(*sandbox.Sandbox) error
		reply            flowtest.Fault
		want             string
		class            flows.Rejection
	}{
		"a pasted name": {reference: "{awsSecret: Marker-1}", want: "no secret of that name in us-east-2; check the name"},
		"a missing ARN": {reference: "{awsSecret: 'arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/login'}",
			want: "no secret with that ARN; copy the ARN from `aws secretsmanager list-secrets --region eu-west-1`"},
		"scheduled for deletion": {reference: byName,
			reply: awsError(400, "InvalidRequestException",
				"You can't perform this operation on the secret because it was marked for deletion."),
			want: "is scheduled for deletion; restore it with `aws secretsmanager restore-secret", class: refused},
		"denied by AWS": {reference: "{awsSecret: Marker-1}", want: "ask for the permission secretsmanager:GetSecretValue", class: refused,
			reply: awsError(400, "AccessDeniedException", "User: a is not authorized to perform: it on resource: Marker-1 because")},
		"a disabled key": {reference: byName, reply: awsError(400, "DecryptionFailure", "no"), want: "kms:Decrypt", class: refused},
		"binary": {reference: byName, reply: flowtest.Answer(200, "application/json", `{"SecretBinary":"TWFya2Vy"}`),
			want: "is binary"},
		"signed out of AWS": {reference: byName, reply: awsError(400, "ExpiredTokenException", "old"),
			want: "aws sso login", class: signedOut},
		"an AWS outage": {reference: byName, reply: awsError(500, "InternalServiceError", "down"), want: "down", class: outage},
		"blank":         {reference: byURL, value: " \n", want: "the secret in the vault is empty"},
		"key/value JSON": {reference: byName, value: `{"password":"Marker-1","Marker-2":"a"}`,
			want: "is a JSON object, and not a single value; set key to the JSON key that has the value, such as password, or store"},
		"a missing key":   {reference: "{awsSecret: prod/login, key: Marker}", value: `{"pass":"Marker"}`, want: "does not have that key"},
		"a key of text":   {reference: withKey, want: "is not a JSON object"},
		"a null key":      {reference: withKey, value: `{"password":null}`, want: "is not text"},
		"an empty key":    {reference: withKey, value: `{"password":""}`, want: "the value of that key is empty"},
		"a nested object": {reference: withKey, value: `{"password":{"old":"Marker"}}`, want: "is a JSON object"},
		"a missing vault": {reference: "{keyVault: 'https://other.vault.azure.net/secrets/a'}", want: "the key vault other was not found"},
		"a missing version": {reference: "{keyVault: '" + vaultURL + "/" + strings.Repeat("0", 32) + "'}",
			want: "does not have that version of the secret login"},
		"deleted": {reference: byURL, withdraw: func(s *sandbox.Sandbox) error { return s.DeleteSecret(inAzure) },
			want: "has no secret login; check the name; if the secret was deleted, restore it with `az keyvault secret recover"},
		"disabled": {reference: byURL, withdraw: func(s *sandbox.Sandbox) error { return s.DisableSecret(inAzure) },
			want: "is disabled; enable it with `az keyvault secret set-attributes --vault-name team --name login", class: refused},
		"denied by Azure": {reference: byURL, reply: vaultError(403, "Forbidden", "no"), want: "Key Vault Secrets User", class: refused},
		"a firewall": {reference: byURL, reply: vaultError(403, "Forbidden", "Client address is not authorized"),
			want: "the vault's firewall", class: refused},
		"another tenant": {reference: byURL, reply: vaultError(401, "Unauthorized", "AKV10032: Invalid issuer."),
			want: "az login --tenant", class: signedOut},
		"an Azure outage": {reference: byURL, reply: flowtest.LoseRequest, want: "no reply from Key Vault", class: outage},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newVaultWorld(t)
				w.put(inAWS, cmp.Or(tc.value, firstPassword))
				w.put(inAzure, cmp.Or(tc.value, firstPassword))
				if tc.withdraw != nil {
					flowtest.Must(0, tc.withdraw(w.box))
				} else if tc.reply != nil {
					w.Inject(flowtest.When(readsVault, tc.reply))
				}
				got := w.Plan(withPasswords(tc.reference)).Rejection()
				if got == nil || len(got.Problems) != 1 {
					t.Fatalf("want one problem, got %v", got)
				}
				w.Mentions(got.Error(), "identityProviders[0].htpasswd.users[0].password: ", tc.want)
				w.lacks(got.Error(), "Marker", "variable or file")
				if got.Problems = nil; !reflect.DeepEqual(*got, tc.class) {
					t.Errorf("got %#v, want %#v", *got, tc.class)
				}
			})
		})
	}
}

func TestAVaultsTransientFaultsAreRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newVaultWorld(t)
		w.put(inAWS, firstPassword)
		w.put(inAzure, secondPassword)
		for _, kind := range []string{"throttle", "error", "html"} {
			for _, service := range []string{"secretsmanager", "keyvault"} {
				flowtest.Must(0, w.box.AddFault(sandbox.Fault{Kinds: []string{kind}, Service: service, Times: 1}))
			}
		}
		problems := w.Plan(withPasswords(byName, byURL)).Problems()
		if n := w.requestsTo("secretsmanager", "keyvault"); len(problems) > 0 || n != 8 {
			t.Errorf("%d requests gave %v", n, problems)
		}
	})
}
