package azure

import (
	"cmp"
	"net/http"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	groupDeletionTime = 45 * time.Second
	// armName is the pattern for the name of a resource group or a cluster.
	armName = `[-a-z0-9_().]{0,89}[-a-z0-9_()]`
)

var validName = regexp.MustCompile(`(?i)^` + armName + `$`)

// provisioned is embedded in the properties of every resource.
type provisioned struct {
	State state `json:"provisioningState,omitempty"`
}

type group struct {
	header
	ManagedBy  string      `json:"managedBy,omitempty"`
	Properties provisioned `json:"properties"`
}

func viewGroup(w *cloud, g *group) group {
	out := *g
	out.Properties.State = w.stateOf(g.ID)
	return out
}

func missingGroup(id string) error {
	return refuse(http.StatusNotFound, "ResourceGroupNotFound", "Resource group '%s' could not be found.", nameOf(id))
}

func (w *cloud) addGroup(name, location string) *group {
	g := &group{header: header{ID: w.subscription() + "/resourceGroups/" + name, Name: name, Type: resourcesProvider + "/resourceGroups",
		Location: location}}
	w.Groups.put(g.ID, g)
	return g
}

func (c *call) unfiltered() error {
	if c.query.Has("$filter") {
		return invalid("InvalidFilterInQueryString", "The sandbox does not filter this list.")
	}
	return nil
}

func listGroups(c *call) (wire.Reply, error) {
	if err := c.unfiltered(); err != nil {
		return wire.Reply{}, err
	}
	var all []group
	for _, g := range c.Groups.all() {
		all = append(all, viewGroup(c.cloud, g))
	}
	return page(c, all, pageSize)
}

func listResources(c *call) (wire.Reply, error) {
	if err := c.unfiltered(); err != nil {
		return wire.Reply{}, err
	}
	all := c.resources(path.Dir(c.id))
	for i := range all {
		all[i].Etag = ""
	}
	return page(c, all, pageSize)
}

func putGroup(c *call) (wire.Reply, error) {
	var in group
	if err := cmp.Or(c.decode(&in), in.Tags.check()); err != nil {
		return wire.Reply{}, err
	}
	r, err := c.location(in.Location)
	g := c.Groups.get(c.id)
	status := putStatus(g != nil)
	switch {
	case !validName.MatchString(nameOf(c.id)):
		return wire.Reply{}, invalid("InvalidResourceGroup", "The resource group name '%s' is not valid.", nameOf(c.id))
	case err != nil:
		return wire.Reply{}, invalid(strings.Replace(faultOf(err).Code, "ResourceType", "ResourceGroup", 1), "%v", err)
	case g == nil:
		g = c.addGroup(nameOf(c.id), r.name)
		g.ManagedBy = in.ManagedBy
	case g.Location != r.name:
		return wire.Reply{}, refuse(http.StatusConflict, "InvalidResourceGroupLocation",
			"The resource group already exists in location '%s'.", g.Location)
	}
	g.Tags = in.Tags
	return jsonReply(status, viewGroup(c.cloud, g)), nil
}

func patchGroup(c *call) (wire.Reply, error) {
	g := c.Groups.get(c.id)
	in := struct{ Tags tags }{g.Tags}
	if err := cmp.Or(c.decode(&in), in.Tags.check()); err != nil {
		return wire.Reply{}, err
	}
	g.Tags = in.Tags
	return ok(viewGroup(c.cloud, g))
}

func deleteGroup(c *call) (wire.Reply, error) {
	j := c.running(c.id)
	if j == nil {
		j = c.begin(c.id, deleting, c.Now)
	}
	reply := emptyReply(http.StatusAccepted)
	reply.Header.Set("Location", c.pollURL("/operationresults/"+j.ID))
	return reply, nil
}

// emptyGroup runs one round of a group's deletion, and reports whether it changed anything. Clusters are deleted first. If a
// resource cannot be deleted, the group remains.
func (w *cloud) emptyGroup(j *job, now clock.Clock) bool {
	for _, k := range w.Clusters.under(j.Target) {
		if w.running(k.ID) != nil {
			return false
		}
		if !k.Started.Equal(j.Start) {
			w.operate(k, deleting, j.Start)
			return true
		}
	}
	if !now.Passed(j.Start, groupDeletionTime) {
		return false
	}
	// Removing a vnet may free a route table, so it takes two passes.
	for range 2 {
		for _, h := range w.resources(j.Target) {
			if w.Clusters.get(h.ID) == nil && w.inUse(h.ID) == nil {
				w.remove(h.ID)
			}
		}
	}
	if left := w.resources(j.Target); len(left) > 0 {
		j.Failure = faultOf(invalid("ResourceGroupDeletionBlocked",
			"Deletion of resource group '%s' failed, as '%s' could not be deleted.", nameOf(j.Target), left[0].ID))
	} else {
		w.remove(j.Target)
	}
	j.End = now.Now
	return true
}
