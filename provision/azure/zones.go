package azure

import (
	"context"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns"
)

const (
	publicZoneType  = "Microsoft.Network/dnsZones"
	privateZoneType = "Microsoft.Network/privateDnsZones"
	recordTTL       = int64(300)
)

// zoneVersions are those of the two APIs, by whether a zone is private.
var zoneVersions = map[bool]string{false: "2018-05-01", true: "2024-06-01"}

// Zone is the id of a DNS zone in a resource group.
func (id ID) Zone(name string, private bool) ID {
	if private {
		return id.Resource(privateZoneType, name)
	}
	return id.Resource(publicZoneType, name)
}

// PrivateZone reports whether the id is that of a private zone.
func (id ID) PrivateZone() bool { return strings.EqualFold(id.Type(), privateZoneType) }

// Zones lists a subscription's zones, public and private.
func (c *Client) Zones(ctx context.Context, subscription ID) (all []ID, err error) {
	for _, zoneType := range []string{publicZoneType, privateZoneType} {
		zones, err := orNone(list[struct{ ID ID }](ctx, c.arm, c.armURL(subscription, "/providers/"+zoneType, zoneVersions[zoneType == privateZoneType])))
		if err != nil {
			return nil, err
		}
		for _, zone := range zones {
			all = append(all, zone.ID)
		}
	}
	return all, nil
}

// ReadZone fails if the zone is not there.
func (c *Client) ReadZone(ctx context.Context, id ID) (err error) {
	if id.PrivateZone() {
		_, err = sdk(c, id, armprivatedns.NewPrivateZonesClient).Get(ctx, id.GroupName(), id.Name(), nil)
	} else {
		_, err = sdk(c, id, armdns.NewZonesClient).Get(ctx, id.GroupName(), id.Name(), nil)
	}
	return err
}

type recordSet struct {
	addresses []string
	metadata  tags
	// etag is the version that a put may replace. Without one, it replaces none.
	etag string
}

func (s recordSet) ifNoneMatch() *string {
	if s.etag == "" {
		return new("*")
	}
	return nil
}

// zone hides that public and private zones are two services, with two SDKs.
type zone interface {
	get(ctx context.Context, name string) (recordSet, error)
	put(ctx context.Context, name string, set recordSet) (recordSet, error)
	remove(ctx context.Context, name, etag string) error
}

func (c *Client) zone(id ID) zone {
	if id.PrivateZone() {
		return privateZone{id, sdk(c, id, armprivatedns.NewRecordSetsClient)}
	}
	return publicZone{id, sdk(c, id, armdns.NewRecordSetsClient)}
}

type publicZone struct {
	ID
	sets *armdns.RecordSetsClient
}

func (publicZone) read(from armdns.RecordSet) recordSet {
	p := val(from.Properties)
	set := recordSet{metadata: p.Metadata, etag: val(from.Etag)}
	for _, record := range p.ARecords {
		set.addresses = append(set.addresses, val(val(record).IPv4Address))
	}
	return set
}

func (z publicZone) get(ctx context.Context, name string) (recordSet, error) {
	reply, err := z.sets.Get(ctx, z.GroupName(), z.Name(), name, armdns.RecordTypeA, nil)
	return z.read(reply.RecordSet), err
}

func (z publicZone) put(ctx context.Context, name string, set recordSet) (recordSet, error) {
	reply, err := z.sets.CreateOrUpdate(ctx, z.GroupName(), z.Name(), name, armdns.RecordTypeA, armdns.RecordSet{
		Properties: &armdns.RecordSetProperties{TTL: new(recordTTL), Metadata: set.metadata, ARecords: []*armdns.ARecord{{IPv4Address: &set.addresses[0]}}},
	}, &armdns.RecordSetsClientCreateOrUpdateOptions{IfMatch: optional(set.etag), IfNoneMatch: set.ifNoneMatch()})
	return z.read(reply.RecordSet), err
}

func (z publicZone) remove(ctx context.Context, name, etag string) error {
	_, err := z.sets.Delete(ctx, z.GroupName(), z.Name(), name, armdns.RecordTypeA, &armdns.RecordSetsClientDeleteOptions{IfMatch: &etag})
	return err
}

type privateZone struct {
	ID
	sets *armprivatedns.RecordSetsClient
}

func (privateZone) read(from armprivatedns.RecordSet) recordSet {
	p := val(from.Properties)
	set := recordSet{metadata: p.Metadata, etag: val(from.Etag)}
	for _, record := range p.ARecords {
		set.addresses = append(set.addresses, val(val(record).IPv4Address))
	}
	return set
}

func (z privateZone) get(ctx context.Context, name string) (recordSet, error) {
	reply, err := z.sets.Get(ctx, z.GroupName(), z.Name(), armprivatedns.RecordTypeA, name, nil)
	return z.read(reply.RecordSet), err
}

func (z privateZone) put(ctx context.Context, name string, set recordSet) (recordSet, error) {
	reply, err := z.sets.CreateOrUpdate(ctx, z.GroupName(), z.Name(), armprivatedns.RecordTypeA, name, armprivatedns.RecordSet{
		Properties: &armprivatedns.RecordSetProperties{TTL: new(recordTTL), Metadata: set.metadata, ARecords: []*armprivatedns.ARecord{{IPv4Address: &set.addresses[0]}}},
	}, &armprivatedns.RecordSetsClientCreateOrUpdateOptions{IfMatch: optional(set.etag), IfNoneMatch: set.ifNoneMatch()})
	return z.read(reply.RecordSet), err
}

func (z privateZone) remove(ctx context.Context, name, etag string) error {
	_, err := z.sets.Delete(ctx, z.GroupName(), z.Name(), armprivatedns.RecordTypeA, name, &armprivatedns.RecordSetsClientDeleteOptions{IfMatch: &etag})
	return err
}
