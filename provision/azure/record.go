package azure

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Record is an A record set. Its etag makes every write conditional, so it never replaces or deletes someone else's.
type Record struct{ *Client }

// RecordIn is a name in a zone, and its address.
type RecordIn struct {
	Zone ID `json:"zone"`
	// Name is fully qualified.
	Name    string `json:"name"`
	Address string `json:"address"`
}

// Fixed omits the address, which changes in place.
func (in RecordIn) Fixed() RecordIn { return RecordIn{Zone: in.Zone.folded(), Name: in.Name} }

// RecordOut is the version that was last seen.
type RecordOut struct {
	ETag string `json:"etag"`
}

type (
	recordOp   = provision.Op[RecordOut]
	recordSeen = provision.Observation[RecordOut]
)

func (Record) Name() string { return "azure.record" }

func (Record) Traits() provision.Traits { return provision.Traits{UniqueID: true} }

func (in RecordIn) relative() string { return strings.TrimSuffix(in.Name, "."+in.Zone.Name()) }

func (in RecordIn) id() ID { return in.Zone.Child("A", in.relative()) }

func seenRecord(op recordOp, in RecordIn, set recordSet) recordSeen {
	seen := recordSeen{Status: provision.Ready, Owner: ownerOf(op, set.Properties.Metadata, false), Out: RecordOut{set.Etag},
		CloudID: in.id().Key()}
	if live := set.addresses(); live != in.Address {
		seen.Status, seen.Detail = provision.Drifted, "points to "+live
		seen.Fields = []provision.Field{{Path: "address", From: live, To: cmp.Or(in.Address, "(another)")}}
	}
	return seen
}

func (k Record) Observe(ctx context.Context, op recordOp, in RecordIn) (recordSeen, error) {
	set, err := get[recordSet](ctx, k.networkURL(in.id()))
	if provision.Is(err, provision.Missing) && !op.Removing && !op.Adopting {
		err = cmp.Or(k.noAlias(ctx, in), err)
	}
	return seenRecord(op, in, set), err
}

// noAlias refuses a name that has a CNAME record, because Azure DNS allows no other record with the same name.
func (k Record) noAlias(ctx context.Context, in RecordIn) error {
	err := k.networkURL(in.Zone.Child("CNAME", in.relative())).do(ctx, http.MethodGet)
	switch {
	case provision.Is(err, provision.Missing), provision.Is(err, provision.Permanent):
		// A role may be limited to A records. The create then reports a conflict.
		return nil
	case err != nil:
		return err
	}
	service := map[bool]string{false: "dns", true: "private-dns"}[in.Zone.PrivateZone()]
	return &provision.Refusal{Reason: "cannot be created, because the zone has a CNAME record of that name",
		Fix: fmt.Sprintf("choose another domain, or delete the CNAME with "+
			"`az network %s record-set cname delete --subscription %s -g '%s' -z %s -n '%s'`",
			service, in.Zone.subscription(), in.Zone.GroupName(), in.Zone.Name(), in.relative())}
}

func (k Record) Create(ctx context.Context, op recordOp, in RecordIn) (recordSeen, error) {
	set, err := k.put(ctx, op, in, "")
	return seenRecord(op, in, set), err
}

func (k Record) Update(ctx context.Context, op recordOp, in RecordIn) error {
	_, err := k.put(ctx, op, in, op.Known.ETag)
	return err
}

func (k Record) Delete(ctx context.Context, op recordOp, in RecordIn) (bool, error) {
	return true, k.remove(ctx, in, op.Known.ETag)
}

// put replaces only the version that has the etag. With an empty etag, it only creates.
func (k Record) put(ctx context.Context, op recordOp, in RecordIn, etag string) (recordSet, error) {
	records := publicRecords{ARecords: []aRecord{{in.Address}}, Metadata: toTags(op.Tags()), TTL: 300}
	content, condition := body(map[string]publicRecords{"properties": records}), header("If-Match", etag)
	if in.Zone.PrivateZone() {
		content = body(map[string]privateRecords{"properties": privateRecords(records)})
	}
	if etag == "" {
		condition = header("If-None-Match", "*")
	}
	return call[recordSet](ctx, http.MethodPut, k.networkURL(in.id()), content, condition)
}

func (k Record) remove(ctx context.Context, in RecordIn, etag string) error {
	return k.networkURL(in.id()).do(ctx, http.MethodDelete, header("If-Match", etag))
}

// AsUnmanaged returns the record if it exists and is tagged with the run's id. Its Delete applies only to the version that was read.
func (k Record) AsUnmanaged(ctx context.Context, in RecordIn, runID string) ([]provision.Unmanaged, error) {
	set, err := get[recordSet](ctx, k.networkURL(in.id()))
	if provision.Is(err, provision.Missing) || err == nil && set.Properties.Metadata.folded()[provision.OwnerKey] != runID {
		return nil, nil
	}
	return []provision.Unmanaged{{Detail: "DNS record for " + set.addresses(),
		Delete: func(ctx context.Context) error { return k.remove(ctx, in, set.Etag) }}}, err
}
