package home

import (
	"maps"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// fact is a line of the details. A fact without a label continues the one before it.
type fact struct {
	plain.Row
	// whole is for a value that people copy.
	whole bool
}

func (e *entry) facts(now time.Time) (all []fact) {
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				all, label = append(all, fact{Row: plain.Row{Label: label, Value: value}}), ""
			}
		}
	}
	addWhole := func(label, value string) {
		if value != "" {
			all = append(all, fact{plain.Row{Label: label, Value: value}, true})
		}
	}
	if e.Next != nil {
		addWhole("Next", e.Next.Command)
	}
	add("Product", e.product())
	if e.unmanaged != nil {
		add("Region", e.Target.Region)
		add("Group", e.unmanaged.ResourceGroup)
		add("State", e.unmanaged.State)
	} else if e.Target.Region != "" {
		add("Where", plain.Where(e.Target))
	}
	if e.Imported {
		add("Imported", "shiftwiz can change it, but never destroys it")
	}
	add(plain.ExpiryRow(e.Status, now))
	if e.Cluster != nil {
		add("Version", e.Cluster.Version, supportedUntil(e.health().EndOfLife, now))
		add("Upgrades", strings.Join(e.upgrades(), ", "))
		add("Pools", slice.Map(e.Cluster.Pools, poolLine)...)
		addWhole("Console", e.Outputs.ConsoleURL)
		addWhole("API", e.Outputs.APIURL)
		add("Ingress", slice.Map(slices.Sorted(maps.Keys(e.Outputs.Ingress)), func(name string) string {
			return strings.TrimSuffix(name+": "+strings.ToLower(e.Outputs.Ingress[name].Visibility), ": ")
		})...)
		add("Logins", strings.Join(slices.Sorted(maps.Keys(e.Outputs.IdentityProviders)), ", "))
	}
	if addWhole("Id", e.Outputs.ClusterID); !e.isCluster() {
		addWhole("OIDC id", e.Outputs.OIDCID)
	}
	add("Drift", e.driftText())
	add("Cost", e.costText(cost.Estimate.String))
	return all
}

func poolLine(p flows.PoolSummary) string {
	return p.Name + ": " + p.Machines()
}

func supportedUntil(end, now time.Time) string {
	if end.Before(now) {
		return ""
	}
	return "supported until " + end.Format(time.DateOnly)
}

func (e *entry) driftText() string {
	switch d := e.drift; {
	case !e.plannable():
		return ""
	case e.results[checkDrift].err != nil:
		return "unknown"
	case d == nil:
		return "not checked yet"
	case d.unmanaged > 0:
		return widget.Count(d.changes, "change") + ", " + widget.Count(d.unmanaged, "unmanaged resource")
	case d.changes > 0:
		return widget.Count(d.changes, "change")
	default:
		return "none"
	}
}

func (f fact) lines(width int) []string {
	const labelWidth = 10
	label, style := theme.Muted.Render(theme.Pad(f.Label, labelWidth)), linked(f.Value)
	switch size := lipgloss.Width(f.Value); {
	case !f.whole, size > width:
		return theme.Hang(label, f.Value, style, width)
	case labelWidth+size <= width:
		// Wrapping would change the spaces in a password.
		return []string{label + style.Render(f.Value)}
	default:
		return []string{label, style.Render(f.Value)}
	}
}

// linked is the style that makes every part of a URL open all of it, however it is wrapped or cut.
func linked(text string) lipgloss.Style {
	if strings.HasPrefix(text, "https://") {
		return theme.Plain.Hyperlink(text)
	}
	return theme.Plain
}
