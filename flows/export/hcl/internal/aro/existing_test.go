package aro_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

const theCluster = "azurerm_redhat_openshift_cluster.this"

// variants are specs that the sandbox can create.
var variants = map[string]string{
	"defaults": "",
	"other letter case": "azure: {controlPlaneSubnet: " + sharedVnet + "/subnets/Control-Plane, workerSubnet: " +
		strings.ToUpper(sharedVnet) + "/subnets/workers}",
	"government": "region: usgovvirginia\nfips: true\napi: {visibility: Private}\n" +
		"azure: {outboundType: UserDefinedRouting, routeTable: egress, encryptionAtHost: true}",
	"own rules": "tags: {team: 'a \"${b}\"'}\nazure: {resourceGroup: My(Group), preconfiguredNSG: true, routeTable: " +
		sharedTable + "}",
	"public zone": "domain: aro.example.org\ningress: [{name: aaa, visibility: Private, domain: in.example.org}, " +
		"{name: far, domain: example.net}]\n" +
		"azure: {" + inPublicZone + "}",
	"private zone": "ingress: [{name: internal, domain: in.corp.example.org}]\nazure: {" + inPrivateZone + "}",
	"existing vnet": "azure: {resourceGroup: rg-network, diskEncryptionSet: " + sharedSet + ", " + inSharedVnet + ", " +
		inPrivateZone + "}",
	"one subnet each": "pools: [{name: small, replicas: 2}]\nazure: {controlPlaneSubnet: 10.30.8.0/24, workerSubnet: " +
		sharedVnet + "/subnets/workers}",
}

func TestImportsAreExactlyWhatTheRunCreated(t *testing.T) {
	t.Parallel()
	for name, rest := range variants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			old := map[string]bool{}
			for _, r := range flowtest.Must(w.box.Inventory()) {
				old[r.ID] = true
			}
			s := w.existing(cluster("c", rest))
			m := write(t, s)

			var created, imported []string
			for _, r := range flowtest.Must(w.box.Inventory()) {
				path, inGraph := map[string]string{"application": "/applications/", "service-principal": "/servicePrincipals/"}[r.Type]
				// ARO manages its own resource group and everything in it.
				managed := strings.Contains(strings.ToLower(r.ID), "/resourcegroups/"+s.Spec.Azure.ManagedResourceGroup)
				if !old[r.ID] && !managed && (inGraph || r.Service == "arm") {
					// Azure writes this word in lower case, and azurerm's parser refuses that.
					created = append(created, path+strings.Replace(r.ID, "/dnszones/", "/dnsZones/", 1))
				}
			}
			for address, id := range m.imports {
				if !strings.Contains(address, "_association.") {
					imported = append(imported, id)
				} else if subnet := strings.TrimSuffix(m.get(address, "subnet_id"), ".id"); m.imports[subnet] != id {
					t.Errorf("%s is imported as %s, not as its subnet", address, id)
				}
			}
			slices.Sort(created)
			if slices.Sort(imported); !slices.Equal(created, imported) {
				t.Errorf("created:\n%s\nimported:\n%s", strings.Join(created, "\n"), strings.Join(imported, "\n"))
			}
			if got := slices.Sorted(maps.Keys(m.imports)); !slices.Equal(got, m.resources()) {
				t.Errorf("resources: %v\nimports: %v", m.resources(), got)
			}
			if again := write(t, s); again.text != m.text {
				t.Error("a second export differs")
			}
			agreesWithFresh(m, write(t, fromScratch(s)))
		})
	}
}

// agreesWithFresh compares a module that creates everything from scratch with what a run really created.
func agreesWithFresh(existing, fresh module) {
	if len(fresh.imports) > 0 {
		fresh.Errorf("a fresh module imports %v", fresh.imports)
	}
	want := slices.DeleteFunc(fresh.resources(), func(address string) bool {
		return strings.HasPrefix(address, "azuread_application_password.") || fresh.get(address, "for_each") != ""
	})
	if !slices.Equal(existing.resources(), want) {
		fresh.Fatalf("existing: %v\nfresh: %v", existing.resources(), want)
	}
	needed := fresh.needs(theCluster, map[string]bool{theCluster: true})
	for _, address := range fresh.resources() {
		if !needed[address] && !strings.Contains(address, "_dns_") {
			fresh.Errorf("the cluster does not wait for %s", address)
		}
	}
	for _, address := range want {
		for _, key := range []string{"priority", "destination_port_ranges", "scope", "role_definition_name", "principal_id"} {
			fresh.has(address, key, existing.get(address, key))
		}
		// Azure's id ends in the name, and another name would replace what was imported.
		if name := existing.get(address, "name"); name != "" && !strings.HasSuffix(existing.imports[address], "/"+strings.Trim(name, `"`)) {
			existing.Errorf("%s is named %s, and imported as %s", address, name, existing.imports[address])
		}
	}
}

func TestTheFirstPlanCannotReplaceWhatIsImported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.existing(cluster("c", "pools: [{name: worker, replicas: 2}]\nazure: {preconfiguredNSG: true, routeTable: egress, "+inPrivateZone+
		", pullSecret: "+w.secret(`{"auths":{"example.org":{"auth":"cHVsbC1tZQ=="}}}`)+"}"))
	m := write(t, s)
	const ignored = "lifecycle.ignore_changes"
	m.has(theCluster, ignored, "cluster_profile[0].version", "cluster_profile[0].pull_secret", "ingress_profile",
		"service_principal[0].client_secret", "worker_profile[0].node_count", `tags["shiftwiz-run"]`)
	m.has(theCluster, "lifecycle.prevent_destroy", "true")
	m.has(theCluster, "worker_profile.node_count", "3")
	m.has(theCluster, "cluster_profile.domain", `"`+s.Spec.Domain+`"`)
	m.has(theCluster, "cluster_profile.managed_resource_group_name", `"`+s.Spec.Azure.ManagedResourceGroup+`"`)
	m.has("azurerm_role_assignment.aro_vnet", ignored, "scope")
	m.has("azurerm_subnet_route_table_association.workers", ignored, "subnet_id", "route_table_id")
	m.has("azurerm_private_dns_zone_virtual_network_link.this", ignored, "virtual_network_id")
	m.has("azurerm_network_security_rule.shiftwiz_api", ignored, "source_address_prefix")
	m.has("azurerm_subnet.control_plane", "private_link_service_network_policies_enabled", "false")
	m.has("azuread_application.cluster", ignored, "owners")
	m.notesThat("pools[0].replicas:", "az aro update --refresh-credentials")

	stored := export.Find(s, azure.Cluster{}, nil).In
	password := flowtest.Must(azure.Password{Home: w.Home, Run: "c"}.Text(stored.SecretMark))
	m.lacks("cHVsbC1tZQ", stored.PullSecretMark, stored.SecretMark, password.Reveal())
	m.has("variable.client_secret", "default", "null")
}

func TestTheUsersOwnPrincipalIsLookedUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id, secret := w.ownPrincipal()
	s := w.existing(cluster("c", "azure: {servicePrincipal: {clientID: "+id+", clientSecret: "+w.secret(secret)+"}}"))
	for _, m := range []module{write(t, s), write(t, fromScratch(s))} {
		m.has("data.azuread_service_principal.cluster", "client_id", id)
		m.has(theCluster, "service_principal.client_secret", "var.client_secret")
		m.has("variable.client_secret", "sensitive", "true")
		m.has("azurerm_role_assignment.cluster_vnet", "principal_id", "data.azuread_service_principal.cluster.object_id")
		m.lacks(secret, export.Find(s, azure.Cluster{}, nil).In.SecretMark, `resource "azuread`, "service_principal[0]")
	}
	write(t, s).has(theCluster, "lifecycle.prevent_destroy", "true")
	write(t, fromScratch(s)).lacks("prevent_destroy")
}

func TestAnotherClustersResourcesAreOmitted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := write(t, w.existing(cluster("a", "azure: {"+inSharedVnet+", "+inPrivateZone+"}")))
	second := write(t, w.existing(cluster("b", "azure: {resourceGroup: rg-a, "+alsoInSharedVnet+", "+inPrivateZone+"}")))
	want := []string{"azuread_application.cluster", "azuread_service_principal.cluster", theCluster, "azurerm_role_assignment.cluster_vnet"}
	if !slices.Equal(second.resources(), want) {
		t.Errorf("got %v", second.resources())
	}
	first.has("azurerm_role_assignment.aro_vnet", "lifecycle.prevent_destroy", "true")
	first.has("azurerm_private_dns_zone_virtual_network_link.this", "lifecycle.prevent_destroy", "true")
	second.lacks(first.imports["azurerm_role_assignment.aro_vnet"])
	second.has(theCluster, "resource_group_name", "data.azurerm_resource_group.this.name")
	second.has(theCluster, "location", "local.location")
	second.notesThat("the principal aro on vnet-shared was granted by someone else", "azure.dnsZone: its link")
}

func TestRolesOnTheAttachmentsOfExistingSubnetsAreImported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.put(sharedVnet+"/subnets/workers", "2025-01-01",
		`{"properties":{"addressPrefix":"10.30.2.0/23","routeTable":{"id":"`+sharedTable+`"}}}`)
	m := write(t, w.existing(cluster("c", "azure: {"+inSharedVnet+"}")))
	m.has("local.rt_egress_id", "rt_egress_id", sharedTable)
	for _, address := range []string{"azurerm_role_assignment.aro_rt_egress", "azurerm_role_assignment.cluster_rt_egress"} {
		if m.has(address, "scope", "local.rt_egress_id"); !strings.HasPrefix(m.imports[address], sharedTable+"/providers/") {
			t.Errorf("%s is imported as %q", address, m.imports[address])
		}
	}
}
