//go:build conformance

package conformance

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// The indexes of the exchanges in the recording.
const (
	versionsGet = iota
	groupGet
	vnetPut
	_ // The client polls the vnet itself, and not its operation.
	_
	vnetGet
	subnetPut
	subnetGet
	principalGet
	assignmentPut
	clusterPut
	operationCreating
	operationSucceeded
	clusterGet
	clusterPatch
	clusterDelete
	operationDeleting
)

const (
	recordedSubscription azure.ID = "/subscriptions/00000000-0000-0000-0000-000000000000"
	recordedGroup                 = recordedSubscription + "/resourceGroups/cli_test_aro000001"
	recordedVnet                  = recordedGroup + "/providers/Microsoft.Network/virtualNetworks/dev-vnet"
	recordedSubnet                = recordedVnet + "/subnets/dev_master000003"
	recordedWorkerSubnet          = recordedVnet + "/subnets/dev_worker000004"
	// recordedGUID is the prefix of every id that the recording's publishers replaced.
	recordedGUID = "11111111-1111-4111-8111-0000000000"
)

// singleNode is a product with one resource, so that the real engine can drive one real kind.
type singleNode[In, Out any] struct {
	product
	kind provision.Kind[In, Out]
	use  provision.Use
	// Product supplies the methods that these tests never call.
	flows.Product
	in In
	// shown are the step's states and details in the last operation, without repeats.
	shown []string
}

func newSingleNode[In, Out any](t *testing.T, kind provision.Kind[In, Out], use provision.Use, in In) *singleNode[In, Out] {
	l := &singleNode[In, Out]{kind: kind, use: use, in: in}
	l.product = newProduct(t, spec.CloudAzure, l)
	l.watch = func(event provision.Event) {
		if event.Type == provision.Started {
			l.shown = nil
		} else if step := event.Step; step != nil && step.State != provision.StepRunning {
			l.shown = slices.Compact(append(l.shown, strings.TrimSpace(string(step.State)+" "+step.Detail)))
		}
	}
	return l
}

func (l *singleNode[In, Out]) Preflight(ctx context.Context, req flows.Request) flows.PreflightResult {
	found := l.Teardown(ctx, req)
	found.Resolved, found.Graph = req.Typed, &provision.Graph{}
	provision.Add(found.Graph, provision.Node{ID: "lone", Group: "Lone", Use: l.use}, l.kind, provision.Given(l.in))
	return found
}

func (l *singleNode[In, Out]) Teardown(context.Context, flows.Request) flows.PreflightResult {
	return flows.PreflightResult{Caller: "the test", Kinds: provision.Registry{provision.MainScope: {provision.Drive(l.kind)}},
		Guard: func(context.Context, string, []string) (string, error) { return "", nil }}
}

func (*singleNode[In, Out]) Sweep(context.Context, flows.Request) ([]provision.Tagged, []flows.Check) {
	return nil, nil
}

func (*singleNode[In, Out]) Outputs(*state.Run) provision.Outputs { return provision.Outputs{} }

// applyShowing runs an apply, checks the states that the step showed, and returns the node's stored output.
func (l *singleNode[In, Out]) applyShowing(shown ...string) Out {
	l.t.Helper()
	name := l.apply(example(l.t, "aro")).Name
	same(l.t, "the step", l.shown, shown)
	_, out, _ := provision.Stored(l.journal(name).Nodes["lone"], l.kind)
	return out
}

func TestRecordedListsAreRead(t *testing.T) {
	t.Parallel()
	live := recording(t)
	p, client := startReplayer(t)
	p.load(live[versionsGet], live[vnetGet],
		live[clusterGet].listedAt(client.ARM+string(recordedSubscription)+"/providers/"+azure.AROProvider+"/openShiftClusters"))

	versions, err := client.Versions(t.Context(), recordedSubscription, "eastus")
	must(t, err)
	same(t, "versions", versions, []string{"4.20.15", "4.19.24", "4.19.20", "4.18.34", "4.18.26"})

	vnet, err := client.Network(t.Context(), recordedVnet)
	must(t, err)
	same(t, "the vnet", vnet, azure.Network{ID: recordedVnet, Region: "eastus", CIDRs: []string{"10.0.0.0/9"}})

	clusters, err := client.LiveClusters(t.Context(), recordedSubscription)
	must(t, err)
	if len(clusters) != 1 {
		t.Fatalf("the list has %d clusters, want 1", len(clusters))
	}
	cluster := clusters[0]
	same(t, "the cluster", cluster.ClusterOut, recordedCluster())
	same(t, "its region", cluster.In.Region, "eastus")
	same(t, "its domain", cluster.In.Domain, "heptg65k")
	same(t, "its client id", cluster.In.ClientID, recordedGUID+"13")
	same(t, "its run", cluster.OwnerTags[provision.OwnerKey], "")
	same(t, "its managed group", cluster.In.ManagedGroup, recordedSubscription+"/resourcegroups/aro-heptg65k")
	same(t, "its encryption set", cluster.In.DiskEncryptionSet, "")
	same(t, "its subnets", cluster.Subnets, []azure.ID{recordedSubnet, recordedWorkerSubnet})
}

func TestRecordedGroupIsUsedAsExisting(t *testing.T) {
	t.Parallel()
	p, client := startReplayer(t)
	p.load(recording(t)[groupGet])
	in := azure.ResourceIn{ID: recordedGroup, Region: "eastus", Tags: map[string]string{"team": "payments"}}
	same(t, "the group", newSingleNode(t, azure.Group{Client: client}, provision.Share, in).applyShowing("borrowed"), azure.ResourceOut{})
}

func TestRecordedNetworkIsCreated(t *testing.T) {
	t.Parallel()
	live := recording(t)
	p, client := startReplayer(t)
	shown := []string{"waiting creating", "waiting updating", "done"}

	put := live[vnetPut]
	p.load(put.absent(), put, put.at(put.URL), live[vnetGet])
	vnet := newSingleNode(t, azure.Vnet{NetworkResource: azure.NetworkResource{Client: client}}, provision.Own,
		azure.ResourceIn{ID: recordedVnet, Region: "eastus", CIDR: "10.0.0.0/9"})
	same(t, "the vnet's unique id", vnet.applyShowing(shown...).CreationMark, recordedGUID+"03")

	put = live[subnetPut]
	p.load(put.absent(), put, put.at(put.URL), live[subnetGet])
	subnet := azure.SubnetIn{ID: recordedSubnet, CIDR: "10.39.12.0/24"}
	newSingleNode(t, azure.Subnet{Client: client}, provision.Own, subnet).applyShowing(shown...)
}

func TestTheRecordedProviderPrincipalIsFound(t *testing.T) {
	t.Parallel()
	p, client := startReplayer(t)
	p.load(recording(t)[principalGet])
	in := azure.PrincipalIn{ClientID: azure.ProviderClientID}
	found := newSingleNode(t, azure.ExistingPrincipal{Client: client}, provision.MustExist, in).applyShowing("borrowed")
	same(t, "the principal", found, azure.DirectoryObject{ID: recordedGUID + "08", ClientID: azure.ProviderClientID})
}

func TestRecordedAssignmentIsReusedOrCreated(t *testing.T) {
	t.Parallel()
	put := recording(t)[assignmentPut]
	p, client := startReplayer(t)
	listed := put.listedAt(client.ARM + string(put.id(t).Parent()) + "/roleAssignments?$filter=atScope()")
	kind := azure.Assignment{Client: client}
	in := azure.AssignmentIn{Scope: recordedVnet, Role: azure.NetworkContributor, Principal: recordedGUID + "11"}

	p.load(listed)
	same(t, "the CLI's grant", newSingleNode(t, kind, provision.Share, in).applyShowing("borrowed").Name, recordedGUID+"10")

	none := listed
	none.Reply = json.RawMessage(`{"value": []}`)
	p.load(none, put, listed)
	same(t, "our grant", newSingleNode(t, kind, provision.Share, in).applyShowing("done").Name, path.Base(p.written.URL))
	// The CLI misspells the role's type, and Azure's reply corrects it.
	corrected := strings.Replace(string(put.Request), "/roleDefinition/", "/roleDefinitions/", 1)
	same(t, "our request", p.written.Request, json.RawMessage(corrected))
}

// recordedCluster is the cluster in the recorded GET.
func recordedCluster() azure.ClusterOut {
	return azure.ClusterOut{CreationMark: "2026-08-13T12:17:28.4535021Z",
		ID: recordedGroup.Resource(azure.AROProvider+"/openShiftClusters", "aro000005"), Version: "4.18.34",
		APIURL: "https://api.heptg65k.eastus.aroapp.io:6443/", APIAddress: "203.0.113.10",
		ConsoleURL: "https://console-openshift-console.apps.heptg65k.eastus.aroapp.io/",
		Ingress:    []azure.ClusterIngress{{Name: "default", Visibility: "Public", Address: "203.0.113.11"}}}
}

func TestRecordedClusterIsCreatedUpdatedAndDeleted(t *testing.T) {
	t.Parallel()
	live, want := recording(t), recordedCluster()
	put, succeeded, get, patch := live[clusterPut], live[operationSucceeded], live[clusterGet], live[clusterPatch]
	p, client := startReplayer(t)
	kind := azure.Cluster{Client: client, ClientSecret: func(string) (state.Secret, error) { return state.NewSecret("replaced"), nil }}
	cluster := newSingleNode(t, kind, provision.Own, azure.ClusterIn{ID: want.ID, Region: "eastus", Domain: "heptg65k", Version: "4.18.34",
		ManagedGroup: recordedSubscription.Group("aro-heptg65k"), API: "Public", Ingress: "Public",
		PodCIDR: "10.128.0.0/14", ServiceCIDR: "172.30.0.0/16", OutboundType: "Loadbalancer",
		ControlPlaneSize: "Standard_D8s_v5", ControlPlaneSubnet: recordedSubnet,
		WorkerSize: "Standard_D4s_v5", WorkerSubnet: recordedWorkerSubnet, Workers: 3, DiskGiB: 128,
		Tags: map[string]string{"test": "create"}, ClientID: recordedGUID + "13", SecretMark: "first"})
	want.Installed, want.SecretMark, want.TagKeys = true, "first", []string{"shiftwiz-name", "shiftwiz-run", "test"}

	p.load(put.absent(), put, live[operationCreating], succeeded, get)
	want.LastOperation = put.operation()
	same(t, "the new cluster", cluster.applyShowing("waiting installing", "done"), want)
	same(t, "how our request differs from the CLI's", differences(t, p.written.Request, put.Request), []string{
		`/properties/clusterProfile/version is "4.18.34", want ""`,
		`/properties/networkProfile/outboundType is "Loadbalancer", want ""`,
		`/tags/shiftwiz-name is "aro-demo", want none`,
		`/tags/shiftwiz-run is "` + cluster.journal("aro-demo").RunID + `", want none`,
	})

	// The reply to the PATCH has a cluster that is still updating, and an ingress without its address.
	p.load(patch, succeeded.at(patch.operation()), patch.at(get.URL), get)
	cluster.in.Tags["test"], want.LastOperation = "update", patch.operation()
	same(t, "the changed cluster", cluster.applyShowing("waiting updating", "done"), want)
	if sent := members(p.written.Request); len(sent) != 1 || decoded[tags](t, sent["tags"])["test"] != "update" {
		t.Errorf("the PATCH was %s, want only the new tags", p.written.Request)
	}

	none := get.at(client.ARM + string(recordedSubscription) + "/providers/" + azure.AROProvider + "/openShiftClusters")
	none.Reply = json.RawMessage(`{"value": []}`)
	p.load(live[clusterDelete], live[operationDeleting], succeeded.at(live[clusterDelete].operation()), get.absent(), none)
	cluster.destroy("aro-demo")
	same(t, "the step", cluster.shown, []string{"waiting", "waiting deleting", "waiting making sure that it does not exist", "done"})
}

// The recording uses a later api-version. It is valid evidence only if its replies match our version's OpenAPI file.
func TestRecordedRepliesMatchOurAPIVersion(t *testing.T) {
	t.Parallel()
	live, aro := recording(t), loadAROContract(t)
	for _, i := range []int{versionsGet, clusterPut, clusterGet, clusterPatch} {
		k := live[i]
		at, _, _ := strings.Cut(k.URL, "?")
		e := exchange{k.Method, at + "?api-version=" + aroVersion, body{}, k.Status, body{k.Headers["content-type"], string(k.Reply)}}
		switch k.Method {
		case http.MethodPut:
			e.request = asJSON(`{"location": "eastus"}`)
		case http.MethodPatch:
			e.request = asJSON(string(k.Request))
		}
		if _, err := aro.check(e); err != nil {
			t.Errorf("%s %s: %v", k.Method, at, err)
		}
	}
}
