package aro_test

import (
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

func offline(t *testing.T, rest string) module {
	t.Helper()
	return write(t, flowtest.Must(export.Offline(cluster("c", rest))))
}

func TestWhatOnlyAzureKnowsIsAVariable(t *testing.T) {
	m := offline(t, "version: '4.19'")
	m.has("provider.azurerm", "subscription_id", "var.subscription_id")
	m.has(theCluster, "cluster_profile.version", "var.openshift_version")
	m.has(theCluster, "cluster_profile.domain", "local.label")
	m.has(theCluster, "cluster_profile.managed_resource_group_name", "aro-${local.label}")
	m.has("local.label", "label", "${var.subscription_id}/rg-c/c")
	m.has("data.azuread_service_principal.aro", "depends_on", "data.azurerm_client_config.current")
	m.lacks("environment", "prevent_destroy")
	if m.notes != "" {
		t.Errorf("the defaults have notes: %s", m.notes)
	}

	m = offline(t, "version: 4.19.24\ndomain: mine\nazure: {managedResourceGroup: Theirs, diskEncryptionSet: "+sharedSet+"}")
	m.has("local.subscription_id", "subscription_id", guid)
	m.has(theCluster, "cluster_profile.managed_resource_group_name", `"theirs"`)
	m.has("azurerm_role_assignment.aro_disk_encryption_set", "role_definition_name", "Reader")
	m.lacks("var.", "local.label")
}

func TestEveryProviderSignsInToUSGovernment(t *testing.T) {
	m := offline(t, "region: usgovvirginia\ndomain: aro.example.org\n"+
		"azure: {dnsZone: {name: example.org, resourceGroup: rg-c, subscription: "+otherGUID+"}}")
	for _, provider := range []string{"provider.azurerm", "provider.azurerm.dns", "provider.azuread"} {
		m.has(provider, "environment", "usgovernment")
	}
	m.has("provider.azurerm.dns", "subscription_id", otherGUID)
	for _, address := range []string{"data.azurerm_dns_zone.this", "azurerm_dns_a_record.api", "azurerm_dns_a_record.ingress_default"} {
		m.has(address, "provider", "azurerm.dns")
	}
	// The zone's group has the same name, in another subscription.
	m.has("azurerm_resource_group.this", "name", "rg-c")
}

func TestAGroupThatContainsAnExistingResourceIsNotCreated(t *testing.T) {
	for _, azure := range []string{"resourceGroup: RG-Network, " + inSharedVnet, "resourceGroup: rg-dns, " + inPrivateZone,
		"routeTable: egress, " + inSharedVnet} {
		m := offline(t, "azure: {"+azure+"}")
		m.has(theCluster, "resource_group_name", "data.azurerm_resource_group.this.name")
		m.lacks(`resource "azurerm_resource_group"`, `resource "azurerm_route_table"`)
	}
}

func TestRolesCoverTheAttachmentsOfExistingSubnets(t *testing.T) {
	m := offline(t, "azure: {preconfiguredNSG: true, "+inSharedVnet+"}")
	m.has("local.attached_to_subnets", "attached_to_subnets", "var.nat_gateway_ids",
		"data.azurerm_subnet.workers.route_table_id", "data.azurerm_subnet.control_plane.network_security_group_id")
	m.has("azurerm_role_assignment.aro_attached", "for_each", "local.attached_to_subnets")
	m.has("azurerm_role_assignment.cluster_attached", "for_each", "local.attached_to_subnets")
	m.notesThat("NAT gateway")
	m.lacks(`resource "azurerm_network_security_group"`)

	// ARO's own group would join the set after the install, and a named table would get each role twice.
	offline(t, "azure: {routeTable: "+sharedTable+", "+inSharedVnet+"}").lacks(".network_security_group_id", ".route_table_id")
}

func TestEachRecordIsCreatedOrNoted(t *testing.T) {
	m := offline(t, variants["public zone"])
	m.has("azurerm_dns_a_record.api", "name", `"api.aro"`)
	m.has("azurerm_dns_a_record.ingress_default", "records", `local.ingress_addresses["default"]`)
	m.has("azurerm_dns_a_record.ingress_aaa", "count", "var.ingress_aaa_address == null")
	m.notesThat("ingress[0].domain: the profile aaa has no address", "ingress[1].domain: the A record *.example.net is not in the module")

	offline(t, "domain: aro.example.org").notesThat("domain: the A record api.aro.example.org",
		"domain: the A record *.apps.aro.example.org")
	offline(t, "azure: {"+inPublicZone+"}").notesThat("azure.dnsZone:")
}

func TestValuesThatTheProviderWouldRefuseAreNoted(t *testing.T) {
	m := offline(t, "pools: [{name: small, replicas: 2}]\ntags: {short: é, long: "+strings.Repeat("é", 200)+"}")
	m.has(theCluster, "worker_profile.node_count", "3")
	m.has("local.tags", "tags", "short")
	m.lacks("éé")
	m.notesThat("pools[0].replicas:", "pools[0].name:", `tags: "long"`)
}
