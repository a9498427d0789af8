package kube

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	internal     = "Internal"
	external     = "External"
	loadBalanced = "LoadBalancerService"
	resourceName = "ingresscontrollers.operator.openshift.io"
)

var controllerType = typeMeta{"operator.openshift.io/v1", "IngressController"}

// controller is the stored state of an IngressController.
type controller struct {
	ownership
	Name, UID, Domain    string
	Generation, Revision int
	// Changed is the time of the last change that the operator has not yet reconciled, or zero.
	Created, Changed, Deleted time.Time

	Observed int
	Admitted bool
	// Strategy is the publishing strategy in effect.
	Strategy strategy
	Balancer *balancer
	Router   router `json:",omitzero"`
}

type objectMeta struct {
	Name            string            `json:"name,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	UID             string            `json:"uid,omitempty"`
	ResourceVersion string            `json:"resourceVersion,omitempty"`
	Generation      int               `json:"generation,omitempty"`
	Created         time.Time         `json:"creationTimestamp,omitzero"`
	Deleted         time.Time         `json:"deletionTimestamp,omitzero"`
	Labels          map[string]string `json:"labels,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
	Finalizers      []string          `json:"finalizers,omitempty"`
	ManagedFields   []managedFields   `json:"managedFields,omitempty"`
}

type strategy struct {
	Type         string `json:"type"`
	LoadBalancer struct {
		Scope      string          `json:"scope"`
		DNS        string          `json:"dnsManagementPolicy"`
		Parameters json.RawMessage `json:"providerParameters,omitempty"`
	} `json:"loadBalancer,omitzero"`
}

// manifest is the part of a controller that has an effect.
type manifest struct {
	typeMeta
	Metadata objectMeta `json:"metadata"`
	Spec     struct {
		pods
		Domain   string    `json:"domain"`
		Strategy *strategy `json:"endpointPublishingStrategy"`
	} `json:"spec"`
}

// spec is the declared spec with its defaults.
func (o ownership) spec(f *violations) json.RawMessage {
	whole := struct{ Spec json.RawMessage }{json.RawMessage("{}")}
	_ = json.Unmarshal(o.Fields.nest(""), &whole) // nest always returns an object.
	return specShape.prune("spec", whole.Spec, true, f)
}

func (o ownership) declared() manifest {
	var m manifest
	// The types of the fields were checked when they were written.
	_ = json.Unmarshal(o.Fields.nest(""), &m)
	_ = json.Unmarshal(o.spec(&violations{}), &m.Spec)
	return m
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

type controllerStatus struct {
	Domain            string      `json:"domain"`
	Observed          int         `json:"observedGeneration"`
	AvailableReplicas int         `json:"availableReplicas"`
	Strategy          strategy    `json:"endpointPublishingStrategy"`
	Conditions        []condition `json:"conditions"`
}

type controllerOutput struct {
	typeMeta
	Metadata objectMeta        `json:"metadata"`
	Spec     json.RawMessage   `json:"spec"`
	Status   *controllerStatus `json:"status,omitempty"`
}

func (c *controller) output() controllerOutput {
	m := c.declared()
	out := controllerOutput{typeMeta: controllerType, Spec: c.spec(&violations{}), Metadata: objectMeta{
		Name: c.Name, Namespace: operatorNamespace, UID: c.UID, ResourceVersion: strconv.Itoa(c.Revision), Generation: c.Generation,
		Created: c.Created.Truncate(time.Second), Deleted: c.Deleted.Truncate(time.Second),
		Labels: m.Metadata.Labels, Annotations: m.Metadata.Annotations, ManagedFields: c.managedFields(),
	}}
	if c.Observed == 0 {
		return out
	}
	out.Status = &controllerStatus{Domain: c.Domain, Observed: c.Observed, Strategy: c.Strategy}
	if !c.Admitted {
		out.Status.Conditions = []condition{{"Admitted", "False", "Invalid",
			"conflicts with another IngressController for the domain " + c.Domain}}
		return out
	}
	out.Metadata.Finalizers = []string{"ingresscontroller.operator.openshift.io/finalizer-ingresscontroller"}
	available, progressing := condition{Type: "Available", Status: "True"}, condition{Type: "Progressing", Status: "False"}
	if out.Status.AvailableReplicas = defaultReplicas; m.Spec.Replicas != nil {
		out.Status.AvailableReplicas = *m.Spec.Replicas
	}
	switch b := c.Balancer; {
	case b == nil:
	case b.Address == "":
		available = condition{"Available", "False", "IngressControllerUnavailable", "The load balancer is pending"}
	case b.Scope != c.Strategy.LoadBalancer.Scope:
		progressing = condition{"Progressing", "True", "IngressControllerProgressing",
			"The scope has changed, and the load balancer is still " + b.Scope}
	}
	rollingOut := condition{"DeploymentRollingOut", "False", "DeploymentNotRollingOut", "Deployment is not actively rolling out"}
	if !c.Router.Since.IsZero() {
		rollingOut = condition{"DeploymentRollingOut", "True", "DeploymentRollingOut", "Waiting for router deployment rollout to finish"}
		progressing = condition{"Progressing", "True", "IngressControllerProgressing", rollingOut.Message}
	}
	if c.Router.NoPods {
		out.Status.AvailableReplicas = 0
		available = condition{"Available", "False", "IngressControllerUnavailable", "The deployment does not have minimum availability"}
	}
	out.Status.Conditions = []condition{{Type: "Admitted", Status: "True", Reason: "Valid"}, available, progressing, rollingOut}
	return out
}

func (c *call) controller() (*controller, error) {
	if found := c.cluster.Controllers[c.name]; found != nil {
		return found, nil
	}
	return nil, refuse(http.StatusNotFound, "NotFound", "%s %q not found", resourceName, c.name)
}

func getController(c *call) (wire.Reply, error) {
	found, err := c.controller()
	if err != nil {
		return wire.Reply{}, err
	}
	return jsonReply(http.StatusOK, found.output()), nil
}

func listControllers(c *call) (wire.Reply, error) {
	query := c.http.URL.Query()
	if query.Has("watch") || query.Has("fieldSelector") || strings.ContainsAny(query.Get("labelSelector"), "!( ") {
		return wire.Reply{}, badRequest("the sandbox serves no watches, and no selectors but key and key=value")
	}
	var list struct {
		typeMeta
		Metadata struct {
			ResourceVersion string `json:"resourceVersion"`
			Continue        string `json:"continue,omitempty"`
		} `json:"metadata"`
		Items []controllerOutput `json:"items"`
	}
	list.typeMeta, list.Items = typeMeta{controllerType.APIVersion, "IngressControllerList"}, []controllerOutput{}
	list.Metadata.ResourceVersion = strconv.Itoa(c.cluster.Revision)
	limit, _ := strconv.Atoi(query.Get("limit")) // Zero is no limit.
	for _, found := range c.cluster.sorted() {
		out := found.output()
		if found.Name < query.Get("continue") || !selects(query.Get("labelSelector"), out.Metadata.Labels) {
			continue
		}
		if limit > 0 && len(list.Items) == limit {
			list.Metadata.Continue = found.Name
			break
		}
		list.Items = append(list.Items, out)
	}
	return jsonReply(http.StatusOK, list), nil
}

func selects(selector string, labels map[string]string) bool {
	for term := range strings.FieldsFuncSeq(selector, func(r rune) bool { return r == ',' }) {
		key, wanted, valued := strings.Cut(term, "=")
		if value, found := labels[key]; !found || valued && value != strings.TrimPrefix(wanted, "=") {
			return false
		}
	}
	return true
}
