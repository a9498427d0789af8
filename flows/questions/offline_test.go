package questions_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/questions/questionstest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func offline(given answers) *questions.Interview {
	return questions.New(questions.Setup{Offline: true, DefaultName: "demo", Answers: given})
}

func TestOfflineTheDefaultsAreValidAndNoListIsRead(t *testing.T) {
	for _, given := range []answers{
		{}, {"kind": "RoleConfig"}, {"kind": "rosa-classic"}, {"kind": "rosa-classic RoleConfig"},
		{"kind": "osd"}, {"kind": "osd", "aws.ccs": "true"},
		{"kind": "aro"}, {"kind": "aro", "azure.cloud": string(spec.AzureUSGovernment)},
		{"kind": "rosa-classic", "region": "us-gov-west-1"},
		{"kind": "aro", "principalSource": "existing", "azure.servicePrincipal.clientID": questionstest.Subscription},
		{"identityProvider": "google", "identityProvider.google.clientID": "id", "identityProvider.google.hostedDomain": "example.org"},
		{"network.proxy.http": "http://proxy.example.org:3128", "network.proxy.http.user": "me", "networkLayout": "existing",
			"network.subnets": "subnet-0a000001", "network.zones": "us-east-2a"},
	} {
		iv := offline(given)
		if len(iv.Problems()) > 0 || len(iv.Lists.Wanted()) > 0 || iv.Lists.Loading() {
			t.Errorf("%v: has %v, and wants %v", given, iv.Problems(), iv.Lists.Wanted())
		}
		for _, q := range iv.Questions() {
			if kind := q.Input(); kind == questions.Secret || kind.Chosen() && len(q.Options()) == 0 {
				t.Errorf("%v: asks for %s, of kind %d", given, q.Key, kind)
			}
		}
	}
}

func TestOfflineTypedAnswersPassTheSpecsRules(t *testing.T) {
	for _, tc := range []struct {
		given  answers
		blamed questions.Key
	}{
		{answers{"region": "Ohio"}, "region"},
		{answers{"version": "latest"}, "version"},
		{answers{"aws.billingAccount": "12"}, "aws.billingAccount"},
		{answers{"pools[0].machineType": "big"}, "pools[0].machineType"},
		{answers{"roleSource": "RoleConfig"}, "roles.ref"},
		{answers{"newZones": "us-east-2a, us-east-2b"}, "newZones"},
		{inVPC("vpc-1", "network.zones", "us-east-2a"), "network.subnets"},
		{inVPC(threePrivate), "network.zones"},
		{inVPC(threePrivate, "network.zones", "us-east-2a, us-east-2b, us-east-2c", "pools[0].replicas", "4"), "pools[0].replicas"},
		{answers{"kind": "aro", "azure.subscription": "mine"}, "azure.subscription"},
		{answers{"kind": "aro", "aro.pools[0].machineType": "big"}, "aro.pools[0].machineType"},
		{answers{"kind": "aro", "groupSource": "existing"}, "existingGroup"},
		{answers{"kind": "aro", "vnetSource": "existing"}, "aro.azure.controlPlaneSubnet"},
		{answers{"kind": "aro", "azure.dnsZone.name": "example.org"}, "azure.dnsZone.resourceGroup"},
	} {
		iv := offline(tc.given)
		if ps := iv.Problems(); len(ps) == 0 || iv.Owner(ps[0].Path).Key != tc.blamed {
			t.Errorf("%v: has %v, want a problem of %s", tc.given, ps, tc.blamed)
		}
	}
}

func TestAChangeOfModeKeepsTheAnswers(t *testing.T) {
	iv := interview(t, inVPC("subnet-0a000001, subnet-0b000001", "version", "4.19.9"), nil)
	iv.SetOffline(true)
	iv.Find("network.zones").Answer("us-east-2a")
	if s := iv.Spec(); len(iv.Problems()) > 0 || s.Version != "4.19.9" ||
		!slices.Equal(s.Network.Subnets, []string{"subnet-0a000001", "subnet-0b000001"}) {
		t.Errorf("%+v has %v", s, iv.Problems())
	}

	zone := spec.DNSZone{Name: "example.org", ResourceGroup: "rg-dns"}
	if got := offline(answers{"kind": "aro", "azure.dnsZone": "example.org public rg-dns"}).Spec().Azure.DNSZone; got != zone {
		t.Errorf("the chosen zone became %+v", got)
	}
	setup := questions.Setup{Answers: answers{"kind": "aro", "azure.dnsZone.name": "example.org"}}
	if got := loaded(t, setup, nil, &questionstest.Azure{}).Spec().Azure.DNSZone; got.Name != zone.Name {
		t.Errorf("the typed zone became %+v", got)
	}
}

func TestOnlyAPrefixThatWasGivenIsStated(t *testing.T) {
	for _, tc := range []struct {
		given             answers
		account, operator string
	}{
		{answers{}, "", ""},
		{answers{"roles.operatorPrefix": "demo"}, "", "demo"},
		{answers{"accountRoleSet": "/Shared"}, "Shared", ""},
	} {
		iv := offline(tc.given)
		s := iv.Stated()
		if s.Roles.AccountPrefix != tc.account || s.Roles.OperatorPrefix != tc.operator ||
			!reflect.DeepEqual(s.WithDefaults(), iv.Spec().WithDefaults()) {
			t.Errorf("%v states %+v", tc.given, s.Roles)
		}
	}
}
