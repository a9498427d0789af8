package wizard

import (
	"slices"
	"strings"
)

func (r *review) hints() []hint {
	back, change := []hint{{keys.back, "back"}}, []hint{{keys.up, "change an answer"}}
	var again, export []hint
	if !r.iv.Offline() {
		again = []hint{{keys.retry, "check again"}}
	}
	if r.exportable() {
		export = []hint{{keys.export, "export"}}
	}
	switch t := r.layout(r.m.width - 2).find(r.focus); {
	case t.question != nil && !strings.HasPrefix(t.id, "#"):
		return slices.Concat([]hint{{keys.enter, "change " + t.question.Label}, {keys.left, "move"}}, back, export)
	case t.question != nil:
		return slices.Concat([]hint{{keys.enter, "change " + t.question.Label}}, again, export, back, []hint{{keys.up, "move"}})
	case t.page != nil:
		return slices.Concat([]hint{{keys.enter, "go to " + t.page.Name}, {keys.left, "move"}}, back)
	case t.id == planID:
		return slices.Concat([]hint{{keys.enter, "show every line"}, {keys.up, "move"}}, back, export)
	case r.iv.Offline():
		return r.offlineHints()
	case r.checking():
		return slices.Concat(change, back, export)
	case r.confirmable() == nil:
		return slices.Concat(again, export, change, back)
	case len(r.confirmable().Changes) == 0:
		return slices.Concat(change, back, export)
	default:
		return slices.Concat(change, back, export, []hint{{keys.plan, "plan"}})
	}
}
