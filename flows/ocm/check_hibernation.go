package ocm

import (
	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
)

// checkHibernation refuses a plan that would change a hibernating cluster.
func (f *preflight) checkHibernation(plan *provision.Plan) flows.Check {
	check := flows.Check{Name: "Cluster state"}
	if len(plan.Changes) > 0 || f.Prune && len(plan.Unmanaged) > 0 {
		check.Problems.Add("", "cluster "+f.spec.Name+" is hibernating, and cannot be changed", f.howToWake())
	} else {
		check.Warn("cluster " + f.spec.Name + " is hibernating; to use or change it, " + f.howToWake())
	}
	return check
}

func (s *session) howToWake() string {
	if s.Typed.Offering().Subscription {
		return "resume it first with: ocm resume cluster " + s.Typed.Name
	}
	return "resume it first with: rosa resume cluster --cluster " + s.Typed.Name
}
