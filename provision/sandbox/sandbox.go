// Package sandbox is a strict simulator of AWS, OCM, Azure and the clusters' Kubernetes APIs. It implements their HTTP
// protocols, so that the real SDKs run against it. It imports its own sub-packages and no other part of the project, because
// a simulator that shared code with the client would repeat the client's mistakes.
package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/objects"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/store"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/ocm"
)

// The caller's credentials in AWS and OCM, including GovCloud. They work only in the sandbox.
const (
	AccessKeyID     = aws.AccessKeyID
	SecretAccessKey = "sandbox-secret-access-key"
	OCMToken        = ocm.OfflineToken
)

// storeFormat changes whenever an older store could be misread.
const storeFormat = 1

// Options says where a sandbox keeps its data and how this process runs it.
type Options struct {
	Dir   string
	Speed Speed
	// Latency delays every reply.
	Latency time.Duration
	// Bare makes a new or reset store start without the OCM roles, the ELB service-linked roles, the VPC, osdCcsAdmin and
	// OSD quota, and with nothing registered or created in Azure. It does not alter an existing store.
	Bare bool
	// Around, if set, wraps each request that this process answers. It must call answer exactly once. The request has no
	// effect before that call, and no reply is sent until Around returns.
	Around func(request Request, answer func())
}

// Sandbox is one process's view of the store. It is safe for concurrent use.
type Sandbox struct {
	options Options
	store   *store.Store[world]
	faults  *store.Store[[]Fault]
	// past caches the earlier world that was last read.
	past  *store.Store[world]
	trust trust
	// settled is when this process last brought the world up to date. The store's lock guards it.
	settled time.Time
}

// Open returns the sandbox in options.Dir, and creates one if there is none. It does not read an existing store, so that
// Reset can replace a damaged one.
func Open(options Options) (*Sandbox, error) {
	if options.Dir == "" {
		return nil, errors.New("the sandbox needs a directory for its data")
	}
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("creating the sandbox's directory: %w", err)
	}
	s := &Sandbox{options: options, store: store.New[world](options.Dir, storeFormat)}
	s.faults, s.past = store.New[[]Fault](s.faultsDir(), storeFormat), store.New[world](s.pastDir(), storeFormat)
	err := s.store.Locked(func() (err error) {
		if s.trust, err = loadTrust(options.Dir); err != nil {
			return fmt.Errorf("preparing the sandbox's certificates: %w", err)
		}
		if s.store.Exists() {
			return nil
		}
		return s.store.Save(s.fresh())
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Sandbox) fresh() *world { return newWorld(time.Now().UTC(), s.options.Bare) }

// objects is where the storage services keep their objects.
func (s *Sandbox) objects() objects.Root {
	return objects.Root(filepath.Join(s.options.Dir, "objects"))
}

// attachObjects connects the world to its objects, and moves there the objects that an older store has in its document.
func (s *Sandbox) attachObjects(w *world) error {
	w.useObjects(s.objects())
	for _, p := range w.partitions() {
		moved, err := p.AWS.MoveObjects()
		if moved && err == nil {
			err = s.store.Save(w)
		}
		if err != nil {
			s.store.Discard()
			return fmt.Errorf("moving the sandbox's objects to files: %w", err)
		}
	}
	return nil
}

// outcome says whether a transaction changed the world.
type outcome int

const (
	untouched outcome = iota
	changed
	// refused discards any changes that the transaction made before it failed.
	refused
)

// transact runs work on the world, and makes the result durable. Unless paused is set, it first applies the changes that are due.
// The caller holds the store's lock.
func (s *Sandbox) transact(paused bool, work func(*world, clock.Clock) outcome) error {
	w, err := s.store.Load()
	if err != nil {
		return fmt.Errorf("reading the sandbox's store: %w; reset it with: shiftwiz sandbox reset", err)
	}
	now := clock.Clock{Now: time.Now().UTC(), Speed: s.options.Speed.Factor()}
	retention, err := s.retention()
	if err != nil {
		return err
	}
	// An older store gains its missing clouds when it is settled.
	if !paused || w.Gov == nil || w.Azure == nil {
		if err := s.catchUp(w, now, retention); err != nil {
			return err
		}
	}
	if err := s.attachObjects(w); err != nil {
		return err
	}
	// The result stays refused if work panics, so that a partial change is never served.
	result := refused
	defer func() {
		if result == refused {
			s.store.Discard()
		}
	}()
	if result = work(w, now); result != changed {
		return nil
	}
	// A cluster may have been waiting for this change. Its install is timed from now, and continues even if no more requests arrive.
	if !paused {
		w.settle(now)
	}
	return s.save(w, now.Now, retention)
}

// peek reads the world without settling it. Only the process that answers requests settles the world, at its own speed.
func (s *Sandbox) peek(read func(*world) error) error {
	return s.store.Locked(func() error {
		w, err := s.store.Load()
		if err != nil {
			return fmt.Errorf("reading the sandbox's store: %w", err)
		}
		return read(w)
	})
}

func (s *Sandbox) control(change func(*world) error) error {
	return s.store.Locked(func() error {
		var refusal error
		err := s.transact(false, func(w *world, _ clock.Clock) outcome {
			if refusal = change(w); refusal != nil {
				return refused
			}
			return changed
		})
		return errors.Join(err, refusal)
	})
}

// Reset restores the initial state, removes the faults, and empties the request log.
func (s *Sandbox) Reset() error {
	return s.store.Locked(func() error {
		return errors.Join(s.store.Save(s.fresh()), s.store.ClearLog(), os.RemoveAll(s.faultsDir()), os.RemoveAll(string(s.objects())))
	})
}

// FailNextInstall makes the next cluster that is created, by OCM or by ARO,
// fail partway through its install, with this error.
func (s *Sandbox) FailNextInstall(code, message string) error {
	return s.control(func(w *world) error {
		w.failNextInstall(code, message)
		return nil
	})
}

// SetQuota sets the AWS quota with this code, such as L-F678F1CE, in every region.
func (s *Sandbox) SetQuota(code string, value float64) error {
	return s.control(func(w *world) error { return cmp.Or(w.AWS.SetQuota(code, value), w.Gov.AWS.SetQuota(code, value)) })
}

// Resource is something that exists in the sandbox. Its ID is stable, and
// unique in its Type.
type Resource struct {
	Service string            `json:"service"`
	Type    string            `json:"type"`
	ID      string            `json:"id"`
	Name    string            `json:"name"`
	Tags    map[string]string `json:"tags"`
}

// Inventory lists every live resource, sorted by service, type and id.
func (s *Sandbox) Inventory() ([]Resource, error) {
	resources := []Resource{}
	var unread error
	err := s.store.Locked(func() error {
		return s.transact(false, func(w *world, _ clock.Clock) outcome {
			var all []wire.Resource
			all, unread = w.inventory()
			for _, r := range all {
				tags := map[string]string{}
				maps.Copy(tags, r.Tags)
				resources = append(resources, Resource{r.Service, r.Type, r.ID, r.Name, tags})
			}
			return untouched
		})
	})
	if err := errors.Join(err, unread); err != nil {
		return nil, err
	}
	slices.SortFunc(resources, func(a, b Resource) int {
		return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID))
	})
	return resources, nil
}

// Request is a request that the sandbox received, without its body, query or headers.
type Request struct {
	Time    time.Time `json:"time"`
	Service string    `json:"service"`
	Method  string    `json:"method"`
	Path    string    `json:"path"`
	Action  string    `json:"action"`
	Status  int       `json:"status"`
	// Mutating means that the request asked for a change. Status says whether it succeeded.
	Mutating bool `json:"mutating"`
	// Fault is the kind of fault that was injected, if any. Status is 0 if the request never reached the service.
	Fault string `json:"fault,omitzero"`
}

// Requests lists what every process has received since the last Reset, oldest first.
func (s *Sandbox) Requests() ([]Request, error) {
	var lines [][]byte
	err := s.store.Locked(func() (err error) {
		lines, err = s.store.Lines()
		return err
	})
	requests := make([]Request, len(lines))
	for i, line := range lines {
		err = cmp.Or(err, json.Unmarshal(line, &requests[i]))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the sandbox's request log: %w", err)
	}
	return requests, nil
}
