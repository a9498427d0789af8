package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (e *edit) poolsPage(iv *Interview) *Page {
	// With none, the spec would have no opinion, and the pools would stay.
	r := &roster{
		section: "pools", item: "pool", least: 1, fresh: e.newPool,
		empty:   func(s *spec.Spec) { s.Pools = nil },
		entries: func(s spec.Spec) []Entry { return each(s.Pools, poolEntry) },
	}
	for _, pool := range e.now.Pools {
		r.enrol(iv, func(at Key) *member { return e.storedPool(at, pool) })
	}
	return &Page{ID: "workers", Name: "Workers", Title: "Worker pools", Questions: []*Question{r.question("Pools", "Each has machines of one type.")}}
}

func poolEntry(p spec.Pool) Entry {
	size := counted(p.Replicas)
	if p.MinReplicas != nil || p.MaxReplicas != nil {
		size = counted(p.MinReplicas) + " to " + counted(p.MaxReplicas)
	}
	details := slices.Concat([]string{p.MachineType}, each(pairs(p.Labels), pair.String), each(p.Taints, taintText))
	return Entry{Name: p.Name, Noun: "pool", Trait: size + " workers", Details: details}
}

func counted(n *int) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(*n)
}

func poolMember(pool spec.Pool, fixed []Fact, asked ...[]*Question) *member {
	return &member{
		page: &Page{ID: "workers", Name: "Workers", Title: "Pool", fixed: fixed, Questions: slices.Concat(asked...)},
		put:  func(s *spec.Spec) { s.Pools = append(s.Pools, clone(pool)) },
	}
}

func (e *edit) storedPool(at Key, pool spec.Pool) *member {
	fixed := facts(spec.Pool{Name: pool.Name, MachineType: pool.MachineType, DiskGiB: pool.DiskGiB, Zones: pool.Zones, SecurityGroups: pool.SecurityGroups})
	usual := counted(cmp.Or(pool.Replicas, pool.MinReplicas))
	return poolMember(pool, fixed, sizeQuestions(at, pool, always(usual)), schedulingQuestions(at, pool))
}

func (e *edit) newPool(at Key) *member {
	network := e.Resolved.Network
	first := []*Question{
		{
			Key: at + ".name", Label: "Name", Help: "Lower-case letters, digits and hyphens, such as batch",
			set: text(func(s *spec.Spec) *string { return &last(s.Pools).Name }),
		},
		{
			Key: at + ".machineType", Kind: One, Label: "Machine type", List: machineTypes, typeable: true, fallback: always(spec.DefaultMachineType),
			Help: "It cannot change later.",
			set:  text(func(s *spec.Spec) *string { return &last(s.Pools).MachineType }),
		},
	}
	rare := []*Question{{
		Key: at + ".diskGiB", Label: "Disk in GiB", Advanced: true, Help: "Each worker's root disk. Left empty, the service chooses.",
		set: number(func(s *spec.Spec) **int { return &last(s.Pools).DiskGiB }),
	}}
	if len(network.Zones) > 1 {
		rare = append(rare, &Question{
			Key: at + ".zones", Label: "Zones", Advanced: true, Help: "Left empty, all: " + shown(strings.Join(network.Zones, ", ")),
			set: list(func(s *spec.Spec) *[]string { return &last(s.Pools).Zones }),
		})
	}
	if len(network.Subnets) > 0 {
		rare = append(rare, &Question{
			Key: at + ".securityGroups", Label: "Security groups", Advanced: true, Help: "Their ids, with commas between.",
			set: list(func(s *spec.Spec) *[]string { return &last(s.Pools).SecurityGroups }),
		})
	}
	usual := always(strconv.Itoa(max(2, network.ZoneCount())))
	return poolMember(spec.Pool{}, nil, first, sizeQuestions(at, spec.Pool{}, usual), schedulingQuestions(at, spec.Pool{}), rare)
}

// sizeQuestions propose usual where the pool has no count of that kind.
func sizeQuestions(at Key, pool spec.Pool, usual func(*Interview) string) []*Question {
	how, least, was := at+"."+scaling, at+".minReplicas", fixedCount
	if pool.MinReplicas != nil {
		was = autoscaling
	}
	count := func(key Key, label, when string, stored *int, otherwise func(*Interview) string, field func(*spec.Pool) **int) *Question {
		q := &Question{
			Key: key, Label: label, when: is(how, when), Help: "The total, spread over the pool's zones.", fallback: otherwise,
			set: number(func(s *spec.Spec) **int { return field(last(s.Pools)) }),
		}
		if stored == nil {
			return q
		}
		return keeping(counted(stored), q)
	}
	twice := func(iv *Interview) string {
		n, _ := strconv.Atoi(iv.Value(least))
		return strconv.Itoa(max(2*n, 2))
	}
	return []*Question{
		keeping(was, &Question{
			Key: how, Kind: One, Label: "Scaling", options: scalings,
			set: func(s *spec.Spec, _ string) *spec.Problem {
				p := last(s.Pools)
				p.Replicas, p.MinReplicas, p.MaxReplicas = nil, nil, nil
				return nil
			},
		}),
		count(at+".replicas", "Workers", fixedCount, pool.Replicas, usual, func(p *spec.Pool) **int { return &p.Replicas }),
		count(least, "Fewest workers", autoscaling, pool.MinReplicas, usual, func(p *spec.Pool) **int { return &p.MinReplicas }),
		count(at+".maxReplicas", "Most workers", autoscaling, pool.MaxReplicas, twice, func(p *spec.Pool) **int { return &p.MaxReplicas }),
	}
}

func schedulingQuestions(at Key, pool spec.Pool) []*Question {
	labels := &Question{Key: at + ".labels", Label: "Labels", Help: "For its nodes, such as tier=batch, team=data"}
	taints := &Question{Key: at + ".taints", Label: "Taints", Help: "Such as gpu=true:NoSchedule, with commas between."}
	return []*Question{
		pairsQuestion(labels, pool.Labels, func(s *spec.Spec) *map[string]string { return &last(s.Pools).Labels }),
		commaList[spec.Taint]{pool.Taints, taintText, parseTaint}.question(taints, func(s *spec.Spec, items []spec.Taint) *spec.Problem {
			last(s.Pools).Taints = items
			return nil
		}),
	}
}

func taintText(t spec.Taint) string {
	return strings.TrimSuffix(pair{t.Key, t.Value}.String(), "=") + ":" + string(t.Effect)
}

func parseTaint(text string) (spec.Taint, *spec.Problem) {
	label, effect, ok := strings.Cut(text, ":")
	if !ok {
		return spec.Taint{}, &spec.Problem{Message: fmt.Sprintf("%q has no effect", text), Fix: "write key=value:NoSchedule, or key:NoExecute"}
	}
	key, value, _ := strings.Cut(label, "=")
	return spec.Taint{Key: key, Value: value, Effect: spec.TaintEffect(effect)}, nil
}
