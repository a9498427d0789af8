package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// roleSet is answered with isNew, or with the path and prefix of a set that exists, such as /ManagedOpenShift.
const roleSet Key = "accountRoleSet"

func roleSetQuestion() *Question {
	return &Question{
		Key: roleSet, Kind: One, Label: "Account roles", List: roleSets, gated: true, few: true,
		Help: "Clusters can share a set.", paths: []string{string(accountPrefix), string(rolePath)},
		// A list that fails leaves nothing to ask, unless a set was chosen before.
		when: func(iv *Interview) bool {
			loading, _ := iv.Status(roleSets)
			return makesRoles(iv) && (loading || len(iv.knownSets()) > 0 || iv.Reset(roleSet) != "" || setOf(iv.Typed(roleSet)).Prefix != "")
		},
		options: func(iv *Interview) []Option {
			fresh := Option{Value: isNew, Label: "A new set", brief: "new set", Note: "Made under a prefix of your choice"}
			return slices.Insert(each(iv.knownSets(), iv.setOption), 0, fresh)
		},
		set: func(s *spec.Spec, value string) *spec.Problem {
			set := setOf(value)
			if s.Roles.AccountPrefix = set.Prefix; set.Path != "/" {
				s.Roles.Path = set.Path
			}
			return nil
		},
	}
}

func namesAccountRoles(iv *Interview) bool {
	return makesRoles(iv) && setOf(iv.Value(roleSet)).Prefix == ""
}

func setOf(answer string) catalog.AccountRoles {
	slash := strings.LastIndex(answer, "/")
	if slash < 0 {
		return catalog.AccountRoles{}
	}
	return catalog.AccountRoles{Path: answer[:slash+1], Prefix: answer[slash+1:]}
}

func (iv *Interview) knownSets() []catalog.AccountRoles {
	// A choice outlives a list that fails.
	if chosen := setOf(iv.Typed(roleSet)); chosen.Prefix != "" && !iv.loaded(roleSets) {
		return []catalog.AccountRoles{chosen}
	}
	return iv.reply(roleSets).RoleSets
}

func (iv *Interview) setOption(set catalog.AccountRoles) Option {
	note, path := "Exists", cmp.Or(set.Path, "/")
	if set.Version != "" {
		note += ", version " + set.Version
	}
	if iv.tooOld(set) {
		note += ": too old"
	}
	if path != "/" {
		note += ", in " + path
	}
	return Option{Value: path + set.Prefix, Label: set.Prefix, Note: note, brief: "borrowed account roles " + set.Prefix}
}

func (iv *Interview) tooOld(set catalog.AccountRoles) bool {
	has, wanted := minorVersion(set.Version), minorVersion(iv.Value(version))
	return has != nil && wanted != nil && slices.Compare(has, wanted) < 0
}

// minorVersion is X and Y, or nil.
func minorVersion(text string) []int {
	var x, y int
	if _, err := fmt.Sscanf(text, "%d.%d", &x, &y); err != nil {
		return nil
	}
	return []int{x, y}
}

// accountRoles is the set that was chosen or named, and whether it exists already.
func (iv *Interview) accountRoles() (set catalog.AccountRoles, exists bool) {
	prefix, sets := cmp.Or(setOf(iv.Value(roleSet)).Prefix, iv.Value(accountPrefix)), iv.knownSets()
	// IAM tells no two names apart by their case.
	if i := slices.IndexFunc(sets, func(s catalog.AccountRoles) bool { return strings.EqualFold(s.Prefix, prefix) }); i >= 0 {
		return sets[i], true
	}
	return catalog.AccountRoles{Prefix: prefix}, false
}
