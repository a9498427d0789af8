package provision

import "strings"

// UpgradeGate is a notice that the user must agree to before a service makes an upgrade.
type UpgradeGate struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	URL         string `json:"url,omitzero"`
}

func (g UpgradeGate) String() string {
	return strings.TrimSpace("gate " + g.ID + ": " + g.Description + " " + g.URL)
}
