package manifests_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/manifests"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	onARO     = "product: aro\nregion: eastus\n"
	onHCP     = "product: rosa-hcp\nregion: us-east-2\n"
	inner     = "{name: inner, visibility: Private, domain: inner.example.org}"
	innerHere = "domain: inner.example.org, endpointPublishingStrategy: {type: LoadBalancerService, " +
		"loadBalancer: {scope: Internal, dnsManagementPolicy: Unmanaged"
	onNLB = ", providerParameters: {type: AWS, aws: {type: NLB}}"
)

func offline(rest string) export.Subject {
	file := flowtest.Must(spec.Load("spec", strings.NewReader("apiVersion: shiftwiz/v1\nkind: Cluster\nname: demo\n"+rest), ""))
	return flowtest.Must(export.Offline(file.Spec))
}

func controller(name, fields string) string {
	return "{apiVersion: operator.openshift.io/v1, kind: IngressController, metadata: {name: '" + name +
		"', namespace: openshift-ingress-operator}, spec: {" + fields + "}}"
}

func cloudConfig(cloud string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: kube-cloud-config, namespace: openshift-config-managed}, ` +
		`data: {cloud.conf: "{\n\t\"cloud\": \"` + cloud + `\"\n}\n"}}`
}

// objects reads YAML as Kubernetes does.
func objects(documents []string) (all []map[string]any) {
	for _, document := range documents {
		var object map[string]any
		if flowtest.Must(0, yaml.Unmarshal([]byte(document), &object)); object != nil {
			all = append(all, object)
		}
	}
	return all
}

// journalled adds a run that has the profile inner. With no owner, the profile is someone else's.
func journalled(s export.Subject, owner string) export.Subject {
	s.Run = &state.Run{Nodes: map[string]state.Node{"ingress/inner": {ID: "ingress/inner", Kind: "kube.ingress", Stage: state.Done,
		Owner:  owner,
		Inputs: []byte(`{"name": "inner"}`), Handle: []byte(`{"uid": "1"}`)}}}
	return s
}

func TestObjectsAndNotes(t *testing.T) {
	for _, c := range []struct {
		name    string
		subject export.Subject
		files   string
		objects []string
		// notes has the start of each note, after the one that lists the keys outside ingress.
		notes []string
	}{
		{"nothing to write", offline(onHCP), "ingress.yaml", nil,
			[]string{"ingress.visibility: no manifest sets the default profile's visibility (Public)", "There is no object"}},
		{"what OCM manages", offline("product: osd\nregion: us-east-2\ningress: [{name: default, routeSelector: a!=b}]"),
			"ingress.yaml", nil,
			[]string{"ingress[0].visibility: no manifest sets the default profile's visibility (Public), which the OSD",
				"ingress[0].routeSelector: no manifest sets the default profile's route selector (a!=b), which the OSD",
				"There is no object"}},
		{"additional profiles on AWS", offline(onHCP + "ingress: [" + inner + `, {name: "no", domain: no.example.org, replicas: 3, ` +
			`certificateSecret: "1.10", routeSelector: "on=no,v!=1.10", namespaceSelector: team}]`),
			"ingress.yaml", []string{controller("inner", innerHere+onNLB+"}}"),
				controller("no", `domain: no.example.org, replicas: 3, defaultCertificate: {name: "1.10"},
				routeSelector: {matchLabels: {"on": "no"}, matchExpressions: [{key: v, operator: NotIn, values: ["1.10"]}]},
				namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]},
				endpointPublishingStrategy: {type: LoadBalancerService, `+
					`loadBalancer: {scope: External, dnsManagementPolicy: Unmanaged`+onNLB+"}}")},
			[]string{"ingress.visibility: ", "ingress[0].domain: ", "ingress[1].domain: ", "ingress[1].certificateSecret: "}},
		{"a profile that the run created", journalled(offline(onHCP+"ingress: ["+inner+"]"), "run"), "ingress.yaml",
			[]string{controller("inner", innerHere+onNLB+"}}")},
			[]string{"ingress.visibility: ", "ingress[0].domain: ", "ingress[0]: the controller inner exists"}},
		{"someone else's profile", journalled(offline(onHCP+"ingress: ["+inner+"]"), ""), "ingress.yaml",
			[]string{controller("inner", "endpointPublishingStrategy: {type: LoadBalancerService, loadBalancer: {scope: Internal}}")},
			[]string{"ingress.visibility: ", "ingress[0]: someone else added"}},
		{"ARO's customized default", offline(onARO + "ingress: [{name: default, replicas: 4}, " + inner + "]"),
			"ingress.yaml cloud-config.yaml",
			[]string{controller("default", "replicas: 4"), controller("inner", innerHere+"}}"), cloudConfig("AzurePublicCloud")},
			[]string{"ingress[0].visibility: no manifest", "ingress[0]: the controller default comes with the cluster",
				"ingress[1].domain: ", "azure.cloud: "}},
		{"a running ARO cluster keeps its cloud config", journalled(offline(onARO+"ingress: ["+inner+"]"), "run"), "ingress.yaml",
			[]string{controller("inner", innerHere+"}}")},
			[]string{"ingress.visibility: ", "ingress[0].domain: ", "ingress[0]: the controller inner exists",
				"azure.cloud: the ConfigMap kube-cloud-config is omitted"}},
		{"ARO's cloud config alone", offline("product: aro\nregion: usgovvirginia\ndomain: shop.example.org\n" +
			"azure: {dnsZone: {name: example.org, resourceGroup: dns}}"),
			"cloud-config.yaml", []string{cloudConfig("AzureUSGovernmentCloud")},
			[]string{"ingress.visibility: ", "domain: no manifest creates the DNS records api.shop.example.org and " +
				"*.apps.shop.example.org", "azure.dnsZone: ", "azure.cloud: "}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := flowtest.Must(manifests.Render(c.subject))
			var files []string
			for _, f := range b.Files {
				files = append(files, f.Name)
			}
			documents := strings.Split(b.Text(), "\n---\n")
			if strings.Join(files, " ") != c.files || !reflect.DeepEqual(objects(documents), objects(c.objects)) {
				t.Errorf("got %q:\n%s\nwant %s: %s", files, b.Text(), c.files, c.objects)
			}
			if !slices.EqualFunc(b.Notes, append([]string{"name, region"}, c.notes...), strings.HasPrefix) {
				t.Errorf("the notes are %q, want %q", b.Notes, c.notes)
			}
			for _, note := range b.Notes {
				if strings.Count(b.Text(), export.Comment(note)) != 1 {
					t.Errorf("%q is not one comment of:\n%s", note, b.Text())
				}
			}

			controllers := slices.DeleteFunc(slices.Clone(c.objects), func(o string) bool { return strings.Contains(o, "ConfigMap") })
			withModule := export.Bundle{Files: flowtest.Must(manifests.Ingress(c.subject))}
			if len(withModule.Files) != min(len(controllers), 1) ||
				!reflect.DeepEqual(objects(strings.Split(withModule.Text(), "\n---\n")), objects(controllers)) {
				t.Errorf("the files that accompany a module are %+v", withModule.Files)
			}
		})
	}
}
