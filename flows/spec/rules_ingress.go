package spec

import "fmt"

func checkIngress(ps *Problems, s Spec) {
	domains := map[string]string{}
	if s.CustomDomain() {
		domains["apps."+s.Domain] = DefaultIngress
	}
	for i, in := range s.Ingress {
		switch path, control := index("ingress", i), s.Offering().DefaultIngress; {
		case in.Name != DefaultIngress:
			checkProfileDomain(ps, path+".domain", in, domains)
		case in.Domain != "":
			ps.Add(path+".domain", "the default profile's domain is derived from the cluster's domain",
				"remove it, and use the top-level key domain")
		case control == VisibilityOnly && in.Customized():
			ps.Add(path, s.Product.Title()+" supports only a visibility for its default profile", "remove the profile's other keys")
		case control == VisibilityAndExclusions:
			ps.addIf(in.NamespaceSelector != "" || in.Replicas != nil || in.CertificateSecret != "",
				path, s.Product.Title()+" supports only a visibility and a route selector for its default profile",
				"remove the profile's other keys")
			checkExclusion(ps, path+".routeSelector", in, s)
			ps.addIf(in.Visibility == Public && s.PrivateLinked() && !GovCloud(s.Region),
				path+".visibility", "a PrivateLink cluster has no public subnet for a public ingress",
				"set it to Private, or set api.visibility to Public")
		}
	}
}

func checkProfileDomain(ps *Problems, path string, in Ingress, taken map[string]string) {
	switch longest := min(244, 253-len("router-"+in.Name+".")); {
	case in.Domain == "":
		ps.Add(path, "is missing, and each additional profile needs its own domain", dnsNameFormat.fix)
	case len(in.Domain) > longest:
		ps.Add(path, fmt.Sprintf("has %d characters", len(in.Domain)), fmt.Sprintf("use up to %d with this profile's name", longest))
	case taken[in.Domain] != "":
		ps.Add(path, fmt.Sprintf("%s is already the domain of profile %q", in.Domain, taken[in.Domain]), "use a different domain")
	default:
		taken[in.Domain] = in.Name
	}
}
