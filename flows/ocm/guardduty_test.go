package ocm_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

// addEndpoint creates an interface endpoint and its group, as GuardDuty does.
func (w *world) addEndpoint(vpc, subnet, service string, tagged bool) (endpoint, group string) {
	tags := func(resource types.ResourceType) []types.TagSpecification {
		if !tagged {
			return nil
		}
		return []types.TagSpecification{{ResourceType: resource, Tags: []types.Tag{{Key: new("GuardDutyManaged"), Value: new("true")}}}}
	}
	group = *flowtest.Must(w.ec2().CreateSecurityGroup(w.Context(), &ec2.CreateSecurityGroupInput{VpcId: &vpc, Description: &service,
		GroupName: new("GuardDutyManagedSecurityGroup-" + vpc), TagSpecifications: tags(types.ResourceTypeSecurityGroup)})).GroupId
	return *flowtest.Must(w.ec2().CreateVpcEndpoint(w.Context(), &ec2.CreateVpcEndpointInput{VpcId: &vpc, SubnetIds: []string{subnet},
		VpcEndpointType: types.VpcEndpointTypeInterface, ServiceName: new("com.amazonaws.us-east-2." + service),
		SecurityGroupIds:  []string{group},
		TagSpecifications: tags(types.ResourceTypeVpcEndpoint)})).VpcEndpoint.VpcEndpointId, group
}

func TestGuardDutyResourcesAreDeletedOnlyWithAnOwnedVPC(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addEndpoint(preparedVPC, preparedPrivate, "guardduty-data", true)
	w.Before = w.Inventory()
	w.Ready(cluster("own", ""))
	w.Ready(cluster("existing", inPreparedVPC))
	w.addEndpoint(w.nodeID("own", "vpc/own"), w.nodeID("own", "subnet/own-private-us-east-2a"), "guardduty-data", true)
	w.Clean("own", "existing")
}

func TestASubnetWaitsForAsLongAsGuardDutysEndpointIsDeleting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", ""))
	endpoint, _ := w.addEndpoint(w.nodeID("c", "vpc/c"), w.nodeID("c", "subnet/c-private-us-east-2a"), "guardduty-data", true)
	// The delete is acknowledged at once, and takes effect after many reads. No refusal may be retried meanwhile.
	// Only the check for other users of the VPC is retried, because the endpoint can disappear between two of its reads.
	w.Timing.Lag, w.Timing.ReadLag = 0, 10*time.Second
	var finish atomic.Pointer[func() *http.Response]
	var reads atomic.Int32
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		switch {
		case c.Name == "DeleteVpcEndpoints" && strings.Contains(c.Body, endpoint):
			finish.Store(&send)
			return flowtest.Answer(http.StatusOK, "text/xml", "<DeleteVpcEndpointsResponse/>")(c, send)
		case c.Name != "DescribeVpcEndpoints" || finish.Load() == nil || !strings.Contains(c.Body, "GuardDutyManaged"):
			return send(), nil
		case reads.Add(1) == 10:
			flowtest.Must(0, (*finish.Load())().Body.Close())
		}
		return flowtest.Rewrite("available", "deleting")(c, send)
	})
	w.Clean("c")
}

func TestOtherEndpointsInTheVPCAreNamedWithTheirCommands(t *testing.T) {
	t.Parallel()
	for service, tagged := range map[string]bool{"guardduty-data": false, "sts": true} {
		t.Run(service, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Ready(cluster("c", ""))
			endpoint, group := w.addEndpoint(w.nodeID("c", "vpc/c"), w.nodeID("c", "subnet/c-private-us-east-2a"), service, tagged)
			w.Expect(w.Destroy("c"), state.PhaseFailed, "aws ec2 delete-vpc-endpoints --region us-east-2 --vpc-endpoint-ids "+endpoint)
			flowtest.Must(w.ec2().DeleteVpcEndpoints(t.Context(), &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{endpoint}}))
			if !tagged {
				w.Expect(w.Resume("c"), state.PhaseFailed, "aws ec2 delete-security-group --region us-east-2 --group-id "+group)
				flowtest.Must(w.ec2().DeleteSecurityGroup(t.Context(), &ec2.DeleteSecurityGroupInput{GroupId: &group}))
			}
			w.Clean("c")
		})
	}
}
