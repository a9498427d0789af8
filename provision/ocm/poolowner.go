package ocm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// identify says whose a pool is. Anyone may delete one and make another with its id, so that alone proves nothing.
// Where the service takes tags, the run's own have its tag. Any other is the run's only if the journal says so,
// and it has what cannot change in a pool.
func (p LivePool) identify(op poolOp, seen poolSeen, want LivePool, tagged bool) (poolSeen, error) {
	unlike := p.unlike(want)
	switch hasTag := p.Tags[provision.OwnerKey] != ""; {
	case op.Imported() && unlike == "":
	case op.Imported():
		seen.Owner = provision.Other
	case hasTag && (tagged || op.Whose(p.Tags) == provision.Other):
		seen.Owner = op.Whose(p.Tags)
	case tagged, unlike != "" && (op.Known != nil || op.Intent != nil):
		seen.Owner = provision.Other
	}
	switch {
	case unlike == "" || op.Removing:
	case seen.Owner == provision.Us:
		return seen, &provision.Refusal{Reason: unlike + ", which cannot change", Fix: "give the pool another name, which makes a new one"}
	default:
		seen.Status, seen.Detail, seen.Fields = provision.Drifted, unlike, nil
	}
	return seen, nil
}

// unlike says how the pool differs in what cannot change, or is empty. The service does not show all of that for every pool.
func (p LivePool) unlike(want LivePool) string {
	var differences []string
	differ := func(key, have, want string) {
		if have != "" && want != "" && have != want {
			differences = append(differences, fmt.Sprintf("%s %s, not %s", key, have, want))
		}
	}
	list := func(values []string) string { return strings.Join(slices.Sorted(slices.Values(values)), " ") }
	differ("machineType", p.MachineType, want.MachineType)
	if p.DiskGiB > 0 && want.DiskGiB > 0 {
		differ("diskGiB", fmt.Sprint(p.DiskGiB), fmt.Sprint(want.DiskGiB))
	}
	differ("securityGroups", list(p.SecurityGroups), list(want.SecurityGroups))
	differ("subnet", p.Subnet, want.Subnet)
	differ("zones", list(p.Zones), list(want.Zones))
	if len(differences) == 0 {
		return ""
	}
	return "has " + strings.Join(differences, ", and ")
}

func hasPool(pools []LivePool, id string) bool {
	return slices.ContainsFunc(pools, func(p LivePool) bool { return p.ID == id })
}
