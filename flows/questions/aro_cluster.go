package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	subscription Key = "azure.subscription"
	aroRegion    Key = ofARO + "region"
	aroDomain    Key = ofARO + "domain"
	groupSource  Key = "groupSource"
	newGroup     Key = "azure.resourceGroup"

	isNew      = "new"
	isExisting = "existing"
	// chosenByARO is the answer that leaves the version out of the spec.
	chosenByARO = "default"
)

func aroClusterPage() *Page {
	return &Page{ID: "cluster", Name: "Cluster", Title: "Name, subscription and region", products: onAzure, Questions: []*Question{
		nameQuestion("Letters, digits, hyphens, underscores, dots and parentheses."),
		{
			Key: subscription, Kind: One, Label: "Subscription", brief: "subscription %s", List: subscriptions, typeable: true,
			unlisted: unlisted{help: "Its id. Left empty, that of whoever applies the export.", optional: true},
			options: func(iv *Interview) []Option {
				return each(iv.reply(subscriptions).Choices, func(c catalog.Choice) Option {
					return Option{Value: c.Value, Label: cmp.Or(c.Note, c.Value), Note: c.Value}
				})
			},
			set: text(func(s *spec.Spec) *string { return &s.Azure.Subscription }),
		},
		{
			Key: aroRegion, Kind: One, Label: "Region", List: regions, typeable: true, unlisted: unlisted{help: "Its code, such as westeurope"},
			fallback: func(iv *Interview) string {
				if iv.Value(cloud) == string(spec.AzureUSGovernment) {
					return "usgovvirginia"
				}
				return "eastus"
			},
			set: text(func(s *spec.Spec) *string { return &s.Region }),
		},
		{
			Key: ofARO + "version", Kind: One, Label: "OpenShift version", brief: "OpenShift %s", List: versions, typeable: true, optional: true,
			unlisted: unlisted{help: "X.Y.Z or X.Y; left empty, ARO's default."}, options: aroVersions,
			set: func(s *spec.Spec, value string) *spec.Problem {
				if value != chosenByARO {
					s.Version = value
				}
				return nil
			},
		},
		tagsQuestion("Azure", nil),
		fipsQuestion("fips", nil),
	}}
}

func aroVersions(iv *Interview) []Option {
	offered := each(iv.reply(versions).Choices, choiceOption)
	if len(offered) == 0 {
		return nil
	}
	return slices.Insert(offered, 0, Option{Value: chosenByARO, Label: "ARO's default", brief: "default", Note: "Often older than the newest"})
}

func groupPage() *Page {
	setGroup := text(func(s *spec.Spec) *string { return &s.Azure.ResourceGroup })
	return &Page{ID: "group", Name: "Group", Title: "Resource group and domain", products: onAzure, notes: groupNotes, Questions: []*Question{
		{
			Key: groupSource, Kind: One, Label: "Resource group", brief: "%s group",
			options: fixed(
				Option{Value: isNew, Label: "New", brief: "new", Note: "Removed with the cluster, if nothing else is in it"},
				Option{Value: isExisting, Label: "Existing", brief: "existing", Note: "One of the subscription's; it is never removed"},
			),
		},
		{
			Key: newGroup, Label: "Group name", when: is(groupSource, isNew), set: setGroup,
			fallback: func(iv *Interview) string {
				return spec.Spec{Product: spec.ARO, Name: iv.Value(Name)}.WithDefaults().Azure.ResourceGroup
			},
		},
		{
			Key: "existingGroup", Kind: One, Label: "Group name", List: resourceGroups, typeable: true,
			when: is(groupSource, isExisting), paths: []string{string(newGroup)}, set: setGroup,
		},
		{
			Key: aroDomain, Label: "Domain", brief: "domain %s",
			Help: "A label such as payments, or your own such as aro.example.org",
			set:  text(func(s *spec.Spec) *string { return &s.Domain }),
		},
		{
			Key: "azure.managedResourceGroup", Label: "Managed group", brief: "managed group %s", Advanced: true,
			Help: "ARO makes it for the machines. Left empty, it is named for you.",
			set:  text(func(s *spec.Spec) *string { return &s.Azure.ManagedResourceGroup }),
		},
	}}
}

func groupNotes(iv *Interview) []Note {
	var notes []Note
	name := iv.Value(newGroup)
	if slices.ContainsFunc(iv.reply(resourceGroups).Choices, func(c catalog.Choice) bool { return strings.EqualFold(c.Value, name) }) {
		notes = append(notes, Note{Text: name + " exists already, so it will be used and not made.", Warning: true})
	}
	_, domain := iv.Find(aroDomain)
	switch s := iv.Spec(); {
	case iv.Problem(domain) != nil:
	case s.CustomDomain():
		notes = append(notes, Note{Text: fmt.Sprintf(
			"Your own domain needs the DNS records api.%[1]s and *.apps.%[1]s. The Ingress page can put them in an Azure zone.", s.Domain)})
	case s.Domain == "":
		notes = append(notes, Note{Text: "With no domain, a label is chosen for you and ARO keeps its DNS."})
	default:
		notes = append(notes, Note{Text: "ARO keeps the DNS of this domain."})
	}
	return notes
}
