package aro

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/state"
)

// unseenSecret is the mark of a secret that a cluster had before its journal began.
const unseenSecret = "unseen"

// inspection reads what exists, for a run that has no journal.
type inspection struct {
	*session
	flows.Inspection
	check flows.Check
}

// clustersAt lists the clusters, or those of the resource group if the request names one.
func (s *session) clustersAt(ctx context.Context, group string, check *flows.Check) []azure.LiveCluster {
	all, err := about(ctx, s.subscriptionID(), s.azure.LiveClusters)()
	check.Fail("list the clusters", err)
	return slices.DeleteFunc(all, func(t azure.LiveCluster) bool { return group != "" && !strings.EqualFold(t.ID.GroupName(), group) })
}

// Clusters implements flows.Product.
func (p *Product) Clusters(ctx context.Context, req flows.Request) (all []flows.Listed, _ []flows.Check) {
	s, found := p.signIn(ctx, req, req.Typed.WithDefaults())
	if s == nil {
		return nil, found.Checks
	}
	check := flows.Check{Name: "Clusters"}
	for _, t := range s.clustersAt(ctx, req.Typed.Azure.ResourceGroup, &check) {
		if region := spec.AzureRegion(t.In.Region); cmp.Or(s.spec.Region, region) == region {
			all = append(all, flows.Listed{Name: t.ID.Name(), Region: region, Version: t.Version, State: strings.ToLower(t.State), ResourceGroup: t.ID.GroupName()})
		}
	}
	return all, []flows.Check{check}
}

// Inspect implements flows.Product.
func (p *Product) Inspect(ctx context.Context, req flows.Request, resources []provision.Tagged) (flows.Inspection, []flows.Check) {
	s, found := p.signIn(ctx, req, req.Typed.WithDefaults())
	if s == nil {
		return flows.Inspection{}, found.Checks
	}
	i := &inspection{session: s, check: flows.Check{Name: "What exists"}}
	if req.Adopting == provision.Importing {
		i.forImport(ctx)
	} else {
		i.forRecovery(ctx, resources)
	}
	return i.Inspection, []flows.Check{i.check}
}

// readCluster gives the spec what is fixed of the cluster, but for its subnets, and hints at the cluster.
func (i *inspection) readCluster(t azure.LiveCluster, owner string) {
	in := t.In
	in.Region, in.Ingress = spec.AzureRegion(in.Region), cmp.Or(in.Ingress, in.API)
	set := func(on bool) *bool { return map[bool]*bool{true: new(true)}[on] }
	i.Spec = spec.Spec{APIVersion: spec.APIVersion, Kind: spec.KindCluster, Name: i.Typed.Name, Product: spec.ARO, Region: in.Region,
		Version: in.Version, Domain: in.Domain, FIPS: set(in.FIPS), API: spec.API{Visibility: spec.Visibility(in.API)},
		Ingress: []spec.Ingress{{Name: spec.DefaultIngress, Visibility: spec.Visibility(in.Ingress)}},
		Network: spec.Network{PodCIDR: in.PodCIDR, ServiceCIDR: in.ServiceCIDR},
		Pools:   []spec.Pool{{Name: "worker", MachineType: in.WorkerSize, Replicas: new(int(in.Workers)), DiskGiB: new(int(in.DiskGiB))}},
		Azure: spec.Azure{Cloud: i.spec.Azure.Cloud, Subscription: i.spec.Azure.Subscription, ResourceGroup: t.ID.GroupName(),
			ManagedResourceGroup: in.ManagedGroup.Name(), ControlPlaneMachineType: in.ControlPlaneSize, OutboundType: spec.OutboundType(in.OutboundType),
			PreconfiguredNSG: set(in.PreconfiguredNSG), EncryptionAtHost: set(in.EncryptionAtHost), DiskEncryptionSet: string(in.DiskEncryptionSet)}}
	t.SecretMark = unseenSecret
	i.Hints = append(i.Hints, provision.Hint(provision.Node{ID: clusterNode(i.Typed.Name), Group: clusterGroup}, state.Created, owner,
		azure.Cluster{}, in, t.ClusterOut, t.ID.Key()))
}

func (i *inspection) forImport(ctx context.Context) {
	named := slices.DeleteFunc(i.clustersAt(ctx, i.Typed.Azure.ResourceGroup, &i.check), func(t azure.LiveCluster) bool { return !strings.EqualFold(t.ID.Name(), i.Typed.Name) })
	if len(i.check.Problems) > 0 || !i.importable(named) {
		return
	}
	t := named[0]
	if t.OwnerTags[provision.OwnerKey] != "" {
		i.check.Warn("shiftwiz made this cluster; to own it again, with its network and service principal, use `shiftwiz recover -f FILE` instead")
	}
	i.readCluster(t, "")
	i.Spec.Name = t.ID.Name()
	a := &i.Spec.Azure
	a.ControlPlaneSubnet, a.WorkerSubnet = string(t.In.ControlPlaneSubnet), string(t.In.WorkerSubnet)
	// Azure does not show the secret. While this variable is unset, that stays as it is.
	a.ServicePrincipal = spec.ServicePrincipal{ClientID: t.In.ClientID,
		ClientSecret: spec.Secret{Env: secretVariable(i.Spec.Name)}}
	i.Spec.Tags = spec.FitTags(i.Spec, t.In.Tags)
}

// secretVariable names the environment variable for an imported cluster's client secret.
func secretVariable(cluster string) string {
	name := strings.ToUpper(strings.NewReplacer("-", "_", ".", "_", "(", "_", ")", "_").Replace(cluster)) + "_CLIENT_SECRET"
	if name[0] <= '9' {
		return "ARO_" + name
	}
	return name
}

func (i *inspection) importable(named []azure.LiveCluster) bool {
	name, problem, fix := i.Typed.Name, "", ""
	switch {
	case len(named) == 0:
		problem = "there is no cluster " + name + " in the " + map[bool]string{true: "subscription " + i.spec.Azure.Subscription,
			false: "resource group " + i.Typed.Azure.ResourceGroup}[i.Typed.Azure.ResourceGroup == ""]
		fix = "check the name and --subscription; without a name, import lists the clusters"
	case len(named) > 1:
		problem, fix = "the resource groups "+named[0].ID.GroupName()+" and "+named[1].ID.GroupName()+" each have a cluster "+name, "give --resource-group"
	case named[0].State != "Succeeded":
		problem, fix = name+" is in the state "+named[0].State, "import it once it is Succeeded"
	case named[0].In.ClientID == "":
		problem, fix = name+" has managed identities, and no service principal", "shiftwiz has no spec for such a cluster"
	default:
		return true
	}
	i.check.Problems.Add("", problem, fix)
	return false
}

func (i *inspection) forRecovery(ctx context.Context, resources []provision.Tagged) {
	// The guard of a destroy looks for users only in the run's own subscription. A stored run knows which that is.
	if i.Run.RunID == "" && !slices.ContainsFunc(resources, func(t provision.Tagged) bool {
		return !slices.Contains([]string{azure.ApplicationType, azure.RecordType, azure.LinkType}, t.Type)
	}) {
		i.check.Problems.Add("azure.subscription", "the run has no cluster, network or resource group in the subscription "+i.spec.Azure.Subscription+
			", so what bears its tags may serve a cluster in another", "name that one here; if there is none, delete what `shiftwiz doctor` lists by hand")
		return
	}
	live := i.clustersAt(ctx, "", &i.check)
	at := slices.IndexFunc(live, func(t azure.LiveCluster) bool { return t.OwnerTags[provision.OwnerKey] == i.RunID })
	if at >= 0 {
		i.readCluster(live[at], i.RunID)
		if len(i.Typed.Pools) > 0 {
			i.Spec.Pools[0].Name = i.Typed.Pools[0].Name
		}
		if t := live[at]; t.State == "Succeeded" && i.Run.RunID == "" {
			i.Hints = append(i.Hints, i.profiles.HintDefault(ctx, clusterNode(i.Typed.Name), kube.Cluster{ID: string(t.ID), Apps: appsDomain(t.ClusterOut)})...)
		}
	}
	if at >= 0 {
		i.hintRecords(resources)
	}
	if i.Typed.Azure.ServicePrincipal.ClientID == "" {
		i.hintApplication(ctx, at >= 0)
	}
}

// hintRecords covers the run's DNS records for profiles that have left the file. They stay or go with those, as --prune decides.
func (i *inspection) hintRecords(resources []provision.Tagged) {
	described := i.Typed.Inherit(i.Spec).WithDefaults().Records()
	for _, t := range resources {
		id := azure.ID(t.ID)
		in := azure.RecordIn{Zone: id.Parent(), Name: id.Name() + "." + id.Parent().Name()}
		if t.Type == azure.RecordType && i.spec.Azure.DNSZone.Name != "" && in.Zone.Is(i.zoneID()) &&
			!slices.ContainsFunc(described, func(r spec.Record) bool { return strings.EqualFold(r.Name, in.Name) }) {
			i.Hints = append(i.Hints, provision.Hint(provision.Node{ID: recordNode(in.Name), Group: dnsGroup}, state.Kept, i.RunID, azure.Record{}, in, azure.RecordOut{}, t.ID))
		}
	}
}

// hintApplication takes its only secret for the cluster's. Nothing reads back which of several that has, so
// the next apply then sends a new one, and deletes those.
func (i *inspection) hintApplication(ctx context.Context, hasCluster bool) {
	apps, err := provision.Read(ctx, i.azure.LiveApplications)
	at := slices.IndexFunc(apps, func(app azure.LiveApplication) bool { return app.Tags[provision.OwnerKey] == i.RunID })
	if i.check.Fail("list the applications", err) || at < 0 {
		return
	}
	app, name := apps[at], applicationName(i.Typed.Name)
	node := applicationNode(name)
	i.Hints = append(i.Hints, provision.Hint(node, state.Done, i.RunID, azure.Application{}, azure.ApplicationIn{DisplayName: name}, app.DirectoryObject, app.ClientID))
	if !hasCluster || i.Run.Nodes[applicationPart(secretPart, name).ID].Live() {
		return
	}
	for _, keyID := range app.Secrets {
		part := applicationPart(secretPart, name)
		if len(app.Secrets) > 1 {
			part.ID += "/" + keyID
		}
		secret := provision.Hint(part, state.Done, i.RunID, azure.Password{}, azure.PasswordIn{Application: app.ID}, azure.PasswordOut{KeyID: keyID}, "")
		// So that the next one gets a label that none has had.
		secret.Generation = app.Made
		i.Hints = append(i.Hints, secret)
	}
	if len(app.Secrets) != 1 {
		next := applicationPart(secretPart, name)
		i.Hints = append(i.Hints, state.Node{ID: next.ID, Stage: state.Gone, Generation: app.Made})
	}
}
