package aro_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

var eastUS = questions.AzurePlace{Cloud: spec.AzurePublic, Subscription: strings.TrimPrefix(subscription, "/subscriptions/"), Region: "eastus"}

func TestTheCatalogOffersWhatPreflightTakes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", ""))
	catalog, ctx := w.Product.(*aro.Product).Catalog(), t.Context()
	w.Mentions(fmt.Sprint(flowtest.Must(catalog.Subscriptions(ctx, spec.AzureUSGovernment))), "00000000-0000-4000-8000-000000000002")
	w.Mentions(fmt.Sprint(flowtest.Must(catalog.Regions(ctx, eastUS))), "{eastus East US false}")
	w.Mentions(fmt.Sprint(flowtest.Must(catalog.Versions(ctx, eastUS))),
		"[{4.20.15  false} {4.19.24  false} {4.19.20  false} {4.18.34  false} {4.18.26  false}]")
	w.Mentions(fmt.Sprint(flowtest.Must(catalog.DNSZones(ctx, eastUS))), "[{example.org rg-dns  false} {corp.example.org rg-dns  true}]")
	w.Mentions(fmt.Sprint(flowtest.Must(catalog.Vnets(ctx, eastUS))), "vnet-shared 10.30.0.0/16", "workers-2  10.30.6.0/23")
	groups := fmt.Sprint(flowtest.Must(catalog.ResourceGroups(ctx, eastUS)))
	if groups != "[{rg-c  false} {rg-dns  false} {rg-network  false}]" {
		t.Errorf("the groups are %s", groups)
	}
	sizes := flowtest.Must(catalog.Sizes(ctx, eastUS))
	for name, want := range map[string]bool{spec.DefaultWorkerSize: true, "Standard_F72s_v2": false, "Standard_E20s_v5": false, "Standard_M128ms": false} {
		if slices.Contains(sizes, spec.FindAzureSize(name)) != want {
			t.Errorf("%s is offered: %t", name, !want)
		}
	}
}

func TestTheCatalogAnswersInAnEmptySubscription(t *testing.T) {
	t.Parallel()
	catalog, ctx := openWorld(t, "instant", true).Product.(*aro.Product).Catalog(), t.Context()
	flowtest.Must(catalog.Versions(ctx, eastUS))
	flowtest.Must(catalog.Sizes(ctx, eastUS))
	if vnets, zones := flowtest.Must(catalog.Vnets(ctx, eastUS)), flowtest.Must(catalog.DNSZones(ctx, eastUS)); len(vnets)+len(zones) > 0 {
		t.Errorf("got %v and %v", vnets, zones)
	}
}
