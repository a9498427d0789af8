package azure

import (
	"context"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

const (
	publicZoneType  = "Microsoft.Network/dnsZones"
	privateZoneType = "Microsoft.Network/privateDnsZones"
)

// Zone returns the id of a DNS zone in a resource group.
func (id ID) Zone(name string, private bool) ID {
	if private {
		return id.Resource(privateZoneType, name)
	}
	return id.Resource(publicZoneType, name)
}

// PrivateZone reports whether the id belongs to a private zone.
func (id ID) PrivateZone() bool { return strings.EqualFold(id.Type(), privateZoneType) }

// Zones lists a subscription's public and private zones.
func (c *Client) Zones(ctx context.Context, subscription ID) (all []ID, err error) {
	for _, zoneType := range []string{publicZoneType, privateZoneType} {
		zones, err := listNetwork[reference](ctx, c, subscription, zoneType)
		if err != nil {
			return nil, err
		}
		for _, zone := range zones {
			all = append(all, zone.ID)
		}
	}
	return all, nil
}

// ReadZone returns an error if the zone does not exist.
func (c *Client) ReadZone(ctx context.Context, id ID) (provision.None, error) {
	return get[provision.None](ctx, c.networkURL(id))
}

// recordSet is an A record set in a reply of either DNS service.
type recordSet struct {
	ID         ID
	Etag       string
	Properties publicRecords
}

// The two DNS services differ only in the letter case of their JSON keys, which matters in a request.
type (
	publicRecords struct {
		ARecords []aRecord `json:"ARecords"`
		Metadata tags      `json:"metadata"`
		TTL      int       `json:"TTL"`
	}
	privateRecords struct {
		ARecords []aRecord `json:"aRecords"`
		Metadata tags      `json:"metadata"`
		TTL      int       `json:"ttl"`
	}
	aRecord struct {
		Address string `json:"ipv4Address"`
	}
)

func (s recordSet) addresses() string {
	var all []string
	for _, record := range s.Properties.ARecords {
		all = append(all, record.Address)
	}
	return strings.Join(all, ", ")
}
