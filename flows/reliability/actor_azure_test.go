package reliability

import (
	"fmt"
	"net/http"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

const (
	azureGroups = "/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/"
	runsVNets   = azureGroups + "rg-c/providers/Microsoft.Network/virtualNetworks/"
	runsVNet    = runsVNets + "c-vnet"
	actorsPlace = `"location":"eastus","tags":{"` + actorsTag + `":"actor"}`
	// aroClientID is that of ARO's resource provider.
	aroClientID = "f1dd0a37-89c6-4e07-bcd1-ffd3d43d8875"
)

// actorPuts sends no PUT over what exists, since that would replace it.
func (s *story) actorPuts(what, id, body string, takes time.Duration) {
	s.actorDoes("create "+what, takes, func() {
		if s.other.arm(http.MethodGet, id, "") == "" {
			s.other.arm(http.MethodPut, id, body)
		}
	})
}

func (s *story) actorCreatesGroup(name string) {
	s.actorPuts("resource group "+name, azureGroups+name, "{"+actorsPlace+"}", 0)
}

func (s *story) actorCreatesVNet(name string) {
	s.actorPuts("vnet "+name, runsVNets+name, "{"+actorsPlace+`,"properties":{"addressSpace":{"addressPrefixes":["10.0.0.0/16"]}}}`, time.Minute)
}

func (s *story) actorCreatesSubnet(name string) {
	third := map[string]int{"c-workers": 250, "theirs": 251, "theirs-too": 252}[name]
	s.actorPuts("subnet "+name, runsVNet+"/subnets/"+name, fmt.Sprintf(`{"properties":{"addressPrefix":"10.0.%d.0/24"}}`, third), time.Minute)
}

func (s *story) actorCreatesRecord(name string) {
	s.actorPuts("DNS record "+name, dnsZone+"/A/"+name, `{"properties":{"TTL":60,"metadata":{"`+actorsTag+`":"actor"},"ARecords":[{"ipv4Address":"192.0.2.1"}]}}`, 0)
}

// actorCreatesAROCluster uses the run's subnets in place of the run's cluster, and subnets of its own beside it.
func (s *story) actorCreatesAROCluster(name string) {
	if now := s.other.glance(); !now.has(holdingKey("virtual-network", runsVNet)) || now.named(name, "aro-cluster").ID != "" {
		return
	}
	group, controlPlane, workers := "rg-c", "c-control-plane", "c-workers"
	if name != "c" {
		group, controlPlane, workers = oneOf(s.dice, "rg-c", "rg-network"), "theirs", "theirs-too"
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
			b.arm(http.MethodPut, fmt.Sprintf("%s/providers/Microsoft.Authorization/roleAssignments/%08x-0000-4000-8000-000000000000", runsVNet, s.dice.Uint32()),
				`{"properties":{"principalType":"ServicePrincipal","principalId":"`+b.graphID("servicePrincipals", grantee)+
					`","roleDefinitionId":"/providers/Microsoft.Authorization/roleDefinitions/4d97b98b-1d4f-4787-a291-c67834d212e7"}}`)
		}
		b.arm(http.MethodPut, azureGroups+group+"/providers/Microsoft.RedHatOpenShift/openShiftClusters/"+name, fmt.Sprintf(`{%s,"properties":{
			"clusterProfile":{"domain":"actor%s","resourceGroupId":"%saro-actor-%[2]s","fipsValidatedModules":"Disabled"},
			"servicePrincipalProfile":{"clientId":%[4]q,"clientSecret":%[5]q},"networkProfile":{"podCidr":"10.128.0.0/14","serviceCidr":"172.30.0.0/16"},
			"masterProfile":{"vmSize":"Standard_D8s_v5","encryptionAtHost":"Disabled","subnetId":"%[6]s/subnets/%[7]s"},
			"workerProfiles":[{"name":"worker","vmSize":"Standard_D4s_v5","diskSizeGB":128,"count":3,"encryptionAtHost":"Disabled","subnetId":"%[6]s/subnets/%[8]s"}],
			"apiserverProfile":{"visibility":"Public"},"ingressProfiles":[{"name":"default","visibility":"Public"}]}}`,
			actorsPlace, name, azureGroups, client, secret, runsVNet, controlPlane, workers))
	})
}
