package spec

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	aroHead = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: demo\nproduct: aro\nregion: eastus\n"
	aGUID   = "11111111-1111-4111-8111-111111111111"
	aVnet   = "/subscriptions/" + aGUID + "/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/vnet"
)

func TestEachARORuleReportsItsKey(t *testing.T) {
	const ids = "controlPlaneSubnet: " + aVnet + "/subnets/aa, workerSubnet: " + aVnet
	const udr = "api: {visibility: Private}\nazure: {outboundType: UserDefinedRouting}\n"
	for _, c := range [][2]string{
		{"domain: 1a", "domain: "},
		{"domain: a.b.eastus.aroapp.io", "domain: "},
		{"domain: ab.westus.aroapp.io", "ARO assigns only LABEL.eastus.aroapp.io in this region; write only the label: ab"},
		{"roles: {path: /a/}", "roles: is not supported on ARO"},
		{"deleteProtection: true", "deleteProtection: is not supported on ARO"},
		{"tags: {'a/b': c}", "tags.a/b: the key has a character that Azure does not allow"},
		{"tags: {Shiftwiz-run: c}", "this key is reserved"},
		{"tags: {A: b, a: c}", `Azure treats this as the same key as "A"`},
		{"azure: {cloud: AzureChinaCloud}", "azure.cloud: ARO is not offered in AzureChinaCloud"},
		{"azure: {cloud: azuregermancloud}", "azure.cloud: ARO is not offered in AzureGermanCloud"},
		{"azure: {cloud: AzureUSGovernmentCloud}", "AzureUSGovernmentCloud has no region eastus"},
		{"azure: {cloud: AzureCloud}", "use one of AzurePublicCloud"},
		{"azure: {subscription: mine}", "azure.subscription: "},
		{"azure: {resourceGroup: a.}", "azure.resourceGroup: "},
		{"azure: {managedResourceGroup: RG-demo}", "azure.managedResourceGroup: is the cluster's own resource group"},
		{"azure: {controlPlaneMachineType: Standard_D4s_v5}", "only for workers"},
		{"pools: [{name: w, machineType: Standard_D4s_v55}]", "did you mean Standard_D4s_v5?"},
		{"pools: [{name: w, machineType: Standard_D16lds_v6}]", "is not a size that ARO supports"},
		{"version: 4.18\npools: [{name: w, machineType: Standard_L8s_v4}]", "needs OpenShift 4.19 or later"},
		{"pools: [{name: w, diskGiB: 127}]", "pools[0].diskGiB: 127 is out of range; use 128"},
		{"pools: [{name: w, replicas: 51}]", "pools[0].replicas: 51 is out of range; use 2 to 50"},
		{"pools: [{name: w, labels: {a: b}}]", "pools[0].labels: "},
		{"pools: [{name: w}, {name: x}]", "pools[1]: ARO's API supports only one pool"},
		{"network: {multiAZ: true}", "network.multiAZ: "},
		{"network: {podCIDR: 10.128.0.0/19}", "network.podCIDR: 10.128.0.0/19 is too small; use a /18 or larger"},
		{"network: {serviceCIDR: 172.30.0.0/23}", "use a /22 or larger"},
		{"network: {serviceCIDR: 172.30.0.1/16}", "is not the start of its range"},
		{"network: {podCIDR: 100.64.0.0/14}", "overlaps 100.64.0.0/16, which OpenShift reserves"},
		{"network: {serviceCIDR: 10.128.0.0/16}", "network.serviceCIDR: 10.128.0.0/16 overlaps network.podCIDR"},
		{"network: {cidr: 10.128.0.0/16}", "network.cidr: 10.128.0.0/23 overlaps network.podCIDR"},
		{"network: {cidr: 10.0.0.0/27}", "network.cidr: 10.0.0.0/27 is too small"},
		{"azure: {workerSubnet: 10.0.4.0/28}", "azure.workerSubnet: 10.0.4.0/28 is too small; use a /27 or larger"},
		{"azure: {workerSubnet: 10.1.0.0/24}", "is outside the vnet, 10.0.0.0/16"},
		{"azure: {workerSubnet: 10.0.0.0/16}", "azure.controlPlaneSubnet: the other subnet leaves no room"},
		{"azure: {controlPlaneSubnet: 10.0.0.0/23, workerSubnet: 10.0.1.0/24}",
			"azure.workerSubnet: 10.0.1.0/24 overlaps azure.controlPlaneSubnet"},
		{"azure: {workerSubnet: " + aVnet + "/subnets/ww}", "azure.controlPlaneSubnet: is missing"},
		{"azure: {" + ids + "/subnets/AA}", "is the control plane's subnet"},
		{"azure: {" + ids + "2/subnets/ww}", "is in another vnet"},
		{"azure: {" + ids + "}", "is not a subnet id"},
		{"network: {cidr: 10.0.0.0/16}\nazure: {" + ids + "/subnets/ww}", "network.cidr: is the range of a new vnet"},
		{"azure: {subscription: 22222222-1111-4111-8111-111111111111, workerSubnet: 10.0.0.0/24, controlPlaneSubnet: " + aVnet +
			"/subnets/aa}", "is in another subscription"},
		{"azure: {diskEncryptionSet: des}", "azure.diskEncryptionSet: "},
		{"azure: {routeTable: 'a b'}", "azure.routeTable: "},
		{"azure: {outboundIPs: 21}", "azure.outboundIPs: 21"},
		{"azure: {outboundIPs: 0}", "azure.outboundIPs: 0"},
		{"api: {visibility: Private}\nazure: {outboundType: UserDefinedRouting, outboundIPs: 1}", "azure.outboundIPs: cannot be set"},
		{"azure: {outboundType: UserDefinedRouting}", "needs a private API and a private default ingress"},
		{udr + "ingress: [{name: apps, visibility: Public, domain: a.example.org}]", "ingress[0].name: with UserDefinedRouting"},
		{"azure: {servicePrincipal: {clientID: " + aGUID + "}}", "azure.servicePrincipal.clientSecret: is missing"},
		{"azure: {dnsZone: {name: example.org}}", "azure.dnsZone.resourceGroup: is missing"},
		{"ingress: [{name: A, domain: a.example.org}]", "ingress[0].name: "},
		{"ingress: [{name: default, domain: a.example.org}]", "is derived from the cluster's domain"},
		{"ingress: [{name: a, domain: '*.example.org'}]", "with no *."},
		{"ingress: [{name: a, domain: a.example.org}, {name: b, domain: a.example.org}]",
			`ingress[1].domain: a.example.org is already the domain of profile "a"`},
		{"domain: example.org\ningress: [{name: a, domain: apps.example.org}]", `is already the domain of profile "default"`},
		{"ingress: [{name: abcdef, domain: " + strings.Repeat("abcdefgh.", 26) + "abcdef}]", "has 240 characters; use up to 239"},
		{"ingress: [{name: default, routeSelector: 'a in b'}]", "is not a label selector"},
		{"ingress: [{name: default, routeSelector: 'a > 1'}]", "is not a label selector"},
		{"ingress: [{name: default, namespaceSelector: 'a=1,a=2'}]", "contradicts itself"},
		{"ingress: [{name: default, replicas: 1}]", "ingress[0].replicas: ARO raises"},
		{"domain: label\ningress: [{name: default, certificateSecret: tls}]", "ingress[0].certificateSecret: on ARO's own domain"},
		{"network: {cidr: 127.0.0.0/16}", "overlaps 127.0.0.0/8, which Azure does not allow in a vnet"},
		{"network: {cidr: 0.0.0.0/1}", "use a /2 or smaller"},
		{"ingress: [{name: default, replicas: 0}]", "ingress[0].replicas: "},
		{"ingress: [" + strings.Repeat("{name: a},", 101) + "]", "ingress: has 101 items"},
	} {
		_, err := Load("f", strings.NewReader(aroHead+c[0]), "")
		problems, _ := errors.AsType[Problems](err)
		if len(problems) != 1 || !strings.Contains(err.Error(), c[1]) || problems[0].Fix == "" {
			t.Errorf("%.200s\ngot  %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestAROClusterNamesProduceValidResourceNames(t *testing.T) {
	for name, valid := range map[string]bool{
		"AroProd01": true, "aro_prod": true, "1": true, "a.b(c)": true, "a-": true, strings.Repeat("a", 90): true,
		"a.": false, "_a": false, "-a": false, ".a": false, "a b": false, "a/b": false, "\u212a": false, strings.Repeat("a", 91): false,
	} {
		s := Spec{APIVersion: APIVersion, Kind: KindCluster, Product: ARO, Region: "eastus", Name: name}.WithDefaults()
		if problems := Validate(s); len(problems) != map[bool]int{false: 1}[valid] {
			t.Errorf("%s: got %v", name, problems)
		}
		id := strings.TrimSuffix(aVnet, "vnet") + s.NetworkName("vnet") + "/subnets/" + s.NetworkName("control-plane")
		if valid && !azureSubnetFormat.matches(id) {
			t.Errorf("%s: ARO refuses the subnet %s", name, id)
		}
	}
}

func TestASecretInTheSpecIsRefusedAndNotQuoted(t *testing.T) {
	for _, text := range []string{
		"pullSecret: hunter2", "pullSecret: {hunter2: x}", "pullSecret: [hunter2]", "pullSecret: {env: 'hunter2~'}",
		`pullSecret: {file: '{"hunter2"'}`,
		"servicePrincipal: {clientID: hunter2, clientSecret: {env: A}}",
		"servicePrincipal: {clientID: " + aGUID + ", clientSecret: hunter2}",
	} {
		_, err := Load("f", strings.NewReader(aroHead+"azure: {"+text+"}"), "")
		if err == nil || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestASecretFileIsRelativeToTheSpec(t *testing.T) {
	dir := t.TempDir()
	home, _ := os.UserHomeDir()
	for typed, want := range map[string]string{"pull.txt": filepath.Join(dir, "pull.txt"),
		"~/pull.txt": filepath.Join(home, "pull.txt"), dir: dir} {
		file, err := Load(filepath.Join(dir, "f.yaml"),
			strings.NewReader(aroHead+fmt.Sprintf("azure: {pullSecret: {file: %q}}", typed)), "")
		if err != nil || file.Spec.Azure.PullSecret.File != want {
			t.Errorf("%s: got %v, %v", typed, file, err)
		}
	}
}

func TestWarningsAboutExposedPrivateRoutes(t *testing.T) {
	for _, c := range []struct {
		public, private string
		warns           bool
	}{
		{"", "routeSelector: type=internal", true},
		{"", "", true},
		{"routeSelector: type notin (internal)", "routeSelector: type=internal", false},
		{"routeSelector: '!type'", "routeSelector: type", false},
		{"routeSelector: type!=internal", "routeSelector: 'type in (internal, other)'", true},
		{"routeSelector: env=prod", "routeSelector: type=internal", true},
		{"routeSelector: type!=internal", "namespaceSelector: type=internal", true},
		{"namespaceSelector: zone=dmz", "namespaceSelector: zone=lan, routeSelector: a", false},
		{"routeSelector: type=public", "", false},
		{"routeSelector: type!=internal", "", true},
	} {
		s := load(t, aroHead+fmt.Sprintf("ingress: [{name: p, visibility: Private, domain: p.example.org, %s}, {name: default, %s}]",
			c.private, c.public))
		if got := exposedRoutes(s); len(got) > 0 != c.warns || c.warns && got[0].Path != "ingress[1]" {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAFullListOfProfilesIsStillValidOnceResolved(t *testing.T) {
	text := aroHead + "ingress:\n"
	for i := range MaxProfiles {
		text += fmt.Sprintf("  - {name: p%d, domain: p%[1]d.example.org}\n", i)
	}
	if resolved := load(t, text).WithDefaults(); len(resolved.Ingress) != MaxProfiles+1 || len(Validate(resolved)) > 0 {
		t.Errorf("%d profiles: %v", len(resolved.Ingress), Validate(resolved))
	}
}

func TestWarningWhenTheDefaultProfileWouldNotServeTheConsole(t *testing.T) {
	for selector, warns := range map[string]bool{"type=public": true, "type": true, "type!=internal": false, "": false} {
		if got := Warnings(load(t, aroHead+"ingress: [{name: default, routeSelector: '"+selector+"'}]")); len(got) > 0 != warns {
			t.Errorf("%s: got %v", selector, got)
		}
	}
}

func TestARODefaultsPassTheRulesAndAreStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typed := Spec{APIVersion: APIVersion, Kind: KindCluster, Product: ARO,
			Name:   rapid.StringMatching(`[a-z][-a-z0-9]{0,52}[a-z0-9]`).Draw(t, "name"),
			Region: rapid.SampledFrom([]string{"eastus", "East US", "USGov Virginia"}).Draw(t, "region")}
		vnet := netip.PrefixFrom(netip.MustParseAddr("10.16.0.0"), rapid.IntRange(12, 26).Draw(t, "vnet"))
		typed.Network.CIDR = vnet.String()
		if rapid.Bool().Draw(t, "a typed subnet") {
			start := rapid.SampledFrom([]netip.Addr{vnet.Addr(), lastAddress(vnet)}).Draw(t, "end")
			typed.Azure.WorkerSubnet = netip.PrefixFrom(start, rapid.IntRange(vnet.Bits()+1, 27).Draw(t, "subnet")).Masked().String()
		}
		resolved := typed.WithDefaults()
		if problems := append(Validate(typed), Validate(resolved)...); len(problems) > 0 {
			t.Fatal(problems)
		}
		if again := typed.Inherit(resolved).WithDefaults(); !reflect.DeepEqual(again, resolved) {
			t.Fatalf("got  %+v\nwant %+v", again, resolved)
		}
	})
}
