package azure

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// header contains the fields that every resource has. Resources are stored as they are sent, without derived fields.
type header struct {
	ID       string `json:"id,omitempty"`
	Name     string `json:"name,omitempty"`
	Type     string `json:"type,omitempty"`
	Location string `json:"location,omitempty"`
	Etag     string `json:"etag,omitempty"`
	Tags     tags   `json:"tags,omitempty"`
}

type resource interface{ head() header }

func (h header) head() header { return h }

func (h *header) touch() { h.Etag = `W/"` + wire.UUID() + `"` }

// reference points at another resource.
type reference struct {
	ID string `json:"id"`
}

func (r *reference) is(id string) bool { return r != nil && strings.EqualFold(r.ID, id) }

type tags map[string]string

// UnmarshalJSON replaces the tags, where a map would merge them.
func (t *tags) UnmarshalJSON(raw []byte) error {
	*t = nil
	return json.Unmarshal(raw, (*map[string]string)(t))
}

func (t *tags) check() error {
	if len(*t) > 50 {
		return invalid("TooManyTags", "A resource can have at most 50 tags.")
	}
	for key, value := range *t {
		switch {
		case key == "" || len(key) > 512 || strings.ContainsAny(key, `<>%&\?/`):
			return invalid("InvalidTagNameCharacters", "The tag name '%s' is empty, too long or has a reserved character.", key)
		case len(value) > 256:
			return invalid("InvalidTagValueLength", "The value of tag '%s' is longer than 256 characters.", key)
		}
	}
	return nil
}

func heads[T resource](t table[T], scope string) []header {
	var all []header
	for _, r := range t.under(scope) {
		all = append(all, (*r).head())
	}
	return all
}

// resources lists the top-level resources at or below a scope.
func (w *cloud) resources(scope string) []header {
	return slices.Concat(heads(w.VNets, scope), heads(w.RouteTables, scope), heads(w.SecurityGroups, scope), heads(w.NATGateways, scope),
		heads(w.DiskSets, scope), heads(w.Zones, scope), heads(w.Links, scope), heads(w.Clusters, scope), heads(w.StorageAccounts, scope))
}

func (w *cloud) exists(id string) bool {
	return strings.EqualFold(id, w.subscription()) || w.Groups.get(id) != nil || w.Subnets.get(id) != nil || w.Records.get(id) != nil ||
		w.isVault(id) || w.isContainer(id) ||
		slices.ContainsFunc(w.resources(id), func(h header) bool { return strings.EqualFold(h.ID, id) })
}

// remove deletes the resources at or below a scope, but not the role assignments there.
func (w *cloud) remove(scope string) {
	for _, t := range []interface{ drop(string) }{
		w.Groups, w.VNets, w.Subnets, w.RouteTables, w.SecurityGroups, w.Rules, w.NATGateways,
		w.DiskSets, w.Zones, w.Records, w.Links, w.Clusters, w.StorageAccounts,
	} {
		t.drop(scope)
	}
}

func missing(id string) error {
	if id != topOf(id) {
		return refuse(http.StatusNotFound, "NotFound", "Resource %s not found.", id)
	}
	return refuse(http.StatusNotFound, "ResourceNotFound",
		"The resource '%s' under resource group '%s' was not found.", nameOf(id), nameOf(groupOf(id)))
}

// getter returns the operation that answers a GET from a table.
func getter[T, V any](t func(*cloud) table[T], view func(*cloud, *T) V) operation {
	return func(c *call) (wire.Reply, error) {
		found := t(c.cloud).get(c.id)
		if found == nil {
			return wire.Reply{}, missing(c.id)
		}
		return ok(view(c.cloud, found))
	}
}

// lister returns the operation that lists a table's resources in the path's subscription, group or parent.
func lister[T, V any](t func(*cloud) table[T], view func(*cloud, *T) V) operation {
	return func(c *call) (wire.Reply, error) {
		scope := topOf(c.id)
		if i := strings.Index(c.id, "/providers/"); scope == c.id {
			scope = c.id[:i]
		}
		var views []V
		for _, r := range t(c.cloud).under(scope) {
			views = append(views, view(c.cloud, r))
		}
		return page(c, views, pageSize)
	}
}

// match applies If-Match and If-None-Match. An empty etag means that the resource does not exist.
func (c *call) match(etag string) error {
	wanted, unwanted := c.http.Header.Get("If-Match"), c.http.Header.Get("If-None-Match")
	if wanted != "" && (etag == "" || wanted != "*" && wanted != etag) || etag != "" && (unwanted == "*" || unwanted == etag) {
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed", "The precondition on '%s' does not hold.", nameOf(c.id))
	}
	return nil
}

func headOf[T resource](t table[T], id string) header {
	if found := t.get(id); found != nil {
		return (*found).head()
	}
	return header{}
}

var networkName = regexp.MustCompile(`^[A-Za-z0-9]([-\w.]{0,78}\w)?$`)

// admit checks the header of a PUT, and fills it in. A resource that exists
// keeps the casing of its id.
func (c *call) admit(h *header, old header) error {
	if err := c.match(old.Etag); err != nil {
		return err
	}
	if !networkName.MatchString(nameOf(c.id)) {
		return invalid("InvalidResourceName", "Resource name %s is invalid.", nameOf(c.id))
	}
	h.ID, h.Type = c.id, c.route.resourceType()
	if old.ID != "" {
		h.ID = old.ID
	}
	h.Name = nameOf(h.ID)
	h.touch()
	if c.id != topOf(c.id) {
		return nil
	}
	r, err := c.location(h.Location)
	if err != nil {
		return err
	}
	if h.Location = r.name; old.ID != "" && old.Location != r.name {
		return refuse(http.StatusConflict, "InvalidResourceLocation",
			"The resource '%s' already exists in location '%s'.", h.Name, old.Location)
	}
	return h.Tags.check()
}

func (c *call) location(name string) (region, error) {
	r, found := c.environment().region(name)
	switch {
	case name == "":
		return r, invalid("LocationRequired", "The location property is required for this definition.")
	case !found:
		return r, invalid("LocationNotAvailableForResourceType", "The provided location '%s' is not available.", name)
	}
	return r, nil
}

// tagger answers a PATCH that replaces a resource's tags.
func tagger[T, V any](t func(*cloud) table[T], head func(*T) *header, view func(*cloud, *T) V) operation {
	return func(c *call) (wire.Reply, error) {
		found := t(c.cloud).get(c.id)
		if found == nil {
			return wire.Reply{}, missing(c.id)
		}
		var in struct{ Tags tags }
		if err := cmp.Or(c.decode(&in), in.Tags.check(), c.idle()); err != nil {
			return wire.Reply{}, err
		}
		head(found).Tags = in.Tags
		head(found).touch()
		return ok(view(c.cloud, found))
	}
}
