package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Validate applies every rule that needs no service to the spec of a new cluster.
// It serves the wizard, and the spec again once its defaults are resolved.
func Validate(s Spec) Problems {
	return validate(s, func(ps *Problems, s Spec) {
		if s.Offering().OnAzure() {
			checkNewARO(ps, s)
			checkAROCapacity(ps, s)
		} else if len(s.Pools) > 0 {
			checkFirstPool(ps, s)
			checkPoolIDs(ps, s, s.Pools[0].Name, "rename this pool, or list it first")
		}
	}, CreationProblems)
}

// ValidateExisting is Validate for an existing cluster, where the order of the pools does not matter.
// The service's default pool is the one of that name, or none if the name is empty.
func ValidateExisting(s Spec, defaultPool string) Problems {
	return validate(s, nil, func(s Spec) (ps Problems) {
		if s.Offering().OnAWS() {
			checkPoolIDs(&ps, s, defaultPool, "choose another name while the cluster has the pool "+defaultPool)
		}
		return ps
	})
}

// validateFile has only the rules that hold whether or not the cluster exists, since a file does not say.
func validateFile(s Spec) Problems { return validate(s, nil, nil) }

// validate checks each key, and then the rules across keys. A problem that stricter finds replaces any other with the
// same key, since its advice satisfies both. A problem that also finds is reported only for a key that has none yet.
func validate(s Spec, stricter func(*Problems, Spec), also func(Spec) Problems) Problems {
	var header Problems
	known := s.Offering().Cloud != ""
	if !known {
		message := "is missing"
		if s.Product != "" {
			message = fmt.Sprintf("%q is not a valid value", s.Product)
		}
		header.Add("product", message, "use one of "+strings.Join(ProductNames(), ", "))
		s.Product = s.likelyProduct()
	}
	if s.Kind == KindRoleConfig && !s.Offering().STS {
		header.Add("kind", s.Product.Title()+" has no RoleConfig, because it does not use IAM roles", "write kind: Cluster")
		s.Kind = KindCluster
	}
	d := checkDeclared(s, known)
	if d.problems = append(header, d.problems...); d.oversized {
		return d.problems
	}
	var across, strict Problems
	if s.Offering().OnAzure() {
		checkARO(&across, s)
		// Only a spec that names existing subnets can be that of an imported cluster.
		if stricter == nil && s.Azure.createsVnet() {
			stricter = checkNewARO
		}
	} else {
		checkOCM(&across, s)
	}
	d.add(across)
	if s.Kind == KindRoleConfig {
		return d.problems
	}
	if stricter != nil {
		stricter(&strict, s)
		d.problems = d.problems.Besides(d.allowed(strict))
		d.add(strict)
	}
	if also != nil {
		d.add(also(s))
	}
	return d.problems
}

// likelyProduct lets the rest of a spec be checked although its product is missing or mistyped.
func (s Spec) likelyProduct() Product {
	if s.Azure != (Azure{}) || azureRegionFormat.matches(s.Region) {
		return ARO
	}
	return ROSAHCP
}

// FitTags returns those of a live cluster's tags that its spec may have. The service's own and shiftwiz's are not among them.
func FitTags(s Spec, live map[string]string) map[string]string {
	fit := maps.Clone(live)
	maps.DeleteFunc(fit, func(key, value string) bool {
		s.Tags = map[string]string{key: value}
		return slices.ContainsFunc(validateFile(s), func(p Problem) bool { return strings.HasPrefix(p.Path, "tags") })
	})
	return fit
}
