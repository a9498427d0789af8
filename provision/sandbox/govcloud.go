package sandbox

import (
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/ocm"
)

const (
	ocmGovHost = "ocm-gov.sandbox.invalid"
	ssoGovHost = "sso-gov.sandbox.invalid"
)

// The URLs of OCM in GovCloud, which only a Connection's Transport can reach, and the account from which it assumes roles.
// AWS GovCloud is at AWSEndpoint, in the us-gov regions.
const (
	OCMGovURL      = "http://" + ocmGovHost
	OCMGovTokenURL = "http://" + ssoGovHost + ocm.GovTokenPath
	GovJumpAccount = ocm.GovJumpAccount
)

// partition is an AWS account and the OCM organization that works in it.
type partition struct {
	AWS aws.Account
	OCM ocm.Organization
}

func newGovCloud(now time.Time, bare bool) *partition {
	p := &partition{aws.NewGovAccount(), ocm.Organization{Gov: true}}
	if !bare {
		p.prepare(now)
	}
	return p
}

func (p *partition) prepare(now time.Time) {
	p.AWS.Prepare(now)
	p.OCM.Prepare(now, &p.AWS)
}

func (w *world) partitions() []*partition { return []*partition{&w.partition, w.Gov} }

func (w *world) in(gov bool) *partition {
	if gov {
		return w.Gov
	}
	return &w.partition
}
