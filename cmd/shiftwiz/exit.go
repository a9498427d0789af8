package main

import (
	"errors"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// exitCode is also an error, for an outcome that has been reported already.
type exitCode int

// The exit codes are a contract.
const (
	exitDone        exitCode = 0
	exitFailed      exitCode = 1 // The operation can be resumed.
	exitBadInput    exitCode = 2 // Nothing was changed.
	exitWaiting     exitCode = 3 // The user has been told what to do.
	exitDiffers     exitCode = 4 // Only from plan --exit-code.
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// usageError is a command line that cannot be carried out.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// report prints an error, and returns the code to exit with.
func report(err error) exitCode {
	code := codeOf(err)
	if err == nil || is[exitCode](err) {
		return code
	}
	printError(err)
	switch rejection, rejected := errors.AsType[*flows.Rejection](err); {
	case rejected && code == exitFailed:
		// Nothing was journalled, so there may be no run to resume.
		tell("Nothing was changed.\nNext: %s", commandLine())
	case rejected && code == exitBadInput && rejection.Refused:
		tell("Nothing was changed. Fix the problem and try again.\nNext: %s", commandLine())
	}
	return code
}

// codeOf returns the exit code of an error.
func codeOf(err error) exitCode {
	if code, ok := errors.AsType[exitCode](err); ok {
		return code
	}
	rejection, rejected := errors.AsType[*flows.Rejection](err)
	switch {
	case err == nil, is[*flows.Spared](err):
		return exitDone
	case errors.Is(err, flows.ErrInterrupted):
		return exitInterrupted
	case rejected && rejection.Asks:
		return exitWaiting
	case rejected && rejection.Outage:
		return exitFailed
	case state.FromStorage(err):
		return storageExit(err)
	case rejected, is[usageError](err), is[spec.Problems](err), is[*flows.Conflict](err),
		errors.Is(err, state.ErrNotFound), errors.Is(err, state.ErrBusy), errors.Is(err, state.ErrMoved),
		errors.Is(err, state.ErrCannotMove):
		return exitBadInput
	default:
		return exitFailed
	}
}

// waitIfSignedOut prints an error that signing in would fix, and replaces it with exitWaiting.
func waitIfSignedOut(err error) error {
	if rejection, rejected := errors.AsType[*flows.Rejection](err); provision.Is(err, provision.SignIn) || rejected && rejection.SignIn {
		printError(err)
		return exitWaiting
	}
	return err
}

// exitFor is the code of an operation that ended in the status.
func exitFor(s flows.Status) exitCode {
	switch s.Phase {
	case state.PhaseFailed:
		return exitFailed
	case state.PhaseInterrupted:
		return exitInterrupted
	case state.PhaseWaiting:
		if s.Next.Reason == provision.ErrAccepted.Error() {
			return exitDone
		}
		return exitWaiting
	default:
		return exitDone
	}
}
