package azure

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// setupLag is how long Azure documents that a new role may take to apply. It is also ample for a new account and its DNS record.
const setupLag = 10 * time.Minute

// storageSetup is one call of Init.
type storageSetup struct {
	*blobStore
	report func(string)
	// account is zero if Resource Manager does not show it.
	account storageAccount
}

func (s *storageSetup) say(format string, args ...any) {
	s.report(provision.Printable(fmt.Sprintf(format, args...)))
}

// Init changes an account's settings only while its tag says that Init created it and has not finished. In any other account,
// it creates at most the container. Each step reads before it writes, so it can be repeated.
func (s *blobStore) Init(ctx context.Context, report func(string)) error {
	setup := &storageSetup{blobStore: s, report: report}
	if err := persist(ctx, setup.findOrCreateAccount); err != nil {
		return withSentinel(err)
	}
	steps := []func(context.Context) error{setup.refuseDataLake, setup.ensureContainer, setup.checkAccess, setup.review}
	if setup.account.unfinished() {
		steps = []func(context.Context) error{setup.awaitAccount, setup.enableVersioning, setup.expireVersions, setup.grantDataRole,
			setup.ensureContainer, setup.checkAccess, setup.markFinished}
	}
	for _, step := range steps {
		if err := persist(ctx, step); err != nil {
			return withSentinel(err)
		}
	}
	return nil
}

// persist repeats a step after a transient fault, and for as long as its refusal may be lag.
func persist(ctx context.Context, step func(context.Context) error) error {
	timing := provision.DefaultTiming()
	for start := time.Now(); ; {
		_, err := provision.Read(ctx, func(ctx context.Context) (provision.None, error) { return provision.None{}, step(ctx) })
		if !provision.Is(err, provision.Lagging) || time.Since(start) > setupLag {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(max(time.Since(start)/10, timing.MinPoll), timing.MaxPoll)):
		}
	}
}

func notYet(message string) error {
	return &provision.Fault{Class: provision.Lagging, Message: message}
}

func refused(format string, args ...any) error {
	return &provision.Fault{Class: provision.Permanent, Message: fmt.Sprintf(format, args...)}
}

// whileNew treats a missing DNS record or role as lag, if the account is new.
func (s *storageSetup) whileNew(err error) error {
	if s.account.unfinished() && hasAnyCode(err, unresolvedAccount, missingDataRole) {
		return notYet(err.Error())
	}
	return err
}

func (s *storageSetup) ensureContainer(ctx context.Context) error {
	err := s.CheckPrivate(ctx)
	switch {
	case err == nil:
		s.say("Container %s exists and is private.", s.at.Bucket)
	case provision.HasCode(err, containerNotFound):
		if _, err = s.container.Create(ctx, nil); err == nil {
			s.say("Created the private container %s.", s.at.Bucket)
		} else if provision.HasCode(err, "ContainerAlreadyExists") {
			return notYet(err.Error())
		}
	case errors.Is(err, state.ErrNoStorage) && !s.account.unfinished():
		return refused("storage account %s exists, but its name does not resolve on this machine; if it has a private endpoint, "+
			"connect to that network, and if it is someone else's, choose another name", s.at.Account)
	}
	return s.whileNew(err)
}

// checkAccess lists the folder, because roles such as Owner can create a container but cannot read what is in it.
func (s *storageSetup) checkAccess(ctx context.Context) error {
	pager := s.container.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: optional(s.at.Prefix), MaxResults: new(int32(1))})
	_, err := pager.NextPage(ctx)
	return s.whileNew(err)
}
