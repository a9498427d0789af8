package outline

import (
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
)

const expiryLabel = "Expires"

// isTag reports whether a field is the tag or the OCM property with that key.
func isTag(f provision.Field, key string) bool { return strings.HasSuffix(f.Path, "."+key) }

func expiryEdit(f provision.Field) Edit {
	shown := func(value string) string {
		if at, err := time.Parse(time.RFC3339, value); err == nil {
			return flows.ExpiryTime(at)
		}
		return value
	}
	return Edit{expiryLabel, shown(f.From), shown(f.To)}
}

// flagExpiry marks a plan that shortens the life of what exists. Many resources have the tag, so only the first line is marked.
func (b *builder) flagExpiry(lines []Line) {
	p := b.preview
	at := slices.IndexFunc(lines, func(line Line) bool {
		return slices.ContainsFunc(line.Edits, func(e Edit) bool { return e.Label == expiryLabel })
	})
	switch name := p.Resolved.Name; {
	case at < 0, p.ExpiresAt.IsZero():
	case p.Expired:
		lines[at].Risks = append(lines[at].Risks, "leaves "+name+" already expired, so the next destroy --expired deletes it")
	case p.Before.Lifetime() == 0 || p.Resolved.Lifetime() < p.Before.Lifetime():
		lines[at].Risks = append(lines[at].Risks, "lets destroy --expired delete "+name+" from "+flows.ExpiryTime(p.ExpiresAt))
	}
}
