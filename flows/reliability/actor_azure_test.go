package reliability

import (
	"fmt"
	"net/http"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

const (
	azureGroups   = "/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/"
	runsVNets     = azureGroups + "rg-c/providers/Microsoft.Network/virtualNetworks/"
	runsVNet      = runsVNets + "c-vnet"
	actorLocation = `"location":"eastus","tags":{"` + actorsTag + `":"actor"}`
	// aroClientID is the client id of ARO's resource provider.
	aroClientID = "f1dd0a37-89c6-4e07-bcd1-ffd3d43d8875"
)

// actorPuts creates a resource only if it does not exist, because a PUT would replace it.
func (s *story) actorPuts(what, id, body string, duration time.Duration) {
	s.actorDoes("create "+what, duration, func() {
		if s.other.arm(http.MethodGet, id, "") == "" {
			s.other.arm(http.MethodPut, id, body)
		}
	})
}

func (s *story) actorCreatesGroup(name string) {
	s.actorPuts("resource group "+name, azureGroups+name, "{"+actorLocation+"}", 0)
}

func (s *story) actorCreatesVNet(name string) {
	s.actorPuts("vnet "+name, runsVNets+name,
		"{"+actorLocation+`,"properties":{"addressSpace":{"addressPrefixes":["10.0.0.0/16"]}}}`, time.Minute)
}

func (s *story) actorCreatesSubnet(name string) {
	third := map[string]int{"c-workers": 250, "theirs": 251, "theirs-too": 252}[name]
	s.actorPuts("subnet "+name, runsVNet+"/subnets/"+name,
		fmt.Sprintf(`{"properties":{"addressPrefix":"10.0.%d.0/24"}}`, third), time.Minute)
}

func (s *story) actorCreatesRecord(name string) {
	s.actorPuts("DNS record "+name, dnsZone+"/A/"+name,
		`{"properties":{"TTL":60,"metadata":{"`+actorsTag+`":"actor"},"ARecords":[{"ipv4Address":"192.0.2.1"}]}}`, 0)
}

// actorCreatesAROCluster uses the run's subnets if it replaces the run's cluster. An additional cluster gets its own subnets.
func (s *story) actorCreatesAROCluster(name string) {
	if now := s.other.snapshot(); !now.has(resourceKey("virtual-network", runsVNet)) || now.named(name, "aro-cluster").ID != "" {
		return
	}
	group, controlPlane, workers := "rg-c", "c-control-plane", "c-workers"
	if name != "c" {
		group, controlPlane, workers = oneOf(s.random, "rg-c", "rg-network"), "theirs", "theirs-too"
		s.actorCreatesSubnet(controlPlane)
		s.actorCreatesSubnet(workers)
	}
	b := s.other
	s.actorDoes("create cluster "+name+" in "+group, 15*time.Minute, func() {
		app := b.graph(http.MethodPost, "/applications", `{"displayName":"shiftwiz-c","tags":["`+actorsTag+`=actor"]}`)
		client := flowtest.Field(app, "appId")
		secret := flowtest.Field(b.graph(http.MethodPost, "/applications/"+flowtest.Field(app, "id")+"/addPassword", "{}"), "secretText")
		time.Sleep(time.Minute)
		b.graph(http.MethodPost, "/servicePrincipals", `{"appId":"`+client+`","tags":["`+actorsTag+`=actor"]}`)
		for _, grantee := range []string{client, aroClientID} {
			assignment := fmt.Sprintf("%08x-0000-4000-8000-000000000000", s.random.Uint32())
			b.arm(http.MethodPut, runsVNet+"/providers/Microsoft.Authorization/roleAssignments/"+assignment,
				`{"properties":{"principalType":"ServicePrincipal","principalId":"`+b.graphID("servicePrincipals", grantee)+
					`","roleDefinitionId":"/providers/Microsoft.Authorization/roleDefinitions/4d97b98b-1d4f-4787-a291-c67834d212e7"}}`)
		}
		id := azureGroups + group + "/providers/Microsoft.RedHatOpenShift/openShiftClusters/" + name
		b.arm(http.MethodPut, id, fmt.Sprintf(`{%s,"properties":{
			"clusterProfile":{"domain":"actor%s","resourceGroupId":"%saro-actor-%[2]s","fipsValidatedModules":"Disabled"},
			"servicePrincipalProfile":{"clientId":%[4]q,"clientSecret":%[5]q},
				"networkProfile":{"podCidr":"10.128.0.0/14","serviceCidr":"172.30.0.0/16"},
			"masterProfile":{"vmSize":"Standard_D8s_v5","encryptionAtHost":"Disabled","subnetId":"%[6]s/subnets/%[7]s"},
			"workerProfiles":[{"name":"worker","vmSize":"Standard_D4s_v5","diskSizeGB":128,"count":3,
				"encryptionAtHost":"Disabled","subnetId":"%[6]s/subnets/%[8]s"}],
			"apiserverProfile":{"visibility":"Public"},"ingressProfiles":[{"name":"default","visibility":"Public"}]}}`,
			actorLocation, name, azureGroups, client, secret, runsVNet, controlPlane, workers))
	})
}
