package questions

import (
	"strconv"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	scaling     Key = "scaling"
	minReplicas Key = "pools[0].minReplicas"

	fixedCount  = "fixed"
	autoscaling = "autoscaling"
)

var scalings = fixed(
	Option{Value: fixedCount, Label: "Fixed count", brief: "fixed count"},
	Option{Value: autoscaling, Label: "Autoscaling", brief: "autoscaling", Note: "Grows and shrinks with the load"},
)

func workersPage() *Page {
	return &Page{
		ID: "workers", Name: "Workers", Title: "Worker nodes and access", products: onAWS, when: isCluster,
		notes: accessNotes, complete: addAdministrator, Questions: append(workerQuestions(), accessQuestions()...),
	}
}

func workerQuestions() []*Question {
	return []*Question{
		{
			Key: "pools[0].machineType", Kind: One, Label: "Machine type", List: machineTypes, fallback: always(spec.DefaultMachineType),
			unlisted: unlisted{help: "An EC2 instance type."},
			set:      text(func(s *spec.Spec) *string { return &firstPool(s).MachineType }),
		},
		{Key: scaling, Kind: One, Label: "Scaling", options: scalings},
		{
			Key: "pools[0].replicas", Label: "Workers", brief: "%s workers", when: is(scaling, fixedCount), paths: []string{"pools"},
			Help: "The total, spread evenly over the zones.", fallback: defaultWorkers,
			set: number(func(s *spec.Spec) **int { return &firstPool(s).Replicas }),
		},
		{
			Key: minReplicas, Label: "Fewest workers", brief: "at least %s", when: is(scaling, autoscaling),
			Help: "The total, spread evenly over the zones.", fallback: defaultWorkers,
			set: number(func(s *spec.Spec) **int { return &firstPool(s).MinReplicas }),
		},
		{
			Key: "pools[0].maxReplicas", Label: "Most workers", brief: "at most %s", when: is(scaling, autoscaling), paths: []string{"pools"},
			Help: "The total, spread evenly over the zones.",
			fallback: func(iv *Interview) string {
				least, err := strconv.Atoi(iv.Value(minReplicas))
				if err != nil {
					least = iv.leastWorkers()
				}
				return strconv.Itoa(2 * least)
			},
			set: number(func(s *spec.Spec) **int { return &firstPool(s).MaxReplicas }),
		},
		{
			Key: "pools[0].diskGiB", Label: "Disk in GiB", brief: "%s GiB disk", Advanced: true,
			Help: "Each worker's root disk. Left empty, the service chooses.",
			set:  number(func(s *spec.Spec) **int { return &firstPool(s).DiskGiB }),
		},
		{
			Key: "pools[0].securityGroups", Kind: Many, Label: "Security groups", Advanced: true, optional: true,
			Help: "Added to the one that the service makes.", List: vpcs, when: is(layout, existingVPC),
			unlisted: unlisted{help: "Their ids, with commas between. Added to the one that the service makes."},
			options:  func(iv *Interview) []Option { return each(iv.vpc().SecurityGroups, choiceOption) },
			set:      list(func(s *spec.Spec) *[]string { return &firstPool(s).SecurityGroups }),
		},
	}
}

func (iv *Interview) leastWorkers() int {
	network := spec.Network{Zones: iv.privateZones(), MultiAZ: new(iv.Value(layout) == threeZones || iv.Value(spread) == threeZones)}
	return *spec.Spec{Product: iv.Product(), AWS: spec.AWS{CCS: new(iv.ccs())}, Network: network}.WithDefaults().Pools[0].Replicas
}

func defaultWorkers(iv *Interview) string { return strconv.Itoa(iv.leastWorkers()) }
