package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// storageRequest says which storage to open, and with which credentials.
type storageRequest struct {
	at        state.Location
	inSandbox bool
	awsSignIn aws.SignIn
	// placement is where Init creates the storage. S3 uses only its region.
	placement azure.Placement
}

// connectStorage connects to the real storage or to the sandbox's, and never to both.
func (a *app) connectStorage(r storageRequest) (state.ObjectStore, error) {
	simulated := sandboxClouds{a.sandboxConnection}
	switch {
	case r.at.Service == state.S3 && r.inSandbox:
		clouds, err := simulated.aws()
		if err != nil {
			return nil, err
		}
		return clouds.AWS.StateStore(r.at, cmp.Or(r.placement.Region, govRegionInEnvironment()), a.logger()), nil
	case r.at.Service == state.S3:
		return r.awsSignIn(a.ctx).StateStore(r.at, r.placement.Region, a.logger()), nil
	case r.inSandbox:
		clouds, err := simulated.azure(spec.AzureCloud(azure.AmbientCloud()))
		if err != nil {
			return nil, err
		}
		return clouds.Azure.OpenStore(r.at, r.placement, a.logger())
	default:
		return azure.Ambient(azure.AmbientCloud()).OpenStore(r.at, r.placement, a.logger())
	}
}

func inGovCloud(region string) bool { return strings.HasPrefix(region, "us-gov-") }

// govRegionInEnvironment lets AWS_REGION select the sandbox's partition, as it does the real one. The sandbox ignores other regions,
// because it does not have them all.
func govRegionInEnvironment() string {
	if region := os.Getenv("AWS_REGION"); inGovCloud(region) {
		return region
	}
	return ""
}

// storage is an ObjectStore that connects on first use, and says how to create storage that is missing.
type storage struct {
	connect     func() (state.ObjectStore, error)
	initCommand string
	// warnAtExit holds a warning back until no screen is open. Only its first call counts.
	warnAtExit func(error)
}

func (a *app) openStorage(r storageRequest) storage {
	var warned sync.Once
	warn := func(cause error) {
		warned.Do(func() {
			a.onClose(func() error {
				tell("Warning: %v.", cause)
				return nil
			})
		})
	}
	return storage{
		warnAtExit:  warn,
		connect:     sync.OnceValues(func() (state.ObjectStore, error) { return a.connectStorage(r) }),
		initCommand: a.suggestIn(stateChoice{}, "shiftwiz state init "+r.at.String(), r.inSandbox),
	}
}

func (s storage) use(request func(state.ObjectStore) error) error {
	store, err := s.connect()
	if err != nil {
		// The cause is in the settings, so a retry would not help.
		return refusedError{err}
	}
	if err = request(store); errors.Is(err, state.ErrNoStorage) {
		return fmt.Errorf("%w. Check the URL, or create the storage with: %s", err, s.initCommand)
	}
	return err
}

// refusedError makes an error a state.ErrStorageRefused, and keeps its text.
type refusedError struct{ error }

func (refusedError) Is(target error) bool { return target == state.ErrStorageRefused }

func (e refusedError) Unwrap() error { return e.error }

func (s storage) Get(ctx context.Context, key string) (info state.ObjectInfo, body []byte, err error) {
	err = s.use(func(store state.ObjectStore) (err error) {
		info, body, err = store.Get(ctx, key)
		return err
	})
	return info, body, err
}

func (s storage) Put(ctx context.Context, key string, body []byte, etag string) (newETag string, err error) {
	err = s.use(func(store state.ObjectStore) (err error) {
		newETag, err = store.Put(ctx, key, body, etag)
		return err
	})
	return newETag, err
}

func (s storage) List(ctx context.Context, prefix string) (objects []state.ObjectInfo, err error) {
	err = s.use(func(store state.ObjectStore) (err error) {
		objects, err = store.List(ctx, prefix)
		return err
	})
	return objects, err
}

// Purge only warns of copies that soft delete keeps. Nobody can remove them, so an error would block the command for days.
func (s storage) Purge(ctx context.Context, key string) error {
	err := s.use(func(store state.ObjectStore) error { return store.Purge(ctx, key) })
	if errors.Is(err, azure.ErrSoftDeleted) {
		s.warnAtExit(fmt.Errorf("secrets were deleted from the shared state, but %w", err))
		return nil
	}
	return err
}

func (s storage) CheckPrivate(ctx context.Context) error {
	return s.use(func(store state.ObjectStore) error { return store.CheckPrivate(ctx) })
}

func (s storage) Init(ctx context.Context, report func(string)) error {
	return s.use(func(store state.ObjectStore) error { return store.Init(ctx, report) })
}
