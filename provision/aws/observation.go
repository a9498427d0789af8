package aws

import (
	"github.com/shiftwiz/shiftwiz/provision"
)

// ARN is the output of a kind that has nothing else to tell.
type ARN struct {
	ARN string `json:"arn"`
}

func seenARN(arn string, owner provision.Owner) provision.Observation[ARN] {
	return provision.Observation[ARN]{Status: provision.Ready, Owner: owner, Out: ARN{arn}, CloudID: arn}
}

type (
	bareOp   = provision.Op[provision.None]
	bareSeen = provision.Observation[provision.None]
)

// there is the observation of a setting that is in place, or not.
func there(is bool, err error) (bareSeen, error) {
	if is && err == nil {
		return bareSeen{Status: provision.Ready}, nil
	}
	return bareSeen{Status: provision.Absent}, err
}
