package questions

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
)

// source is the spec that an interview starts from, with its values by path.
type source struct {
	spec.Spec
	values map[string]spec.Value
	home   state.Home
}

// secret returns the reference at a path. It is zero for a file that belongs to a run.
func (s source) secret(path string) spec.Secret {
	from := s.values[path].Secret()
	_, _, typed := state.TypedSecret(from.File)
	if inHome, err := filepath.Rel(string(spec.Path(s.home.Dir()).From(".")), from.File); typed || err == nil && filepath.IsLocal(inHome) {
		from.File = ""
	}
	return from
}

// FromSpec starts an interview for a new cluster or RoleConfig, with the answers that describe a valid spec. It ignores
// setup.Answers. The name is the spec's, unless that is empty or in use; then it is setup.DefaultName. Values that only repeat the
// spec's name follow the new name, so a caller that copies a cluster should leave that cluster's name in the spec.
// A value that no question can take is reported as a Reset.
func FromSpec(setup Setup, s spec.Spec) *Interview {
	from := newSource(setup, s)
	at := slices.IndexFunc(productChoices, func(c productChoice) bool { return c.product == s.Product && c.kind == s.Kind })
	// Offline, the answers make a spec without any list, so it can be compared with the source at once.
	startsOffline := setup.Offline
	setup.Offline, setup.Answers = true, map[string]string{string(productKey): productChoices[max(at, 0)].value}
	if from.Name != s.Name {
		setup.Answers[copyOf] = s.Name
	}
	iv := New(setup)
	iv.answerFrom(from, structureOf(from), slice.Filter(iv.pages, (*Page).ofProduct))
	iv.refresh()
	// An empty answer would restore a suggestion that the spec does not have.
	for _, q := range iv.Questions() {
		if q.Kind == Text && q.omit != "" && q.Typed() == "" && q.specText() != "" {
			q.Answer(q.omit)
		}
	}
	lost := from.missingIn(iv.Spec())
	iv.SetOffline(startsOffline)
	for _, path := range lost {
		// A question with a problem already needs the user's attention.
		if q := cmp.Or(iv.Owner(path), iv.Find(Name)); q.Problem() == nil || q.Key == Name {
			iv.resets[q.Key] = reset{iv.resets[q.Key].answer, cmp.Or(q.Reset(), "not copied from the spec:") + " " + path}
		}
	}
	return iv
}

// newSource states the defaults that differ from the wizard's suggestions, and removes those that the wizard derives.
func newSource(setup Setup, s spec.Spec) source {
	resolved, named := s.WithDefaults(), spec.Spec{Product: s.Product, Name: s.Name}.WithDefaults()
	s = s.Clone()
	s.API, s.Ingress, s.Azure.Cloud = resolved.API, resolved.Ingress, resolved.Azure.Cloud
	if s.Offering().OnAzure() {
		// The service's lists have these in their canonical letter case.
		s.Region, s.Pools, s.Azure.ControlPlaneMachineType = resolved.Region, resolved.Pools, resolved.Azure.ControlPlaneMachineType
	}
	if at := slices.IndexFunc(s.Ingress, func(in spec.Ingress) bool { return in.Name == spec.DefaultIngress }); at > 0 {
		s.Ingress = slices.Concat(s.Ingress[at:at+1], s.Ingress[:at], s.Ingress[at+1:])
	}
	maps.DeleteFunc(s.Groups, func(_ string, members []string) bool { return len(members) == 0 })
	follow := func(value *string, derived string) { *value = textIf(*value != derived, *value) }
	follow(&s.Roles.AccountPrefix, named.Roles.AccountPrefix)
	follow(&s.Roles.OperatorPrefix, named.Roles.OperatorPrefix)
	follow(&s.Roles.Path, named.Roles.Path)
	follow(&s.Azure.ResourceGroup, named.Azure.ResourceGroup)
	if setup.NameInUse != nil && s.Name != "" && setup.NameInUse(s.Name) != nil {
		follow(&s.Domain, s.Name)
		s.Name = ""
	}
	return source{s, valuesOf(&s), setup.Home}
}

// structureOf answers the questions that choose between other questions, and those that split or share a key of the spec.
func structureOf(s source) map[Key]string {
	zones, existingVnet := oneZone, !s.Azure.CreatesVnet()
	if s.Network.ZoneCount() > 1 {
		zones = threeZones
	}
	answers := map[Key]string{
		roleSource: textIf(s.Roles.Ref != "", fromRoleConfig),
		zoneCount:  zones, layout: cmp.Or(textIf(len(s.Network.Subnets) > 0, isExisting), zones),
		vnetSource: textIf(existingVnet, isExisting), principalSource: textIf(s.Azure.ServicePrincipal.ClientID != "", isExisting),
		"existingGroup": "",
	}
	for key, subnet := range map[Key]string{controlRange: s.Azure.ControlPlaneSubnet, workerRange: s.Azure.WorkerSubnet} {
		chosen, added := azurePrefix+key, azurePrefix+key+addedRange
		switch answers[key], answers[chosen], answers[added] = "", "", ""; {
		case !existingVnet:
			answers[key] = subnet
		case spec.IsAzureID(subnet):
			answers[chosen] = subnet
		default:
			answers[chosen], answers[added] = isNew, subnet
		}
	}
	if len(s.Network.Subnets) > 0 {
		answers[newZones] = ""
	} else {
		answers[typedZones] = ""
	}
	proxies := map[Key]spec.ProxyURL{"network.proxy.http": s.Network.Proxy.HTTP, "network.proxy.https": s.Network.Proxy.HTTPS}
	for key, proxy := range proxies {
		if u, err := url.Parse(proxy.Bare()); err == nil && u.User != nil {
			answers[key+".user"], u.User = u.User.Username(), nil
			answers[key] = u.String()
			answers[key+".password"], _ = proxy.Password()
		}
	}
	return answers
}

// answerFrom also answers the questions that are not asked, so that a change of mode loses nothing.
func (iv *Interview) answerFrom(s source, structure map[Key]string, pages []*Page) {
	for _, p := range pages {
		for _, q := range p.Questions {
			answer, known := structure[q.Key]
			switch value := s.values[q.locate(q.path)]; {
			case q.Key == productKey, !q.supported():
				continue
			case q.Editor != nil:
				for ed := q.Editor; len(ed.entries) < min(len(value.Items())-ed.offset(), ed.limit); {
					ed.update(func(each *Editor) { each.append(-1, "") })
				}
				iv.answerFrom(s, structure, q.Editor.pages())
			case known:
			case q.from != nil:
				answer = q.from(s)
			case q.Kind != Secret && q.path == q.field.Path && (q.entry == nil || !q.entry.builtIn() || q.field.Key() != "name"):
				answer = cmp.Or(joinItems(value.Items()), value.Text())
			}
			if q.Kind != Secret {
				answer = printable(answer)
			}
			if answer != "" {
				q.record(answer)
				iv.clearCache()
			}
		}
	}
}

// missingIn lists the paths of the source's values that another spec does not have.
func (s source) missingIn(other spec.Spec) (paths []string) {
	got := valuesOf(new(other.WithDefaults()))
	s.Walk(func(v spec.Value) bool {
		want, has := v.Text(), got[v.Path].Text()
		switch {
		case len(v.Field.Children()) > 0, want == "", strings.EqualFold(want, has), want == off && has == "":
		case v.Path == "groups" && maps.EqualFunc(s.Groups, other.Groups, sameMembers):
		case v.Path == "network.multiAZ" && len(s.Network.Subnets) > 0:
			// The subnets decide the number of zones.
		default:
			paths = append(paths, v.Path)
		}
		return true
	})
	return paths
}

func sameMembers(a, b []string) bool {
	return slices.Equal(slice.Sorted(a), slice.Sorted(b))
}
