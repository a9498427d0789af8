package questions

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	administrator Key = "administrator"
	adminName     Key = "administratorName"
)

// admin is how a product's own tools set up the first user.
type admin struct{ user, provider, group string }

func (iv *Interview) admin() admin {
	if isOSD(iv) {
		return admin{user: "admin", provider: "htpasswd", group: spec.DedicatedAdmins}
	}
	return admin{user: "cluster-admin", provider: "cluster-admin", group: spec.ClusterAdmins}
}

func (iv *Interview) credentialsCommand() string { return "shiftwiz credentials " + iv.Value(Name) }

func accessQuestions() []*Question {
	first := []*Question{
		{
			Key: administrator, Kind: One, Label: "Administrator", Heading: "Access", fallback: always(off),
			Help: "shiftwiz credentials NAME prints the password.", unlisted: unlisted{help: "No export holds the password."},
			options: fixed(
				Option{Value: on, Label: "Yes", Note: "Administrator with a generated password"},
				Option{Value: off, Label: "No", Note: "Only an identity provider lets anyone in"},
			),
			tell: func(iv *Interview, value string) string {
				if value != on {
					return "no administrator"
				}
				if iv.Offline() {
					return "administrator"
				}
				return "administrator, password from: " + iv.credentialsCommand()
			},
		},
		{
			Key: adminName, Label: "User name", brief: "user %s", when: is(administrator, on), paths: []string{"identityProviders[0]", "groups"},
			Help:     "The administrator's.",
			fallback: func(iv *Interview) string { return iv.admin().user },
			sift:     withoutPassword,
		},
	}
	return slices.Concat(first, providerQuestions(provider, Option{Value: noProvider, Label: "None", brief: "no further provider"}), []*Question{
		membersQuestion(spec.DedicatedAdmins, "Dedicated admins"), membersQuestion(spec.ClusterAdmins, "Cluster admins"),
	})
}

// withoutPassword drops what follows a colon in a user's name. The colon stays, for the rules to explain.
func withoutPassword(value string) string { return strings.SplitAfter(value, ":")[0] }

func membersQuestion(group, label string) *Question {
	return &Question{
		Key: Key("groups." + group), Label: label, brief: group + " %s", when: hasProvider,
		Help: "Further members of " + group + ", with commas between.",
		set: func(s *spec.Spec, value string) *spec.Problem {
			join(s, group, Split(value)...)
			return nil
		},
	}
}

func join(s *spec.Spec, group string, users ...string) {
	for _, user := range users {
		if s.Groups == nil {
			s.Groups = map[string][]string{}
		}
		if !slices.Contains(s.Groups[group], user) {
			s.Groups[group] = append(s.Groups[group], user)
		}
	}
}

// addAdministrator leaves the password out, which has the flow generate one.
func addAdministrator(iv *Interview, s *spec.Spec) {
	user := iv.Value(adminName)
	if user == "" {
		return
	}
	own := spec.IdentityProvider{Name: iv.admin().provider, HTPasswd: &spec.HTPasswd{Users: []spec.User{{Name: user}}}}
	s.IdentityProviders = slices.Insert(s.IdentityProviders, 0, own)
	join(s, iv.admin().group, user)
}

func accessNotes(iv *Interview) []Note {
	var notes []Note
	if user := iv.Value(adminName); user != "" {
		if notes = append(notes, Note{Text: user + " joins " + iv.admin().group + "."}); !iv.Offline() {
			notes = append(notes, Note{Text: "To print its password: " + iv.credentialsCommand()})
		}
	} else if !hasProvider(iv) {
		notes = append(notes, Note{Text: "No one can log in until the cluster has an identity provider."})
	}
	if hasProvider(iv) && iv.Value(provider) != ldap {
		notes = append(notes, Note{Text: callbackHelp})
	}
	return notes
}
