package sandbox_test

import (
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns"
)

func TestAzureNetworkRules(t *testing.T) {
	z := startAzure(t, instant)
	const (
		subnet = sharedVNet + "/subnets/extra"
		group  = inNetwork + "/networkSecurityGroups/nsg"
		rule   = `{"properties": {"protocol": "Tcp", "access": "Allow", "direction": "Inbound", "priority": 200, "sourcePortRange": "*",
			"destinationPortRange": "443", "sourceAddressPrefix": "*", "destinationAddressPrefix": "*"}}`
		attached = `{"properties": {"addressPrefix": "10.30.8.0/24", "networkSecurityGroup": {"id": "` + group + `"},
			"routeTable": {"id": "` + inNetwork + `/routetables/RT-EGRESS"}}}`
	)
	for _, row := range [][4]string{
		{"PUT", subnet, `{"properties": {"addressPrefix": "10.31.0.0/24"}}`, "NetcfgSubnetRangeOutsideVnet"},
		{"PUT", subnet, `{"properties": {"addressPrefix": "10.30.1.0/24"}}`, "NetcfgSubnetRangesOverlap"},
		{"PUT", subnet, `{"properties": {"addressPrefix": "10.30.8.1/24"}}`, "InvalidCIDRNotation"},
		{"PUT", subnet, `{"properties": {"colour": "red"}}`, "InvalidRequestContent"},
		{"PUT", subnet, attached, "InvalidResourceReference"},
		{"PUT", group, `{"location": "mars"}`, "LocationNotAvailableForResourceType"},
		{"PUT", group, `{"location": "eastus", "tags": {"a/b": ""}}`, "InvalidTagNameCharacters"},
		{"PUT", group, `{"location": "eastus"}`, "201"},
		{"PUT", group, `{"location": "westus"}`, "InvalidResourceLocation"},
		{"PATCH", group, `{"tags": {"a": "b"}}`, "200"},
		{"PUT", group + "/securityRules/a", rule, "201"},
		{"PUT", group + "/securityRules/b", rule, "SecurityRuleConflict"},
		{"PUT", subnet, attached, "201"},
		{"DELETE", group, "", "InUseNetworkSecurityGroupCannotBeDeleted"},
		{"DELETE", inNetwork + "/routeTables/rt-egress", "", "InUseRouteTableCannotBeDeleted"},
		{"DELETE", subnet, "", "202"},
		{"DELETE", subnet, "", "204"},
		{"DELETE", group, "", "202"},
		{"GET", group + "/securityRules/a", "", "ResourceNotFound"},
		{"GET", subnet, "", "NotFound"},
		{"GET", inNetwork + "/loadBalancers/a", "", "InvalidResourceType"},
		{"GET", subscription + "/resourceGroups/none/providers/Microsoft.Network/virtualNetworks/a", "", "ResourceGroupNotFound"},
	} {
		z.want(row[1]+" "+z.arm(row[0], row[1], row[2]).outcome(), row[1]+" "+row[3])
	}
}

func TestAVNetPutReplacesItAndAllowsOneWriteAtATime(t *testing.T) {
	z := startAzure(t, frozen)
	const subnet = `{"properties": {"addressPrefix": "10.30.8.0/24"}}`
	first := z.arm("PUT", sharedVNet+"/subnets/a", subnet)
	z.want([]string{first.at("properties.provisioningState"), z.ending(first)}, []string{"Updating", "InProgress"})
	z.want(z.arm("DELETE", sharedVNet+"/subnets/workers", "").outcome(), "AnotherOperationInProgress")

	z = z.at(instant).azure()
	vnets := must(armnetwork.NewVirtualNetworksClient(subscriptionID, z.credential, z.options))
	write := func(v armnetwork.VirtualNetwork) int {
		poller := must(vnets.BeginCreateOrUpdate(t.Context(), "rg-network", "vnet-shared", v, nil))
		return len(must(poller.PollUntilDone(t.Context(), quickly)).Properties.Subnets)
	}
	v := must(vnets.NewListAllPager(nil).NextPage(t.Context())).Value[0]
	z.want(write(*v), 5)
	v.Properties.Subnets = nil
	z.want(write(*v), 0)
	must(must(vnets.BeginDelete(t.Context(), "rg-network", "vnet-shared", nil)).PollUntilDone(t.Context(), quickly))
	z.want(z.count("virtual-network"), 0)
}

func TestRecordSets(t *testing.T) {
	z := startAzure(t, instant)
	records := must(armdns.NewRecordSetsClient(subscriptionID, z.credential, z.options))
	set := armdns.RecordSet{Properties: &armdns.RecordSetProperties{
		TTL: new(int64(300)), ARecords: []*armdns.ARecord{{IPv4Address: new("203.0.113.1")}},
		Metadata: map[string]*string{"owner": new("me")},
	}}
	create := func(name string) (armdns.RecordSetsClientCreateOrUpdateResponse, error) {
		return records.CreateOrUpdate(t.Context(), "rg-dns", "example.org", name, "A", set,
			&armdns.RecordSetsClientCreateOrUpdateOptions{IfNoneMatch: new("*")})
	}
	remove := func(etag *string) error {
		return errOf(records.Delete(t.Context(), "rg-dns", "example.org", "*.apps", "A",
			&armdns.RecordSetsClientDeleteOptions{IfMatch: etag}))
	}
	made := must(create("*.apps"))
	z.want([]any{made.Properties.Fqdn, made.Properties.Metadata, made.Properties.ARecords},
		[]any{"*.apps.example.org.", set.Properties.Metadata, set.Properties.ARecords})
	z.wantAzureCode(errOf(create("*.apps")), "PreconditionFailed")
	z.wantAzureCode(remove(new("stale")), "PreconditionFailed")
	check(remove(made.Etag))

	z.want(z.arm("PUT", publicZone+"/CNAME/www", `{"properties": {"TTL": 60, "CNAMERecord": {"cname": "example.org"}}}`).outcome(), "201")
	z.wantAzureCode(errOf(create("www")), "Conflict")
	private := z.arm("PUT", privateZone+"/A/api", `{"properties": {"ttl": 60, "aRecords": [{"ipv4Address": "10.0.0.4"}]}}`)
	z.want(private.at("properties.aRecords.0.ipv4Address"), "10.0.0.4")
}

func TestAVNetIsLinkedToAZoneOnce(t *testing.T) {
	z := startAzure(t, instant)
	links := must(armprivatedns.NewVirtualNetworkLinksClient(subscriptionID, z.credential, z.options))
	link := armprivatedns.VirtualNetworkLink{Location: new("global"), Properties: &armprivatedns.VirtualNetworkLinkProperties{
		RegistrationEnabled: new(false), VirtualNetwork: &armprivatedns.SubResource{ID: new(sharedVNet)},
	}}
	made := must(must(links.BeginCreateOrUpdate(t.Context(), "rg-dns", "corp.example.org", "a", link, nil)).
		PollUntilDone(t.Context(), quickly))
	z.want(made.Properties.VirtualNetworkLinkState, "Completed")
	z.wantAzureCode(errOf(links.BeginCreateOrUpdate(t.Context(), "rg-dns", "corp.example.org", "b", link, nil)), "Conflict")
	z.want(z.arm("GET", privateZone+"/virtualNetworkLinks", "").at("value.#"), "1")
	must(must(links.BeginDelete(t.Context(), "rg-dns", "corp.example.org", "a", nil)).PollUntilDone(t.Context(), quickly))
	z.want([]int{z.count("vnet-link"), z.count("dns-zone")}, []int{0, 4})
}
