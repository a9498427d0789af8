package kube

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"

// balancer is a router's Service and the cloud's load balancer behind it.
type balancer struct {
	UID, Scope, Address string
	// Since is when provisioning of a new address began, or zero if none is in progress.
	Since time.Time
}

// provision assigns a controller's load balancer a new address in the requested scope.
func (f *Fleet) provision(k *cluster, c *controller) {
	b := c.Balancer
	b.Scope, b.Since = c.Strategy.LoadBalancer.Scope, time.Time{}
	f.Addresses++
	switch {
	case k.Site.OnlyPrivateSubnets && b.Scope != internal:
		// The cloud controller finds no subnet for it, and the Service stays pending.
		b.Address = ""
	case k.Site.Platform == AWS:
		b.UID = wire.UUID()
		b.Address = fmt.Sprintf("a%s.elb.%s.amazonaws.com", wire.RandomID("0123456789abcdef", 31), k.Site.Region)
	case b.Scope == internal:
		// Azure and the default ingress use the first addresses of a subnet.
		const reserved = 8
		address := k.Site.Subnet.Addr()
		for range reserved + f.Addresses%min(200, 1<<(32-k.Site.Subnet.Bits())-reserved-1) {
			address = address.Next()
		}
		b.Address = address.String()
	default:
		b.Address = fmt.Sprintf("198.51.100.%d", 1+f.Addresses%254)
	}
	k.save(c)
}

type balancerAddress struct {
	IP       string `json:"ip,omitempty"`
	Hostname string `json:"hostname,omitempty"`
}

type service struct {
	typeMeta
	Metadata objectMeta `json:"metadata"`
	Spec     struct {
		Type string `json:"type"`
	} `json:"spec"`
	Status struct {
		LoadBalancer struct {
			Ingress []balancerAddress `json:"ingress,omitempty"`
		} `json:"loadBalancer"`
	} `json:"status"`
}

func getService(c *call) (wire.Reply, error) {
	name, router := strings.CutPrefix(c.name, "router-")
	owner := c.cluster.Controllers[name]
	if !router || owner == nil || owner.Balancer == nil {
		return wire.Reply{}, refuse(http.StatusNotFound, "NotFound", "services %q not found", c.name)
	}
	b := owner.Balancer
	out := service{typeMeta: typeMeta{"v1", "Service"}, Metadata: objectMeta{
		Name: c.name, Namespace: routerNamespace, UID: b.UID, ResourceVersion: strconv.Itoa(owner.Revision),
		Created: owner.Created.Truncate(time.Second),
		Labels:  map[string]string{"ingresscontroller.operator.openshift.io/owning-ingresscontroller": name},
	}}
	out.Spec.Type = "LoadBalancer"
	// On Azure the Service is changed in place, so its annotation changes before its address does.
	address, scope, cloud := balancerAddress{IP: b.Address}, owner.Strategy.LoadBalancer.Scope, "azure"
	if c.cluster.Site.Platform == AWS {
		address, scope, cloud = balancerAddress{Hostname: b.Address}, b.Scope, "aws"
	}
	if scope == internal {
		out.Metadata.Annotations = map[string]string{"service.beta.kubernetes.io/" + cloud + "-load-balancer-internal": "true"}
	}
	if b.Address != "" {
		out.Status.LoadBalancer.Ingress = []balancerAddress{address}
	}
	return jsonReply(http.StatusOK, out), nil
}
