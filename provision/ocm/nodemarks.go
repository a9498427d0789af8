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

// nodeMarks are a pool's labels and taints, by their paths in a plan: labels.KEY and taints.KEY:EFFECT.
// The service replaces each set whole, so a change must send what others have added too.
type nodeMarks map[string]string

func marksOf(labels map[string]string, taints []Taint) nodeMarks {
	marks := nodeMarks{}
	for key, value := range labels {
		marks["labels."+key] = value
	}
	for _, taint := range taints {
		marks["taints."+taint.Key+":"+taint.Effect] = taint.Value
	}
	return marks
}

func (w Workers) marks() nodeMarks { return marksOf(w.Labels, w.Taints) }

func liveMarks(pool interface {
	Labels() map[string]string
	Taints() []*cmv1.Taint
},
) nodeMarks {
	var taints []Taint
	for _, taint := range pool.Taints() {
		taints = append(taints, Taint{taint.Key(), taint.Value(), taint.Effect()})
	}
	return marksOf(pool.Labels(), taints)
}

// claimed lists the paths that are the spec's to set or clear: those that it has now, and those that it has had.
func claimed(op poolOp, want, before Workers) []string {
	paths := strings.Fields(cmp.Or(op.Known, &NodePoolOut{}).Claimed)
	paths = slices.AppendSeq(slices.AppendSeq(paths, maps.Keys(want.marks())), maps.Keys(before.marks()))
	return sortedSet(paths)
}

// drift adds to an observation the marks that an update would change. A path stays claimed until it has been cleared.
func (live nodeMarks) drift(seen poolSeen, want nodeMarks, claimed []string) poolSeen {
	shown := func(value string, has bool) string {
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
			seen.Fields = append(seen.Fields, provision.Field{Path: path, From: shown(from, has), To: shown(to, wants)})
			seen.Status, seen.Detail = provision.Drifted, "has other labels or taints"
		}
	}
	seen.Out.Claimed = strings.Join(kept, " ")
	return seen
}

// unmanaged lists the labels and taints that the spec neither has nor had. Each is deleted by an update that claims it.
func (live nodeMarks) unmanaged(op poolOp, want nodeMarks, update func(context.Context, poolOp) error) (all []provision.Unmanaged) {
	claimed := strings.Fields(op.Known.Claimed)
	for path, value := range live {
		if _, wanted := want[path]; wanted || slices.Contains(claimed, path) {
			continue
		}
		sort, key, _ := strings.Cut(path, "s.")
		if serviceLabel.MatchString(key) {
			continue
		}
		clearing := op
		clearing.Known = &NodePoolOut{ID: op.Known.ID, Claimed: op.Known.Claimed + " " + path}
		all = append(all, provision.Unmanaged{Resource: sort + "/" + key, Detail: fmt.Sprintf("%s with the value %q", sort, value),
			Delete: func(ctx context.Context) error { return update(ctx, clearing) }})
	}
	return all
}

// serviceLabel matches the keys that the service keeps for itself.
var serviceLabel = regexp.MustCompile(`^([^/]*\.)?openshift\.(io|com)/`)

// with gives the labels and taints to send. They are empty and not nil if there are none, which clears them.
func (live nodeMarks) with(want nodeMarks, claimed string) (Workers, bool) {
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
