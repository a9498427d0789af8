package azure

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"golang.org/x/sync/errgroup"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// ErrSoftDeleted is the error of a Purge that has deleted everything it can, while soft delete keeps copies that expire later.
var ErrSoftDeleted = fmt.Errorf("%w: soft delete keeps a copy", state.ErrStorageRefused)

// current reports whether this is what a read of the blob's name returns.
func (b listedBlob) current() bool {
	return !b.softDeleted() && val(b.Snapshot) == "" && (val(b.VersionID) == "" || val(b.IsCurrentVersion))
}

func (b listedBlob) softDeleted() bool { return val(b.Deleted) }

func (b listedBlob) previous() bool { return !b.current() && !b.softDeleted() }

// erasable reports whether a permanent delete applies. It does not for a soft-deleted blob that has no versions.
func (b listedBlob) erasable() bool { return b.softDeleted() && val(b.Snapshot)+val(b.VersionID) != "" }

// Purge works in up to three passes. Deleting a blob turns it into a previous version, whose id may be new, and with soft delete,
// deleting a version only hides it. Each pass therefore starts from a new listing, and the last listing shows what remains.
func (s *blobStore) Purge(ctx context.Context, key string) error {
	left, err := s.copiesOf(ctx, key)
	for _, due := range []func(listedBlob) bool{listedBlob.current, listedBlob.previous, listedBlob.erasable} {
		if err != nil || !slices.ContainsFunc(left, due) {
			continue
		}
		if err = s.deleteAll(ctx, slice.Filter(left, due)); err == nil {
			left, err = s.copiesOf(ctx, key)
		}
	}
	if err != nil {
		return withSentinel(err)
	}
	return s.retained(slice.Filter(left, listedBlob.softDeleted))
}

// copiesOf lists the blobs that Purge covers, with their versions and snapshots.
func (s *blobStore) copiesOf(ctx context.Context, key string) ([]listedBlob, error) {
	all, err := s.listBlobs(ctx, key, container.ListBlobsInclude{Versions: true, Snapshots: true, Deleted: true})
	return slice.Filter(all, func(b listedBlob) bool { return strings.HasSuffix(key, "/") || val(b.Name) == s.at.Prefix+key }), err
}

func (s *blobStore) deleteAll(ctx context.Context, blobs []listedBlob) error {
	group, ctx := errgroup.WithContext(ctx)
	// The other half is left for reads.
	group.SetLimit(blobsInFlight / 2)
	for _, b := range blobs {
		group.Go(func() error { return s.delete(ctx, b) })
	}
	return group.Wait()
}

func (s *blobStore) delete(ctx context.Context, b listedBlob) (err error) {
	target, options := s.container.NewBlobClient(val(b.Name)), blob.DeleteOptions{}
	switch {
	case b.current():
		options.DeleteSnapshots = new(blob.DeleteSnapshotsOptionTypeInclude)
	case val(b.Snapshot) != "":
		target, err = target.WithSnapshot(*b.Snapshot)
	default:
		target, err = target.WithVersionID(*b.VersionID)
	}
	if err != nil {
		return err
	}
	if b.softDeleted() {
		options.BlobDeleteType = new(blob.DeleteTypePermanent)
	}
	// Most accounts do not allow a permanent delete. The next listing shows whether this one did.
	if _, err = target.Delete(ctx, &options); provision.HasCode(err, blobNotFound) || b.softDeleted() && isFinal(err) {
		return nil
	}
	return err
}

// retained returns an error if soft delete has kept anything.
func (s *blobStore) retained(kept []listedBlob) error {
	if len(kept) == 0 {
		return nil
	}
	days := int32(1)
	for _, b := range kept {
		days = max(days, val(val(b.Properties).RemainingRetentionDays)+1)
	}
	return storageError{&provision.Fault{Class: provision.Permanent, Message: fmt.Sprintf(
		"soft delete in storage account %s keeps deleted blobs restorable for up to %s", s.at.Account, inDays(int(days)))},
		ErrSoftDeleted}
}

func inDays(days int) string {
	if days == 1 {
		return "1 day"
	}
	return fmt.Sprintf("%d days", days)
}
