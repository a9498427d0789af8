package reliability

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// specsWithRemovals returns a spec before and after removing everything named "goes". The lines that start with + are the ones removed.
func specsWithRemovals(o offering, files userFiles) (before, after spec.Spec) {
	text := o.head + `ingress:
  - {name: default, visibility: Public}
+ - {name: goes, visibility: Public, domain: goes.example.org}
`
	if o.head != onARO.head && o.head != aroInAZone {
		text += `pools:
  - {name: base, machineType: m5.xlarge, replicas: 4}
  - name: stays
    machineType: m5.xlarge
    replicas: 1
+   labels: {goes: x}
+   taints: ["goes=x:NoSchedule"]
groups:
  cluster-admins:
    - stays
+   - goes
identityProviders:
+ - {name: goes, ldap: {url: "ldap://ldap.example.org/dc=example"}}
  - name: local
    htpasswd:
      users:
        - {name: stays, password: SECRET1}
+       - {name: goes, password: SECRET1}
`
	}
	if o == onHCP || o == onClassic || o == onCCS {
		text += "network:\n  " + inOneZone + "\n+ proxy: {http: \"http://goes.example.org:3128\"}\n"
	}
	kept := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(line, "+") })
	return files.parse(strings.ReplaceAll(text, "\n+", "\n ")), files.parse(strings.Join(kept, "\n"))
}

func withoutRemoved(all facts) facts {
	return slices.DeleteFunc(slices.Clone(all), func(fact string) bool { return strings.Contains(fact, "goes") })
}

func (w *world) shows(s spec.Spec, want facts) {
	w.Helper()
	if wrong := differences(outsider{w}.liveFacts(s), want); wrong != nil {
		w.Error(wrong)
	}
}

func TestResourcesRemovedFromARecoveredSpecNeedAPruneDecision(t *testing.T) {
	t.Parallel()
	files := saveUserFiles(t)
	for _, prune := range []bool{true, false} {
		offerings := append(sampled(clusterOfferings), offering{name: "aro-with-dns", head: aroInAZone})
		onEach(t, offerings, fmt.Sprint("prune=", prune), func(w *world, o offering) {
			before, after := specsWithRemovals(o, files)
			w.applyNew(before)
			had, names := outsider{w}.liveFacts(before), []string{"--prune", "ingress/goes"}
			if before.Product != spec.ARO {
				names = append(names, "user/goes", "cluster-admins/goes", "identity-provider/goes", "taint/goes", "label/goes")
			}
			if before.Network.Proxy.Forwards() {
				names = append(names, "proxy/c")
			}
			time.Sleep(time.Hour)
			w.writesNothing(func() {
				w.wants(w.tryRecover(after), state.PhaseWaiting, names...)
				w.wants(w.tryApply(after), state.PhaseWaiting, names...)
				w.wants(w.tryResume(), state.PhaseWaiting, names...)
			})

			if w.Prune = &prune; prune {
				had = withoutRemoved(had)
			}
			w.wants(w.tryApply(after), state.PhaseReady)
			w.shows(before, had)
			if left := fmt.Sprint(w.Inventory()); prune && strings.Contains(left, "goes") {
				w.Errorf("the inventory still has something named goes: %s", left)
			}
			// Later applies remember the decision.
			w.Prune = nil
			w.writesNothing(func() { w.wants(w.tryApply(after), state.PhaseReady) })
		})
	}
}

// captureRequests returns a function that reports whether a later request contained all the phrases. Secrets cannot be read back.
func (w *world) captureRequests() (sent func(phrases ...string) bool) {
	var mu sync.Mutex
	var bodies []string
	w.transport = editing{w.transport, func(body string) string {
		mu.Lock()
		defer mu.Unlock()
		bodies = append(bodies, body)
		return body
	}}
	return func(phrases ...string) bool {
		mu.Lock()
		defer mu.Unlock()
		return slices.ContainsFunc(bodies, func(body string) bool {
			return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(body, phrase) })
		})
	}
}

func (w *world) recoversAndApplies(s spec.Spec) {
	w.Helper()
	time.Sleep(time.Hour)
	if got := w.tryRecover(s); got.phase == "" {
		w.Fatal(got.message)
	}
	w.wants(w.tryApply(s), state.PhaseReady)
	w.writesNothing(func() { w.wants(w.tryApply(s), state.PhaseReady) })
}

func TestARecoveredRunSendsTheSecretsOfItsFile(t *testing.T) {
	t.Parallel()
	files := saveUserFiles(t)
	onEach(t, sampled(ocmOfferings), "", func(w *world, o offering) {
		text := o.head + `identityProviders:
  - {name: local, htpasswd: {users: [{name: ann, password: SECRET1}]}}
  - {name: hub, github: {clientID: a, clientSecret: SECRET1, organizations: [acme], hostname: git.example.org, caFile: CERTS1}}
  - {name: sso, openid: {clientID: a, clientSecret: SECRET1, issuer: "https://sso.example.org", claims: {email: [email]}}}
  - {name: dir, ldap: {url: "ldap://ldap.example.org/dc=example", bindDN: cn=reader, bindPassword: SECRET1}}
`
		secret, certificate := contents(files.secrets[1]), strings.Split(contents(files.certificates[1]), "\n")[3]
		unreadable := map[string]string{`"github"`: secret, `"open_id"`: secret, `"ldap"`: secret}
		if o != onOSD {
			text += "network: {" + inOneZone + `, proxy: {http: "http://me:first@proxy.example.org:3128", trustBundleFile: CERTS1}}`
			unreadable[`"additional_trust_bundle"`] = certificate
		}
		rotated := strings.NewReplacer("SECRET1", "SECRET2", "CERTS1", "CERTS2", ":first@", ":second@").Replace(text)
		before, after := files.parse(text), files.parse(rotated)
		w.applyNew(before)
		sent := w.captureRequests()
		w.recoversAndApplies(after)

		for key, value := range unreadable {
			if !sent(key, value) {
				w.Errorf("the new value under %s was not sent", key)
			}
		}
		if missing := surplus(wantedFacts(after), outsider{w}.liveFacts(after)); len(missing) > 0 {
			w.Errorf("the cluster lacks %q", missing)
		}
		for i, want := range []bool{false, true} {
			if got := flowtest.Must(w.box.CanLogIn("c", "ann", contents(files.secrets[i]))); got != want {
				w.Errorf("a login with password %d returned %t", i+1, got)
			}
		}
	})
}

func (w *world) addPassword(application, name string) string {
	reply := w.callGraph(http.MethodPost, "/applications/"+application+"/addPassword", `{"passwordCredential":{"displayName":"`+name+`"}}`)
	return flowtest.Field(reply, "secretText")
}

func TestARecoveredAROClusterGetsTheNewSecretOfTheUsersPrincipal(t *testing.T) {
	t.Parallel()
	onEach(t, []offering{onARO}, "", func(w *world, o offering) {
		app := decoded[struct{ ID, AppID string }](w.callGraph(http.MethodPost, "/applications", `{"displayName":"theirs"}`))
		w.callGraph(http.MethodPost, "/servicePrincipals", `{"appId":"`+app.AppID+`"}`)
		first, second, path := w.addPassword(app.ID, "first"), w.addPassword(app.ID, "second"), filepath.Join(w.dir, "secret")
		w.Before = w.Inventory()
		s := o.spec("azure: {servicePrincipal: {clientID: " + app.AppID + ", clientSecret: {file: " + path + "}}}")
		flowtest.Must(0, os.WriteFile(path, []byte(first), 0o600))
		w.applyNew(s)

		flowtest.Must(0, os.WriteFile(path, []byte(second), 0o600))
		sent := w.captureRequests()
		if w.recoversAndApplies(s); !sent("servicePrincipalProfile", second) {
			w.Error("the new secret was not sent to the cluster")
		}
		w.Clean("c")
	})
}

func TestARecoveryDoesNotGuessAmongTheSecretsOfAnApplication(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"theirs", "shiftwiz-backup"} {
		onEach(t, []offering{onARO}, name, func(w *world, o offering) {
			s := o.spec("")
			w.applyNew(s)
			ours, before := w.named("password-credential", "shiftwiz"), w.Inventory()
			application, key, _ := strings.Cut(ours.ID, "/")
			time.Sleep(time.Hour)
			w.addPassword(application, name)
			theirs, sent := flowtest.Without(w.Inventory(), before), w.captureRequests()

			if got := w.tryRecover(s); got.phase == "" {
				w.Mentions(got.message, "--adopt", key)
				w.Adopt = key
			}
			w.recoversAndApplies(s)
			w.stillHas(theirs)
			if !strings.Contains(fmt.Sprint(w.Inventory()), ours.ID) && !sent("servicePrincipalProfile", "clientSecret") {
				w.Error("the cluster's secret was deleted, and it got no other")
			}
			// A renewal deletes the secret that the run considers its own.
			time.Sleep(2*365*24*time.Hour - 24*time.Hour)
			w.Adopt = ""
			w.wants(w.tryApply(s), state.PhaseReady)
			w.stillHas(theirs)
		})
	}
}

func TestAFileThatOmitsAProtectionDoesNotWeakenARecoveredRun(t *testing.T) {
	t.Parallel()
	hasFact := func(fact string) func(*world, spec.Spec) {
		return func(w *world, s spec.Spec) { w.Mentions(strings.Join(outsider{w}.liveFacts(s), "\n"), fact) }
	}
	for _, c := range []struct {
		name, line string
		on         []offering
		check      func(*world, spec.Spec)
	}{
		{"private ingress", "ingress: [{name: default, visibility: Private}]", clusterOfferings,
			hasFact("ingress default visibility: Private")},
		{"delete protection", "deleteProtection: true", ocmOfferings, hasFact("protected: true")},
		{"external id", "roles: {externalID: only-ours}", roleOfferings, func(w *world, _ spec.Spec) {
			for _, name := range []string{"Installer-Role", "Support-Role"} {
				if trust := w.trustOf(w.named("role", name).Name); strings.Count(trust, "only-ours") != strings.Count(trust, `"Allow"`) {
					w.Errorf("the %s can be assumed without the external id: %s", name, trust)
				}
			}
		}},
		{"permissions boundary", "roles: {permissionsBoundary: " + administratorAccess + "}", roleOfferings, func(w *world, _ spec.Spec) {
			for _, role := range w.Resources("role") {
				if role.Tags["shiftwiz-name"] == "c" && w.role(role.Name).PermissionsBoundary == nil {
					w.Errorf("%s has no permissions boundary", role.Name)
				}
			}
		}},
	} {
		onEach(t, sampled(c.on), c.name, func(w *world, o offering) {
			before, after := o.cheapSpec(c.line), o.cheapSpec("")
			w.applyNew(before)
			c.check(w, before)
			time.Sleep(time.Hour)
			if got := w.tryRecover(after); got.phase == "" {
				// A refusal is safe, if it names the key to restore.
				key, _, _ := strings.Cut(strings.TrimPrefix(c.line, "roles: {"), ":")
				w.Mentions(got.message, key)
				return
			}
			w.Prune = new(true)
			w.wants(w.tryApply(after), state.PhaseReady)
			if c.check(w, before); !w.Failed() && strings.HasPrefix(c.line, "roles") {
				// A role that is created again must be as restricted as the role that it replaces.
				time.Sleep(time.Hour)
				w.deleteRoleByHand(w.named("role", "Support-Role").Name)
				w.wants(w.tryApply(after), state.PhaseReady)
				c.check(w, before)
			}
		})
	}
}

func TestTagsAndSettingsRemovedFromARecoveredSpecNeedAPruneDecision(t *testing.T) {
	t.Parallel()
	const proxy = "network: {" + inOneZone +
		`, proxy: {http: "http://proxy.example.org:3128", noProxy: [stays.example.org, goes.example.org]}}`
	for _, c := range []struct {
		on         offering
		text, goes string
		phase      state.Phase
	}{
		{onRoleConfig, "tags: {stays: a, goes: b}", ", goes: b", state.PhaseWaiting},
		{onARO, "tags: {stays: a, goes: b}", ", goes: b", state.PhaseWaiting},
		{onHCP, proxy, ", goes.example.org", state.PhaseWaiting},
		// The controller's own metadata records that the run set this field.
		{onARO, "ingress: [{name: default, routeSelector: goes=x}]", ", routeSelector: goes=x", state.PhaseInterrupted},
	} {
		onEach(t, []offering{c.on}, c.text[:4], func(w *world, o offering) {
			before, after := o.spec(c.text), o.spec(strings.Replace(c.text, c.goes, "", 1))
			w.applyNew(before)
			found := func() string { return strings.Join(outsider{w}.liveFacts(before), "\n") }
			had := found()
			w.Mentions(had, "goes")
			time.Sleep(time.Hour)
			w.wants(w.tryRecover(after), c.phase)
			w.Prune = new(true)
			w.wants(w.tryApply(after), state.PhaseReady)
			if has := found(); strings.Contains(has, "goes") || strings.Contains(has, "stays") != strings.Contains(had, "stays") {
				w.Errorf("the services have:\n%s", has)
			}
		})
	}
}
