package questions

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Fact is a value of a run that cannot change, under its key in the spec.
type Fact struct{ Key, Value string }

// Fixed lists those that belong on a page of an edit.
func (p *Page) Fixed() []Fact { return p.fixed }

// Fixed lists all that a run has, but for those of its entries. A new cluster has none.
func (iv *Interview) Fixed() []Fact {
	if iv.edit == nil {
		return nil
	}
	return iv.edit.fixed()
}

func (e *edit) fixed() []Fact {
	s := e.Resolved
	s.APIVersion, s.DeleteProtection, s.Network.Proxy = "", nil, spec.Proxy{}
	s.Ingress, s.IdentityProviders, s.Groups = nil, nil, nil
	s.Azure.ServicePrincipal, s.Azure.DNSZone = spec.ServicePrincipal{}, spec.DNSZone{}
	if s.Offering().OnAzure() {
		s.Network.CIDR, s.Azure.RouteTable = "", ""
	}
	if s.Offering().OnAzure() || s.Kind == spec.KindRoleConfig {
		s.Tags = nil
	} else {
		s.Version, s.Pools = "", nil
	}
	if e.apiChanges() {
		s.API = spec.API{}
	}
	if s.Offering().OnAWS() && e.tagsChange() {
		s.Tags = nil
	}
	s.AWS.BillingAccount, s.Roles.PermissionsBoundary = "", ""
	return facts(s)
}

// fixedAt are those within the paths, in their order.
func (e *edit) fixedAt(paths ...string) (found []Fact) {
	all := e.fixed()
	for _, path := range paths {
		found = append(found, slices.DeleteFunc(slices.Clone(all), func(f Fact) bool { return !within(f.Key, path) })...)
	}
	return found
}

// facts lists what is set in a part of a spec. It follows the struct tags, so a new key is shown without a word here.
func facts[T any](part T) []Fact { return factsAt("", reflect.ValueOf(part)) }

func factsAt(path string, v reflect.Value) (all []Fact) {
	if v.IsZero() {
		return nil
	}
	fact := func(text string) []Fact { return []Fact{{path, shown(text)}} }
	switch v = reflect.Indirect(v); value := v.Interface().(type) {
	case []string:
		return fact(strings.Join(value, ", "))
	case map[string]string:
		return fact(strings.Join(each(pairs(value), pair.String), ", "))
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			key, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ",")
			all = append(all, factsAt(strings.TrimPrefix(path+"."+key, "."), v.Field(i))...)
		}
	case reflect.Slice:
		for i := range v.Len() {
			all = append(all, factsAt(fmt.Sprintf("%s[%d]", path, i), v.Index(i))...)
		}
	default:
		return fact(fmt.Sprint(v))
	}
	return all
}
