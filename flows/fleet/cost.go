package fleet

import (
	"cmp"

	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/state"
)

// Cost adds up what the planned runs cost now, and what they will cost afterwards. The estimates have totals, but no items.
func (f *Fleet) Cost() (before, after cost.Estimate) {
	before.Peak, after.Peak = &cost.Estimate{}, &cost.Estimate{}
	for _, r := range f.Planned() {
		p := r.Preview
		if p == nil {
			continue
		}
		now := p.CostBefore
		if f.Operation == state.Apply && len(p.Changes) == 0 {
			now = p.Cost
		}
		addEstimate(&before, now)
		addEstimate(&after, p.Cost)
	}
	return before, after
}

func addEstimate(total, e *cost.Estimate) {
	if e == nil {
		return
	}
	total.Hourly, total.Monthly, total.Unknown = total.Hourly+e.Hourly, total.Monthly+e.Monthly, append(total.Unknown, e.Unknown...)
	if total.Peak != nil {
		addEstimate(total.Peak, cmp.Or(e.Peak, e))
	}
}
