package azure

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

type routeTable struct {
	header
	Properties struct {
		provisioned
		Routes     []tableRoute `json:"routes"`
		Subnets    []reference  `json:"subnets,omitempty"`
		DisableBGP bool         `json:"disableBgpRoutePropagation"`
	} `json:"properties"`
}

type tableRoute struct {
	header
	Properties struct {
		provisioned
		Prefix  string `json:"addressPrefix"`
		HopType string `json:"nextHopType"`
		HopIP   string `json:"nextHopIpAddress,omitempty"`
	} `json:"properties"`
}

func viewRouteTable(w *cloud, t *routeTable) routeTable {
	out := *t
	out.Properties.State, out.Properties.Subnets = w.stateOf(t.ID), w.attached(t.ID)
	out.Properties.Routes = append([]tableRoute{}, t.Properties.Routes...)
	return out
}

func putRouteTable(c *call) (wire.Reply, error) {
	var t routeTable
	if err := cmp.Or(c.decode(&t), c.admit(&t.header, headOf(c.RouteTables, c.id)), c.idle()); err != nil {
		return wire.Reply{}, err
	}
	for i := range t.Properties.Routes {
		r := &t.Properties.Routes[i]
		var err error
		if r.header, err = childOf(table[tableRoute]{}, t.header, "routes", r.Name); err != nil {
			return wire.Reply{}, err
		}
		p := &r.Properties
		_, err = netip.ParseAddr(p.HopIP)
		known := slices.Contains([]string{"Internet", "None", "VirtualAppliance", "VirtualNetworkGateway", "VnetLocal"}, p.HopType)
		if p.State = succeeded; !known || p.Prefix == "" || (p.HopType == "VirtualAppliance") != (err == nil) {
			return wire.Reply{}, invalid("InvalidRequestFormat",
				"Route %s needs a prefix and a next hop, which has an address only if it is a VirtualAppliance.", r.Name)
		}
	}
	return accept(c, &c.RouteTables, &t, viewRouteTable)
}

type natGateway struct {
	header
	SKU        json.RawMessage `json:"sku,omitempty"`
	Zones      []string        `json:"zones,omitempty"`
	Properties struct {
		provisioned
		IdleTimeout int         `json:"idleTimeoutInMinutes,omitempty"`
		Subnets     []reference `json:"subnets,omitempty"`
	} `json:"properties"`
}

func viewNATGateway(w *cloud, g *natGateway) natGateway {
	out := *g
	out.Properties.State, out.Properties.Subnets = w.stateOf(g.ID), w.attached(g.ID)
	return out
}

func putNATGateway(c *call) (wire.Reply, error) {
	var g natGateway
	if err := cmp.Or(c.decode(&g), c.admit(&g.header, headOf(c.NATGateways, c.id)), c.idle()); err != nil {
		return wire.Reply{}, err
	}
	return accept(c, &c.NATGateways, &g, viewNATGateway)
}
