//go:build conformance

package conformance

import (
	"encoding/json"
	"maps"
	"net/url"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows"
)

// apiCluster is a ready cluster in the sandbox, whose --kubeconfig points to the real API server.
type apiCluster struct {
	product
	server     apiServer
	name, base string
	onAWS      bool
}

func newAPICluster(t *testing.T, server apiServer, onAWS bool) apiCluster {
	c := apiCluster{server: server, onAWS: onAWS}
	if onAWS {
		box := serve(t, instantSandbox(t))
		c.product, c.base = newROSA(t, box, box), example(t, "rosa-hcp")
	} else {
		box := startAzure(t, "instant", false)
		c.product, c.base = box.newARO(box.Transport()), example(t, "aro")
	}
	status := c.apply(c.base)
	console, err := url.Parse(status.Outputs.ConsoleURL)
	must(t, err)
	_, apps, _ := strings.Cut(console.Hostname(), ".")
	server.operate(t, apps, onAWS)
	c.name, c.runner.Kubeconfig = status.Name, server.kubeconfig(t, server.certificate)
	return c
}

// with returns the cluster's spec with the ingress profiles. Each profile is a YAML mapping without its braces.
func (c apiCluster) with(profiles ...string) string {
	if len(profiles) == 0 || !strings.HasPrefix(profiles[0], "name: default") {
		profiles = append([]string{"name: default"}, profiles...)
	}
	return c.base + "ingress: [{" + strings.Join(profiles, "}, {") + "}]\n"
}

func (c apiCluster) live() map[string]controller {
	c.t.Helper()
	all, err := c.server.controllers(c.t)
	must(c.t, err)
	return all
}

// has checks a controller's whole spec. The caller can omit the defaults that the CRD fills in.
func (c apiCluster) has(name, spec string) controller {
	c.t.Helper()
	want := map[string]any{"httpEmptyRequestsPolicy": "Respond", "idleConnectionTerminationPolicy": "Immediate",
		"closedClientConnectionPolicy": "Continue"}
	var given map[string]any
	must(c.t, yaml.Unmarshal([]byte("{"+spec+"}"), &given))
	maps.Copy(want, given)
	live := c.live()[name]
	same(c.t, "the spec of "+name, live.Spec, json.RawMessage(encoded(c.t, want)))
	return live
}

// ours returns the fields that shiftwiz sets in every controller that it creates.
func (c apiCluster) ours(name, scope string) string {
	provider := ""
	if c.onAWS {
		provider = "providerParameters: {type: AWS, aws: {type: NLB}}"
	}
	return "domain: " + name + ".example.org, endpointPublishingStrategy: {type: LoadBalancerService, " +
		"loadBalancer: {scope: " + scope + ", dnsManagementPolicy: Unmanaged, " + provider + "}}, "
}

func (c apiCluster) answers(status flows.Status, name, scope string) {
	c.t.Helper()
	same(c.t, "the address of "+name, status.Outputs.Ingress[name].Address, balancerAddress(name, scope, c.onAWS))
}

func named(name string) string { return "name: " + name + ", domain: " + name + ".example.org, " }
