package kube

// Manifest is an IngressController for someone else to apply. It has none of a run's labels or annotations.
type Manifest struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec controllerSpec `json:"spec"`
}

// Manifest returns the fields that a run sends to its own controller, or to an existing one if ours is false.
func (in IngressIn) Manifest(ours bool) (Manifest, error) {
	want, err := in.manifest(in.Name)
	in.publish(&want.Spec, ours)
	return want.asManifest(), err
}

// Manifest returns only the settings, so that applying it leaves the rest of the controller unchanged.
func (in DefaultIngressIn) Manifest() (Manifest, error) {
	want, err := in.manifest(defaultName)
	return want.asManifest(), err
}

func (c controller) asManifest() Manifest {
	m := Manifest{APIVersion: controllerVersion, Kind: controllerKind, Spec: c.Spec}
	m.Metadata.Name, m.Metadata.Namespace = c.Name, operatorNamespace
	return m
}

// publish puts a controller behind a load balancer. Someone else's controller keeps its domain, DNS policy and load balancer type.
func (in IngressIn) publish(want *controllerSpec, ours bool) {
	balancer := &want.Publishing.LoadBalancer
	if want.Publishing.Type, balancer.Scope = behindLoadBalancer, "External"; in.Visibility == "Private" {
		balancer.Scope = "Internal"
	}
	if ours {
		// The operator has no permissions in the user's DNS zones.
		want.Domain, balancer.DNS = in.Domain, "Unmanaged"
		if in.OnAWS {
			balancer.Provider.Type, balancer.Provider.AWS.Type = "AWS", "NLB"
		}
	}
}
