package questions

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
)

const (
	firstPool Key = "pools[0]"

	fixedCount  = "fixed"
	autoscaling = "autoscaling"
)

func poolOverrides() overrides {
	notForFirstPool := func(q *Question) { q.onlyIf(always(q.entry.page != nil)) }
	return overrides{
		"pools":          askForPools,
		"pools[].name":   notForFirstPool,
		"pools[].labels": notForFirstPool,
		"pools[].taints": notForFirstPool,
		"pools[].machineType": func(q *Question) {
			if q.List == spec.ListSizes {
				q.options = sizeOptions(false)
			}
			if q.entry.page == nil {
				q.complete = func(s *spec.Spec) { _ = s.At(q.locate("pools[].name")).SetText(s.Offering().DefaultPool) }
			}
		},
		"pools[].replicas": func(q *Question) {
			q.before = []*Question{scalingQuestion(q)}
			askForCount(q, fixedCount)
		},
		"pools[].minReplicas": func(q *Question) { askForCount(q, autoscaling) },
		"pools[].maxReplicas": func(q *Question) {
			askForCount(q, autoscaling)
			q.suggest = func(iv *Interview) string {
				minimum, err := strconv.Atoi(iv.Value(q.entry.keyOf("minReplicas")))
				if err != nil {
					minimum, _ = strconv.Atoi(suggestedCount(q))
				}
				return strconv.Itoa(max(2*minimum, 2))
			}
		},
		"pools[].zones": func(q *Question) {
			zones := q.iv.cache.header.Network.Zones
			q.when, q.hint = always(len(zones) > 1), "If empty, all zones: "+printable(strings.Join(zones, ", "))
		},
		"pools[].securityGroups": func(q *Question) {
			q.when, q.options = inExistingVPC, func(iv *Interview) []Option { return slice.Map(chosenVPC(iv).SecurityGroups, choiceOption) }
			if editing(q.iv) {
				q.Kind, q.List, q.options, q.hint = Text, "", nil, q.offlineHint
				q.when = always(len(q.iv.run.current.Network.Subnets) > 0)
			}
		},
	}
}

// askForPools keeps one pool, because a spec that lists none would leave the existing pools unchanged.
func askForPools(q *Question) {
	q.Editor = &Editor{
		Item: "pool", noun: "pool", title: "Pool", minimum: 1, traitKeys: []string{"replicas", "minReplicas", "maxReplicas"},
		trait: func(s spec.Spec, i int) string {
			count := func(key string) string { return s.At(withIndex("pools[]."+key, i)).Text() }
			return cmp.Or(count("replicas"), count("minReplicas")+" to "+count("maxReplicas")) + " workers"
		},
	}
	// A new cluster is asked for one pool.
	if !q.exists {
		q.Editor.single = &entry{key: q.Key + "[0]", index: func() int { return 0 }}
	}
}

func scalingKey(e *entry) Key {
	if e.page == nil {
		return "scaling"
	}
	return e.keyOf("scaling")
}

func scalingQuestion(count *Question) *Question {
	q := &Question{
		Key: scalingKey(count.entry), field: spec.FieldAt("pools[].minReplicas"), path: "pools[].scaling", Kind: One, Label: "Scaling",
		detail: "Keep a fixed number of workers, or let the cluster add workers when pods do not fit and remove idle workers.",
		options: fixed(
			Option{Value: fixedCount, Label: "Fixed count", Summary: "fixed count"},
			Option{Value: autoscaling, Label: "Autoscaling", Summary: "autoscaling", Note: "Grows and shrinks with the load"}),
	}
	if count.exists {
		if q.was = fixedCount; storedCount(count, "minReplicas") != "" {
			q.was = autoscaling
		}
		q.set = func(s *spec.Spec, _ string) *spec.Problem {
			pool := &s.Pools[q.entry.index()]
			pool.Replicas, pool.MinReplicas, pool.MaxReplicas = nil, nil, nil
			return nil
		}
	}
	return q
}

func askForCount(q *Question, scaling string) {
	q.when = func(iv *Interview) bool { return cmp.Or(iv.Value(scalingKey(q.entry)), fixedCount) == scaling }
	q.sticky, q.suggests, q.suggest = true, q.was == "", func(*Interview) string { return suggestedCount(q) }
	if q.entry.page == nil {
		q.otherPaths = []string{"pools"}
	}
}

func storedCount(q *Question, key string) string {
	return q.iv.run.text(q.entry.storedPath("pools[]." + key))
}

// suggestedCount is the size that a pool has, or else the default size of a new pool.
func suggestedCount(q *Question) string {
	iv := q.iv
	switch {
	case q.exists:
		return cmp.Or(storedCount(q, "replicas"), storedCount(q, "minReplicas"))
	case editing(iv):
		return strconv.Itoa(max(2, iv.run.Resolved.Network.ZoneCount()))
	}
	s := iv.cache.header
	s.Network = spec.Network{Zones: privateZones(iv), MultiAZ: new(iv.Value(layout) == threeZones || iv.Value(zoneCount) == threeZones)}
	return strconv.Itoa(*s.WithDefaults().Pools[0].Replicas)
}
