package reliability

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/outline"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// outlined checks that each change of a plan belongs to exactly one line of its outline, and returns the outline as text.
func (w *world) outlined(p *flows.Preview) string {
	w.Helper()
	if p.Rejection() != nil {
		w.Fatal(p.Rejection())
	}
	key := func(c provision.Change) string { return string(c.Action) + " " + c.Resource }
	var planned, shown, text []string
	for _, c := range p.Changes {
		planned = append(planned, key(c))
	}
	o := outline.Of(p)
	for i, line := range slices.Concat(o.Lines, o.Deletes) {
		if deletes := line.Action == provision.Delete; deletes != (i >= len(o.Lines)) {
			w.Errorf("%+v is in the wrong part", line)
		}
		for _, c := range line.Changes {
			pruned := slices.ContainsFunc(p.Unmanaged, func(u provision.Unmanaged) bool { return u.Resource == c.Resource })
			if shown = append(shown, key(c)); c.Action != line.Action || line.Subject == c.Resource && !pruned {
				w.Errorf("%s has another action than its line, or its kind has no noun: %+v", key(c), line)
			}
			if c.Action == provision.Delete && p.Operation == state.Apply && !namesResource(line.Name, c.Resource) {
				w.Errorf("the line %q does not name %s", line.Name, c.Resource)
			}
		}
		text = append(text, fmt.Sprint(line.Action, " ", line.Subject, ": ", line.Text, " ", line.Edits, " ", line.Effects, line.Risks))
	}
	if wrong := differences(shown, planned); len(wrong) > 0 {
		w.Errorf("the outline has %v", wrong)
	}
	return strings.Join(text, "\n")
}

// namesResource reports whether a name has the part of an id that identifies the thing: a member's user, or else what follows the kind.
func namesResource(name, id string) bool {
	parts := strings.Split(id, "/")
	if parts[0] == "group-member" {
		return strings.Contains(name, parts[2])
	}
	return strings.Contains(name, parts[1])
}

func TestTheOutlineAccountsForEveryChangeInTheLifeOfEveryExample(t *testing.T) {
	t.Parallel()
	for _, c := range subjects() {
		simulated(t, c.name, func(t *testing.T) {
			w, s := openWorld(t, t.TempDir(), c.options()), copyOf(c.spec)
			w.prepare(c)
			// The outsider knows the cluster by this name.
			s.Name = "c"
			isCluster, onAzure := s.Kind == spec.KindCluster, s.Offering().OnAzure()
			// Only a setting that the spec has can drift.
			if onAzure {
				s.Ingress = s.WithDefaults().Ingress
				at := slices.IndexFunc(s.Ingress, func(in spec.Ingress) bool { return in.Name == spec.DefaultIngress })
				s.Ingress[at].Replicas = new(2)
			} else if isCluster {
				s.DeleteProtection = new(false)
			}
			if created := w.outlined(w.Plan(s)); isCluster {
				w.Mentions(created, "create cluster "+s.Name+": "+s.Product.Title(), "create pool ", "create ingress default: ")
				w.failInstall(s)
				w.Reinstall = true
				w.Mentions(w.outlined(w.Plan(s)), "create cluster "+s.Name, "delete cluster "+s.Name+": the failed install")
			}
			status := w.Apply(s)
			if w.Reinstall = false; status.Phase == state.PhaseWaiting {
				// The kubeconfig that ARO provides does not reach a private cluster.
				w.Kubeconfig = filepath.Join(w.dir, "kubeconfig")
				flowtest.Must(0, os.WriteFile(w.Kubeconfig, flowtest.Must(w.box.Kubeconfig(s.Name)), 0o600))
				status = w.Resume(s.Name)
			}
			w.Expect(status, state.PhaseReady)
			time.Sleep(time.Hour)

			edited, other := copyOf(s), &drifting{outsider: outsider{w}}
			edited.Tags = map[string]string{"team": "a"}
			edit, drift := "Tags (team): none -> a", "update roles: IAM role "
			switch {
			case !isCluster:
				worker, _ := w.widenRoles(s.Roles.AccountPrefix)
				w.untrust(worker)
				// Without --prune, the other account is still trusted afterwards.
				theirs := "arn:aws:iam::" + addedAccount + ":root"
				w.Mentions(w.outlined(w.Plan(s)), "Trusts: "+theirs+" -> "+theirs+", ec2.amazonaws.com", "changes who can assume")
			case onAzure:
				drift = "update ingress default:  [Replicas: 5 -> 2]"
				other.controller(spec.DefaultIngress, `{"replicas":5}`)
				other.controller("theirs", `{"domain":"theirs.example.org"}`)
			default:
				edited.Tags, edited.Groups = nil, map[string][]string{spec.DedicatedAdmins: {"new"}}
				edit, drift = "create user new: in group dedicated-admins", "Delete protection: true -> false"
				other.inOCM()(http.MethodPost, "/groups/dedicated-admins/users", `{"id":"theirs"}`)
				other.inOCM()(http.MethodPatch, "/delete_protection", `{"enabled":true}`)
			}
			w.Mentions(w.outlined(w.Plan(edited)), edit)
			w.Prune = new(true)
			repair := flowtest.Must(w.PreviewStored(t.Context(), s.Name))
			w.Mentions(w.outlined(repair), drift, "unmanaged: ")
			w.Expect(w.Operate(repair), state.PhaseReady)
			w.Mentions(w.outlined(flowtest.Must(w.PreviewDestroy(t.Context(), s.Name))), "delete ")
			w.destroysAsForecast(s.Name)
		})
	}
}

// untrust makes a role trust only someone else's account.
func (w *world) untrust(role string) {
	flowtest.Must(w.iam().UpdateAssumeRolePolicy(w.Context(), &iam.UpdateAssumeRolePolicyInput{RoleName: &role,
		PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole",` +
			`"Principal":{"AWS":"arn:aws:iam::` + addedAccount + `:root"}}]}`)}))
}

func TestTheOutlineOfABroadEditSaysWhatChangesAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	managed := []string{
		"update pool base:  [Workers: 2 -> 3 Labels (new): none -> x Labels (old): x -> none]", "create pool comes: 1 × m5.2xlarge",
		"Workers: 2 -> 1 to 4 (autoscaling)", "delete pool goes: 1 × m5.xlarge",
		"Users: goes, stays -> comes, stays", "Password of stays: (old value) -> (new value)", "Client id: a -> b",
		"create user comes: in provider local and group cluster-admins", "delete user goes: from provider local and group dedicated-admins",
		"delete provider goes: LDAP at ldap://ldap.example.org", "create provider comes: OpenID at https://sso.example.org",
		"HTTP proxy (password): (old value) -> (new value)", "A change of the proxy re", "Gets a new address",
		"makes comes an administrator",
		"create ingress comes: private, *.comes.example.org", "delete ingress goes: public, *.goes.example.org",
	}
	want := map[string][]string{
		"rosa-hcp": managed, "rosa-classic": managed, "osd": managed,
		"aro":                  {"Tags (team): a -> b", "delete DNS record: *.goes.example.org", "Namespace selector: zone=old -> none"},
		"aro-network":          {"Machine CIDR: 10.0.0.0/16 -> 10.0.0.0/15", "delete route table: first"},
		"rosa-hcp-upgrade":     {"OpenShift version: 4.19.18 -> 4.20.10", "Upgrades the control plane", "replaces its nodes"},
		"rosa-classic-upgrade": {"OpenShift version: 4.19.18 -> 4.20.10", "restarts every node"},
		"rosa-hcp-settings":    {"API: Public -> Private", "Permissions boundary: none -> " + administratorAccess},
		"rosa-hcp-expiry":      {"Expires: none -> 2030-01-04 00:00 UTC"},
		"role-config":          {"Tags (old): x -> none"},
	}
	for _, c := range saveUserFiles(t).changes() {
		simulated(t, c.name, func(t *testing.T) {
			w := newWorld(t)
			w.outlined(w.Plan(c.before))
			w.applyNew(c.before)
			p := w.Plan(c.after)
			w.Mentions(w.outlined(p), want[c.name]...)
			fresh := c.after
			fresh.Name = "new"
			all := fmt.Sprint(outline.Of(p), outline.Of(w.Plan(fresh)))
			for _, secret := range []string{":first@", ":second@", "The-first-secret-1", "The-second-secret-2"} {
				if strings.Contains(all, secret) {
					t.Errorf("%s is in %s", secret, all)
				}
			}
		})
	}
}
