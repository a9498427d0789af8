package main

import "testing"

func TestTheLogMasksWhatIdentifiesTheUser(t *testing.T) {
	l := requestLog{home: "/home/someone", masks: map[string]string{}}
	for _, c := range [][2]string{
		{"arn:aws:sts::111122223333:assumed-role/Admin/a@example.org is not authorized",
			"arn:aws:sts::[account-2]:assumed-role/[principal-1] is not authorized"},
		{"accounts 111122223333 and 444455556666", "accounts [account-2] and [account-3]"},
		{"GET /subscriptions/0A000000-0000-4000-8000-000000000001/x", "GET /subscriptions/[uuid-4]/x"},
		{"as a.b@example.org in 0a000000-0000-4000-8000-000000000001", "as [email-5] in [uuid-4]"},
		{"GET /api/accounts_mgmt/v1/organizations/1aB2/labels", "GET /api/accounts_mgmt/v1/organizations/[organization-6]/labels"},
		{"open /home/someone/.ocm.json", "open ~/.ocm.json"},
		{"subnet-0a000000000000001 took=12ms", "subnet-0a000000000000001 took=12ms"},
	} {
		if got := l.masked(c[0]); got != c[1] {
			t.Errorf("got  %s\nwant %s", got, c[1])
		}
	}
}
