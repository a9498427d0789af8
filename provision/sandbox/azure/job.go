package azure

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// state is a provisioningState.
type state string

const (
	creating  state = "Creating"
	updating  state = "Updating"
	deleting  state = "Deleting"
	succeeded state = "Succeeded"
	failed    state = "Failed"
)

const (
	networkTime = 5 * time.Second
	linkTime    = 30 * time.Second
	// jobRetention is how long the result of a job is kept, by the wall clock.
	jobRetention = 7 * 24 * time.Hour
)

// job is an asynchronous operation on the resource Target.
type job struct {
	ID, Target string
	Doing      state
	Start      time.Time
	End        time.Time `json:",omitzero"`
	// Done is the number of completed steps of a cluster operation.
	Done int `json:",omitempty"`
	// Injected is the failure that the job will end with. Failure is the failure that it has ended with.
	Injected *fault `json:"Doom,omitempty"`
	Failure  *fault `json:",omitempty"`
}

func (w *cloud) begin(target string, doing state, now time.Time) *job {
	j := &job{ID: wire.UUID(), Target: target, Doing: doing, Start: now}
	w.Jobs.put(j.ID, j)
	return j
}

func (w *cloud) running(target string) *job {
	for _, j := range w.Jobs {
		if j.End.IsZero() && strings.EqualFold(j.Target, target) {
			return j
		}
	}
	return nil
}

// stateOf returns the provisioning state of any resource except a cluster.
func (w *cloud) stateOf(id string) state {
	for _, target := range []string{id, topOf(id)} {
		if j := w.running(target); j != nil {
			return j.Doing
		}
	}
	if w.Failed[strings.ToLower(id)] {
		return failed
	}
	return succeeded
}

// beginNetwork starts a job on a network resource. The job consumes any injected failure for the resource's type.
func (c *call) beginNetwork(target string, doing state) *job {
	j, resourceType := c.begin(target, doing, c.Now), nameOf(c.route.resourceType())
	j.Injected = c.clouds.NextNetwork.get(resourceType)
	c.clouds.NextNetwork.drop(resourceType)
	return j
}

// endNetwork finishes a job. A resource whose job failed is left in the state Failed, except that a link that could not be
// created is removed.
func (w *cloud) endNetwork(j *job) {
	delete(w.Failed, strings.ToLower(j.Target))
	switch j.Failure = j.Injected; {
	case j.Failure == nil && j.Doing == deleting, j.Failure != nil && j.Doing != deleting && isLink(j.Target):
		w.remove(j.Target)
	case j.Failure != nil:
		if w.Failed == nil {
			w.Failed = map[string]bool{}
		}
		w.Failed[strings.ToLower(j.Target)] = true
	}
}

// idle rejects a write while another write is in progress on the resource, its parent or a sibling.
func (c *call) idle() error {
	scope := topOf(c.id)
	if isLink(c.id) {
		scope = c.id
	}
	for _, j := range c.Jobs {
		if j.End.IsZero() && within(j.Target, scope) {
			if isLink(c.id) {
				return pendingOperation()
			}
			return refuse(http.StatusConflict, "AnotherOperationInProgress",
				"Another operation on this or a dependent resource is in progress: %s.", j.Target)
		}
	}
	return nil
}

// settleJobs advances the jobs by one round, and reports whether anything changed.
func (w *cloud) settleJobs(now clock.Clock) bool {
	changed := false
	for id, j := range w.Jobs {
		life := networkTime
		if isLink(j.Target) {
			life = linkTime
		}
		switch {
		case !j.End.IsZero():
			if now.Now.Sub(j.End) > jobRetention {
				delete(w.Jobs, id)
				changed = true
			}
		case w.Clusters.get(j.Target) != nil:
		case j.Target == groupOf(j.Target):
			changed = w.emptyGroup(j, now) || changed
		case now.Passed(j.Start, life):
			j.End, changed = now.End(j.Start, life), true
			w.endNetwork(j)
		}
	}
	// Clusters are advanced last, oldest first, because they read the network resources.
	byAge := w.Clusters.all()
	slices.SortStableFunc(byAge, func(a, b *cluster) int { return a.Started.Compare(b.Started) })
	for _, k := range byAge {
		if j := w.running(k.ID); j != nil {
			changed = w.advance(k, j, now) || changed
		}
	}
	return changed
}

func (c *call) pollURL(path string) string {
	return c.environment().url(armService) + c.subscription() + path + "?api-version=" + c.query.Get("api-version") + "&t=sandbox"
}

// track adds the headers for polling a job. The two paths are those of its status and its result.
func (c *call) track(reply wire.Reply, j *job, status, result string) wire.Reply {
	reply.Header.Set("Azure-AsyncOperation", c.pollURL(status+j.ID))
	if j.Doing == deleting {
		reply.Header.Set("Location", c.pollURL(result+j.ID))
	}
	return reply
}

func (c *call) trackNetwork(reply wire.Reply, j *job) wire.Reply {
	base := network + "/locations/" + c.resources(topOf(j.Target))[0].Location
	return c.track(reply, j, base+"/operations/", base+"/operationResults/")
}

// accept stores a network resource, and begins the job that makes it ready.
func accept[T resource](c *call, t *table[T], r *T, view func(*cloud, *T) T) (wire.Reply, error) {
	id := (*r).head().ID
	status := putStatus(t.get(id) != nil)
	t.put(id, r)
	j := c.beginNetwork(id, updating)
	return c.trackNetwork(jsonReply(status, view(c.cloud, r)), j), nil
}

// deleter answers the DELETE of a network resource.
func deleter[T resource](t func(*cloud) table[T]) operation {
	return func(c *call) (wire.Reply, error) {
		h := headOf(t(c.cloud), c.id)
		if h.ID == "" {
			return noContent()
		}
		j := c.running(h.ID)
		if j == nil || j.Doing != deleting {
			if err := cmp.Or(c.match(h.Etag), c.idle(), c.inUse(h.ID)); err != nil {
				return wire.Reply{}, err
			}
			j = c.beginNetwork(h.ID, deleting)
		}
		return c.trackNetwork(emptyReply(http.StatusAccepted), j), nil
	}
}

func (c *call) job() (*job, error) {
	if j := c.Jobs.get(nameOf(c.id)); j != nil {
		return j, nil
	}
	return nil, refuse(http.StatusNotFound, "NotFound", "The entity was not found.")
}

func getJobStatus(c *call) (wire.Reply, error) {
	j, err := c.job()
	if err != nil {
		return wire.Reply{}, err
	}
	out := struct {
		ID     string    `json:"id,omitempty"`
		Name   string    `json:"name,omitempty"`
		Status state     `json:"status"`
		Start  time.Time `json:"startTime,omitzero"`
		End    time.Time `json:"endTime,omitzero"`
		Error  *fault    `json:"error,omitempty"`
	}{Status: "InProgress", Error: j.Failure}
	if strings.Contains(c.id, aro) {
		out.ID, out.Name, out.Status, out.Start, out.End = strings.ToLower(c.id), j.ID, j.Doing, j.Start, j.End
	}
	if j.Failure != nil {
		out.Status = failed
	} else if !j.End.IsZero() {
		out.Status = succeeded
	}
	return ok(out)
}

// getJobResult does not report why a cluster operation failed. Only the operation's status does.
func getJobResult(c *call) (wire.Reply, error) {
	j, err := c.job()
	if err != nil {
		return wire.Reply{}, err
	}
	switch k := c.Clusters.get(j.Target); {
	case j.End.IsZero():
		reply := emptyReply(http.StatusAccepted)
		reply.Header.Set("Location", c.environment().url(armService)+c.http.URL.RequestURI())
		return reply, nil
	case k != nil:
		return ok(c.viewCluster(k))
	case j.Failure != nil:
		return wire.Reply{}, refuse(http.StatusConflict, j.Failure.Code, "%s", j.Failure.Message)
	case j.Target == groupOf(j.Target):
		return emptyReply(http.StatusOK), nil
	}
	return noContent()
}
