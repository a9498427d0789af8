package aws

import (
	"context"

	"github.com/shiftwiz/shiftwiz/provision"
)

// ExistingSubnet records in the journal that the run stands on a subnet, so that the
// run that made it keeps it. Preflight has read the subnet already.
type ExistingSubnet struct{}

// Name implements provision.Kind.
func (ExistingSubnet) Name() string { return "aws.existing-subnet" }

// Observe implements provision.Kind.
func (ExistingSubnet) Observe(_ context.Context, _ ec2Op, subnet ID) (ec2Seen, error) {
	return ec2Seen{Status: provision.Ready, Owner: provision.Other, Out: subnet, CloudID: subnet.ID}, nil
}
