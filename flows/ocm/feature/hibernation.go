package feature

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Hibernation stops a destroy of a hibernating cluster, which the service refuses to delete.
var Hibernation = Feature{CheckDestroy: func(ctx context.Context, env base.Env, check *flows.Check) {
	if !env.Typed.Offering().Hibernation {
		return
	}
	if hibernating, _ := env.OCM.Hibernating(ctx, env.Cluster.Node.CloudID); hibernating {
		check.Problems.Add("", "cluster "+env.Typed.Name+" is hibernating, and cannot be deleted", howToResume(env.Typed))
	}
}}

// CheckHibernating returns the check that refuses a plan which would change a hibernating cluster.
func CheckHibernating(env base.Env) func(*provision.Plan) flows.Check {
	return func(plan *provision.Plan) flows.Check {
		check := flows.Check{Name: "Cluster state"}
		if len(plan.Changes) > 0 || env.Prune && len(plan.Unmanaged) > 0 {
			check.Problems.Add("", "cluster "+env.Typed.Name+" is hibernating, and cannot be changed", howToResume(env.Typed))
		} else {
			check.Warn("cluster " + env.Typed.Name + " is hibernating; to use or change it, " + howToResume(env.Typed))
		}
		return check
	}
}

func howToResume(s spec.Spec) string {
	if s.Offering().STS {
		return "resume it first with: rosa resume cluster --cluster " + s.Name
	}
	return "resume it first with: ocm resume cluster " + s.Name
}
