package questions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

func roleNotes(iv *Interview) []Note {
	if !makesRoles(iv) {
		return nil
	}
	var names []Note
	made, cuts := 0, 0
	add := func(name string, cut bool) {
		names = append(names, Note{Text: provision.Printable(name), Item: true, Warning: cut})
		if made++; cut {
			names[len(names)-1].Text += " (cut)"
			cuts++
		}
	}
	set, borrowed := iv.accountRoles()
	for _, role := range iv.Product().Offering().AccountRoles {
		if name, cut := iv.Product().RoleName(role, set.Prefix); borrowed {
			names = append(names, Note{Text: name + " (borrowed)", Item: true})
		} else {
			add(name, cut)
		}
	}
	for _, operator := range iv.reply(operators).Operators {
		add(operator.RoleName(iv.Value(operatorPrefix)))
	}
	heading := Note{Text: fmt.Sprintf("%d roles will be made", made)}
	switch loading, err := iv.Status(operators); {
	case iv.Offline():
		heading.Text += ", and one for each operator"
	case loading:
		heading.Text += ", and the operators' roles, which are loading"
	case err != nil:
		heading.Text += ", and the operators' roles, which could not be listed: " + provision.Printable(err.Error())
	case cuts > 0:
		heading.Text += fmt.Sprintf(", %d cut to 64 characters", cuts)
	}
	return slices.Concat(borrowingNotes(iv), []Note{heading}, names)
}

func borrowingNotes(iv *Interview) []Note {
	set, borrowed := iv.accountRoles()
	if _, err := iv.Status(roleSets); err != nil && !borrowed {
		return []Note{{Text: "Existing account roles could not be listed. Any under this prefix are borrowed."}}
	} else if !borrowed {
		return nil
	}
	var notes []Note
	if iv.tooOld(set) {
		notes = append(notes, Note{Warning: true, Text: fmt.Sprintf("Version %s is too old for OpenShift %s; mend it with: rosa upgrade account-roles --prefix %s",
			set.Version, spec.MinorVersion(iv.Value(version)), set.Prefix)})
	}
	if path := cmp.Or(set.Path, "/"); namesAccountRoles(iv) && path != cmp.Or(iv.Value(rolePath), "/") {
		notes = append(notes, Note{Warning: true, Text: fmt.Sprintf("%s is filed under %s; choose it from the list, or set that IAM path.", set.Prefix, path)})
	}
	return append(notes, Note{Text: fmt.Sprintf("%d account roles exist already: borrowed, not made", len(iv.Product().Offering().AccountRoles))})
}
