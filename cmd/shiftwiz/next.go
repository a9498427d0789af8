package main

import (
	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/rosa"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// nextStep is something that a user may want of a ready run, and how to get it.
type nextStep struct{ to, do string }

func (s site) nextSteps(status flows.Status) (steps []nextStep) {
	if status.Outputs.ClusterID != "" {
		steps = append(steps, nextStep{"To log in", s.howToLogIn(status)})
	}
	steps = append(steps, nextStep{"To export it", s.Suggest("shiftwiz export " + status.Name + " --format spec")})
	if !status.Imported {
		steps = append(steps, nextStep{"To remove it", s.Suggest("shiftwiz destroy " + status.Name)})
	}
	return steps
}

func (s site) howToLogIn(status flows.Status) string {
	var made []rosa.Login
	if run, err := s.Home.Read(status.Name); err == nil {
		// What cannot be read, `credentials` reports.
		made, _ = rosa.Logins(s.Home, run)
	}
	switch {
	case len(made) > 0 || spec.Product(status.Product) == spec.ARO:
		return s.Suggest("shiftwiz credentials " + status.Name)
	case len(status.Outputs.IdentityProviders) > 0:
		return "oc login " + shellQuote(status.Outputs.APIURL) + " --web"
	default:
		return "the spec has no way; " + addAnAdministrator
	}
}
