package fleet

import (
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// claim is something in one account that the runs compete for.
type claim struct {
	account state.Target
	what    string
}

func claimOf(p *flows.Preview, what string) claim {
	account := p.Target
	account.Region = ""
	return claim{account, what}
}

// checkTogether refuses the plans that pass alone, but would fail halfway beside the ones before them.
func (f *Fleet) checkTogether() {
	taken, takers, prefixes := map[claim]int{}, map[claim][]string{}, map[claim]string{}
	for _, r := range f.Runs {
		if r.Err == nil {
			r.Err = r.blocked(planned)
		}
		if r.Err != nil {
			continue
		}
		p, check := r.Preview, flows.Check{Name: "Other runs of this command"}
		var demands []flows.Demand
		for _, each := range p.Checks {
			demands = append(demands, each.Demands...)
		}
		for _, d := range demands {
			if quota := claimOf(p, d.Quota); taken[quota]+d.Needs > d.Free {
				problem := fmt.Sprintf("the quota of %s has %d free, of which this command needs %d for %s, and %s needs %d more",
					d.Quota, d.Free, taken[quota], spec.FirstFew(takers[quota]), r.Name, d.Needs)
				check.Problems.Add("", problem, "request a higher quota, or apply fewer clusters")
			}
		}
		roles := p.Resolved.Roles
		// The products have different operators, and so different role names.
		prefix := claimOf(p, string(p.Resolved.Product)+" "+roles.OperatorPrefix)
		makesRoles := roles.OperatorPrefix != "" && roles.MakesOperatorRoles()
		if other := prefixes[prefix]; makesRoles && other != "" {
			check.Problems.Add("roles.operatorPrefix", other+" has the prefix "+roles.OperatorPrefix+" too",
				"choose another prefix, because clusters cannot share operator roles")
		}
		f.checkAwaitedRoles(r, &check)
		if len(check.Problems) > 0 {
			p.Checks = append(p.Checks, check)
			r.Err = r.rejection(p)
			continue
		}
		for _, d := range demands {
			quota := claimOf(p, d.Quota)
			taken[quota], takers[quota] = taken[quota]+d.Needs, append(takers[quota], r.Name)
		}
		if makesRoles {
			prefixes[prefix] = r.Name
		}
	}
}
