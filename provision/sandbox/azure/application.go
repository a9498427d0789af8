package azure

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	graphBadRequest = "Request_BadRequest"
	alphanumeric    = "abcdefghijklmnopqrstuvwxyz0123456789"
)

var namePrefixFilter = regexp.MustCompile(`^(?i:startswith)\(displayName, ?'([^']*)'\)$`)

// applicationInput contains the writable properties.
type applicationInput struct {
	DisplayName    string   `json:"displayName"`
	UniqueName     *string  `json:"uniqueName"`
	Description    *string  `json:"description"`
	Notes          *string  `json:"notes"`
	SignInAudience string   `json:"signInAudience"`
	Tags           []string `json:"tags"`
}

type applicationOutput struct {
	applicationInput
	ID        string     `json:"id"`
	AppID     string     `json:"appId"`
	Created   time.Time  `json:"createdDateTime"`
	Passwords []password `json:"passwordCredentials"`
}

type application struct {
	applicationOutput
	Propagated, Deleted bool
	// Owners are object ids.
	Owners []string `json:",omitempty"`
}

type password struct {
	KeyID       string    `json:"keyId"`
	DisplayName *string   `json:"displayName"`
	Hint        string    `json:"hint"`
	Start       time.Time `json:"startDateTime"`
	End         time.Time `json:"endDateTime"`
	SecretText  *string   `json:"secretText"`
}

func (a *application) output() applicationOutput {
	out := a.applicationOutput
	out.Tags, out.Passwords = append([]string{}, a.Tags...), append([]password{}, a.Passwords...)
	for i := range out.Passwords {
		out.Passwords[i].SecretText = nil
	}
	return out
}

func (a *application) property(name string) (value string, known bool) {
	value, known = map[string]string{"id": a.ID, "appId": a.AppID, "displayName": a.DisplayName,
		"uniqueName": *cmp.Or(a.UniqueName, new(""))}[name]
	return value, known
}

// application finds a matching application that has not been deleted.
func (w *cloud) application(match func(*application) bool) *application {
	return w.Applications.find(func(a *application) bool { return !a.Deleted && match(a) })
}

// key is the property by which the path names an object.
func (c *call) key() string {
	if word := segments(c.route.pattern)[2]; word != "*" {
		return word
	}
	return "id"
}

func (c *call) namedApplication() *application {
	return c.application(func(a *application) bool {
		value, _ := a.property(c.key())
		return strings.EqualFold(value, c.names[0])
	})
}

func missingObject(name string) error {
	return refuse(http.StatusNotFound, "Request_ResourceNotFound", "Resource '%s' does not exist.", name)
}

func onApplication(operate func(*call, *application) (wire.Reply, error)) operation {
	return func(c *call) (wire.Reply, error) {
		a := c.namedApplication()
		if a == nil {
			return wire.Reply{}, missingObject(c.names[0])
		}
		if c.Mutating && !c.manages(a) {
			return wire.Reply{}, insufficientPrivileges()
		}
		return operate(c, a)
	}
}

func getApplication(_ *call, a *application) (wire.Reply, error) { return ok(a.output()) }

func listApplications(c *call) (wire.Reply, error) {
	field, wanted := equality(c.query.Get("$filter"))
	prefix := namePrefixFilter.FindStringSubmatch(c.query.Get("$filter"))
	if prefix != nil {
		field, wanted = "displayName", prefix[1]
	}
	if _, known := new(application).property(field); !known {
		return wire.Reply{}, unsupportedQuery()
	}
	out := list[applicationOutput]{Value: []applicationOutput{}}
	for _, a := range c.Applications.all() {
		value, _ := a.property(field)
		if prefix != nil {
			value = value[:min(len(value), len(wanted))]
		}
		if !a.Deleted && strings.EqualFold(value, wanted) {
			out.Value = append(out.Value, a.output())
		}
	}
	return ok(out)
}

func unsupportedQuery() error {
	return invalid("Request_UnsupportedQuery", "The sandbox lists only with a $filter such as: appId eq '...'.")
}

func createApplication(c *call) (wire.Reply, error) { return c.addApplication(nil) }

func upsertApplication(c *call) (wire.Reply, error) {
	if c.namedApplication() != nil {
		return onApplication(updateApplication)(c)
	}
	if !strings.Contains(c.http.Header.Get("Prefer"), "create-if-missing") {
		return wire.Reply{}, missingObject(c.names[0])
	}
	return c.addApplication(&c.names[0])
}

func (c *call) addApplication(uniqueName *string) (wire.Reply, error) {
	a := &application{applicationOutput: applicationOutput{ID: wire.UUID(), AppID: wire.UUID(), Created: c.Now}}
	a.UniqueName, a.SignInAudience = uniqueName, "AzureADMyOrg"
	if err := c.write(a); err != nil {
		return wire.Reply{}, err
	}
	if uniqueName == nil && a.Owners == nil {
		// The caller who creates an application owns it. Graph does not document this for an upsert.
		a.Owners = []string{c.caller.ObjectID}
	}
	c.Applications.put(a.ID, a)
	return jsonReply(http.StatusCreated, a.output()), nil
}

func updateApplication(c *call, a *application) (wire.Reply, error) {
	if err := c.write(a); err != nil {
		return wire.Reply{}, err
	}
	return noContent()
}

func (c *call) write(a *application) error {
	before, _ := a.property("uniqueName")
	in := struct {
		*applicationInput
		Owners []string `json:"owners@odata.bind"`
	}{applicationInput: &a.applicationInput}
	if err := c.decode(&in); err != nil {
		return err
	}
	if err := c.bindOwners(a, in.Owners); err != nil {
		return err
	}
	after, _ := a.property("uniqueName")
	switch {
	case a.DisplayName == "" || len(a.DisplayName) > 256:
		return invalid(graphBadRequest, "Property displayName must have 1 to 256 characters.")
	case before != "" && after != before:
		return invalid(graphBadRequest, "Property uniqueName is immutable.")
	case slices.ContainsFunc(a.Tags, func(tag string) bool { return tag == "" || len(tag) > 256 || strings.ContainsAny(tag, " \t\n") }):
		return invalid(graphBadRequest, "A tag must have 1 to 256 characters, and no white space.")
	case after != "" && c.Applications.find(func(b *application) bool {
		return b != a && b.UniqueName != nil && strings.EqualFold(*b.UniqueName, after)
	}) != nil:
		return invalid(graphBadRequest, "Another object with the same value for property uniqueName already exists.")
	}
	return nil
}

func deleteApplication(c *call, a *application) (wire.Reply, error) {
	a.Deleted = true
	if p := c.principalOf(a.AppID); p != nil {
		c.Principals.drop(p.ID)
	}
	return noContent()
}

func getDeletedApplication(c *call) (wire.Reply, error) {
	if a := c.Applications.get(c.names[0]); a != nil && a.Deleted {
		return ok(a.output())
	}
	return wire.Reply{}, missingObject(c.names[0])
}

func purgeApplication(c *call) (wire.Reply, error) {
	if a := c.Applications.get(c.names[0]); a == nil || !a.Deleted {
		return wire.Reply{}, missingObject(c.names[0])
	}
	c.Applications.drop(c.names[0])
	return noContent()
}

func addPassword(c *call, a *application) (wire.Reply, error) {
	var in struct {
		PasswordCredential struct {
			DisplayName                *string
			StartDateTime, EndDateTime time.Time
		}
	}
	if err := c.decode(&in); err != nil {
		return wire.Reply{}, err
	}
	wanted, secret := in.PasswordCredential, wire.RandomID(alphanumeric, 3)+"8Q~"+wire.RandomID(alphanumeric, 34)
	p := password{KeyID: wire.UUID(), DisplayName: wanted.DisplayName, Hint: secret[:3], Start: cmp.Or(wanted.StartDateTime, c.Now),
		SecretText: &secret}
	p.End = cmp.Or(wanted.EndDateTime, p.Start.AddDate(2, 0, 0))
	if err := c.clouds.SecretPolicy.check(p); err != nil {
		return wire.Reply{}, err
	}
	a.Passwords = append(a.Passwords, p)
	return ok(p)
}

func removePassword(c *call, a *application) (wire.Reply, error) {
	var in struct{ KeyID string }
	if err := c.decode(&in); err != nil {
		return wire.Reply{}, err
	}
	i := slices.IndexFunc(a.Passwords, func(p password) bool { return strings.EqualFold(p.KeyID, in.KeyID) })
	if i < 0 {
		return wire.Reply{}, invalid("InvalidKeyId", "No password credential found with keyId as %s.", in.KeyID)
	}
	a.Passwords = slices.Delete(a.Passwords, i, i+1)
	return noContent()
}
