package questionstest

import (
	"context"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// The ids that Azure has.
const (
	Subscription = "11111111-1111-1111-1111-111111111111"
	Vnet         = "/subscriptions/" + Subscription + "/resourceGroups/rg-net/providers/Microsoft.Network/virtualNetworks/vnet-shared"
)

// Azure is a questions.AzureCatalog that answers at once. Its calls may run together.
type Azure struct {
	// Unregistered empties every list but that of the subscriptions.
	Unregistered bool
	// SignInErrs are the failures of signing in to each cloud.
	SignInErrs map[spec.AzureCloud]error
	ZonesErr   error
	// Places are those of the calls so far.
	Places []questions.AzurePlace
}

// placesMu is no field, so that a table of tests can hold an Azure by value.
var placesMu sync.Mutex

func (a *Azure) called(at questions.AzurePlace) {
	placesMu.Lock()
	defer placesMu.Unlock()
	a.Places = append(a.Places, at)
}

func listed[T any](a *Azure, at questions.AzurePlace, items ...T) []T {
	if a.called(at); a.Unregistered {
		return nil
	}
	return items
}

// Subscriptions implements questions.AzureCatalog.
func (a *Azure) Subscriptions(_ context.Context, cloud spec.AzureCloud) ([]questions.Choice, error) {
	a.called(questions.AzurePlace{Cloud: cloud})
	if err := a.SignInErrs[cloud]; err != nil {
		return nil, err
	}
	return []questions.Choice{{Value: Subscription, Note: "Production"}, {Value: "22222222-2222-2222-2222-222222222222", Note: "Staging"}}, nil
}

// Regions implements questions.AzureCatalog.
func (a *Azure) Regions(_ context.Context, at questions.AzurePlace) ([]questions.Choice, error) {
	if at.Cloud == spec.AzureUSGovernment {
		return listed(a, at, Choices("usgovarizona", "usgovvirginia")...), nil
	}
	return listed(a, at, Choices("centralus", "eastus", "westeurope")...), nil
}

// ResourceGroups implements questions.AzureCatalog.
func (a *Azure) ResourceGroups(_ context.Context, at questions.AzurePlace) ([]questions.Choice, error) {
	return listed(a, at, Choices("rg-dns", "rg-net")...), nil
}

// DNSZones has a public and a private one.
func (a *Azure) DNSZones(_ context.Context, at questions.AzurePlace) ([]spec.DNSZone, error) {
	return listed(a, at, spec.DNSZone{Name: "example.org", ResourceGroup: "rg-dns"},
		spec.DNSZone{Name: "corp.example.org", ResourceGroup: "rg-dns", Private: true}), a.ZonesErr
}

// Versions implements questions.AzureCatalog.
func (a *Azure) Versions(_ context.Context, at questions.AzurePlace) ([]questions.Choice, error) {
	return listed(a, at, Choices("4.19.20", "4.18.26")...), nil
}

// Sizes has the two defaults and a larger one.
func (a *Azure) Sizes(_ context.Context, at questions.AzurePlace) ([]spec.AzureSize, error) {
	find := spec.FindAzureSize
	return listed(a, at, find("Standard_D16s_v5"), find(spec.DefaultWorkerSize), find(spec.DefaultControlPlaneSize)), nil
}

// Vnets has Vnet in eastus, with the subnets bastion, workers and masters.
func (a *Azure) Vnets(_ context.Context, at questions.AzurePlace) ([]questions.VPC, error) {
	if at.Region != "eastus" {
		return listed[questions.VPC](a, at), nil
	}
	subnet := func(name, cidr string) questions.Subnet {
		return questions.Subnet{ID: Vnet + "/subnets/" + name, Name: name, CIDR: cidr}
	}
	return listed(a, at, questions.VPC{ID: Vnet, Name: "vnet-shared", CIDR: "10.30.0.0/16", Subnets: []questions.Subnet{
		subnet("bastion", "10.30.0.0/27"), subnet("workers", "10.30.2.0/23"), subnet("masters", "10.30.4.0/23"),
	}}), nil
}
