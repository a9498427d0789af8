package sandbox

import (
	"strings"
	"time"
)

// ObjectVersion is one version of an object in S3 or Blob Storage. A delete marker has no body.
type ObjectVersion struct {
	Key  string
	Body []byte
}

// ObjectVersions returns all that the storage services still have under a prefix, in any bucket or container.
// That includes old versions, snapshots and soft-deleted blobs.
func (s *Sandbox) ObjectVersions(prefix string) (found []ObjectVersion, err error) {
	err = s.store.Locked(func() error {
		all, err := s.objects().All()
		for i := 0; i < len(all) && err == nil; i++ {
			if v := all[i]; strings.HasPrefix(v.Key, prefix) {
				var body []byte
				body, err = v.Body()
				found = append(found, ObjectVersion{v.Key, body})
			}
		}
		return err
	})
	return found, err
}

// AgeObjects makes every stored object that much older, so that a test need not wait for a lease to lapse.
func (s *Sandbox) AgeObjects(by time.Duration) error {
	return s.store.Locked(func() error {
		all, err := s.objects().All()
		for i := 0; i < len(all) && err == nil; i++ {
			err = all[i].Backdate(by)
		}
		return err
	})
}
