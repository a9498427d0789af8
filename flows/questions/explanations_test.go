package questions

import (
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func TestEveryQuestionIsExplained(t *testing.T) {
	all := append(pages(), profilePage(1))
	for _, rest := range []string{"product: rosa-classic, region: us-east-2, network: {subnets: [subnet-0a000000000000001], zones: [us-east-2a]}", "product: aro, region: eastus"} {
		file, err := spec.Load("c", strings.NewReader("{apiVersion: shiftwiz/v1, kind: Cluster, name: c, "+rest+"}"), "")
		if err != nil {
			t.Fatal(err)
		}
		iv := Edit(Stored{Typed: file.Spec, Resolved: file.Spec.WithDefaults()})
		for _, q := range iv.Questions() {
			if q.Kind == EntryList {
				page, _ := iv.AddEntry(q)
				all = append(all, page)
			}
		}
		all = append(all, iv.Pages()...)
	}
	for _, page := range all {
		for _, q := range page.Questions {
			if q.Explanation() == "" {
				t.Errorf("%s has no explanation", q.Key)
			}
		}
	}
	for key, want := range map[Key]string{"aro.name": "names the cluster", "ingress[3].name": "IngressController", "identityProviders#2.ldap.attributes.name": "LDAP entry"} {
		if got := (&Question{Key: key}).Explanation(); !strings.Contains(got, want) {
			t.Errorf("%s: %s", key, got)
		}
	}
}
