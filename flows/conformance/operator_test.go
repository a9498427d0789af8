//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"
)

const (
	replaceBalancer = "ingress.operator.openshift.io/auto-delete-load-balancer"
	admitted        = `{"type": "Admitted", "status": "True", "reason": "Valid", "lastTransitionTime": "2026-01-01T00:00:00Z"}`
	available       = `{"type": "Available", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}`
	secretsPath     = "/api/v1/namespaces/openshift-ingress/secrets"
)

// controller is an IngressController as the server stores it.
type controller struct {
	Metadata struct {
		Name, UID, ResourceVersion, DeletionTimestamp string
		Labels, Annotations                           tags
		Generation                                    int
	}
	Spec json.RawMessage
}

func (s apiServer) controllers(t *testing.T) (map[string]controller, error) {
	var list struct{ Items []controller }
	text, err := send(t, s.client, s.token, http.MethodGet, s.url+controllersPath, body{})
	if err == nil {
		err = json.Unmarshal(text, &list)
	}
	all := map[string]controller{}
	for _, c := range list.Items {
		all[c.Metadata.Name] = c
	}
	return all, err
}

// operator simulates the ingress operator and the cloud. It admits each controller, creates a Service with an
// address for it, and blocks the controller's deletion until that Service is deleted.
type operator struct {
	apiServer
	t     *testing.T
	onAWS bool
	// scopes has the scope of each existing load balancer, by controller.
	scopes map[string]string
	// generations has the generation that was last rolled out, by uid.
	generations map[string]int
}

// operate runs an operator for the rest of the test. It first empties the server, and creates a default controller for the domain.
func (s apiServer) operate(t *testing.T, apps string, onAWS bool) {
	t.Helper()
	left, err := s.controllers(t)
	must(t, err)
	for name := range left {
		must(t, s.patch(t, controllersPath+"/"+name, `{"metadata": {"finalizers": null}}`))
	}
	must(t, errors.Join(s.do(t, http.MethodDelete, controllersPath, body{}), s.do(t, http.MethodDelete, routersPath, body{})))
	must(t, s.applyAs(t, "installer", "default", "", "replicas: 2, httpEmptyRequestsPolicy: Ignore"))
	s.serveApps(t, apps)
	must(t, s.do(t, http.MethodDelete, secretsPath, body{}))
	for _, name := range []string{"inner-tls", "other-tls", "apps-tls", "tls"} {
		must(t, s.do(t, http.MethodPost, secretsPath, asJSON(`{"metadata": {"name": "`+name+`"}}`)))
	}

	o, done := operator{s, t, onAWS, map[string]string{}, map[string]int{}}, make(chan struct{})
	installed, err := s.controllers(t)
	must(t, errors.Join(err, o.rollOut(installed["default"])))
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for {
			all, err := s.controllers(t)
			for name, c := range all {
				if name != "default" {
					err = errors.Join(err, o.reconcile(c))
				}
				err = errors.Join(err, o.rollOut(c))
			}
			select {
			case <-t.Context().Done():
				return
			case <-time.After(50 * time.Millisecond):
			}
			if err != nil {
				t.Errorf("the operator: %v", err)
				return
			}
		}
	}()
}

func (s apiServer) serveApps(t *testing.T, domain string) {
	t.Helper()
	must(t, s.patch(t, controllersPath+"/default/status", `{"status": {"domain": "`+domain+`"}}`))
}

// rollOut reports that the router runs with the controller's spec.
func (o operator) rollOut(c controller) error {
	if c.Metadata.DeletionTimestamp != "" || o.generations[c.Metadata.UID] == c.Metadata.Generation {
		return nil
	}
	o.generations[c.Metadata.UID] = c.Metadata.Generation
	return o.patch(o.t, controllersPath+"/"+c.Metadata.Name+"/status",
		fmt.Sprintf(`{"status": {"observedGeneration": %d, "conditions": [%s, %s]}}`, c.Metadata.Generation, admitted, available))
}

func (o operator) reconcile(c controller) error {
	var spec struct {
		Domain                     string
		EndpointPublishingStrategy struct{ LoadBalancer struct{ Scope string } }
	}
	if err := json.Unmarshal(c.Spec, &spec); err != nil {
		return err
	}
	name, scope := c.Metadata.Name, cmp.Or(spec.EndpointPublishingStrategy.LoadBalancer.Scope, "External")
	self, router := controllersPath+"/"+name, routersPath+"/router-"+name
	_, replaceable := c.Metadata.Annotations[replaceBalancer]
	var err error
	switch was := o.scopes[name]; {
	case c.Metadata.DeletionTimestamp != "":
		delete(o.scopes, name)
		return errors.Join(o.do(o.t, http.MethodDelete, router, body{}), o.patch(o.t, self, `{"metadata": {"finalizers": null}}`))
	case was == scope:
		return nil
	case was == "":
		err = errors.Join(o.patch(o.t, self, `{"metadata": {"finalizers": ["example.org/load-balancer"]}}`),
			o.patch(o.t, self+"/status", `{"status": {"domain": "`+spec.Domain+`"}}`),
			o.do(o.t, http.MethodPost, routersPath,
				asJSON(`{"metadata": {"name": "router-`+name+`"}, "spec": {"type": "LoadBalancer", "ports": [{"port": 443}]}}`)))
	case o.onAWS && !replaceable:
		return fmt.Errorf("the scope of %s has changed, and its load balancer may not be replaced", name)
	}
	o.scopes[name] = scope
	key := "ip"
	if o.onAWS {
		key = "hostname"
	}
	status := fmt.Sprintf(`{"status": {"loadBalancer": {"ingress": [{%q: %q}]}}}`, key, balancerAddress(name, scope, o.onAWS))
	return errors.Join(err, o.patch(o.t, router+"/status", status))
}

// balancerAddress returns an address that differs by scope, and by the length of the controller's name.
func balancerAddress(name, scope string, onAWS bool) string {
	switch {
	case onAWS && scope == "Internal":
		return name + ".internal.elb.invalid"
	case onAWS:
		return name + ".elb.invalid"
	case scope == "Internal":
		return fmt.Sprintf("10.0.2.%d", len(name))
	default:
		return fmt.Sprintf("192.0.2.%d", len(name))
	}
}
