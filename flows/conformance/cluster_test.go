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

// judgedCluster is a ready cluster of the sandbox, whose --kubeconfig leads to the real API server.
type judgedCluster struct {
	product
	server     apiServer
	name, base string
	onAWS      bool
}

func newJudgedCluster(t *testing.T, server apiServer, onAWS bool) judgedCluster {
	c := judgedCluster{server: server, onAWS: onAWS}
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

// with is the cluster's spec with the profiles, each of which is the inside of a YAML mapping.
func (c judgedCluster) with(profiles ...string) string {
	if len(profiles) == 0 || !strings.HasPrefix(profiles[0], "name: default") {
		profiles = append([]string{"name: default"}, profiles...)
	}
	return c.base + "ingress: [{" + strings.Join(profiles, "}, {") + "}]\n"
}

func (c judgedCluster) live() map[string]controller {
	c.t.Helper()
	all, err := c.server.controllers(c.t)
	must(c.t, err)
	return all
}

// has requires a controller's whole spec, bar the defaults that the CRD fills in.
func (c judgedCluster) has(name, spec string) controller {
	c.t.Helper()
	want := map[string]any{"httpEmptyRequestsPolicy": "Respond", "idleConnectionTerminationPolicy": "Immediate", "closedClientConnectionPolicy": "Continue"}
	var given map[string]any
	must(c.t, yaml.Unmarshal([]byte("{"+spec+"}"), &given))
	maps.Copy(want, given)
	live := c.live()[name]
	same(c.t, "the spec of "+name, live.Spec, json.RawMessage(encoded(c.t, want)))
	return live
}

// ours is the start of the spec of a controller that the product made.
func (c judgedCluster) ours(name, scope string) string {
	provider := ""
	if c.onAWS {
		provider = "providerParameters: {type: AWS, aws: {type: NLB}}"
	}
	return "domain: " + name + ".example.org, endpointPublishingStrategy: {type: LoadBalancerService, " +
		"loadBalancer: {scope: " + scope + ", dnsManagementPolicy: Unmanaged, " + provider + "}}, "
}

func (c judgedCluster) answers(status flows.Status, name, scope string) {
	c.t.Helper()
	same(c.t, "the address of "+name, status.Outputs.Ingress[name].Address, balancerAddress(name, scope, c.onAWS))
}

func named(name string) string { return "name: " + name + ", domain: " + name + ".example.org, " }
