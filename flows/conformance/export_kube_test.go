//go:build conformance

package conformance

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// exportedKinds lists every kind that an export may contain, with the CRD file to install for it, if any.
var exportedKinds = map[string]string{
	"Cluster":           "cluster.x-k8s.io_clusters",
	"MachinePool":       "cluster.x-k8s.io_machinepools",
	"ROSAControlPlane":  "controlplane.cluster.x-k8s.io_rosacontrolplanes",
	"ROSACluster":       "infrastructure.cluster.x-k8s.io_rosaclusters",
	"ROSAMachinePool":   "infrastructure.cluster.x-k8s.io_rosamachinepools",
	"ROSANetwork":       "infrastructure.cluster.x-k8s.io_rosanetworks",
	"ROSARoleConfig":    "infrastructure.cluster.x-k8s.io_rosaroleconfigs",
	"IngressController": "",
	"ConfigMap":         "",
}

func startManagementServer(t *testing.T) apiServer {
	s := startAPIServer(t)
	for _, name := range []string{"default", "openshift-config-managed"} {
		// The server creates the default namespace itself, but may report ready before it does.
		await(t, nil, func() error {
			return s.do(t, http.MethodPatch, "/api/v1/namespaces/"+name+"?fieldManager=test",
				body{"application/apply-patch+yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}"})
		})
	}
	for _, file := range exportedKinds {
		if group, plural, ok := strings.Cut(file, "_"); ok {
			module := clusterAPIAWS
			if group == "cluster.x-k8s.io" {
				module = clusterAPI
			}
			s.addCRD(t, module.read(t, "config/crd/bases/"+file+".yaml"))
			await(t, nil, func() error { return s.do(t, http.MethodGet, "/apis/"+group+"/v1beta2/"+plural, body{}) })
		}
	}
	return s
}

// admit validates each object of a YAML stream with a dry-run create, and counts the objects by kind.
func (s apiServer) admit(t *testing.T, stream string, seen map[string]int) (refusals error) {
	for document := range strings.SplitSeq(stream, "\n---\n") {
		var object *struct {
			APIVersion, Kind string
			Metadata         struct{ Namespace string }
		}
		if must(t, yaml.Unmarshal([]byte(document), &object)); object == nil {
			continue
		}
		root := "/apis/"
		if object.APIVersion == "v1" {
			root = "/api/"
		}
		namespace := cmp.Or(object.Metadata.Namespace, "default")
		path := root + object.APIVersion + "/namespaces/" + namespace + "/" + strings.ToLower(object.Kind) + "s"
		err := s.do(t, http.MethodPost, path+"?dryRun=All&fieldValidation=Strict", body{"application/yaml", document})
		refusals = errors.Join(refusals, err)
		seen[object.Kind]++
	}
	return refusals
}

func TestExportsOnARealAPIServer(t *testing.T) {
	t.Parallel()
	server, seen := startManagementServer(t), map[string]int{}
	mustAdmit := func(t *testing.T, name, stream string) {
		if err := server.admit(t, stream, seen); err != nil {
			t.Errorf("%s: %v\n%s", name, err, stream)
		}
	}
	for _, format := range []export.Format{export.CAPI, export.Manifests} {
		modes := map[exportMode]int{}
		for _, e := range exportsOf(t, format) {
			mustAdmit(t, e.name, e.bundle.Text())
			modes[e.mode]++
		}
		t.Logf("%s exports of runs: %v", format, modes)
		if modes[asItExists] < 5 || modes[fromScratch] < 3 {
			t.Errorf("too few %s exports reached the server: %v", format, modes)
		}
	}
	beside := 0
	for _, e := range exportsOf(t, export.HCL) {
		for _, file := range e.bundle.Files {
			if file.Name == "ingress.yaml" {
				mustAdmit(t, e.name+" as hcl", file.Content)
				beside++
			}
		}
	}
	if t.Logf("files beside a module: %d", beside); beside < 3 {
		t.Errorf("only %d modules have an ingress.yaml", beside)
	}
	for name, text := range offlineSpecs {
		mustAdmit(t, name, offlineText(t, export.CAPI, text))
	}
	t.Logf("objects: %v", seen)
	same(t, "the kinds", slices.Sorted(maps.Keys(seen)), slices.Sorted(maps.Keys(exportedKinds)))
	for kind, count := range seen {
		if count < 5 {
			t.Errorf("only %d of %s reached the server", count, kind)
		}
	}

	t.Run("what the server refuses", func(t *testing.T) { playBrokenExports(t, server) })
	t.Run("manifests over a run on Azure", func(t *testing.T) { playManifestsOverARun(t, newAPICluster(t, server, false)) })
	t.Run("manifests over a run on AWS", func(t *testing.T) { playManifestsOverARun(t, newAPICluster(t, server, true)) })
}

func offlineText(t *testing.T, format export.Format, text string) string {
	t.Helper()
	file, err := spec.Load("spec", strings.NewReader(text), "")
	must(t, err)
	subject, err := export.Offline(file.Spec)
	must(t, err)
	bundle, err := render.Bundle(subject, format)
	must(t, err)
	return bundle.Text()
}

func playBrokenExports(t *testing.T, server apiServer) {
	created := offlineText(t, export.CAPI, offlineSpecs["every field"])
	named := offlineText(t, export.CAPI, offlineSpecs["existing roles and subnets"])
	inside := offlineText(t, export.Manifests, example(t, "aro-two-ingresses"))
	for _, bad := range []struct{ text, from, to, want string }{
		{created, "prefix: acct", "prefix: accts", "Too long"},
		{created, "oidcProviderType: Managed", "oidcProviderType: UnManaged", "Unsupported value"},
		{created, "trustPolicyExternalID: ", "trustPolicyExternalID: a_b #", "should match"},
		{created, "stackName:", "#", "stackName: Required value"},
		{created, `billingAccount: "123456789012"`, "billingAccount: 123456789012", "must be of type string"},
		{created, "fips: Enabled", "fips: true", "must be of type string"},
		{created, "  defaultMachinePoolSpec:\n", "  defaultMachinePoolSpec:\n    replicas: 3\n",
			`unknown field \"spec.defaultMachinePoolSpec.replicas`},
		{created, "nodePoolName: db-0", "nodePoolName: longer-than-fifteen", "Too long"},
		{created, `release: "1.10"`, "release: 1.10", "must be of type string"},
		{created, "apiGroup: controlplane", "apiVersion: controlplane", `unknown field \"spec.controlPlaneRef.apiVersion`},
		{created, "\n      clusterName: full", "", "clusterName: Required value"},
		{named, "    storageARN:", "    #", "storageARN: Required value"},
		{inside, "scope: Internal", "scope: Private", "Unsupported value"},
		{inside, "routeSelector:", "selector:", `unknown field \"spec.selector`},
		{inside, "\ndata:", "\nvalues:", `unknown field \"values`},
	} {
		err := server.admit(t, strings.Replace(bad.text, bad.from, bad.to, 1), map[string]int{})
		if err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%q in place of %q: got %v, want %q", bad.to, bad.from, err, bad.want)
		}
	}
}

// Without force, server-side apply is rejected if it would change a field that another manager has set.
func playManifestsOverARun(t *testing.T, c apiCluster) {
	must(t, c.server.applyAs(t, "someone", "theirs", "", "domain: theirs.example.org, "+
		"endpointPublishingStrategy: {type: LoadBalancerService, loadBalancer: {scope: External, dnsManagementPolicy: Managed}}"))
	profiles, want := []string{named("theirs") + "visibility: Public, replicas: 3",
		named("inner") + `visibility: Private, certificateSecret: tls, routeSelector: "a=b,c notin (d)", namespaceSelector: team`}, 2
	if !c.onAWS {
		profiles, want = slices.Insert(profiles, 0, "name: default, routeSelector: type=public"), 3
	}
	c.apply(c.with(profiles...))
	before := c.live()

	subject, err := export.Existing(c.journal(c.name))
	must(t, err)
	bundle, err := render.Bundle(subject, export.Manifests)
	must(t, err)
	documents := strings.Split(bundle.Files[0].Content, "\n---\n")
	same(t, "the count of controllers", len(documents), want)
	for _, document := range documents {
		var object struct{ Metadata struct{ Name string } }
		must(t, yaml.Unmarshal([]byte(document), &object))
		name := object.Metadata.Name
		must(t, c.server.do(t, http.MethodPatch, controllersPath+"/"+name+"?fieldValidation=Strict&fieldManager=gitops",
			body{"application/apply-patch+yaml", document}))
		after := c.live()[name]
		same(t, "the spec of "+name, after.Spec, before[name].Spec)
		same(t, "the labels of "+name, after.Metadata.Labels, before[name].Metadata.Labels)
	}
}
