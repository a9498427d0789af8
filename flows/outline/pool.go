package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// size has a pool's values of the sizeKeys. A pool that autoscales has a maximum above 0.
type size map[string]int

var sizeKeys = []string{"replicas", "minReplicas", "maxReplicas"}

func (s size) autoscales() bool { return s["maxReplicas"] > 0 }

// most is the largest number of workers.
func (s size) most() int { return s["replicas"] + s["maxReplicas"] }

func (s size) String() string {
	if s.autoscales() {
		return s.text("minReplicas") + " to " + s.text("maxReplicas")
	}
	return s.text("replicas")
}

// text is empty for a key that does not apply. Both kinds of key have values if someone has turned autoscaling on in only some zones.
func (s size) text(key string) string {
	return when(s[key] != 0 || s.autoscales() != (key == "replicas"), strconv.Itoa(s[key]))
}

// placed is a pool of a spec, with the zones that it spreads over.
type placed struct {
	spec.Pool
	region string
	zones  []string
}

func place(s spec.Spec, name string) placed {
	p := placed{Pool: slice.First(s.Pools, func(p spec.Pool) bool { return p.Name == name }), region: s.Region, zones: s.Network.Zones}
	if len(p.Zones) > 0 {
		p.zones = slice.Sorted(p.Zones)
	}
	return p
}

// sizeIn is the share of some of the pool's zones or, without any, the whole pool's size.
func (p placed) sizeIn(zones []string) size {
	s := size{}
	for i, total := range []*int{p.Replicas, p.MinReplicas, p.MaxReplicas} {
		if len(zones) == 0 {
			s[sizeKeys[i]] = number(total)
		}
		for at, zone := range p.zones {
			if slices.Contains(zones, zone) {
				s[sizeKeys[i]] += spec.ZoneShare(number(total), at, len(p.zones))
			}
		}
	}
	return s
}

func (p placed) zoneText(zones []string) string {
	return named("zone", slice.Map(zones, func(zone string) string { return strings.TrimPrefix(zone, p.region) }), " ")
}

func zonesOf(changes []provision.Change) (zones []string) {
	for _, c := range changes {
		if _, zone, _ := poolOf(c.Resource); zone != "" {
			zones = append(zones, zone)
		}
	}
	return slice.Distinct(zones)
}

func (b *builder) pool(e *entry) Line {
	p, zones, line := place(b.specOf(e), e.name), zonesOf(e.changes), Line{Subject: "pool " + e.name}
	if e.action == provision.Update {
		return b.changedPool(e, p, line)
	}
	if stays := place(b.preview.Resolved, e.name).Name != "" && !b.destroying; stays && e.action == provision.Delete {
		line.Name = line.Subject + labelled(" in", p.zoneText(zones))
	}
	if p.Name == "" {
		// The pool is only in the journal, as after a recovery.
		line.Text = p.zoneText(zones)
		return line
	}
	workers := p.sizeIn(zones).String()
	if s := b.preview.Resolved; e.action == provision.Create && s.Offering().OnAWS() && s.OwnAccount() {
		p.DiskGiB = cmp.Or(p.DiskGiB, new(cost.DefaultDiskGiB))
	}
	if len(zones) == 0 {
		zones = p.zones
	}
	line.Text = join(workers+labelled(" ×", p.MachineType), when(p.DiskGiB != nil, fmt.Sprint(number(p.DiskGiB), " GiB")),
		p.zoneText(zones))
	if e.action == provision.Create {
		line.Text = join(line.Text, named("label", pairs(p.Labels), " "), named("taint", slice.Map(p.Taints, spec.Taint.String), " "),
			named("security group", p.SecurityGroups, " "))
	}
	return line
}
