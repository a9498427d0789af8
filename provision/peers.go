package provision

import (
	"context"
	"slices"
	"sync"

	"github.com/shiftwiz/shiftwiz/state"
)

// Peers coordinates the runs of one state directory that one command operates on at once. It only saves waits and repeated
// commands: it stores nothing, and each run is as safe without it. The zero value is ready to use.
type Peers struct {
	mu    sync.Mutex
	all   []*Peer
	turns map[string]chan struct{}
}

// Peer is one run's place among its Peers. A nil Peer is a run that has none.
type Peer struct {
	peers *Peers
	name  string
	// settled is closed once the others have no reason to wait for the run.
	settled chan struct{}
	settle  func()
	// reserved has the resources whose turn the run holds, and has not used.
	reserved map[string]bool
	// cleared means that the run is being destroyed and has no cluster left. clusters are the ids of those that it had.
	cleared  bool
	clusters []string
}

// Join adds a run. The others may wait for it until it calls Settle.
func (ps *Peers) Join(name string) *Peer {
	p := &Peer{peers: ps, name: name, settled: make(chan struct{}), reserved: map[string]bool{}}
	p.settle = sync.OnceFunc(func() { close(p.settled) })
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.all = append(ps.all, p)
	return p
}

// Settle tells the others not to wait for the run, because it has ended or is not starting yet.
func (p *Peer) Settle() {
	p.peers.mu.Lock()
	defer p.peers.mu.Unlock()
	for resource := range p.reserved {
		<-p.peers.turns[resource]
	}
	clear(p.reserved)
	p.settle()
}

// others returns the other peers that match.
func (p *Peer) others(match func(*Peer) bool) (found []*Peer) {
	if p == nil {
		return nil
	}
	p.peers.mu.Lock()
	defer p.peers.mu.Unlock()
	for _, other := range p.peers.all {
		if other != p && match(other) {
			found = append(found, other)
		}
	}
	return found
}

// Cleared names the other runs that are being destroyed, and whose clusters are proven gone. They need no shared resource any more.
func (p *Peer) Cleared() (names []string) {
	for _, other := range p.others(func(other *Peer) bool { return other.cleared }) {
		names = append(names, other.name)
	}
	return names
}

// Deleted reports whether another run has deleted the cluster with this id, so that a listing that shows it is stale.
func (p *Peer) Deleted(cloudID string) bool {
	return len(p.others(func(other *Peer) bool { return slices.Contains(other.clusters, cloudID) })) > 0
}

// noteClusters tells the peers if a destroy has no cluster left.
func (e *Engine) noteClusters(journal *state.Journal) {
	if e.Peer == nil {
		return
	}
	run := journal.Run()
	if run.Operation != state.Destroy {
		return
	}
	var deleted []string
	for _, n := range run.Nodes {
		switch d, err := e.driverOf(n); {
		case err != nil || !d.Cluster:
		case n.Live():
			return
		case n.Owner != "" && n.CloudID != "":
			deleted = append(deleted, n.CloudID)
		}
	}
	e.Peer.peers.mu.Lock()
	defer e.Peer.peers.mu.Unlock()
	e.Peer.cleared, e.Peer.clusters = true, deleted
	e.Peer.settle()
}

// mayWait is true only once the run's own cluster is gone, so two runs never wait for each other.
func (p *Peer) mayWait() bool {
	if p == nil {
		return false
	}
	p.peers.mu.Lock()
	defer p.peers.mu.Unlock()
	return p.cleared
}

// awaitPeers waits until each other run has deleted its cluster, or has failed to.
func (t *task) awaitPeers(ctx context.Context) error {
	for _, other := range t.Peer.others(func(*Peer) bool { return true }) {
		select {
		case <-other.settled:
			continue
		default:
			t.show(StepWaiting, "in use, so waiting for the destroy of "+other.name)
		}
		select {
		case <-other.settled:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Reserve gives the run the first turn to create a shared resource, unless another run has that.
func (p *Peer) Reserve(resource string) {
	p.peers.mu.Lock()
	defer p.peers.mu.Unlock()
	p.turnOf(resource)
}

// turnOf returns a resource's turn. A new one is reserved for the run. The caller holds the lock.
func (p *Peer) turnOf(resource string) chan struct{} {
	ps := p.peers
	if ps.turns[resource] == nil {
		if ps.turns == nil {
			ps.turns = map[string]chan struct{}{}
		}
		ps.turns[resource], p.reserved[resource] = make(chan struct{}, 1), true
		ps.turns[resource] <- struct{}{}
	}
	return ps.turns[resource]
}

// takeTurn lets one run at a time create a shared resource. Azure's PUT would otherwise let two runs each believe that they own it.
// If the run is not the first, what its plan saw is out of date.
func (p *Peer) takeTurn(ctx context.Context, resource string) (first bool, release func(), err error) {
	p.peers.mu.Lock()
	turn := p.turnOf(resource)
	first = p.reserved[resource]
	delete(p.reserved, resource)
	p.peers.mu.Unlock()
	if !first {
		select {
		case turn <- struct{}{}:
		case <-ctx.Done():
			return false, nil, context.Cause(ctx)
		}
	}
	return first, func() { <-turn }, nil
}

// sharable reports whether another run may need the node's resource too. One that rests on a resource of the run's own is not.
func (g *Graph) sharable(n *node) bool {
	return n.Use == Share && !slices.ContainsFunc(n.needs, func(id string) bool {
		return g.byID[id].Use != MustExist && !g.sharable(g.byID[id])
	})
}
