package ocm

import (
	"context"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// keyReport is what preflight has read of a KMS key.
type keyReport struct {
	fault       aws.KeyFault
	permissions aws.KeyPermissions
}

// keysCheck sees that the KMS keys are there and tagged, and notes those whose policy the run can check.
func (f *preflight) keysCheck(ctx context.Context) func() flows.Check {
	keys := []struct{ path, arn string }{{"aws.kmsKeyARN", f.spec.AWS.KMSKeyARN}, {"aws.etcdKMSKeyARN", f.spec.AWS.EtcdKMSKeyARN}}
	reports := make([]func() (keyReport, error), len(keys))
	rosa := f.spec.Offering().STS
	for i, key := range keys {
		if key.arn == "" || f.established {
			continue
		}
		reports[i] = provision.Later(ctx, func(ctx context.Context) (report keyReport, err error) {
			if report.fault, err = f.aws.KeyFault(ctx, key.arn); report.fault.Reason == "" && err == nil && rosa {
				report.permissions, err = f.aws.KeyPermissions(ctx, key.arn)
			}
			return report, err
		})
	}
	return func() flows.Check {
		var check flows.Check
		for i, key := range keys {
			if reports[i] == nil {
				continue
			}
			check.Name = "KMS keys"
			switch report, err := reports[i](); {
			case provision.Is(err, provision.Permanent):
				// A key's policy often lets only its keepers read it, and nobody can from another account.
				check.Warn(fmt.Sprintf("could not check %s, and the install fails if the cluster may not use it: %v", key.path, err))
			case check.Fail("read "+key.path, err):
			case report.fault.Reason != "":
				check.Problems.Add(key.path, "the key "+report.fault.Reason, report.fault.Fix)
			case !rosa:
			case !report.permissions.Tagged:
				check.Problems.Add(key.path, "the key lacks the tag red-hat=true", "run: "+f.aws.TagKeyCommand(key.arn))
			case !slices.ContainsFunc(f.keys, func(known aws.KeyPermissions) bool { return known.ARN == key.arn }):
				f.keys = append(f.keys, report.permissions)
			}
		}
		return check
	}
}
