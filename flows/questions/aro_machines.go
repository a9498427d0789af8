package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	controlSize Key = "azure.controlPlaneMachineType"
	workerSize  Key = ofARO + "pools[0].machineType"
	workerCount Key = ofARO + "pools[0].replicas"
)

func machinesPage() *Page {
	return &Page{ID: "machines", Name: "Machines", Title: "Control plane and workers", products: onAzure, notes: coreNotes, Questions: []*Question{
		{
			Key: controlSize, Kind: One, Label: "Control plane size", brief: "control plane %s", List: sizes, typeable: true,
			options: sizeOptions(true), fallback: always(spec.DefaultControlPlaneSize),
			set: text(func(s *spec.Spec) *string { return &s.Azure.ControlPlaneMachineType }),
		},
		{
			Key: workerSize, Kind: One, Label: "Worker size", List: sizes, typeable: true,
			options: sizeOptions(false), fallback: always(spec.DefaultWorkerSize),
			set: text(func(s *spec.Spec) *string { return &firstPool(s).MachineType }),
		},
		{
			Key: workerCount, Label: "Workers", brief: "%s workers", paths: []string{"pools"}, Help: "The total, spread over the region's zones.",
			fallback: func(iv *Interview) string { return strconv.Itoa(*iv.defaults().Pools[0].Replicas) },
			set:      number(func(s *spec.Spec) **int { return &firstPool(s).Replicas }),
		},
		{
			Key: ofARO + "pools[0].diskGiB", Label: "Disk in GiB", brief: "%s GiB disk", Advanced: true, Help: "Each worker's disk.",
			fallback: func(iv *Interview) string { return strconv.Itoa(*iv.defaults().Pools[0].DiskGiB) },
			set:      number(func(s *spec.Spec) **int { return &firstPool(s).DiskGiB }),
		},
		{
			Key: "azure.encryptionAtHost", Kind: One, Label: "Encryption at host", brief: "encryption at host %s", Advanced: true,
			options: offOrOn("Needs the subscription's EncryptionAtHost feature"),
			set:     flag(func(s *spec.Spec) **bool { return &s.Azure.EncryptionAtHost }),
		},
		{
			Key: "azure.diskEncryptionSet", Label: "Disk encryption set", brief: "disk encryption set %s", Advanced: true,
			Help: "Its id, to encrypt the disks with your own key.",
			set:  text(func(s *spec.Spec) *string { return &s.Azure.DiskEncryptionSet }),
		},
	}}
}

func sizeOptions(controlPlane bool) func(*Interview) []Option {
	return func(iv *Interview) []Option {
		var options []Option
		byCores := func(a, b spec.AzureSize) int {
			return cmp.Or(cmp.Compare(a.Cores, b.Cores), cmp.Compare(a.Name, b.Name))
		}
		for _, size := range slices.SortedFunc(slices.Values(iv.reply(sizes).Sizes), byCores) {
			if size.ControlPlane || !controlPlane {
				options = append(options, Option{Value: size.Name, Label: size.Name, Note: fmt.Sprintf("%d vCPU", size.Cores)})
			}
		}
		return options
	}
}

func coreNotes(iv *Interview) []Note {
	// Three control plane nodes, and one of their size that bootstraps them.
	const controlNodes = 4
	control, worker := spec.FindAzureSize(iv.Value(controlSize)).Cores, spec.FindAzureSize(iv.Value(workerSize)).Cores
	workers, err := strconv.ParseUint(iv.Value(workerCount), 10, 8)
	if err != nil || control == 0 || worker == 0 {
		return nil
	}
	return []Note{{Text: fmt.Sprintf("The install needs a quota of %d vCPU, %d of them for its bootstrap node.",
		controlNodes*control+int(workers)*worker, control)}}
}
