package azure

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	publicZoneType  = networkProvider + "/dnszones"
	privateZoneType = networkProvider + "/privateDnsZones"
)

var recordName = regexp.MustCompile(`^(@|(\*|[-\w]{1,63})(\.[-\w]{1,63})*)$`)

type zone struct{ header }

type zoneOutput struct {
	header
	Properties struct {
		provisioned
		Type        string   `json:"zoneType,omitempty"`
		NameServers []string `json:"nameServers,omitempty"`
	} `json:"properties"`
}

func viewZone(_ *cloud, z *zone) zoneOutput {
	out := zoneOutput{header: z.header}
	if z.Type == publicZoneType {
		out.Properties.Type, out.Properties.NameServers = "Public", []string{"ns1.sandbox.invalid.", "ns2.sandbox.invalid."}
	} else {
		out.Properties.State = succeeded
	}
	return out
}

func listZones(c *call) (wire.Reply, error) {
	var all []zoneOutput
	for _, z := range c.Zones.all() {
		if z.Type == c.route.resourceType() {
			all = append(all, viewZone(c.cloud, z))
		}
	}
	return page(c, all, pageSize)
}

// recordSet keeps its metadata as tags.
type recordSet struct {
	header
	FQDN    string
	TTL     int
	Address []aRecord    `json:",omitempty"`
	Alias   *cnameRecord `json:",omitempty"`
}

type aRecord struct {
	IP string `json:"ipv4Address"`
}

type cnameRecord struct {
	Name string `json:"cname"`
}

// publicRecords and privateRecords differ only in their spelling.
type publicRecords struct {
	provisioned
	Metadata tags         `json:"metadata,omitempty"`
	FQDN     string       `json:"fqdn"`
	TTL      int          `json:"TTL"`
	Address  []aRecord    `json:"ARecords,omitempty"`
	Alias    *cnameRecord `json:"CNAMERecord,omitempty"`
}

type privateRecords struct {
	provisioned
	Metadata tags         `json:"metadata,omitempty"`
	FQDN     string       `json:"fqdn"`
	TTL      int          `json:"ttl"`
	Address  []aRecord    `json:"aRecords,omitempty"`
	Alias    *cnameRecord `json:"cnameRecord,omitempty"`
}

func viewRecordSet(_ *cloud, r *recordSet) json.RawMessage {
	type output[T publicRecords | privateRecords] struct {
		header
		Properties T `json:"properties"`
	}
	h, p := r.header, publicRecords{Metadata: r.Tags, FQDN: r.FQDN + ".", TTL: r.TTL, Address: r.Address, Alias: r.Alias}
	if h.Tags = nil; within(r.Type, privateZoneType) {
		return encode(output[privateRecords]{h, privateRecords(p)})
	}
	p.State = succeeded
	return encode(output[publicRecords]{h, p})
}

// listRecordSets lists the record sets of the type in the path.
func listRecordSets(c *call) (wire.Reply, error) {
	var all []json.RawMessage
	for _, r := range c.Records.under(c.id) {
		all = append(all, viewRecordSet(c.cloud, r))
	}
	return page(c, all, pageSize)
}

// pendingOperation is a transient error, although it has the same code as a conflict with a CNAME.
func pendingOperation() error {
	return refuse(http.StatusConflict, "Conflict", "Another operation is pending for requested object.")
}

func (c *call) recordsIdle() error {
	if c.Now.Before(c.clouds.DNSBusyUntil) {
		return pendingOperation()
	}
	return nil
}

func putRecordSet(c *call) (wire.Reply, error) {
	var in struct {
		header
		Properties publicRecords
	}
	old := headOf(c.Records, c.id)
	if err := cmp.Or(c.decode(&in), c.recordsIdle(), c.match(old.Etag)); err != nil {
		return wire.Reply{}, err
	}
	z, p, kind, name := c.Zones.get(topOf(c.id)), in.Properties, nameOf(c.route.resourceType()), strings.ToLower(nameOf(c.id))
	other := map[string]string{"A": "CNAME", "CNAME": "A"}[kind]
	switch {
	case !recordName.MatchString(name) || kind == "CNAME" && name == "@":
		return wire.Reply{}, invalid("BadRequest", "The record set name '%s' is invalid.", name)
	case p.TTL < 1:
		return wire.Reply{}, invalid("BadRequest", "The record set needs a TTL.")
	case kind == "A" && p.Alias != nil || kind == "CNAME" && p.Address != nil:
		return wire.Reply{}, invalid("BadRequest", "A record set of type %s cannot hold %s records.", kind, other)
	case slices.ContainsFunc(p.Address, func(a aRecord) bool {
		ip, err := netip.ParseAddr(a.IP)
		return err != nil || !ip.Is4()
	}):
		return wire.Reply{}, invalid("BadRequest", "An A record needs an IPv4 address.")
	case c.Records.get(z.ID+"/"+other+"/"+name) != nil:
		return wire.Reply{}, refuse(http.StatusConflict, "Conflict",
			"The record set '%s' cannot be made, because one of type %s has that name.", name, other)
	}
	r := &recordSet{
		header: header{ID: cmp.Or(old.ID, z.ID+"/"+kind+"/"+name), Name: name, Type: c.route.resourceType(), Etag: wire.UUID(),
			Tags: p.Metadata},
		FQDN: strings.TrimPrefix(name+"."+z.Name, "@."), TTL: p.TTL, Address: p.Address, Alias: p.Alias,
	}
	c.Records.put(r.ID, r)
	return jsonReply(putStatus(old.ID != ""), viewRecordSet(c.cloud, r)), nil
}

func deleteRecordSet(c *call) (wire.Reply, error) {
	r := c.Records.get(c.id)
	if r == nil {
		return noContent()
	}
	if err := cmp.Or(c.recordsIdle(), c.match(r.Etag)); err != nil {
		return wire.Reply{}, err
	}
	c.Records.drop(c.id)
	return emptyReply(http.StatusOK), nil
}

// resolves reports whether a public zone in either cloud resolves the host to this address.
func (a *Clouds) resolves(host, ip string) bool {
	for _, w := range a.ByName {
		for _, r := range w.Records {
			if r.FQDN == host && within(r.Type, publicZoneType) && slices.Contains(r.Address, aRecord{ip}) {
				return true
			}
		}
	}
	return false
}
