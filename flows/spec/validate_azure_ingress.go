package spec

import "fmt"

// RevertedByARO lists the settings of the default ingress profile that ARO would change back.
func RevertedByARO(s Spec) Problems {
	var ps Problems
	standard, at := s.profile(DefaultIngress)
	path := index("ingress", at)
	if standard.CertificateSecret != "" && !s.CustomDomain() {
		ps.Add(path+".certificateSecret",
			fmt.Sprintf("on ARO's own domain, every update of the cluster replaces the certificate %q with ARO's", standard.CertificateSecret),
			"remove it, or put it on an additional profile; a cluster whose domain key has your own domain can keep it")
	}
	if standard.Replicas != nil && *standard.Replicas == 1 {
		ps.Add(path+".replicas", "ARO raises the default profile's 1 replica to 2", "use 2 or more, or remove it")
	}
	return ps
}
