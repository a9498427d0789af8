//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

var killRounds = flag.Int("kill-rounds", 1, "how many times to kill each product's apply and destroy")

var killMoments = []string{"before the request", "before the reply", "after the reply"}

// killAt runs a command, and sends it SIGKILL at one moment of its nth write.
func (sh shell) killAt(line string, nth int, moment string) {
	command := sh.command(line)
	started, dead := make(chan struct{}), make(chan struct{})
	kill := func() {
		<-started
		_ = command.Process.Kill() // That it died of this is checked below.
		<-dead
	}
	var writes atomic.Int64
	defer sh.serve(sandbox.Options{Around: func(r sandbox.Request, answer func()) {
		if !r.Mutating {
			answer()
			return
		}
		switch number := int(writes.Add(1)); {
		case number < nth:
			answer()
		case number > nth || moment == killMoments[0]:
			kill()
			panic(http.ErrAbortHandler)
		case moment == killMoments[1]:
			answer()
			kill()
		default:
			answer()
			go kill()
		}
	}})()
	sh.must(command.Start())
	close(started)
	err := command.Wait()
	close(dead)
	if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGKILL {
		sh.Fatalf("%s was not killed: %v", line, err)
	}
}

// The whole matrix is in flows/reliability. This shows that a real kill leaves what that one assumes.
func TestTheBinaryIsKilledAtRandomWrites(t *testing.T) {
	t.Parallel()
	// They run all at once, because each may spend over a minute looking for what its last write made.
	var all sync.WaitGroup
	defer all.Wait()
	dice := rand.New(rand.NewPCG(6, 0))
	examples := [][2]string{
		{"rosa-hcp", "demo"}, {"rosa-classic-private", "production"}, {"osd", "my-cluster"}, {"aro-two-ingresses", "mycluster"},
	}
	for _, example := range examples {
		text, err := os.ReadFile(filepath.Join("..", "..", "assets", "examples", example[0]+".yaml"))
		name, clean := example[1], newShell(t)
		clean.must(err)
		apply, destroy := "apply -f c.yaml --sandbox --yes", "destroy --yes "+name
		clean.write("c.yaml", text)
		empty := clean.resources()
		clean.run(exitDone, apply)
		whole, creates := clean.resources(), len(clean.writes())
		clean.run(exitDone, destroy)
		deletes := len(clean.writes()) - creates

		for round := range 3 * *killRounds {
			killed, then, writes := apply, []string{"resume " + name, destroy}[round%3%2], creates
			if round%3 == 2 {
				killed, writes = destroy, deletes
			}
			nth, moment := 1+dice.IntN(writes), killMoments[dice.IntN(len(killMoments))]
			if nth == writes && moment == killMoments[2] {
				// It could finish before the signal arrives.
				moment = killMoments[1]
			}
			title := fmt.Sprintf("%s/%s killed at write %d %s/%s",
				example[0], strings.Fields(killed)[0], nth, moment, strings.Fields(then)[0])
			all.Go(func() {
				t.Run(title, func(t *testing.T) {
					sh := newShell(t)
					if sh.write("c.yaml", text); killed == destroy {
						sh.run(exitDone, apply)
					}
					sh.killAt(killed, nth, moment)
					if phase := sh.status(name).Phase; phase != state.PhaseInterrupted {
						t.Fatalf("it is %s", phase)
					}
					if sh.runAdopting(then); sh.status(name).Phase == state.PhaseReady {
						sh.holds(whole)
						sh.run(exitDone, destroy)
					}
					sh.holds(empty)
				})
			})
		}
	}
}
