package azure

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	providerAppID = "f1dd0a37-89c6-4e07-bcd1-ffd3d43d8875"
	directoryLag  = 10 * time.Second

	manageAllApplications = "Application.ReadWrite.All"
	manageOwnApplications = "Application.ReadWrite.OwnedBy"
	readAllApplications   = "Application.Read.All"
)

var appRoles = map[string]string{
	"1bfefb4e-e0b5-418b-a88f-73c46d2cc8e9": manageAllApplications,
	"18a4783c-866b-4cc7-a460-3d5e5662c884": manageOwnApplications,
}

type principalOutput struct {
	ID          string   `json:"id"`
	AppID       string   `json:"appId"`
	DisplayName string   `json:"displayName"`
	Type        string   `json:"servicePrincipalType"`
	Enabled     bool     `json:"accountEnabled"`
	Tags        []string `json:"tags"`
}

type principal struct {
	principalOutput
	// Roles are its permissions in Graph.
	Roles      []string
	Created    time.Time
	Propagated bool
}

func (w *cloud) addPrincipal(id, appID, name string, now time.Time) *principal {
	p := &principal{principalOutput: principalOutput{id, appID, name, "Application", true, []string{}}, Created: now}
	w.Principals.put(id, p)
	return p
}

func (w *cloud) addProviderPrincipal(id string, now time.Time) {
	w.addPrincipal(id, providerAppID, "Azure Red Hat OpenShift RP", now).Propagated = true
}

func (w *cloud) principalOf(appID string) *principal {
	return w.Principals.find(func(p *principal) bool { return strings.EqualFold(p.AppID, appID) })
}

func (w *cloud) settleDirectory(now clock.Clock) bool {
	changed := false
	for _, a := range w.Applications {
		if !a.Propagated && now.Passed(a.Created, directoryLag) {
			a.Propagated, changed = true, true
		}
	}
	for _, p := range w.Principals {
		if !p.Propagated && now.Passed(p.Created, directoryLag) {
			p.Propagated, changed = true, true
		}
	}
	return changed
}

func (w *cloud) directoryInventory() []wire.Resource {
	var all []wire.Resource
	add := func(kind, id, name string, labels []string) {
		t := tags{}
		for _, label := range labels {
			if i := strings.IndexAny(label, "=:"); i >= 0 {
				t[label[:i]] = label[i+1:]
			} else {
				t[label] = ""
			}
		}
		all = append(all, wire.Resource{Service: graphService, Type: kind, ID: id, Name: name, Tags: t})
	}
	for _, a := range w.Applications {
		if a.Deleted || a.AppID == ClientID {
			continue
		}
		add("application", a.ID, a.DisplayName, a.Tags)
		for _, p := range a.Passwords {
			add("password-credential", a.ID+"/"+p.KeyID, *cmp.Or(p.DisplayName, new("")), nil)
		}
	}
	for _, p := range w.Principals {
		if p.AppID != ClientID {
			add("service-principal", p.ID, p.DisplayName, p.Tags)
		}
	}
	return all
}

func onPrincipal(operate func(*call, *principal) (wire.Reply, error)) operation {
	return func(c *call) (wire.Reply, error) {
		p := c.Principals.get(c.names[0])
		if c.key() == "appId" {
			p = c.principalOf(c.names[0])
		}
		if p == nil {
			return wire.Reply{}, missingObject(c.names[0])
		}
		return operate(c, p)
	}
}

func getPrincipal(_ *call, p *principal) (wire.Reply, error) { return ok(p.principalOutput) }

func listPrincipals(c *call) (wire.Reply, error) {
	field, appID := equality(c.query.Get("$filter"))
	if field != "appId" {
		return wire.Reply{}, unsupportedQuery()
	}
	out := list[principalOutput]{Value: []principalOutput{}}
	if p := c.principalOf(appID); p != nil {
		out.Value = append(out.Value, p.principalOutput)
	}
	return ok(out)
}

func createPrincipal(c *call) (wire.Reply, error) {
	var in struct {
		AppID string
		Tags  []string
	}
	if err := c.decode(&in); err != nil {
		return wire.Reply{}, err
	}
	app := c.application(func(a *application) bool { return strings.EqualFold(a.AppID, in.AppID) })
	switch {
	case c.principalOf(in.AppID) != nil:
		return wire.Reply{}, refuse(http.StatusConflict, "Request_MultipleObjectsWithSameKeyValue",
			"The service principal name %s is already in use.", in.AppID)
	case app == nil:
		return wire.Reply{}, invalid(graphBadRequest,
			"The appId '%s' of the service principal does not reference a valid application object.", in.AppID)
	case !app.Propagated, !c.manages(app):
		return wire.Reply{}, refuse(http.StatusForbidden, "Authorization_RequestDenied",
			"The backing application of the service principal being created must be in the local tenant.")
	}
	p := c.addPrincipal(wire.UUID(), app.AppID, app.DisplayName, c.Now)
	p.Tags = append(p.Tags, in.Tags...)
	return jsonReply(http.StatusCreated, p.principalOutput), nil
}

func deletePrincipal(c *call, p *principal) (wire.Reply, error) {
	c.Principals.drop(p.ID)
	return noContent()
}

func grantAppRole(c *call, p *principal) (wire.Reply, error) {
	var in struct {
		PrincipalID string `json:"principalId"`
		ResourceID  string `json:"resourceId"`
		AppRoleID   string `json:"appRoleId"`
	}
	if err := c.decode(&in); err != nil {
		return wire.Reply{}, err
	}
	role, known := appRoles[in.AppRoleID]
	if !known {
		return wire.Reply{}, invalid(graphBadRequest, "The permission being assigned was not found.")
	}
	p.Roles = append(p.Roles, role)
	return jsonReply(http.StatusCreated, in), nil
}
