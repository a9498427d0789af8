package wizard

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

func (r *review) confirmation(focused bool, width int) []string {
	preview := r.confirmable()
	var lines []string
	switch {
	case r.checking():
		return nil
	case r.iv.Offline():
		lines = r.offlineConfirmation(width - 2)
	case preview == nil && r.m.editing():
		lines = theme.Hang("", "Nothing can be changed until preflight passes.", theme.Muted, width-2)
	case r.m.editing():
		lines = r.editConfirmation(preview, width-2)
	case preview == nil:
		lines = theme.Hang("", "Nothing can be created until preflight passes.", theme.Muted, width-2)
	case r.m.options.Sandbox:
		lines = append(theme.Hang("", "Nothing real is made in the sandbox, and nothing is billed.", theme.Muted, width-2),
			theme.Focus.Render(theme.Cut("Press enter to create "+preview.Resolved.Name, width-2)))
	default:
		lines = r.realConfirmation(preview, width-2)
	}
	if !focused {
		return indent("  ", lines)
	}
	return indent(theme.Accent.Render("┃ "), lines)
}

func (r *review) where(preview *flows.Preview) string {
	where := "AWS account " + cmp.Or(preview.Target.AWSAccount, r.iv.Target().AWSAccount)
	if r.iv.Product().Offering().OnAzure() {
		where = "Azure subscription " + cmp.Or(preview.Target.AzureSubscription, r.iv.Target().AzureSubscription)
	} else if !r.iv.OwnAccount() {
		where = "Red Hat's AWS account"
	}
	return provision.Printable(where)
}

func (r *review) realConfirmation(preview *flows.Preview, width int) []string {
	lines := theme.Hang("", fmt.Sprintf("Create %s in %s?", preview.Resolved.Name, r.where(preview)), theme.Strong, width)
	lines = append(lines, theme.Hang("", cost(preview.Resolved), theme.Warn, width)...)
	return append(lines, r.prompt("create", "creates"))
}

func (r *review) prompt(do, does string) string {
	prompt := theme.Focus.Render("Type yes to "+do+" ") + r.yes.view("", yesWidth)
	if r.nudged {
		prompt = strings.TrimRight(prompt, " ") + "  " + theme.Bad.Render("only yes "+does)
	}
	return prompt
}

func cost(s spec.Spec) string {
	switch {
	case !s.OwnAccount():
		return "It costs money, through your OSD subscription, until you destroy it."
	case s.Kind != spec.KindRoleConfig:
		return "It costs money, by the hour, until you destroy it."
	case s.Roles.OIDC.Type == spec.Unmanaged && s.Roles.OIDC.ID == "":
		return "IAM is free. The Unmanaged issuer's bucket and secret cost cents a month."
	default:
		return "IAM is free, so this costs nothing."
	}
}
