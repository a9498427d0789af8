package home

import (
	"cmp"

	"charm.land/bubbles/v2/key"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// command is something that the user can do to the selected entry, on the screen and in accessible mode.
type command struct {
	key  key.Binding
	name string
	// refuse says why the command does not apply to an entry, or is empty.
	refuse func(*entry) string
	// verb, if set, is returned to the caller at once. Otherwise open makes an overlay, and speak is its accessible form.
	verb  Verb
	open  func(*model, *entry) overlay
	speak func(*dialogue, *entry) (Action, error)
	// explains means that the overlay opens for a refusal too, and shows it.
	explains bool
}

var keyEdit = widget.Bind("e", "Edit any setting that can change, or undo drift", "e")

// commands are in the order in which the footer keeps them.
func commands() []command {
	bind := func(letter, help string) key.Binding { return widget.Bind(letter, help, letter) }
	return []command{
		{key: bind("r", "Resume unfinished work, reinstall, or open a draft"), name: "resume", refuse: refuseResume, verb: Resume},
		{key: bind("i", "Import a cluster that shiftwiz does not manage"), name: "import", refuse: refuseImport, verb: Import},
		{key: keyEdit, name: "edit", refuse: refuseEdit, verb: Edit},
		{key: bind("s", "Scale a pool"), name: "scale", refuse: refuseChange("pools[].replicas", "scale"), verb: Scale},
		{key: bind("u", "Upgrade OpenShift"), name: "upgrade", refuse: refuseChange("version", "upgrade"), verb: Upgrade},
		{key: bind("d", "Destroy a cluster, or discard a draft"), name: "destroy", refuse: refuseDestroy, explains: true,
			open: (*model).confirmDestroy, speak: (*dialogue).confirmDestroy},
		{key: bind("l", "Read the install or uninstall log"), name: "logs", refuse: refuseLog,
			open: (*model).showLog, speak: (*dialogue).log},
		{key: bind("x", "Export as a spec, for Terraform, or as manifests"), name: "export", refuse: refuseWithoutRun,
			open: (*model).showExport, speak: (*dialogue).export},
		{key: bind("c", "Get the generated credentials"), name: "credentials", refuse: refuseWithoutCluster,
			open: (*model).showCredentials, speak: (*dialogue).credentials},
		{key: bind("p", "Plan the stored spec, which shows drift"), name: "plan", refuse: refusePlan,
			open: (*model).showPlan, speak: (*dialogue).plan},
	}
}

// nameFor is the command's name as it applies to an entry.
func (c command) nameFor(e *entry) string {
	switch {
	case c.name == "destroy" && e.Phase == state.PhaseDraft:
		return "discard"
	case c.verb == Resume && e.InstallFailed():
		return "reinstall"
	default:
		return c.name
	}
}

func (c command) action(e *entry) Action {
	if e.unmanaged != nil {
		return Action{Verb: c.verb, Cluster: *e.unmanaged}
	}
	return Action{Verb: c.verb, Run: e.Status}
}

func refuseImport(e *entry) string {
	if e.unmanaged == nil {
		return e.Name + " is already in the state directory. Press a to list the clusters that are not."
	}
	return ""
}

func refuseWithoutRun(e *entry) string {
	switch {
	case e.unmanaged != nil:
		return "shiftwiz does not manage " + e.Name + ". Press i to import it first."
	case e.Phase == phaseUnreadable:
		return e.Name + " cannot be read. Press enter to see why."
	case e.Phase == state.PhaseDraft:
		return e.Name + " is a draft, so it has no resources yet. Press r to open it."
	default:
		return ""
	}
}

func refuseWithoutCluster(e *entry) string {
	if reason := refuseWithoutRun(e); reason != "" {
		return reason
	} else if e.Cluster == nil {
		return e.Name + " has no cluster."
	}
	return ""
}

func refuseLog(e *entry) string {
	if reason := refuseWithoutCluster(e); reason != "" || e.offering().InstallLog {
		return reason
	}
	return e.product() + "'s API has no install log."
}

func refuseBusy(e *entry) string {
	if e.Busy() {
		return "Another shiftwiz process is working on " + e.Name + e.HeldBy() + "."
	}
	return refuseWithoutRun(e)
}

// A destroy is continued only through its confirmation, so that no single key deletes anything.
const finishDestroy = " is partly destroyed. Press d to finish the destroy."

func refuseResume(e *entry) string {
	switch reason := refuseBusy(e); {
	case e.Phase == state.PhaseDraft:
		return ""
	case reason != "":
		return reason
	case e.Operation == state.Destroy:
		return e.Name + finishDestroy
	case !e.Unfinished():
		return e.Name + " is ready, so there is nothing to resume."
	default:
		return ""
	}
}

func refusePlan(e *entry) string {
	if reason := refuseBusy(e); reason != "" || e.Operation != state.Destroy {
		return reason
	}
	return e.Name + finishDestroy
}

func refuseEdit(e *entry) string {
	switch reason := refusePlan(e); {
	case reason != "":
		return reason
	case e.gone():
		return e.Name + " no longer exists."
	default:
		return refuseExported(e)
	}
}

func refuseExported(e *entry) string {
	if e.Exported == "" {
		return ""
	}
	return e.Name + " was exported as " + e.Exported + ", so another tool may manage it now. " +
		"If shiftwiz still does, add --force to the command edit or destroy."
}

func refuseChange(path, verb string) func(*entry) string {
	return func(e *entry) string {
		switch reason := refuseEdit(e); {
		case reason != "":
			return reason
		case !e.isCluster():
			return e.Name + " has no cluster."
		case !spec.FieldAt(path).Mutable.Has(e.offering().Product):
			return e.product() + "'s API cannot " + verb + " a cluster. Use oc or the cluster's console."
		case e.Unfinished():
			return e.Name + " is not ready. Press r to resume it, or e to edit it."
		default:
			return ""
		}
	}
}

func refuseDestroy(e *entry) string {
	switch {
	case e.Phase == state.PhaseDraft:
		return ""
	case e.Imported:
		return e.Name + " was imported, so shiftwiz never destroys it. To remove its record, run: " + e.forget
	default:
		return cmp.Or(refuseBusy(e), refuseExported(e))
	}
}
