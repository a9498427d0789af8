package spec

import (
	"strings"
	"testing"
)

func TestDefaultProfileOnClassicAndOSDCanOnlyExcludeRoutes(t *testing.T) {
	const onlyExcludes = "can only exclude routes"
	for selector, refusal := range map[string]string{
		"type notin (internal)":  "",
		"type!=internal, a != b": "",
		"type=public": "write `routeSelector: zone notin (lan)`; to keep what a cluster with this value serves today, " +
			"write `routeSelector: type notin (public)`",
		"b=2, a==1":         "write `routeSelector: a notin (1),b notin (2)`",
		"type notin (a, b)": onlyExcludes,
		"type!=a, type!=b":  onlyExcludes,
		"type!=a, zone=b":   onlyExcludes,
		"!internal":         onlyExcludes,
		"internal":          onlyExcludes,
	} {
		for _, product := range []string{"rosa-classic", "osd"} {
			_, err := Load("f", strings.NewReader("apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\nregion: us-east-2\nproduct: "+product+
				"\ningress:\n- name: default\n  routeSelector: "+selector+
				"\n- {name: b, visibility: Private, domain: b.example.org, routeSelector: zone=lan}"), "")
			if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
				t.Errorf("%s on %s: got %v, want %q", selector, product, err, refusal)
			}
		}
	}
}

func TestWarningsTreatAStoredInclusionAsAnExclusion(t *testing.T) {
	s := Spec{Product: ROSAClassic, Ingress: []Ingress{{Name: DefaultIngress, RouteSelector: "type=public"},
		{Name: "b", Visibility: Private, RouteSelector: "type=internal"}}}
	if got := Warnings(s); len(got) != 1 || !strings.Contains(got.Error(), "would also serve routes of the private profile b") {
		t.Errorf("got %v", got)
	}
}
