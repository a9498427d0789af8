package azure

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

type vnetLink struct {
	header
	Properties struct {
		provisioned
		VNet         reference `json:"virtualNetwork"`
		Registration *bool     `json:"registrationEnabled"`
		Resolution   string    `json:"resolutionPolicy,omitempty"`
		LinkState    string    `json:"virtualNetworkLinkState,omitempty"`
	} `json:"properties"`
}

func isLink(id string) bool { return strings.HasPrefix(id[len(topOf(id)):], "/virtualNetworkLinks/") }

func viewLink(w *cloud, l *vnetLink) vnetLink {
	out := *l
	out.Properties.State, out.Properties.LinkState = w.stateOf(l.ID), "InProgress"
	if out.Properties.State == succeeded {
		out.Properties.LinkState = "Completed"
	}
	return out
}

func putLink(c *call) (wire.Reply, error) {
	var l vnetLink
	if err := cmp.Or(c.decode(&l), c.admit(&l.header, headOf(c.Links, c.id)), l.Tags.check(), c.idle()); err != nil {
		return wire.Reply{}, err
	}
	target, old := l.Properties.VNet.ID, c.Links.get(c.id)
	duplicate := c.Links.find(func(other *vnetLink) bool {
		return other != old && within(other.ID, topOf(c.id)) && other.Properties.VNet.is(target)
	})
	var err error
	switch {
	case !strings.EqualFold(l.Location, "global"):
		err = invalid("LocationNotAvailableForResourceType", "The location of a virtual network link must be 'global'.")
	case l.Properties.Registration == nil:
		err = invalid("BadRequest", "A virtual network link needs registrationEnabled.")
	case c.VNets.get(target) == nil:
		err = invalid("BadRequest", "The virtual network '%s' was not found.", target)
	case old != nil && !old.Properties.VNet.is(target):
		err = invalid("BadRequest", "The virtual network of a link cannot be changed.")
	case duplicate != nil:
		err = refuse(http.StatusConflict, "Conflict", "The private zone is already linked to the virtual network '%s'.", target)
	default:
		err = c.join(vnetType, target)
	}
	if err != nil {
		return wire.Reply{}, err
	}
	return accept(c, &c.Links, &l, viewLink)
}
