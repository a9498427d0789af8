package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
)

const (
	subscription    Key = "azure.subscription"
	groupSource     Key = "groupSource"
	newGroup        Key = "azure.resourceGroup"
	azureDomain     Key = azurePrefix + "domain"
	controlSize     Key = "azure.controlPlaneMachineType"
	principalSource Key = "principalSource"
	principalID     Key = "azure.servicePrincipal.clientID"

	// pastedJSON is all that is kept of a pull secret that was pasted instead of its path.
	pastedJSON = "{"
)

func azureOverrides() overrides {
	return overrides{
		"azure.subscription": func(q *Question) {
			q.required, q.options = online, func(iv *Interview) []Option {
				return slice.Map(iv.Lists.reply(q.List).Choices, func(c catalog.Choice) Option {
					return Option{Value: c.Value, Label: cmp.Or(c.Note, c.Value), Note: c.Value}
				})
			}
		},
		"azure.resourceGroup":             askForGroup,
		"azure.controlPlaneMachineType":   func(q *Question) { q.options = sizeOptions(true) },
		"azure.servicePrincipal.clientID": askForPrincipal,
		"azure.servicePrincipal.clientSecret": func(q *Question) {
			if q.when, q.usuallyTyped = is(principalSource, isExisting), !q.exists; q.exists {
				q.when = given(principalID)
			}
		},
		"azure.pullSecret": askForPullSecret,
	}
}

func askForGroup(q *Question) {
	q.before = []*Question{{
		Key: groupSource, Kind: One, Label: "Resource group", summary: "%s group",
		options: fixed(
			Option{Value: isNew, Label: "New", Summary: "new", Note: "Deleted with the cluster, if it contains nothing else"},
			Option{Value: isExisting, Label: "Existing", Summary: "existing", Note: "One of the subscription's groups; never deleted"}),
	}}
	q.when, q.suggest = is(groupSource, isNew), func(iv *Interview) string {
		return spec.Spec{Product: iv.Product(), Name: iv.Value(Name)}.WithDefaults().Azure.ResourceGroup
	}
	q.after = []*Question{{
		Key: "existingGroup", path: q.path, Kind: One, Label: q.Label, List: spec.ListResourceGroups, set: q.set,
		options: listed(spec.ListResourceGroups), when: is(groupSource, isExisting), required: always(true),
	}}
}

func groupNotes(notes *noteList, iv *Interview) {
	name := iv.Value(newGroup)
	if slices.ContainsFunc(listed(spec.ListResourceGroups)(iv), func(o Option) bool { return strings.EqualFold(o.Value, name) }) {
		notes.warn(name + " already exists, so shiftwiz will use it.")
	}
	switch s := iv.Spec(); {
	case iv.Find(azureDomain).Problem() != nil:
	case s.CustomDomain():
		const text = "Your own domain needs the DNS records api.%[1]s and *.apps.%[1]s. Choose an Azure zone for them on the Ingress page."
		notes.add(fmt.Sprintf(text, s.Domain))
	case s.Domain == "":
		notes.add("With no domain, a label is chosen for you and ARO manages its DNS.")
	default:
		notes.add("ARO manages the DNS of this domain.")
	}
}

func coreNotes(notes *noteList, iv *Interview) {
	// Three control plane nodes, and a bootstrap node of the same size.
	const controlNodes, pool = 4, azurePrefix + firstPool
	control, worker := spec.FindAzureSize(iv.Value(controlSize)).Cores, spec.FindAzureSize(iv.Value(pool+".machineType")).Cores
	workers, err := strconv.ParseUint(iv.Value(pool+".replicas"), 10, 8)
	if err != nil || control == 0 || worker == 0 {
		return
	}
	total := controlNodes*control + int(workers)*worker
	notes.add(fmt.Sprintf("The install needs a quota of %d vCPU, including %d for its bootstrap node.", total, control))
}

func askForPrincipal(q *Question) {
	// An id and its secret are easily swapped.
	q.forDraft = func(value string) string {
		if strings.Trim(value, "0123456789abcdefABCDEF- ") != "" {
			return ""
		}
		return value
	}
	if q.exists {
		q.hint = "The application id of your own service principal, a GUID."
		// The typed spec may omit the section, and then one changed key must not replace the other.
		q.complete = func(s *spec.Spec) {
			if own, was := &s.Azure.ServicePrincipal, q.iv.run.current.Azure.ServicePrincipal; *own != (spec.ServicePrincipal{}) {
				own.ClientID, own.ClientSecret = cmp.Or(own.ClientID, was.ClientID), cmp.Or(own.ClientSecret, was.ClientSecret)
			}
		}
		return
	}
	q.when, q.before = is(principalSource, isExisting), []*Question{{
		Key: principalSource, Kind: One, Label: "Service principal", otherPaths: []string{"azure.servicePrincipal"},
		hint: "The identity that the cluster uses in Azure.",
		detail: "To create a service principal, you need permission to register applications. " +
			"Your own service principal can serve only one cluster in a region.",
		options: fixed(
			Option{Value: isNew, Label: "Create one", Summary: "new service principal", Note: "Deleted with the cluster"},
			Option{Value: isExisting, Label: "Use my own", Summary: "own service principal", Note: "You enter its client id and secret"}),
	}}
}

func askForPullSecret(q *Question) {
	secret := func(value string) spec.Secret {
		if from := spec.ParseSecret(strings.TrimSpace(value)); from.File == "" {
			return from
		}
		return spec.Secret{File: absolutePath(value)}
	}
	q.Kind, q.sanitize = Text, func(value string) string {
		if strings.Contains(value, pastedJSON) || strings.Contains(value, `":`) {
			return pastedJSON
		}
		return value
	}
	q.forDraft = func(value string) string {
		if from := secret(value); value == pastedJSON || from.InVault() && !isReference(from) {
			return ""
		}
		return secret(value).String()
	}
	q.set = func(s *spec.Spec, value string) *spec.Problem {
		if value == pastedJSON {
			return problem("that is the secret itself, so it was discarded", "save it in a file, and enter the file's path")
		}
		q.in(s).SetSecret(secret(value))
		return nil
	}
}

func changeWithOCNotes(notes *noteList, iv *Interview) {
	notes.add(iv.Product().Title() + "'s API cannot change the workers, the version or the pull secret. Change those with oc.")
}
