package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
)

// untilSignal returns a context that is cancelled with flows.ErrInterrupted when the process receives a stop signal.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals, hangups := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Listening for it would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(hangups, syscall.SIGHUP)
	}
	go func() {
		select {
		case <-signals:
		case <-hangups:
		}
		// A second signal ends the process the usual way, which the journal is built to survive.
		// A second hangup does not, because the shell and the kernel each send one.
		signal.Stop(signals)
		cancel(flows.ErrInterrupted)
	}()
	return ctx
}

// ignoreClosedPipe turns a write to a closed pipe into an error, instead of ending the process.
// Ignoring the signal would also affect the credential helpers that the SDKs start.
func ignoreClosedPipe() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

var hadTerminal = isTerminal(os.Stdin)

func terminalClosed() bool { return hadTerminal && !isTerminal(os.Stdin) }

// untilTerminalCloses covers a process that receives no hangup, such as a disowned one, whose
// screen would otherwise wait for a key forever.
func untilTerminalCloses(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		tick := time.Tick(250 * time.Millisecond)
		for !terminalClosed() {
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
		cancel(flows.ErrInterrupted)
	}()
	return ctx, func() { cancel(nil) }
}
