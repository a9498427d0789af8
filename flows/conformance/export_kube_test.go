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

// exportedKinds are all that an export may hold, each with the file of a CRD that the server still needs.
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
		// The server makes its own default namespace, though not before it is ready.
		await(t, nil, func() error {
			return s.do(t, http.MethodPatch, "/api/v1/namespaces/"+name+"?fieldManager=judge",
				body{"application/apply-patch+yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}"})
		})
	}
	for _, file := range exportedKinds {
		if group, plural, ok := strings.Cut(file, "_"); ok {
			must(t, s.do(t, http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
				body{"application/yaml", string(judgeData(t, "crds/"+file+".yaml"))}))
			await(t, nil, func() error { return s.do(t, http.MethodGet, "/apis/"+group+"/v1beta2/"+plural, body{}) })
		}
	}
	return s
}

// admit has the server judge each object of a stream as a new one, and counts them by kind.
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
		path := root + object.APIVersion + "/namespaces/" + cmp.Or(object.Metadata.Namespace, "default") + "/" + strings.ToLower(object.Kind) + "s"
		refusals = errors.Join(refusals, s.do(t, http.MethodPost, path+"?dryRun=All&fieldValidation=Strict", body{"application/yaml", document}))
		seen[object.Kind]++
	}
	return refusals
}

func TestExportsOnARealAPIServer(t *testing.T) {
	t.Parallel()
	server, seen := startManagementServer(t), map[string]int{}
	judge := func(t *testing.T, name, stream string) {
		if err := server.admit(t, stream, seen); err != nil {
			t.Errorf("%s: %v\n%s", name, err, stream)
		}
	}
	for _, format := range []export.Format{export.CAPI, export.Manifests} {
		modes := map[exportMode]int{}
		for _, e := range exportsOf(t, format) {
			judge(t, e.name, e.bundle.Text())
			modes[e.mode]++
		}
		t.Logf("%s exports of runs: %v", format, modes)
		if modes[asItExists] < 5 || modes[madeAnew] < 3 {
			t.Errorf("too few %s exports reached the server: %v", format, modes)
		}
	}
	beside := 0
	for _, e := range exportsOf(t, export.HCL) {
		for _, file := range e.bundle.Files {
			if file.Name == "ingress.yaml" {
				judge(t, e.name+" as hcl", file.Content)
				beside++
			}
		}
	}
	if t.Logf("files beside a module: %d", beside); beside < 3 {
		t.Errorf("only %d modules have an ingress.yaml", beside)
	}
	for name, text := range settledSpecs {
		judge(t, name, offlineText(t, export.CAPI, text))
	}
	t.Logf("objects: %v", seen)
	same(t, "the kinds", slices.Sorted(maps.Keys(seen)), slices.Sorted(maps.Keys(exportedKinds)))
	for kind, count := range seen {
		if count < 5 {
			t.Errorf("only %d of %s reached the server", count, kind)
		}
	}

	t.Run("what the server refuses", func(t *testing.T) { playBrokenExports(t, server) })
	t.Run("manifests over a run on Azure", func(t *testing.T) { playManifestsOverARun(t, newJudgedCluster(t, server, false)) })
	t.Run("manifests over a run on AWS", func(t *testing.T) { playManifestsOverARun(t, newJudgedCluster(t, server, true)) })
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
	made, named := offlineText(t, export.CAPI, settledSpecs["every field"]), offlineText(t, export.CAPI, settledSpecs["existing roles and subnets"])
	inside := offlineText(t, export.Manifests, example(t, "aro-two-ingresses"))
	for _, bad := range []struct{ text, from, to, want string }{
		{made, "prefix: acct", "prefix: accts", "Too long"},
		{made, "oidcProviderType: Managed", "oidcProviderType: UnManaged", "Unsupported value"},
		{made, "trustPolicyExternalID: ", "trustPolicyExternalID: a_b #", "should match"},
		{made, "stackName:", "#", "stackName: Required value"},
		{made, `billingAccount: "123456789012"`, "billingAccount: 123456789012", "must be of type string"},
		{made, "fips: Enabled", "fips: true", "must be of type string"},
		{made, "  defaultMachinePoolSpec:\n", "  defaultMachinePoolSpec:\n    replicas: 3\n", `unknown field \"spec.defaultMachinePoolSpec.replicas`},
		{made, "nodePoolName: db-0", "nodePoolName: longer-than-fifteen", "Too long"},
		{made, `release: "1.10"`, "release: 1.10", "must be of type string"},
		{made, "apiGroup: controlplane", "apiVersion: controlplane", `unknown field \"spec.controlPlaneRef.apiVersion`},
		{made, "\n      clusterName: full", "", "clusterName: Required value"},
		{named, "    storageARN:", "    #", "storageARN: Required value"},
		{inside, "scope: Internal", "scope: Private", "Unsupported value"},
		{inside, "routeSelector:", "selector:", `unknown field \"spec.selector`},
		{inside, "\ndata:", "\nvalues:", `unknown field \"values`},
	} {
		if err := server.admit(t, strings.Replace(bad.text, bad.from, bad.to, 1), map[string]int{}); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%q in place of %q: got %v, want %q", bad.to, bad.from, err, bad.want)
		}
	}
}

// Server-side apply without force is refused if it would change any field that another has set.
func playManifestsOverARun(t *testing.T, c judgedCluster) {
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
		must(t, c.server.do(t, http.MethodPatch, controllersPath+"/"+name+"?fieldValidation=Strict&fieldManager=gitops", body{"application/apply-patch+yaml", document}))
		after := c.live()[name]
		same(t, "the spec of "+name, after.Spec, before[name].Spec)
		same(t, "the labels of "+name, after.Metadata.Labels, before[name].Metadata.Labels)
	}
}
