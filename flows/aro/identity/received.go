package identity

import (
	"context"
	"errors"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// Receive checks the client secret that another team has created for the run's application, if the request has one.
// The result is zero unless the application can sign in with that secret.
func Receive(ctx context.Context, check *flows.Check, s subscription.Session, tenant string) azure.Received {
	if s.ClientSecret.Reveal() == "" {
		return azure.Received{}
	}
	received, err := provision.Read(ctx, func(ctx context.Context) (azure.Received, error) {
		id, err := applicationID(ctx, s)
		if err != nil {
			return azure.Received{}, err
		}
		return s.Azure.IdentifySecret(ctx, id, s.ClientSecret)
	})
	managesApplications := false
	if err == nil {
		managesApplications, err = provision.Read(ctx, func(ctx context.Context) (bool, error) {
			return s.Azure.TryLogin(ctx, azure.Login{Tenant: tenant, ClientID: received.ClientID, Secret: received.Text})
		})
	}
	const lag = "if the other team has only just finished, try again in a minute; otherwise "
	refuse := func(problem, fix string) { check.Problems.Add("", azure.ClientSecretFlag+": "+problem, fix) }
	switch {
	case errors.Is(err, azure.ErrNoApplication):
		refuse("there is no application "+applicationName(s.Spec.Name)+" with the tag "+azure.OwnerMark(s.RunID),
			lag+"omit the flag to see what is missing")
	case errors.Is(err, azure.ErrUnknownSecret):
		refuse(err.Error(), lag+"use the file from the other team, which must have the secret's value and nothing else")
	case errors.Is(err, azure.ErrExpiring):
		refuse(err.Error(), "ask the other team for a new secret")
	case provision.Is(err, provision.SignIn) && received.KeyID != "":
		refuse("the application cannot sign in with this secret: "+err.Error(),
			lag+"check that the file is complete, or omit the flag to see what is missing")
	case check.Fail("check the client secret", err):
	case managesApplications:
		refuse("ARO refuses a service principal that has the permission Application.ReadWrite.OwnedBy",
			"ask the other team to remove that permission")
	default:
		return received
	}
	return azure.Received{}
}

// applicationID returns the object id of the run's application. The journal lacks it until a resume has seen the application.
func applicationID(ctx context.Context, s subscription.Session) (string, error) {
	if _, app, ok := provision.Stored(s.Run.Nodes[applicationNode(applicationName(s.Spec.Name)).ID], azure.Application{}); ok {
		return app.ID, nil
	}
	apps, err := s.Azure.LiveApplications(ctx)
	if at := slices.IndexFunc(apps, func(app azure.LiveApplication) bool { return app.Tags[provision.OwnerKey] == s.RunID }); at >= 0 {
		return apps[at].ID, nil
	} else if err != nil {
		return "", err
	}
	return "", azure.ErrNoApplication
}
