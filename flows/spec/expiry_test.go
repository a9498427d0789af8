package spec_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func loadExpiring(value, rest string) (*spec.File, error) {
	return spec.Load("lab.yaml", strings.NewReader("apiVersion: shiftwiz/v1\nkind: Cluster\nname: lab\nproduct: aro\nregion: eastus\n"+
		"expiresAfter: "+value+"\n"+rest), "")
}

func TestExpiresAfterIsADuration(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"72h": 72 * time.Hour, "3d": 72 * time.Hour, "1d12h": 36 * time.Hour, "1.5d": 36 * time.Hour, "' 90m '": 90 * time.Minute,
		"1h0m30s": time.Hour + 30*time.Second, "3650d": 3650 * 24 * time.Hour,
	} {
		if file, err := loadExpiring(value, ""); err != nil || file.Spec.Lifetime() != want || file.Spec.StateFormat() != 2 {
			t.Errorf("%s: got %+v, %v; want %s in format 2", value, file, err, want)
		}
	}
	for why, values := range map[string][]string{
		"is not a duration":      {"72", "0", "-1h", "3 days", "3D", "1w", "500ms", "h", "never", "2027-01-01", "1e3h"},
		"would expire at once":   {"0h", "0d0s", "0.1s"},
		"is more than ten years": {"3651d", "9999999999999999999h", strings.Repeat("9", 400) + "d"},
	} {
		for _, value := range values {
			if _, err := loadExpiring(value, ""); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("%s: got %v, want %q", value, err, why)
			}
		}
	}
}

func TestAnExpiryNeedsRoomAmongAzuresTags(t *testing.T) {
	tags := "tags:\n"
	for i := range 47 {
		tags += fmt.Sprintf("  key%d: value\n", i)
	}
	if _, err := loadExpiring("72h", tags); err == nil || !strings.Contains(err.Error(), "keep at most 46") {
		t.Errorf("got %v", err)
	}
}
