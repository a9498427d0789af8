package main

import (
	"context"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

// diagnose is Diagnose, and checks shared storage at the same time. It also returns the exit code that the storage calls for.
func (w workspace) diagnose(ctx context.Context, where spec.Spec) (flows.Diagnosis, exitCode, error) {
	if !w.Home.IsShared() {
		diagnosis, err := w.Diagnose(ctx, where)
		return diagnosis, exitDone, err
	}
	checked := make(chan error, 1)
	go func() { checked <- w.checkStorage(ctx) }()
	diagnosis, err := w.Diagnose(ctx, where)
	check, code := flows.Check{Name: "Storage", Found: w.Home.String() + " is private"}, exitDone
	if failure := <-checked; failure != nil {
		check, code = flows.Check{Name: check.Name}, storageExit(failure)
		if provision.Is(failure, provision.SignIn) {
			code = exitWaiting
		}
		check.Problems.Add("", provision.Printable(failure.Error()), "")
		if len(diagnosis.Unknown) > 0 {
			check.Warn("the shared state may have the resources that are listed as missing from it")
		}
		// The check of the runs has failed for the same reason.
		diagnosis.Checks = slices.DeleteFunc(diagnosis.Checks, func(c flows.Check) bool { return c.Name == "Home" && len(c.Problems) > 0 })
	}
	diagnosis.Checks = append(diagnosis.Checks, check)
	return diagnosis, code, err
}

// checkStorage checks what an apply needs before it writes. A command that only reads continues without proof of privacy.
func (w workspace) checkStorage(ctx context.Context) error {
	if _, err := w.Home.Names(); err != nil {
		return err
	}
	at := w.app.state.location
	store := w.app.openStorage(storageRequest{at: at, inSandbox: w.Sandbox, awsSignIn: aws.Ambient})
	if err := retryStorage(ctx, store.CheckPrivate); err != nil {
		return &state.StorageError{Location: at, Err: err}
	}
	return nil
}
