package questions_test

import "testing"

func TestTheServicesDefaultVersionIsProposed(t *testing.T) {
	iv := interview(t, nil, func(c *awsCatalog) { c.VersionList[1].Default = true })
	if got := iv.Value("version"); got != "4.19.9" {
		t.Errorf("the version is %q, want 4.19.9", got)
	}
}
