package team

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const dataFile, deletedFile, forgottenFile = "data.tf", "deleted.tf", "forgotten.tf"

// module is the team's module, while it is being written.
type module struct {
	*tf.Module
	export.Subject
	cloud cloud
	modes map[string]mode
	// blocks has the first resource of each node that has been written.
	blocks map[string]*tf.Block
	// references has the attribute of a managed resource for its placeholder, and for its id once that is known.
	references map[string]tf.Expr
	// declared has the results of once.
	declared map[string]tf.Expr
}

func newModule(into *tf.Module, s export.Subject) *module {
	return &module{Module: into, Subject: s, cloud: clouds[s.Spec.Offering().Cloud], modes: modes(s.Run),
		blocks: map[string]*tf.Block{}, references: map[string]tf.Expr{}, declared: map[string]tf.Expr{}}
}

// once declares something that several resources share, on its first use.
func (m *module) once(key string, declare func() tf.Expr) tf.Expr {
	if m.declared[key] == "" {
		m.declared[key] = declare()
	}
	return m.declared[key]
}

func (m *module) importFirst() tf.Expr {
	return m.once("import_first", func() tf.Expr {
		m.Note("An apply deletes the resources in " + deletedFile + " that are in its state. If the plan does not list them all, " +
			"first apply with -var import_first=true, which imports them, and then apply without it.")
		return m.Variable(tf.Variable{Name: "import_first", Type: "bool", Default: "false",
			Description: "Imports the resources in " + deletedFile + " instead of deleting them, so that the next apply can delete them."})
	})
}

// writer adds the resources of one kind.
type writer struct {
	kind  string
	write func(*module, state.Node) error
}

// node is a node that is being written.
type node struct {
	*module
	state.Node
	mode mode
}

// resource is a node with its inputs decoded. Out is zero until shiftwiz has seen the resource.
type resource[In, Out any] struct {
	node
	In  In
	Out Out
}

// writerOf builds a kind's writer. It runs in every mode, and must declare the same resources in each.
func writerOf[In, Out any](kind provision.Kind[In, Out], write func(resource[In, Out]) error) writer {
	return writer{kind.Name(), func(m *module, n state.Node) error {
		if n.Manual == nil {
			n.Manual = &state.Manual{}
		}
		r := resource[In, Out]{node: node{m, n, m.modes[n.ID]}}
		if err := json.Unmarshal(n.Inputs, &r.In); err != nil {
			return err
		}
		if n.Handle != nil {
			if err := json.Unmarshal(n.Handle, &r.Out); err != nil {
				return err
			}
		}
		return write(r)
	}}
}

// plain is writerOf for a function that cannot fail.
func plain[In, Out any](kind provision.Kind[In, Out], write func(resource[In, Out])) writer {
	return writerOf(kind, func(r resource[In, Out]) error {
		write(r)
		return nil
	})
}

// label is the node's id without its first part, which the resource's type replaces.
func (n node) label() string {
	_, name, _ := strings.Cut(n.ID, "/")
	return name
}

// declare adds a resource of the node in the node's mode. It is imported by the id if it exists, unless the id is empty.
func (n node) declare(kind, id string) (b *tf.Block) {
	switch n.mode {
	case deleted:
		b = n.remove(kind, n.label(), id)
	case managed:
		b = n.File(n.Manual.Area+".tf").StableResource(kind, n.label()).ImportIf(exists(n.Node) && id != "", id)
		if n.AccountWide {
			b.Comment("Every cluster in the account uses this resource, so no export ever deletes it.").PreventDestroy()
		}
	default:
		n.File(forgottenFile).Forget(kind, n.label())
		// The arguments go to a module that is never written.
		return new(tf.Module).File("").StableResource(kind, n.label())
	}
	for _, id := range n.Needs {
		if n.modes[id] == n.mode {
			b.AfterUnlessUsed(n.blocks[id])
		}
	}
	if n.blocks[n.ID] == nil {
		n.blocks[n.ID] = b
	}
	return b
}

// remove adds a resource that an apply deletes. Its arguments only have to be valid.
func (m *module) remove(kind, label, id string) *tf.Block {
	// With all changes ignored, the provider takes a NAT gateway's computed values for arguments, and refuses them.
	ignored := cmp.Or(tf.If(kind == "aws_nat_gateway", "tags"), tf.All)
	return m.File(deletedFile).StableResource(kind, label).OnlyIf(m.importFirst(), id).Ignore(ignored)
}

// provides lets later resources refer to an attribute. key is its JSON key in the node's output, and value is empty if it is unknown.
func (n node) provides(b *tf.Block, attribute tf.Expr, key, value string) {
	if n.mode != managed {
		return
	}
	n.references[provision.Placeholder{Node: n.ID, Key: key}.String()] = b.Ref(attribute)
	if value != "" {
		n.references[value] = b.Ref(attribute)
	}
}

// ref returns a reference to the resource that has an id or a placeholder, or else the id. An empty id is omitted.
func (n node) ref(id string) tf.Expr { return cmp.Or(n.references[id], tf.Optional(id)) }

// ownerTags adds the tags that prove that the resource is the run's. A resource that an earlier destroy kept has that run's id.
func (n node) ownerTags(sets ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, set := range append(sets, provision.OwnerTags(n.Owner, n.Run.Name)) {
		maps.Copy(all, set)
	}
	return all
}

// tag sets a resource's tags. One that is to be deleted is only imported if it is still the run's.
func (n node) tag(b *tf.Block, sets ...map[string]string) *tf.Block {
	if n.mode == deleted {
		return b.Ensure(tf.Code("try(self.tags[%s], null) == %s", tf.String(provision.OwnerKey), tf.String(n.Owner)),
			"This resource is not tagged "+provision.OwnerKey+"="+n.Owner+", so it must not be deleted. Ask for a new export.")
	}
	return b.Set("tags", tf.Map(n.ownerTags(sets...)))
}
