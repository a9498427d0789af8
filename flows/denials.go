package flows

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// describeSimulated has a line for each cause of the simulated denials, and one that says what to do.
func (p *Preview) describeSimulated(denials []provision.Denial) (lines []string) {
	for _, group := range byCause(denials) {
		cause, actions := group[0], describeActions(group)
		line := "you seem to lack " + actions
		if cause.Doubt != "" {
			line = "could not tell whether you have " + actions + ", because " + cause.Doubt
		} else if cause.By != "" {
			line = cause.By + " seems to deny " + actions
		}
		lines = append(lines, strings.TrimSuffix(line+"; "+cause.Hint, "; "))
	}
	if !slices.ContainsFunc(denials, func(d provision.Denial) bool { return d.Doubt == "" }) {
		return lines
	}
	advice := fmt.Sprintf("IAM's simulation can be wrong, so this does not stop the %s", p.Operation)
	if what, how := p.handOffAdvice(denials); how != "" {
		advice += "; to leave the " + what + " to another team, " + how
	}
	return append(lines, advice)
}

// explainDenials adds the permissions that an operation was refused, and how to go on, to the reason why it stopped.
func (p *Preview) explainDenials(end state.End, err error) state.End {
	failed, _ := errors.AsType[provision.StepErrors](err)
	var denials []provision.Denial
	for _, step := range failed {
		if denial := provision.DenialOf(step); denial != nil {
			denials = append(denials, *denial)
			denials[len(denials)-1].Resource = cmp.Or(denial.Resource, step.ID)
		}
	}
	if len(denials) == 0 || end.Phase != state.PhaseFailed {
		return end
	}
	lines := []string{end.Next.Reason}
	for _, group := range byCause(denials) {
		if by := group[0].By; by != "" {
			lines = append(lines, "You were denied "+describeActions(group)+", by "+by+".")
		} else {
			lines = append(lines, "You were denied "+describeActions(group)+".")
		}
	}
	advice := "Resume once you have been given access."
	if what, how := p.handOffAdvice(denials); how != "" {
		advice += " Or, to leave the " + what + " to another team, " + how + "."
	}
	end.Next.Reason = strings.Join(append(lines, advice), "\n")
	return end
}

// byCause groups the denials that have the same explanation. The doubtful ones come last.
func byCause(denials []provision.Denial) [][]provision.Denial {
	return groupBy(denials, func(d provision.Denial) string { return cmp.Or(d.Doubt, "\x00"+d.By+"\x00"+d.Hint) })
}

// groupBy returns the groups in the order of their keys.
func groupBy(denials []provision.Denial, key func(provision.Denial) string) [][]provision.Denial {
	groups := map[string][]provision.Denial{}
	for _, d := range denials {
		groups[key(d)] = append(groups[key(d)], d)
	}
	return slice.Map(slices.Sorted(maps.Keys(groups)), func(key string) []provision.Denial { return groups[key] })
}

func distinct[T any](items []T, text func(T) string) []string {
	return slice.Distinct(slice.Map(items, text))
}

// describeActions names every action, because each has to be granted, but only one resource of each AWS service.
func describeActions(denials []provision.Denial) string {
	byService := groupBy(denials, func(d provision.Denial) string { return d.Action[:strings.Index(d.Action, ":")+1] })
	return strings.Join(slice.Map(byService, describeService), ", and ")
}

func describeService(denials []provision.Denial) string {
	actions := distinct(denials, func(d provision.Denial) string { return d.Action })
	resources := distinct(denials, func(d provision.Denial) string { return d.Resource })
	text := strings.Join(actions, ", ") + " on " + resources[0]
	switch others := len(resources) - 1; others {
	case 0:
		return text
	case 1:
		return text + " and 1 other resource"
	default:
		return fmt.Sprintf("%s and %d other resources", text, others)
	}
}

// handOffAdvice says which of the denied changes another team could make, and how to arrange that. Both are empty if none.
func (p *Preview) handOffAdvice(denials []provision.Denial) (what, how string) {
	// Without STS, the service needs the secret of a new access key, which another team cannot hand over.
	needsKey := p.Operation == state.Apply && p.Typed.Offering().Cloud == spec.CloudAWS && !p.Typed.Offering().STS
	covered := slice.Filter(denials, func(d provision.Denial) bool {
		return d.Area != "" && d.Doubt == "" && (d.Area != provision.IAM || !needsKey)
	})
	areas := distinct(covered, func(d provision.Denial) string { return string(d.Area) })
	if len(areas) == 0 {
		return "", ""
	}
	what = strings.Replace(strings.Join(areas, " and "), string(provision.IAM), "IAM", 1) + " changes"
	if p.Operation == state.Destroy {
		return what, "run the destroy with --manual " + strings.Join(areas, ",")
	}
	all := slice.Distinct(append(areas, p.Typed.Manual...))
	return what, "set `manual: [" + strings.Join(all, ", ") + "]` in the spec and apply it"
}
