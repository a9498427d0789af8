package questions

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Profile is an ingress profile as answered so far.
type Profile struct {
	spec.Ingress
	// Page has its questions. It shares the ID of the page that has the list.
	Page *Page
	// Removable is false for the default profile.
	Removable bool
}

// Title is its name, or a word for the lack of one.
func (p Profile) Title() string { return p.entry().Title() }

// Details are what it has beside a name and a visibility, each in a few words.
func (p Profile) Details() []string {
	var details []string
	add := func(format, value string) {
		if value != "" {
			details = append(details, fmt.Sprintf(format, value))
		}
	}
	add("%s", p.Domain)
	add("routes %s", p.RouteSelector)
	add("namespaces %s", p.NamespaceSelector)
	if p.Replicas != nil {
		add("replicas %s", strconv.Itoa(*p.Replicas))
	}
	add("certificate %s", p.CertificateSecret)
	return details
}

// Brief is the profile as it reads in a summary.
func (p Profile) Brief() string {
	brief := fmt.Sprintf("%s %s ingress", p.Visibility, p.Title())
	if details := p.Details(); len(details) > 0 {
		brief += ": " + strings.Join(details, ", ")
	}
	return brief
}

func (p Profile) entry() Entry {
	entry := Entry{Name: p.Name, Noun: "ingress", Trait: string(p.Visibility), Details: p.Details(), Page: p.Page, Removable: p.Removable}
	if len(entry.Details) == 0 {
		entry.Details = []string{"every route"}
	}
	return entry
}

// Profiles lists those of a new cluster, with the default first. A RoleConfig has none.
func (iv *Interview) Profiles() []Profile {
	var all []Profile
	for i, in := range iv.Spec().Ingress {
		all = append(all, Profile{Ingress: in, Page: iv.profilePages[i], Removable: i > 0})
	}
	return all
}

// AddProfile puts an empty one last, and gives its page.
func (iv *Interview) AddProfile() (*Page, error) {
	count := iv.profileCount()
	if count == spec.MaxProfiles {
		return nil, fmt.Errorf("a cluster takes at most %d profiles", spec.MaxProfiles)
	}
	iv.Answer(profileList, strconv.Itoa(count+1))
	return iv.profilePages[count], nil
}

// RemoveProfile removes the profile of a page, unless that is the default. Each later profile moves up one page.
func (iv *Interview) RemoveProfile(page *Page) {
	pages := iv.profilePages[:iv.profileCount()]
	at := slices.Index(pages, page)
	if at < 1 {
		return
	}
	for i := at; i < len(pages); i++ {
		for field, q := range pages[i].Questions {
			next := ""
			if i+1 < len(pages) {
				next = iv.Typed(pages[i+1].Questions[field].Key)
			}
			iv.put(q.Key, next)
		}
	}
	iv.Answer(profileList, strconv.Itoa(len(pages)-1))
}

func (iv *Interview) profileCount() int { return profilesIn(iv.Typed(profileList)) }

// defaultRoutesHelp suggests an exclusion, which is all that ROSA classic and OSD take, and which keeps the console served.
const defaultRoutesHelp = "Such as type notin (internal). With none, or with *, it serves every route."

// profileForm has every question that a profile can be asked.
type profileForm struct {
	name, visibility, domain, routes, namespaces, replicas, certificate *Question
}

func (f profileForm) all() []*Question {
	return []*Question{f.name, f.visibility, f.domain, f.routes, f.namespaces, f.replicas, f.certificate}
}

// profileQuestions have keys that begin with at. They propose a domain in the DNS zone, if there is one.
func profileQuestions(at Key, of func(*spec.Spec) *spec.Ingress, zone func(*Interview) string) profileForm {
	return profileForm{
		name: &Question{
			Key: at + ".name", Label: "Name", paths: []string{string(at)}, Help: "Lower-case letters, digits and hyphens, such as internal",
			set: text(func(s *spec.Spec) *string { return &of(s).Name }),
		},
		visibility: &Question{
			Key: at + ".visibility", Kind: One, Label: "Visibility", options: visibilities, fallback: always(string(spec.Private)),
			set: text(func(s *spec.Spec) *spec.Visibility { return &of(s).Visibility }),
		},
		domain: &Question{
			Key: at + ".domain", Label: "Domain", Help: "Its routes get names below this, such as internal.example.org",
			fallback: func(iv *Interview) string {
				if name := iv.Value(at + ".name"); name != "" && zone(iv) != "" {
					return name + "." + zone(iv)
				}
				return ""
			},
			set: text(func(s *spec.Spec) *string { return &of(s).Domain }),
		},
		routes: &Question{
			Key: at + ".routeSelector", Label: "Route selector", Help: "Such as type=internal. With none, or with *, it serves every route.",
			set: func(s *spec.Spec, value string) *spec.Problem {
				if of(s).RouteSelector = value; value == everyRoute {
					of(s).RouteSelector = ""
				}
				return nil
			},
		},
		namespaces: &Question{
			Key: at + ".namespaceSelector", Label: "Namespace selector", Help: "Such as team=payments. Left empty, every namespace.",
			set: text(func(s *spec.Spec) *string { return &of(s).NamespaceSelector }),
		},
		replicas: &Question{
			Key: at + ".replicas", Label: "Replicas", Help: "How many router pods. Left empty, OpenShift chooses.",
			set: number(func(s *spec.Spec) **int { return &of(s).Replicas }),
		},
		certificate: &Question{
			Key: at + ".certificateSecret", Label: "Certificate secret", Advanced: true, Help: "The name of a TLS secret in openshift-ingress.",
			set: text(func(s *spec.Spec) *string { return &of(s).CertificateSecret }),
		},
	}
}

// profilePage asks for the i-th profile. The first is the default.
func profilePage(i int) *Page {
	f := profileQuestions(Key(fmt.Sprintf("ingress[%d]", i)), func(s *spec.Spec) *spec.Ingress { return &s.Ingress[i] },
		func(iv *Interview) string { return zoneOf(iv.Value(dnsZone)).Name })
	if i == 0 {
		never := func(*Interview) bool { return false }
		f.name.when, f.domain.when, f.routes.Help = never, never, defaultRoutesHelp
		f.routes.when = func(iv *Interview) bool { return !isHCP(iv) }
		f.routes.fallback = func(iv *Interview) string { return excluding(iv.additionalSelectors()) }
		f.namespaces.when, f.replicas.when = isARO, isARO
		f.certificate.when = func(iv *Interview) bool {
			return spec.Spec{Product: iv.Product(), Domain: iv.Value(aroDomain)}.CustomDomain()
		}
		f.visibility.Help, f.visibility.paths = "Where the console and your applications answer.", []string{"ingress"}
		f.visibility.options = defaultVisibilities
		f.visibility.fallback = func(iv *Interview) string { return iv.Value(apiVisibility) }
	} else {
		f.proposeOwnRoutes()
	}
	return &Page{
		ID: ingressID, Name: "Ingress", Title: "Ingress profile", Questions: f.all(),
		when:  func(iv *Interview) bool { return isCluster(iv) && i < iv.profileCount() },
		notes: func(iv *Interview) []Note { return profileNotes(iv, i) },
	}
}
