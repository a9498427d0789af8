package azure

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/objects"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	// versionLayout is the form of the ids of versions and snapshots.
	versionLayout = "2006-01-02T15:04:05.0000000Z"
	// currentID is the id under which a blob's current content is stored.
	currentID = "current"
	day       = 24 * time.Hour
)

// blobMeta has at most one of Version and Snapshot.
type blobMeta struct {
	ETag              string
	Version, Snapshot string `json:",omitempty"`
	// KeptUntil is when soft delete stops keeping it.
	KeptUntil time.Time `json:",omitzero"`
}

func (m blobMeta) softDeleted() bool { return !m.KeptUntil.IsZero() }

type blobVersion = objects.Version[blobMeta]

func newBlobETag() string { return "0x8D" + wire.RandomID("0123456789ABCDEF", 13) }

func stamped(status int, etag string, modified time.Time) wire.Reply {
	reply := emptyReply(status)
	reply.Header.Set("ETag", `"`+etag+`"`)
	reply.Header.Set("Last-Modified", httpTime(modified))
	return reply
}

func missingBlob() error {
	return refuse(http.StatusNotFound, "BlobNotFound", "The specified blob does not exist.")
}

// newID returns a time that is later than all of the blob's ids, even if the clock stands still.
func (c *blobCall) newID(current blobVersion) (string, error) {
	newest, _, err := c.past.Latest(c.blobName)
	at := c.Now
	for _, id := range []string{current.Meta.Version, newest.Meta.Version, newest.Meta.Snapshot} {
		if used, err := time.Parse(versionLayout, id); err == nil && at.Sub(used) < time.Microsecond {
			at = used.Add(time.Microsecond)
		}
	}
	return at.Format(versionLayout), err
}

// pastOf omits what soft delete no longer keeps.
func (c *blobCall) pastOf(name string) ([]blobVersion, error) {
	all, err := c.past.Versions(name)
	return slices.DeleteFunc(all, func(v blobVersion) bool { return v.Meta.softDeleted() && c.Now.After(v.Meta.KeptUntil) }), err
}

// addressed returns the blob, version or snapshot that the URL names.
func (c *blobCall) addressed() (blobVersion, error) {
	version, snapshot := c.query.Get("versionid"), c.query.Get("snapshot")
	v, found, err := c.current.Latest(c.blobName)
	if err != nil || found && snapshot == "" && (version == "" || version == v.Meta.Version) {
		return v, err
	}
	if version+snapshot == "" {
		return v, missingBlob()
	}
	all, err := c.pastOf(c.blobName)
	if i := slices.IndexFunc(all, func(v blobVersion) bool { return v.Meta.Version == version && v.Meta.Snapshot == snapshot }); i >= 0 {
		return all[i], err
	}
	return v, cmp.Or(err, missingBlob())
}

// archive stores a copy among the blob's past, with other metadata.
func (c *blobCall) archive(v blobVersion, meta blobMeta) error {
	body, err := v.Body()
	if err != nil {
		return err
	}
	v.ID, v.Meta = "version "+meta.Version+" snapshot "+meta.Snapshot, meta
	return c.past.Add(v, body)
}

// retire keeps the current content as the account's settings require, before it is replaced or deleted.
func (c *blobCall) retire(v blobVersion, replaced bool) (err error) {
	meta, settings := v.Meta, c.account.Blobs
	switch {
	case meta.Version != "":
	case settings.Versioning:
		meta.Version, err = c.newID(v)
	case !settings.SoftDelete.Enabled:
		return nil
	case replaced:
		meta.Snapshot, err = c.newID(v)
		fallthrough
	default:
		meta.KeptUntil = c.keptUntil()
	}
	return cmp.Or(err, c.archive(v, meta))
}

func (c *blobCall) keptUntil() time.Time {
	return c.Now.Add(time.Duration(c.account.Blobs.SoftDelete.Days) * day)
}

// checkConditions applies If-Match and If-None-Match to a write. The ETag is empty if the blob does not exist.
func (c *blobCall) checkConditions(etag string) error {
	wanted, unwanted := strings.Trim(c.http.Header.Get("If-Match"), `"`), strings.Trim(c.http.Header.Get("If-None-Match"), `"`)
	switch {
	case etag != "" && unwanted == "*" && c.http.Method == put:
		return refuse(http.StatusConflict, "BlobAlreadyExists", "The specified blob already exists.")
	case wanted != "" && (etag == "" || wanted != "*" && wanted != etag), etag != "" && (unwanted == "*" || unwanted == etag):
		return refuse(http.StatusPreconditionFailed, "ConditionNotMet", "The condition in the HTTP headers is not met.")
	}
	return nil
}

func putBlob(c *blobCall) (wire.Reply, error) {
	switch kind := c.http.Header.Get("X-Ms-Blob-Type"); {
	case kind == "":
		return wire.Reply{}, invalid("MissingRequiredHeader", "The header x-ms-blob-type is mandatory for this request.")
	case kind != "BlockBlob":
		return wire.Reply{}, invalid("InvalidHeaderValue", "The sandbox has only block blobs.")
	case len(c.blobName) > 1024:
		return wire.Reply{}, invalid("OutOfRangeInput", "The specified resource name length is not within the permissible limits.")
	}
	old, found, err := c.current.Latest(c.blobName)
	if err = cmp.Or(err, c.checkConditions(old.Meta.ETag)); err == nil && found {
		err = c.retire(old, true)
	}
	v := blobVersion{Key: c.blobName, ID: currentID, Modified: c.Now, Meta: blobMeta{ETag: newBlobETag()}}
	if err == nil && c.account.Blobs.Versioning {
		v.Meta.Version, err = c.newID(old)
	}
	if err != nil {
		return wire.Reply{}, err
	}
	reply := blobReply(http.StatusCreated, v)
	reply.Header.Set("X-Ms-Request-Server-Encrypted", "true")
	return reply, c.current.Add(v, c.body)
}

func blobReply(status int, v blobVersion) wire.Reply {
	reply := stamped(status, v.Meta.ETag, v.Modified)
	if v.Meta.Version != "" {
		reply.Header.Set("X-Ms-Version-Id", v.Meta.Version)
	}
	return reply
}

func getBlob(c *blobCall) (wire.Reply, error) {
	v, err := c.addressed()
	if err != nil || v.Meta.softDeleted() {
		return wire.Reply{}, cmp.Or(err, missingBlob())
	}
	reply := blobReply(http.StatusOK, v)
	reply.Header.Set("Content-Type", "application/octet-stream")
	reply.Header.Set("Content-Length", strconv.Itoa(v.Size))
	reply.Header.Set("X-Ms-Blob-Type", "BlockBlob")
	reply.Header.Set("X-Ms-Server-Encrypted", "true")
	reply.Body, err = v.Body()
	return reply, err
}

func snapshotBlob(c *blobCall) (wire.Reply, error) {
	v, err := c.addressed()
	if err != nil {
		return wire.Reply{}, err
	}
	id, err := c.newID(v)
	reply := stamped(http.StatusCreated, v.Meta.ETag, v.Modified)
	reply.Header.Set("X-Ms-Snapshot", id)
	return reply, cmp.Or(err, c.archive(v, blobMeta{ETag: v.Meta.ETag, Snapshot: id}))
}

func deleteBlob(c *blobCall) (wire.Reply, error) {
	v, err := c.addressed()
	if err := cmp.Or(err, c.checkConditions(v.Meta.ETag)); err != nil {
		return wire.Reply{}, err
	}
	switch permanent := c.query.Has("deletetype"); {
	case v.ID == currentID && (permanent || c.query.Has("versionid")):
		err = refuse(http.StatusForbidden, "OperationNotAllowedOnRootBlob", "The specified operation is not allowed on root blob.")
	case v.ID == currentID:
		err = c.deleteCurrent(v)
	case c.http.Header.Get("X-Ms-Delete-Snapshots") != "":
		err = invalid("InvalidHeaderValue", "The header x-ms-delete-snapshots applies only to a base blob.")
	case permanent && !c.account.Blobs.SoftDelete.Permanent:
		err = refuse(http.StatusConflict, "PermanentDeleteNotEnabled", "The account does not allow permanent deletes.")
	case permanent && !v.Meta.softDeleted():
		err = refuse(http.StatusConflict, "BlobSnapshotNotSoftDeleted", "The snapshot or version has not been soft-deleted.")
	case permanent:
		err = c.past.Remove(v.Key, v.ID)
	case v.Meta.softDeleted():
		err = missingBlob()
	default:
		err = c.deletePast(v)
	}
	return emptyReply(http.StatusAccepted), err
}

func (c *blobCall) deletePast(v blobVersion) error {
	if !c.account.Blobs.SoftDelete.Enabled {
		return c.past.Remove(v.Key, v.ID)
	}
	v.Meta.KeptUntil = c.keptUntil()
	return c.archive(v, v.Meta)
}

func (c *blobCall) deleteCurrent(v blobVersion) error {
	all, err := c.pastOf(v.Key)
	snapshots := slices.DeleteFunc(all, func(v blobVersion) bool { return v.Meta.Snapshot == "" || v.Meta.softDeleted() })
	option := c.http.Header.Get("X-Ms-Delete-Snapshots")
	if len(snapshots) > 0 && option == "" {
		return refuse(http.StatusConflict, "SnapshotsPresent", "This operation is not permitted because the blob has snapshots.")
	}
	for _, snapshot := range snapshots {
		err = cmp.Or(err, c.deletePast(snapshot))
	}
	if err != nil || option == "only" {
		return err
	}
	if err := c.retire(v, false); err != nil {
		return err
	}
	return c.current.Remove(v.Key, currentID)
}

// SetSoftDelete makes an account in the public cloud keep deleted blobs for some days.
func (a *Clouds) SetSoftDelete(name string, days int) error {
	account := a.ByName[publicCloud].accountNamed(name)
	if account == nil {
		return fmt.Errorf("the sandbox has no storage account %q", name)
	}
	account.Blobs.SoftDelete.Enabled, account.Blobs.SoftDelete.Days = true, days
	return nil
}
