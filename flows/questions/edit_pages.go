package questions

import (
	"slices"
	"strconv"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (e *edit) pages(iv *Interview) []*Page {
	switch {
	case e.now.Kind == spec.KindRoleConfig:
		return []*Page{{
			ID: "tags", Name: "Tags", Title: "Tags of the roles and OIDC", fixed: e.fixedAt("name", "region", "version", "roles"),
			Questions: append([]*Question{e.tagsQuestion("AWS")}, e.boundaryQuestions()...),
		}}
	case e.now.Offering().OnAzure():
		return []*Page{e.aroPage(), e.ingressPage(iv)}
	}
	pages := []*Page{e.clusterPage(), e.poolsPage(iv), e.ingressPage(iv), e.accessPage(iv)}
	if e.now.OwnAccount() {
		pages = append(pages, e.proxyPage())
	}
	return pages
}

func notes(texts ...string) func(*Interview) []Note {
	return func(*Interview) []Note { return each(texts, func(text string) Note { return Note{Text: text} }) }
}

func (e *edit) tagsQuestion(provider string) *Question {
	q := &Question{Key: "tags", Label: "Tags", Help: "For the " + provider + " resources, such as team=payments, env=prod"}
	return pairsQuestion(q, e.now.Tags, func(s *spec.Spec) *map[string]string { return &s.Tags })
}

func (e *edit) aroPage() *Page {
	return &Page{
		ID: "cluster", Name: "Cluster", Title: "Tags", Questions: []*Question{e.tagsQuestion("Azure")},
		fixed: e.fixedAt("name", "region", "version", "pools", "domain", "api", "fips", "azure", "network"),
		notes: notes("ARO's API cannot change the workers, the version, the pull secret or the default ingress's visibility. Use oc for the first three.",
			"The service principal, DNS zone, route table and vnet range change through the spec's file."),
	}
}

func (e *edit) clusterPage() *Page {
	protected := spec.On(e.now.DeleteProtection)
	return &Page{
		ID: "cluster", Name: "Cluster", Title: "Version and settings", notes: e.upgradeNotes,
		fixed: e.fixedAt("name", "region", "domain", "api", "fips", "tags", "aws", "roles"),
		Questions: append([]*Question{
			keeping(e.Resolved.Version, &Question{
				Key: version, Kind: One, Label: "OpenShift version", List: versions, optional: true, options: e.versions,
				Help: "A newer one is an upgrade.",
				set:  text(func(s *spec.Spec) *string { return &s.Version }),
			}),
			keeping(strconv.FormatBool(protected), deleteProtectionQuestion(protected)),
		}, e.settingsQuestions()...),
	}
}

// versions begin with the run's own, which need not be on offer any more, and rise from there.
func (e *edit) versions(iv *Interview) []Option {
	own := shown(e.Resolved.Version)
	options := []Option{{Value: own, Label: own, Note: "as it is"}}
	current, unknown := semver.NewVersion(own)
	var older []Option
	for _, choice := range slices.Backward(iv.reply(versions).Choices) {
		switch v, err := semver.NewVersion(choice.Value); {
		case err != nil || choice.Value == own:
		case unknown != nil || v.GreaterThan(current):
			options = append(options, choiceOption(choice))
		case e.Unfinished:
			// The cluster may not have reached the spec's version, and this is the way to call that upgrade off.
			older = slices.Insert(older, 0, Option{Value: choice.Value, Label: choice.Value, Note: "only if the cluster is not past it"})
		}
	}
	return append(options, older...)
}

func (e *edit) upgradeNotes(iv *Interview) []Note {
	if _, q := iv.Find(version); iv.differs(q) {
		return []Note{{Text: "An upgrade cannot be undone. The review tells whether the service allows this one.", Warning: true}}
	}
	return nil
}
