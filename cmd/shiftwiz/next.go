package main

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows"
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
	switch {
	case spec.Product(status.Product).Offering().AdminCredentials, s.keepsPasswords(context.Background(), status.Name, status.Product):
		return s.Suggest("shiftwiz credentials " + status.Name)
	case len(status.Outputs.IdentityProviders) > 0:
		return "oc login " + shellQuote(status.Outputs.APIURL) + " --web"
	default:
		return "the spec has no way; " + addAnAdministrator
	}
}
