package questions_test

import "testing"

func TestTheServicesDefaultVersionIsProposed(t *testing.T) {
	iv := interview(t, nil, func(c *awsCatalog) { c.VersionList[1].Default = true })
	if got := iv.Value("version"); got != "4.19.9" {
		t.Errorf("the version is %q, want 4.19.9", got)
	}
}

func TestTheVersionsFollowTheChannel(t *testing.T) {
	s := interview(t, answers{"channel": "eus"}, nil).Spec()
	if s.Channel != "eus" || s.Version != "4.18.28" {
		t.Errorf("got %q in the channel %q, want 4.18.28 in eus", s.Version, s.Channel)
	}
}
