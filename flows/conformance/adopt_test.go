//go:build conformance

package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// withEmptyState returns a product that uses the same services and an empty state directory.
func (p product) withEmptyState() product {
	other := newProduct(p.t, spec.CloudAWS, nil)
	other.runner.Products = p.runner.Products
	other.runner.Adopt = p.runner.Adopt
	return other
}

func (p product) recordAdoption(adoption *flows.Adoption, err error) product {
	p.t.Helper()
	must(p.t, err)
	_, err = p.runner.Record(adoption)
	must(p.t, err)
	return p
}

// recovered returns a product with a new state directory, in which the run was recovered from its tags.
func (p product) recovered(yaml string) product {
	p.t.Helper()
	file, err := spec.Load("spec", strings.NewReader(yaml), "")
	must(p.t, err)
	p = p.withEmptyState()
	return p.recordAdoption(p.runner.PreviewRecover(p.t.Context(), file.Spec, ""))
}

// imported returns a product with a new state directory, into which the named cluster was imported.
func (p product) imported(name string) product {
	p.t.Helper()
	_, s, err := flows.StoredSpecs(p.journal(name))
	must(p.t, err)
	p = p.withEmptyState()
	cluster := spec.Spec{Product: s.Product, Name: name, Region: s.Region, Azure: spec.Azure{Cloud: s.Azure.Cloud}}
	return p.recordAdoption(p.runner.PreviewImport(p.t.Context(), cluster))
}

// playUpgrades upgrades each type of cluster by two minor versions, the second of which has a gate, and then makes the API private.
func playUpgrades(_ *testing.T, shiftwiz product, _ *sandbox.Sandbox) {
	const cluster = "{apiVersion: shiftwiz/v1, kind: Cluster, name: c, region: us-east-2, product: %s, version: %q}"
	for _, product := range []string{"rosa-hcp", "osd"} {
		shiftwiz.runner.Agree = nil
		shiftwiz.apply(fmt.Sprintf(cluster, product, "4.18"))
		shiftwiz.apply(fmt.Sprintf(cluster, product, "4.19"))
		for _, gate := range shiftwiz.plan(fmt.Sprintf(cluster, product, "4.20")).Gates {
			shiftwiz.runner.Agree = append(shiftwiz.runner.Agree, gate.ID)
		}
		shiftwiz.apply(fmt.Sprintf(cluster, product, "4.20"))
		shiftwiz.apply(strings.TrimSuffix(fmt.Sprintf(cluster, product, "4.20"), "}") + ", api: {visibility: Private}}")
		shiftwiz.destroy("c")
	}
}

func playAdoption(t *testing.T, shiftwiz product, _ *sandbox.Sandbox) {
	for _, file := range []string{"rosa-hcp", "osd"} {
		name := shiftwiz.apply(example(t, file)).Name
		shiftwiz.imported(name)
		shiftwiz.recovered(example(t, file)).destroy(name)
	}
}

func TestTagsAreUpdatedAndALostRunIsRecoveredByItsTags(t *testing.T) {
	t.Parallel()
	ocm, aws := newFakeOCM(t), startMoto(t, recordedRegion)
	before, shiftwiz := ocm.with(aws), newROSA(t, aws.proxied(), serve(t, ocm))
	roles := fmt.Sprintf(roleConfig, "rosa-classic", recordedRegion, recordedVersion, "Unmanaged")
	shiftwiz.apply(roles + "tags: {team: first-team, old-key: x}")
	tagged := strings.Count(string(encoded(t, ocm.with(aws))), "first-team")
	roles += "tags: {team: second-team}"
	shiftwiz.apply(roles)
	now := string(encoded(t, ocm.with(aws)))
	hasOldTags := strings.Contains(now, "first-team") || strings.Contains(now, "old-key")
	if tagged < 20 || strings.Count(now, "second-team") != tagged || hasOldTags {
		t.Errorf("%d resources had the first tag, and now there is %s", tagged, now)
	}
	t.Logf("%d resources retagged", tagged)

	shiftwiz = shiftwiz.recovered(roles)
	same(t, "the plan after the recovery", len(shiftwiz.plan(roles).Changes), 0)
	same(t, "the phase", shiftwiz.journal("demo").End.Phase, state.PhaseReady)
	shiftwiz.destroy("demo")
	same(t, "after the destroy", ocm.with(aws), before)
}
