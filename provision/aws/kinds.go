package aws

import (
	"cmp"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Kinds lists this package's kinds for a provision.Registry. Never remove a kind, because journals refer to kinds by name.
// The parameters are the kinds that need more than a client.
func Kinds(c *Client, provider Provider, vpc VPC, accessKey AccessKey) []provision.Driver {
	return []provision.Driver{
		provision.Drive(Role{Client: c}),
		provision.Drive(Attachment{Client: c}),
		provision.Drive(Policy{Client: c}),
		provision.Drive(Permissions{Client: c}),
		provision.Drive(ServiceRole{Client: c}),
		provision.Drive(KeyAccess{Client: c}),
		provision.Drive(User{Client: c}),
		provision.Drive(UserPolicy{Client: c}),
		provision.Drive(accessKey),
		provision.Drive(provider),
		provision.Drive(SigningKey{Client: c}),
		provision.Drive(Bucket{Client: c}),
		provision.Drive(BucketTags{Client: c}),
		provision.Drive(BucketAccess{Client: c}),
		provision.Drive(BucketPolicy{Client: c}),
		provision.Drive(IssuerFile{Client: c}),
		provision.Drive(vpc),
		provision.Drive(VPCHostnames{Client: c}),
		provision.Drive(NewSubnet(c)),
		provision.Drive(ExistingSubnet{}),
		provision.Drive(NewGateway(c)),
		provision.Drive(GatewayAttachment{Client: c}),
		provision.Drive(NewAddress(c)),
		provision.Drive(NewNAT(c)),
		provision.Drive(NewRouteTable(c)),
		provision.Drive(Route{Client: c}),
		provision.Drive(Association{Client: c}),
		provision.Drive(NewS3Endpoint(c)),
	}
}

// ARN is the output of a kind that has no other outputs.
type ARN struct {
	ARN string `json:"arn"`
}

func seenARN(arn string, owner provision.Owner) arnSeen {
	return arnSeen{Status: provision.Ready, Owner: owner, Out: ARN{arn}, CloudID: arn}
}

type (
	arnOp    = provision.Op[ARN]
	arnSeen  = provision.Observation[ARN]
	bareOp   = provision.Op[provision.None]
	bareSeen = provision.Observation[provision.None]
)

// addDrift marks an observation as Drifted. Its detail describes the first difference that was added.
func addDrift[Out any](seen *provision.Observation[Out], detail string, fields ...provision.Field) {
	seen.Status, seen.Detail = provision.Drifted, cmp.Or(seen.Detail, detail)
	seen.Fields = append(seen.Fields, fields...)
}

// readyIf returns the observation of a setting that is either present or absent.
func readyIf(present bool, err error) (bareSeen, error) {
	if present && err == nil {
		return bareSeen{Status: provision.Ready}, nil
	}
	return bareSeen{Status: provision.Absent}, err
}
