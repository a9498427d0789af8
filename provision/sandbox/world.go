package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/kube"
)

// world is everything that the stand-in clouds remember.
type world struct {
	// partition is the commercial one.
	partition
	// Gov and Azure are nil in a store from a build that had none, until it is settled.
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

// complete gives a store what the build that wrote it lacked, and reports whether that is anything.
func (w *world) complete(now time.Time) bool {
	if w.Gov != nil && w.Azure != nil {
		return false
	}
	// No build had OSD without GovCloud.
	if w.Gov == nil {
		w.Gov = newGovCloud(now, false)
		w.prepareOSD(now)
	}
	if w.Azure == nil {
		w.Azure = azure.New(now, false)
	}
	if doom := w.OCM.NextFailure; doom != nil {
		w.doom(doom.Code, doom.Message)
	}
	return true
}

func (w *world) doom(code, message string) {
	w.OCM.FailNextInstall(code, message)
	w.Gov.OCM.FailNextInstall(code, message)
	w.Azure.FailNextInstall(code, message)
}

// settle records what the passing of time has done, and reports whether that
// is anything. AWS goes first, because an install looks at the network, and
// Kubernetes last, because it follows the clusters.
func (w *world) settle(now clock.Clock) bool {
	changed := w.complete(now.Now)
	for _, p := range w.partitions() {
		changed = p.AWS.Settle(now) || changed
		changed = p.OCM.Settle(now, &p.AWS) || changed
	}
	// Every service holds the one doom, and it is spent when any has used it.
	if spent := w.OCM.NextFailure == nil; spent != (w.Azure.NextInstall == nil) || spent != (w.Gov.OCM.NextFailure == nil) {
		w.OCM.NextFailure, w.Gov.OCM.NextFailure, w.Azure.NextInstall, changed = nil, nil, nil, true
	}
	changed = w.Azure.Settle(now) || changed
	return w.Kube.Settle(now, slices.Concat(w.OCM.Sites(), w.Gov.OCM.Sites(), w.Azure.Sites())) || changed
}

func (w *world) inventory() []wire.Resource {
	return slices.Concat(w.AWS.Inventory(), w.OCM.Inventory(), w.Gov.AWS.Inventory(), w.Gov.OCM.Inventory(), w.Azure.Inventory(), w.Kube.Inventory())
}

// named returns the site id of the one cluster that has a name.
func (w *world) named(name string) (id string, ready bool, err error) {
	found := w.Azure.Named(name)
	for _, p := range w.partitions() {
		maps.Copy(found, p.OCM.Named(name))
	}
	switch ids := slices.Collect(maps.Keys(found)); len(ids) {
	case 0:
		return "", false, fmt.Errorf("the sandbox has no cluster named %q; see what it has with: shiftwiz sandbox inventory", name)
	case 1:
		return ids[0], found[ids[0]], nil
	default:
		return "", false, fmt.Errorf("the sandbox has %d clusters named %q, so the name is ambiguous", len(ids), name)
	}
}
