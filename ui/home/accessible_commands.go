package home

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func (d *dialogue) confirmDestroy(e *entry) (Action, error) {
	if e.Phase == state.PhaseDraft {
		if yes, err := d.Confirm(d.ctx, discardWarning(e.Status)); !yes {
			return Action{}, err
		}
		return Action{Verb: Discard, Run: e.Status}, nil
	}
	plan, err := readDestroyPlan(d.ctx, d.fleet.source, e.Name, e.billing())
	if d.report(err) {
		return Action{}, nil
	}
	plain.Warnings(d.Out, plan)
	plain.Plan(d.Out, plan, false)
	d.say(plain.Consequence(plan))
	typed, err := d.Ask(d.ctx, "Type "+e.Name+" to destroy it, or anything else to keep it: ", false)
	if err != nil || strings.TrimSpace(typed) != e.Name {
		d.say("Nothing was changed.")
		return Action{}, err
	}
	return Action{Verb: Destroy, Run: e.Status, Plan: plan}, nil
}

func (d *dialogue) log(e *entry) (Action, error) {
	d.report(d.fleet.source.Log(d.ctx, e.Name, false, func(line string) error { d.say(line); return nil }))
	return Action{}, nil
}

func (d *dialogue) credentials(e *entry) (Action, error) {
	a, err := readAccess(d.ctx, d.fleet.source, e.Name)
	if d.report(err) {
		return Action{}, nil
	}
	reveal, err := d.Confirm(d.ctx, "Show the passwords? A screen reader says them aloud.")
	plain.Logins(d.Out, a.status, a.logins, reveal)
	return Action{}, err
}

func (d *dialogue) plan(e *entry) (Action, error) {
	if plan, err := readPlan(d.ctx, d.fleet.source, e.Name); !d.report(err) {
		plain.Warnings(d.Out, plan)
		plain.Plan(d.Out, plan, false)
	}
	return Action{}, nil
}

func (d *dialogue) export(e *entry) (Action, error) {
	formats := export.FittingRun(e.Resolved)
	labels, whole := slice.Map(formats, func(f export.Format) string { return string(f) }), len(formats)
	if len(e.Resolved.Manual) > 0 {
		labels[slices.Index(formats, export.HCL)] = "hcl, with only the other team's resources"
		formats, labels = append(formats, export.HCL), append(labels, "hcl, to hand all resources over to Terraform")
	}
	at, err := d.Choose(d.ctx, "Which format?", labels)
	if err != nil {
		return Action{}, err
	}
	usual := e.Name + "-" + string(formats[at])
	folder, err := d.Ask(d.ctx, "Folder to save it in ["+usual+"]: ", false)
	if err != nil {
		return Action{}, err
	}
	return Action{Verb: Export, Run: e.Status, Format: formats[at], Whole: at == whole,
		Folder: cmp.Or(strings.TrimSpace(folder), usual)}, nil
}
