package sandbox

// LinkBillingAccount lets the commercial organization bill ROSA to an additional AWS account.
func (s *Sandbox) LinkBillingAccount(id string) error {
	return s.control(func(w *world) error {
		w.OCM.OtherBillingAccounts = append(w.OCM.OtherBillingAccounts, id)
		return nil
	})
}
