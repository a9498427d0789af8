package spec

import (
	"strings"
	"testing"
)

func TestOnlySimilarKeysAreSuggested(t *testing.T) {
	for key, want := range map[string]string{"logForwarding": "", "x": "", "autoscaler": "", "nam": "name", "Region": "region",
		"pool": "pools", "deletionProtection": "deleteProtection", "openshiftVersion": "version", "ingresses": "ingress"} {
		_, err := Load("f", strings.NewReader(head+key+": a\n"), "")
		_, suggested, _ := strings.Cut(strings.TrimSuffix(err.Error(), `"?`), `did you mean "`)
		if suggested != want {
			t.Errorf("%s: got %v, want the suggestion %q", key, err, want)
		}
	}
}
