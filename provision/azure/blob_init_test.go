package azure

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func (w blobWorld) wantError(err, sentinel error, parts ...string) {
	w.Helper()
	if !errors.Is(err, sentinel) {
		w.Fatalf("got %v, want %v", err, sentinel)
	}
	w.wantText(err.Error(), parts...)
}

// documents returns the account and its settings, as Resource Manager shows them.
func (w blobWorld) documents(account ID) (all string) {
	w.Helper()
	c := w.open().client
	for _, path := range []string{"", blobSettingsPath, lifecyclePath} {
		document, err := get[json.RawMessage](w.Context(), c.armURL(account, path, storageVersion))
		w.check(err)
		all += string(document)
	}
	return all
}

var defaultAccount = testAccount.Above().Above().Group(defaultStateGroup).Resource(storageAccounts, "teamstate")

func TestInitCreatesAPrivateVersionedAccountInABareSubscription(t *testing.T) {
	inBlobWorld(t, sandbox.Options{Bare: true}, func(w blobWorld) {
		s := w.open()
		w.wantError(s.CheckPrivate(w.Context()), state.ErrNoStorage, "teamstate.blob.core.windows.net does not resolve")
		report, err := w.init(s)
		w.check(err)
		w.wantText(report, "Registered the resource provider", "Created resource group shiftwiz-state (eastus)", "Created storage account",
			"Turned on blob versioning", "after 30 days", "Storage Blob Data Owner", "Created the private container runs")
		w.wantText(w.documents(defaultAccount), `"allowBlobPublicAccess":false`, `"allowSharedKeyAccess":false`, `"TLS1_2"`,
			`"supportsHttpsTrafficOnly":true`, `"isVersioningEnabled":true`, `"version":{"delete"`, `"shiftwiz-state":"ready"`)
		w.put(s, "secret", "one", "two")
		w.check(s.Purge(w.Context(), "secret"))

		writes := w.writesDuring(func() { report, err = w.init(w.open()) })
		if writes != "" || err != nil || strings.Contains(report, "Warning") {
			w.Errorf("a second Init wrote %q, returned %v and reported:\n%s", writes, err, report)
		}
	})
}

func TestInitPlacesAnAccountAsAsked(t *testing.T) {
	for _, c := range []struct {
		cloud     string
		placement Placement
		want      string
	}{
		{"AzureUSGovernmentCloud", Placement{}, "group shiftwiz-state (usgovvirginia)"},
		{publicCloud, Placement{Subscription: "sandbox", Group: "rg-dns", Region: "westeurope"}, "group rg-dns (westeurope)"},
		{publicCloud, Placement{Subscription: "other"}, `no access to a subscription "other"`},
		{publicCloud, Placement{Region: "atlantis"}, "'atlantis' is not available"},
	} {
		inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
			report, err := w.init(w.openIn(c.cloud, testURL, c.placement))
			w.wantText(fmt.Sprint(report, err), c.want)
			if created := strings.HasPrefix(c.want, "group"); created != (err == nil) {
				w.Errorf("%+v: got %v", c.placement, err)
			}
		})
	}
}

func TestInitNeedsOnlyAResourceGroup(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		w.check(w.box.ConfineAzureCaller("rg-network"))
		_, err := w.init(w.open())
		w.wantError(err, state.ErrStorageRefused, "--resource-group")
		_, err = w.init(w.openIn(publicCloud, testURL, Placement{Group: "rg-network"}))
		w.check(err)
	})
}

func TestInitCanBeInterruptedAtEachWrite(t *testing.T) {
	var want string
	for stopAt, stopped := 0, true; stopped || stopAt == 1; stopAt++ {
		var stop func()
		writes := 0
		around := func(r sandbox.Request, answer func()) {
			if answer(); r.Mutating && stop != nil {
				if writes++; writes == stopAt {
					stop()
				}
			}
		}
		inBlobWorld(t, sandbox.Options{Bare: true, Around: around}, func(w blobWorld) {
			ctx, cancel := context.WithCancel(w.Context())
			defer cancel()
			stop = cancel
			_ = w.open().Init(ctx, func(string) {}) // The second call has to succeed either way.
			stopped = ctx.Err() != nil
			w.put(w.ready(), "journal", "one")
			got := w.documents(defaultAccount) + fmt.Sprint(w.inventory())
			if stopAt == 0 {
				want = got
			} else if diff := cmp.Diff(want, got); diff != "" {
				w.Errorf("after a stop at write %d:\n%s", stopAt, diff)
			}
		})
		if !stopped && stopAt > 0 && stopAt < 8 {
			t.Fatalf("Init sent only %d writes", writes)
		}
	}
}

func TestInitSurvivesTransientFaults(t *testing.T) {
	for seed := range uint64(3) {
		inBlobWorld(t, sandbox.Options{Bare: true}, func(w blobWorld) {
			w.check(w.box.AddFault(sandbox.Fault{Kinds: []string{"throttle", "error", "late-error", "lose-reply", "cut-reply", "html"},
				Rate: 0.1, Seed: seed}))
			s := w.ready()
			w.check(w.box.ClearFaults())
			w.put(s, "journal", "one")
			w.wantText(w.documents(defaultAccount), `"isVersioningEnabled":true`, `"shiftwiz-state":"ready"`)
		})
	}
}

func TestInitSaysWhichRoleToAskForAndThenFinishes(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		w.check(w.box.AddFault(sandbox.Fault{Kinds: []string{"deny"}, Action: "PutRoleAssignment", Times: 1}))
		_, err := w.init(w.open())
		w.wantError(err, state.ErrStorageRefused, "az role assignment create --role 'Storage Blob Data Owner'", string(defaultAccount))
		w.grant(defaultAccount, blobDataOwner)
		if writes := w.writesDuring(func() { w.ready() }); writes != "CreateContainer PatchStorageAccount" {
			w.Errorf("the second Init wrote %q", writes)
		}
	})
}

func TestInitOnlyAddsTheContainerToSomeoneElsesAccount(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		w.foreignAccount(`"allowBlobPublicAccess":true`, `"isVersioningEnabled":true,"deleteRetentionPolicy":{"enabled":true,"days":7}`,
			dataContributor)
		rule := func(name, prefix string) string {
			return `{"name":"` + name + `","type":"Lifecycle","definition":{"filters":{"blobTypes":["blockBlob"],"prefixMatch":["` +
				prefix + `"]},"actions":{"baseBlob":{"delete":{"daysAfterModificationGreaterThan":9}}}}}`
		}
		w.administer(testAccount+lifecyclePath, `{"properties":{"policy":{"rules":[`+rule("tidy", "runs/")+","+rule("logs", "logs/")+`]}}}`)
		var report string
		var err error
		if writes := w.writesDuring(func() { report, err = w.init(w.open()) }); writes != "CreateContainer" || err != nil {
			w.Errorf("Init wrote %q and returned %v", writes, err)
		}
		w.wantText(report, "in resource group rg-network (westus2)", "rule tidy deletes", "no lifecycle rule deletes old versions",
			"lack the role Storage Blob Data Owner", "restored for 7 days", "allows containers to be made public")
		if strings.Contains(report, "rule logs") {
			w.Errorf("a rule for another container was reported:\n%s", report)
		}
	})
}

func TestInitWorksWithADataRoleAlone(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		w.foreignAccount("", "", dataContributor)
		w.check(w.box.ConfineAzureCaller("rg-dns"))
		report, err := w.init(w.open())
		w.check(err)
		w.wantText(report, "Created the private container", "were not checked")
	})
}

func TestInitRefusesUnsuitableStorage(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		w.foreignAccount(`"allowBlobPublicAccess":true`, "", "")
		_, err := w.init(w.open())
		w.wantError(err, state.ErrStorageRefused, "Storage Blob Data Contributor")
		w.administer(testAccount+blobSettingsPath+"/containers/runs", `{"properties":{"publicAccess":"Blob"}}`)
		if writes := w.writesDuring(func() { _, err = w.init(w.open()) }); writes != "" {
			w.Errorf("Init wrote %q", writes)
		}
		w.wantError(err, state.ErrPublicStorage, "--public-access off")
	})
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		w.foreignAccount(`"isHnsEnabled":true`, "", blobDataOwner)
		_, err := w.init(w.open())
		w.wantError(err, state.ErrStorageRefused, "hierarchical namespace")
	})
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestInitCreatesAnAccountBehindAProxy(t *testing.T) {
	inBlobWorld(t, sandbox.Options{}, func(w blobWorld) {
		direct := w.transport
		w.transport = transportFunc(func(r *http.Request) (*http.Response, error) {
			response, err := direct.RoundTrip(r)
			if err != nil {
				err = errors.New("Bad Gateway") // This is the text of a refused CONNECT.
			}
			return response, err
		})
		w.put(w.ready(), "journal", "one")
	})
}

func TestTheAmbientCloudFollowsTheCLIAndTheSDK(t *testing.T) {
	const government, inGovernment = "AzureUSGovernmentCloud", "\ufeff[cloud]\r\nname = AzureUSGovernment\r\n\r\n[core]\r\n"
	for _, c := range []struct{ name, authority, config, want string }{
		{"", "", "", publicCloud},
		{"", "", inGovernment, government},
		{"", "", "[cloud]\nname = AzureCloud\n[defaults]\nname = AzureUSGovernment\n", publicCloud},
		{"", "https://login.microsoftonline.us/", "", government},
		{"AzureCloud", "", inGovernment, publicCloud},
		{"AzureUSGovernment", "", "", government},
	} {
		folder := t.TempDir()
		t.Setenv("AZURE_CONFIG_DIR", folder)
		t.Setenv("AZURE_CLOUD_NAME", c.name)
		t.Setenv("AZURE_AUTHORITY_HOST", c.authority)
		if err := os.WriteFile(filepath.Join(folder, "config"), []byte(c.config), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := AmbientCloud(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
