package reliability

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// leaseLapses is the documented age at which a lease has lapsed, on a clock that counts whole seconds.
const leaseLapses = 46 * time.Second

// storedRun is a run's object in the documented format. The referee decodes it without the client's code.
type storedRun struct {
	Holder  *struct{}
	Secrets map[string]string
	journal []byte
}

type beginLine struct {
	Record struct {
		Begin struct{ Typed json.RawMessage }
	}
}

func decodeStoredRun(body []byte) storedRun {
	header, journal, _ := bytes.Cut(body, []byte("\n"))
	run := decoded[storedRun](string(header))
	run.journal = journal
	return run
}

// lastLine returns the last journal line with that type of record.
func (s storedRun) lastLine(record string) (last string) {
	for line := range bytes.Lines(s.journal) {
		if bytes.Contains(line, []byte(`Z","`+record+`":{`)) {
			last = string(line)
		}
	}
	return last
}

// referee checks a race by the requests that the sandbox has answered, and by what it then contains. It sees one request at a time.
type referee struct {
	*world
	rivals
	// wholes has the shape of the inventory for each spec, and empty has its shape without the run.
	wholes [2][]string
	empty  []string

	// writer is the process whose write of the run was the last to succeed.
	writer  *process
	run     storedRun
	written time.Time
	// lateSecrets are the keys of the secrets that arrived after their process had lost its lease or abandoned the request.
	lateSecrets []string

	takeovers, ends int
	fouls, story    []string
}

func (r *referee) note(p *process, format string, args ...any) {
	r.story = append(r.story, fmt.Sprintf("%8.1fs %s: ", time.Since(simulationStart).Seconds(), p.name)+fmt.Sprintf(format, args...))
}

func (r *referee) foul(p *process, format string, args ...any) {
	r.note(p, "FOUL: "+format, args...)
	r.fouls = append(r.fouls, r.story[len(r.story)-1])
}

// saw is told of each request that asked for a change.
func (r *referee) saw(p *process, request sandbox.Request, body []byte, status int, late bool) {
	key, inStorage := storageKey(request.Path)
	stored := request.Method == http.MethodPut && status < http.StatusMultipleChoices
	switch {
	case !inStorage:
		if r.note(p, "%s %s: %d", callOf(request), request.Path, status); p != r.writer || r.run.Holder == nil {
			r.foul(p, "a second writer has sent %s", callOf(request))
		}
	case stored && key == "runs/c.jsonl":
		r.sawRun(p, decodeStoredRun(body))
	case stored && strings.HasPrefix(key, "secrets/") && (late || p != r.writer):
		r.note(p, "stores %s late", key)
		r.lateSecrets = append(r.lateSecrets, teamState.Prefix+key)
	}
}

func (r *referee) sawRun(p *process, run storedRun) {
	if p != r.writer {
		// A process that was paused while it took the lease has recorded nothing, so it may take the lease again like any other.
		if r.note(p, "takes the lease"); p.recorded {
			r.foul(p, "a second writer has written the journal after %s", r.writer.name)
		}
		if age := time.Since(r.written); r.run.Holder != nil {
			if r.takeovers++; age < leaseLapses-time.Second {
				r.foul(p, "a second writer has taken a lease that %s renewed %s ago", r.writer.name, age)
			}
		}
	}
	// Only a new writer compacts the journal.
	if !bytes.HasPrefix(run.journal, r.run.journal) && (p.recorded || !bytes.Contains(run.journal, []byte(`"dropped":`))) {
		r.foul(p, "the journal has lost records")
	}
	end := run.lastLine("end")
	// A compaction renumbers the lines, so a record is identified by its time.
	ended := end != "" && flowtest.Field(end, "time") != flowtest.Field(r.run.lastLine("end"), "time")
	p.recorded = p.recorded || p == r.writer && !bytes.Equal(run.journal, r.run.journal)
	r.writer, r.run, r.written = p, run, time.Now()
	if ended {
		p.ended = state.Phase(flowtest.Field(end, "phase"))
		r.note(p, "records the end %s", p.ended)
		r.checkEnd(p)
	}
}

// checkEnd checks a success at the moment that it is recorded, before anyone else may change the run.
func (r *referee) checkEnd(p *process) {
	var wrong []string
	switch p.ended {
	case state.PhaseReady:
		edit := 0
		if bytes.Contains(decoded[beginLine](r.run.lastLine("begin")).Record.Begin.Typed, []byte(editMark)) {
			edit = 1
		}
		wrong = append(differences(r.shape(), r.wholes[edit]), r.refusedLogins(r.users[edit])...)
	case state.PhaseDestroyed:
		wrong = differences(r.shape(), r.empty)
		for _, left := range r.storedSecrets() {
			if !slices.Contains(r.lateSecrets, left.Key) {
				wrong = append(wrong, "the storage still has "+left.Key)
			}
		}
	default:
		return
	}
	r.ends++
	for _, problem := range wrong {
		r.foul(p, "a false %s: %s", p.ended, problem)
	}
}

func (r *referee) refusedLogins(users []string) (wrong []string) {
	for _, user := range users {
		hash := sha256.Sum256([]byte("local/" + user))
		id := r.run.Secrets[fmt.Sprintf("password-%x", hash[:8])]
		stored := flowtest.Must(r.box.ObjectVersions(teamState.Prefix + "secrets/c/" + id))
		if accepted := id != "" && len(stored) > 0 && r.accepts(user, string(stored[0].Body)); !accepted {
			wrong = append(wrong, "the stored password of "+user+" does not work")
		}
	}
	return wrong
}

func (r *referee) accepts(user, password string) bool {
	accepted, err := r.box.CanLogIn("c", user, password)
	return accepted && err == nil
}

// storageKey returns the key in a request's path, and reports whether the request is for the shared state.
func storageKey(path string) (key string, inStorage bool) {
	rest, inStorage := strings.CutPrefix(path, "/"+teamState.Bucket)
	return strings.TrimPrefix(rest, "/"+teamState.Prefix), inStorage
}
