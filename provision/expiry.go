package provision

import (
	"maps"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// The tags, or OCM properties, that record a run's expiry. Their values are in RFC 3339.
const (
	ExpiresKey = "shiftwiz-expires"
	CreatedKey = "shiftwiz-created"
)

// WithExpiry returns the tags together with those of the expiry. Without an expiry, it returns the same map.
func WithExpiry(tags map[string]string, e state.Expiry) map[string]string {
	if e.At.IsZero() {
		return tags
	}
	all := map[string]string{ExpiresKey: e.At.Format(time.RFC3339), CreatedKey: e.Created.Format(time.RFC3339)}
	maps.Copy(all, tags)
	return all
}

// ExpiryOf reads the expiry from a resource's tags. It is zero unless both tags are valid.
func ExpiryOf(tags map[string]string) state.Expiry {
	at, badAt := time.Parse(time.RFC3339, tags[ExpiresKey])
	created, badCreated := time.Parse(time.RFC3339, tags[CreatedKey])
	if badAt != nil || badCreated != nil {
		return state.Expiry{}
	}
	return state.Expiry{Created: created.UTC(), At: at.UTC()}
}
