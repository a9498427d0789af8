package ocm

import "github.com/shiftwiz/shiftwiz/provision/sandbox/kube"

// Sites describes the installed clusters to the Kubernetes simulator.
func (o *Organization) Sites() []kube.Site {
	var sites []kube.Site
	for _, k := range o.Clusters {
		if k.installed() {
			sites = append(sites, kube.Site{
				ID: k.Spec.ID, Name: k.Spec.Name, Region: k.Spec.Region.ID, Platform: kube.AWS, Serving: k.State == ready,
				APIHost: "api." + k.domain(), APIPort: k.apiPort(), Private: k.Spec.API.Listening == internal,
				AppsDomain: k.appsDomain(), InternalIngress: k.Ingress.Listening == internal, RouteSelector: k.Ingress.selector(),
				OnlyPrivateSubnets: !k.hasPublicSubnet(),
			})
		}
	}
	return sites
}

// Named maps the site id of each cluster with the given name to whether it is ready.
func (o *Organization) Named(name string) map[string]bool {
	found := map[string]bool{}
	for _, k := range o.Clusters {
		if k.Spec.Name == name {
			found[k.Spec.ID] = k.State == ready
		}
	}
	return found
}
