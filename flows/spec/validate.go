package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	nameFormat = format{regexp.MustCompile(`^[a-z]([-a-z0-9]{0,52}[a-z0-9])?$`), "a valid name",
		"use up to 54 lower-case letters, digits and hyphens, with a letter first and no hyphen last"}
	versionFormat = format{regexp.MustCompile(`^\d+\.\d+(\.\d+)?$`), "an OpenShift version",
		"use X.Y or X.Y.Z, such as 4.20"}
)

// Validate applies every rule that needs no service, for a cluster that is to be made. It serves
// the wizard, and the spec again once its defaults are resolved.
func Validate(s Spec) Problems {
	var ps Problems
	if s.Offering().OnAzure() {
		ps.aroLimits(s)
		ps.aroCapacity(s)
	}
	if s.hasPoolsOnAWS() {
		ps.firstPool(s)
		ps.poolIDs(s, s.Pools[0].Name, "rename this pool, or list it first")
	}
	ps = append(validateAny(s).Besides(ps), ps...)
	return append(ps, CreationProblems(s).Besides(ps)...)
}

// ValidateExisting is Validate for a cluster that exists, where a pool's place in the list means nothing.
// The service's default pool is the one of that name, or none if it is empty.
func ValidateExisting(s Spec, defaultPool string) Problems {
	ps := validateAny(s)
	if s.hasPoolsOnAWS() {
		ps.poolIDs(s, defaultPool, "choose another name while the cluster has the pool "+defaultPool)
	}
	return ps
}

// FitTags gives those of a live cluster's tags that its spec may have. The service's own, and a run's, are not among them.
func FitTags(s Spec, live map[string]string) map[string]string {
	fit := maps.Clone(live)
	maps.DeleteFunc(fit, func(key, value string) bool {
		s.Tags = map[string]string{key: value}
		return slices.ContainsFunc(validateAny(s), func(p Problem) bool { return strings.HasPrefix(p.Path, "tags") })
	})
	return fit
}

// validateAny serves files, which do not say whether their cluster exists.
func validateAny(s Spec) Problems {
	var ps Problems
	if s.APIVersion != APIVersion {
		message := "is missing"
		if s.APIVersion != "" {
			message = fmt.Sprintf("%q is not a known version", s.APIVersion)
		}
		ps.Add("apiVersion", message, "write apiVersion: "+APIVersion)
	}
	oneOf(&ps, "kind", s.Kind, true)
	if s.onAzure() {
		ps.required("name", s.Name, aroNameFormat)
	} else {
		ps.required("name", s.Name, nameFormat)
	}
	oneOf(&ps, "product", s.Product, true)
	ps.optional("version", s.Version, versionFormat)
	oneOf(&ps, "api.visibility", s.API.Visibility, false)
	if s.onAzure() {
		ps.aro(s)
		// Only a spec that names existing subnets can be that of an imported cluster.
		if s.Azure.makesVnet() {
			var limits Problems
			limits.aroLimits(s)
			ps = append(ps.Besides(limits), limits...)
		}
	} else {
		ps.onAWS(s)
	}
	return ps
}

// onAzure goes by the rest of the spec if the product is mistyped.
func (s Spec) onAzure() bool {
	known := slices.Contains(s.Product.choices(), string(s.Product))
	return s.Offering().OnAzure() || !known && (s.Azure != Azure{} || azureRegionFormat.pattern.MatchString(s.Region))
}

// setKey is a key, and whether the spec gives it.
type setKey struct {
	path string
	set  bool
}

// unused refuses keys that mean nothing here, so that none is dropped silently.
func (ps *Problems) unused(message, fix string, keys ...setKey) {
	for _, key := range keys {
		if key.set {
			ps.Add(key.path, message, fix)
		}
	}
}

// oneOf reports whether the value is one of its type's choices.
func oneOf[C interface {
	~string
	choice
}](ps *Problems, path string, value C, required bool) bool {
	fix := "use one of " + strings.Join(value.choices(), ", ")
	switch {
	case slices.Contains(value.choices(), string(value)):
		return true
	case value != "":
		ps.Add(path, fmt.Sprintf("%q is not a choice", string(value)), fix)
	case required:
		ps.Add(path, "is missing", fix)
	}
	return false
}
