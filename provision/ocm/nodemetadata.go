package ocm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// nodeMetadata contains a pool's labels and taints, keyed by their paths in a plan: labels.KEY and taints.KEY:EFFECT. The
// service replaces each set as a whole, so an update must include what others have added.
type nodeMetadata map[string]string

func metadataOf(labels map[string]string, taints []Taint) nodeMetadata {
	metadata := nodeMetadata{}
	for key, value := range labels {
		metadata["labels."+key] = value
	}
	for _, taint := range taints {
		metadata["taints."+taint.Key+":"+taint.Effect] = taint.Value
	}
	return metadata
}

func (w Workers) metadata() nodeMetadata { return metadataOf(w.Labels, w.Taints) }

func liveMetadata(pool interface {
	Labels() map[string]string
	Taints() []*cmv1.Taint
},
) nodeMetadata {
	var taints []Taint
	for _, taint := range pool.Taints() {
		taints = append(taints, Taint{taint.Key(), taint.Value(), taint.Effect()})
	}
	return metadataOf(pool.Labels(), taints)
}

// claimed lists the paths that the run may set or clear: those that the spec has or once had.
func claimed(op poolOp, want, before Workers) []string {
	paths := strings.Fields(cmp.Or(op.Known, &NodePoolOut{}).Claimed)
	paths = slices.AppendSeq(slices.AppendSeq(paths, maps.Keys(want.metadata())), maps.Keys(before.metadata()))
	return sortedSet(paths)
}

// drift adds the labels and taints that an update would change to an observation. A path stays claimed until it has been cleared.
func (live nodeMetadata) drift(seen poolSeen, want nodeMetadata, claimed []string) poolSeen {
	display := func(value string, has bool) string {
		if has {
			return cmp.Or(value, `""`)
		}
		return ""
	}
	var kept []string
	for _, path := range claimed {
		from, has := live[path]
		to, wants := want[path]
		if has || wants {
			kept = append(kept, path)
		}
		if has != wants || from != to {
			seen.Fields = append(seen.Fields, provision.Field{Path: path, From: display(from, has), To: display(to, wants)})
			seen.Status, seen.Detail = provision.Drifted, "has different labels or taints"
		}
	}
	seen.Out.Claimed = strings.Join(kept, " ")
	return seen
}

// unmanaged lists the labels and taints that the spec has never had. Each is deleted by an update that claims its path.
func (live nodeMetadata) unmanaged(op poolOp, want nodeMetadata, update func(context.Context, poolOp) error) (all []provision.Unmanaged) {
	claimed := strings.Fields(op.Known.Claimed)
	for path, value := range live {
		if _, wanted := want[path]; wanted || slices.Contains(claimed, path) {
			continue
		}
		entryType, key, _ := strings.Cut(path, "s.")
		if serviceLabel.MatchString(key) {
			continue
		}
		clearing := op
		clearing.Known = &NodePoolOut{ID: op.Known.ID, Claimed: op.Known.Claimed + " " + path}
		detail := fmt.Sprintf("%s with the value %q", entryType, value)
		all = append(all, provision.Unmanaged{Resource: entryType + "/" + key, Detail: detail,
			Delete: func(ctx context.Context) error { return update(ctx, clearing) }})
	}
	return all
}

// serviceLabel matches the keys that the service reserves.
var serviceLabel = regexp.MustCompile(`^([^/]*\.)?openshift\.(io|com)/`)

// merge returns the labels and taints to send, and whether they differ from the live ones. An empty, non-nil set clears them.
func (live nodeMetadata) merge(want nodeMetadata, claimed string) (Workers, bool) {
	merged := maps.Clone(live)
	for path := range strings.FieldsSeq(claimed) {
		delete(merged, path)
	}
	maps.Copy(merged, want)
	sent := Workers{Labels: map[string]string{}}
	for _, path := range slices.Sorted(maps.Keys(merged)) {
		if key, isLabel := strings.CutPrefix(path, "labels."); isLabel {
			sent.Labels[key] = merged[path]
		} else {
			key, effect, _ := strings.Cut(strings.TrimPrefix(path, "taints."), ":")
			sent.Taints = append(sent.Taints, Taint{key, merged[path], effect})
		}
	}
	return sent, !maps.Equal(merged, live)
}
