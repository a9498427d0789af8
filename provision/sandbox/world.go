package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/objects"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/kube"
)

// world is the state of all the simulators.
type world struct {
	// The embedded partition is the commercial one.
	partition
	// Gov and Azure are nil in an older store until it is settled.
	Gov   *partition
	Azure *azure.Clouds
	Kube  kube.Fleet
}

func newWorld(now time.Time, bare bool) *world {
	w := &world{partition: partition{AWS: aws.NewAccount()}, Gov: newGovCloud(now, bare), Azure: azure.New(now, bare)}
	if !bare {
		w.prepare(now)
		w.prepareOSD(now)
	}
	return w
}

// addMissingClouds adds the clouds that an older store lacks, and reports whether there were any.
func (w *world) addMissingClouds(now time.Time) bool {
	if w.Gov != nil && w.Azure != nil {
		return false
	}
	// A store without GovCloud also predates OSD.
	if w.Gov == nil {
		w.Gov = newGovCloud(now, false)
		w.prepareOSD(now)
	}
	if w.Azure == nil {
		w.Azure = azure.New(now, false)
	}
	if next := w.OCM.NextFailure; next != nil {
		w.failNextInstall(next.Code, next.Message)
	}
	return true
}

func (w *world) failNextInstall(code, message string) {
	w.OCM.FailNextInstall(code, message)
	w.Gov.OCM.FailNextInstall(code, message)
	w.Azure.FailNextInstall(code, message)
}

// settle applies the changes that are due by now, and reports whether there were any. AWS is first, because an install reads
// the network. Kubernetes is last, because it depends on the clusters.
func (w *world) settle(now clock.Clock) bool {
	changed := w.addMissingClouds(now.Now)
	for _, p := range w.partitions() {
		changed = p.AWS.Settle(now) || changed
		changed = p.OCM.Settle(now, &p.AWS) || changed
	}
	// Every service has a copy of the injected install failure. When one service consumes it, the others must drop it.
	if spent := w.OCM.NextFailure == nil; spent != (w.Azure.NextInstall == nil) || spent != (w.Gov.OCM.NextFailure == nil) {
		w.OCM.NextFailure, w.Gov.OCM.NextFailure, w.Azure.NextInstall, changed = nil, nil, nil, true
	}
	changed = w.Azure.Settle(now) || changed
	return w.Kube.Settle(now, slices.Concat(w.OCM.Sites(), w.Gov.OCM.Sites(), w.Azure.Sites())) || changed
}

func (w *world) useObjects(root objects.Root) {
	for _, p := range w.partitions() {
		p.AWS.UseObjects(root)
	}
}

func (w *world) inventory() ([]wire.Resource, error) {
	var files []wire.Resource
	for _, p := range w.partitions() {
		found, err := p.AWS.ObjectInventory()
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return slices.Concat(files, w.AWS.Inventory(), w.OCM.Inventory(), w.Gov.AWS.Inventory(), w.Gov.OCM.Inventory(), w.Azure.Inventory(),
		w.Kube.Inventory()), nil
}

// named returns the site id of the only cluster with the given name.
func (w *world) named(name string) (id string, ready bool, err error) {
	found := w.Azure.Named(name)
	for _, p := range w.partitions() {
		maps.Copy(found, p.OCM.Named(name))
	}
	switch ids := slices.Collect(maps.Keys(found)); len(ids) {
	case 0:
		return "", false, fmt.Errorf("the sandbox has no cluster named %q; list its resources with: shiftwiz sandbox inventory", name)
	case 1:
		return ids[0], found[ids[0]], nil
	default:
		return "", false, fmt.Errorf("the sandbox has %d clusters named %q, so the name is ambiguous", len(ids), name)
	}
}
