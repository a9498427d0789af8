package export

// OmitExpiry reports expiresAfter, which no other tool acts on.
func (n *Notes) OmitExpiry(s Subject) {
	if s.Spec.ExpiresAfter != "" {
		n.Omit("expiresAfter", "only `shiftwiz destroy --expired` acts on an expiry, and it never deletes what another tool manages.")
	}
}
