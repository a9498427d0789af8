package rosa

import (
	"context"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// keysCheck sees that the KMS keys are there, and notes those whose tags and policy the run can check.
func (f *preflight) keysCheck(ctx context.Context) func() flows.Check {
	keys := []struct{ path, arn string }{{"aws.kmsKeyARN", f.spec.AWS.KMSKeyARN}, {"aws.etcdKMSKeyARN", f.spec.AWS.EtcdKMSKeyARN}}
	faults := make([]func() (string, error), len(keys))
	rosa := f.spec.Product != spec.OSD
	for i, key := range keys {
		if key.arn == "" || f.established {
			continue
		}
		faults[i] = provision.Later(ctx, func(ctx context.Context) (string, error) {
			fault, err := f.aws.KeyFault(ctx, key.arn)
			if fault == "" && err == nil && rosa {
				_, err = f.aws.KeyLacks(ctx, aws.KeyAccessIn{ARN: key.arn})
			}
			return fault, err
		})
	}
	return func() flows.Check {
		var check flows.Check
		for i, key := range keys {
			if faults[i] == nil {
				continue
			}
			check.Name = "KMS keys"
			switch fault, err := faults[i](); {
			case provision.Is(err, provision.Permanent):
				// A key's policy often lets only its keepers read it, and nobody can from another account.
				check.Warn(fmt.Sprintf("could not check %s, and the install fails if the cluster may not use it: %v", key.path, err))
			case check.Fail("read "+key.path, err):
			case fault != "":
				check.Problems.Add(key.path, "the key "+fault, "give an enabled, symmetric key of "+f.spec.Region)
			case rosa && !slices.Contains(f.keys, key.arn):
				f.keys = append(f.keys, key.arn)
			}
		}
		return check
	}
}
