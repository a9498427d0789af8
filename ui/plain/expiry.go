package plain

import (
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
)

func expires(s flows.Status) bool { return s.Exists() && !s.ExpiresAt.IsZero() }

// ExpiryRow says when a run expires. The value is empty if the run has no expiry, or no longer exists.
func ExpiryRow(s flows.Status, now time.Time) (label, value string) {
	switch {
	case !expires(s):
		return "", ""
	case now.Before(s.ExpiresAt):
		return "Expires", flows.DescribeExpiry(s.ExpiresAt, now)
	default:
		return "Expired", flows.DescribeExpiry(s.ExpiresAt, now)
	}
}

// expiryColumn returns the heading and the cells of a list's last column. They are empty unless some run expires.
func expiryColumn(all []flows.Status, now time.Time) (heading string, cell func(flows.Status) string) {
	if !slices.ContainsFunc(all, expires) {
		return "", func(flows.Status) string { return "" }
	}
	return "\tEXPIRES", func(s flows.Status) string {
		switch {
		case !expires(s):
			return "\t-"
		case now.Before(s.ExpiresAt):
			return "\t" + flows.TimeLeft(s.ExpiresAt, now)
		default:
			return "\texpired " + flows.TimeLeft(s.ExpiresAt, now)
		}
	}
}
