package ocm

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// simulate simulates the AWS caller's permissions, once AWS has said who that is.
func (s session) simulate(identity func() (aws.Identity, error)) flows.Simulate {
	return func(ctx context.Context, needed []provision.Permission) ([]*provision.Denial, error) {
		caller, err := identity()
		if err != nil {
			return nil, err
		}
		return s.AWS.Simulate(ctx, caller, needed)
	}
}

// simulateDuringSignIn is for a destroy, whose preview has no reads after the sign-in that a simulation could overlap with.
// It starts with the caller of the run's last operation, and starts again if AWS names someone else.
func (s session) simulateDuringSignIn(identity func() (aws.Identity, error)) flows.Simulate {
	lastARN, _, _ := strings.Cut(s.Run.Caller, " ")
	last, err := aws.ParseIdentity(lastARN)
	if err != nil || !s.inRunsAWSAccount(last) {
		return s.simulate(identity)
	}
	return func(ctx context.Context, needed []provision.Permission) (denials []*provision.Denial, _ error) {
		early, abandon := context.WithCancel(ctx)
		defer abandon()
		var request errgroup.Group
		request.Go(func() (err error) { denials, err = s.AWS.Simulate(early, last, needed); return })
		if caller, err := identity(); err == nil && caller.Principal == last.Principal {
			err = request.Wait()
			return denials, err
		}
		abandon()
		_ = request.Wait() // The result is someone else's.
		return s.simulate(identity)(ctx, needed)
	}
}

// prefetchPrincipal reads the caller's role during OCM's sign-in, if the plan is likely to need a simulation.
func (s session) prefetchPrincipal(ctx context.Context, identity func() (aws.Identity, error)) {
	if s.Established {
		return
	}
	provision.Prefetch(ctx, func(ctx context.Context) (string, error) {
		caller, err := identity()
		if err != nil {
			return "", err
		}
		return s.AWS.Principal(ctx, caller)
	})
}
