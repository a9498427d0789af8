package tf

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
)

// Block is an HCL block at any depth. Its setters return the block, so that calls can be chained.
type Block struct {
	kind    string
	labels  []string
	comment string
	attrs   []attr
	blocks  []*Block

	// The remaining fields apply only to a resource or a data source.
	module    *Module
	address   Expr
	after     []Expr
	needed    []Expr
	ignored   []Expr
	ensured   []*Block
	protected bool
	imported  bool
}

type attr struct {
	key   string
	value Expr
}

// Set adds an argument, unless its value is empty.
func (b *Block) Set(name string, value Expr) *Block {
	if value != "" {
		b.attrs = append(b.attrs, attr{name, value})
	}
	return b
}

// Text adds a string argument, unless it is empty.
func (b *Block) Text(name, value string) *Block { return b.Set(name, Optional(value)) }

// Texts adds a string argument for each key, in sorted order. It keeps empty values.
func (b *Block) Texts(values map[string]string) *Block {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		b.Set(key, String(values[key]))
	}
	return b
}

// List adds a list of strings, unless it is empty.
func (b *Block) List(name string, values []string) *Block { return b.Set(name, Strings(values)) }

// Flag adds an argument that is true, and omits one that is false.
func (b *Block) Flag(name string, on bool) *Block { return b.Set(name, If(on, "true")) }

// Attrs starts an object, which is filled in like a block and ended with Object.
func Attrs() *Block { return &Block{} }

var bareKey = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Object returns the arguments as an object, which is omitted if there are none.
func (b *Block) Object() Expr {
	var body strings.Builder
	for _, a := range b.attrs {
		key := String(a.key)
		if bareKey.MatchString(a.key) && !slices.Contains([]string{"for", "null", "true", "false"}, a.key) {
			key = Expr(a.key)
		}
		body.WriteString(string(key + " = " + a.value + "\n"))
	}
	return If(body.Len() > 0, Expr("{\n"+body.String()+"}"))
}

// Block adds and returns a nested block.
func (b *Block) Block(kind string) *Block {
	nested := &Block{kind: kind}
	b.blocks = append(b.blocks, nested)
	return nested
}

func (b *Block) Comment(text string) *Block {
	b.comment = strings.TrimSpace(b.comment + " " + text)
	return b
}

func (b *Block) Address() Expr { return b.address }

func (b *Block) Ref(attribute Expr) Expr { return b.address + "." + attribute }

// After adds to depends_on. It skips nil.
func (b *Block) After(others ...*Block) *Block {
	for _, other := range others {
		if other != nil && !slices.Contains(b.after, other.address) {
			b.after = append(b.after, other.address)
		}
	}
	return b
}

// AfterUnlessUsed is After, unless an argument turns out to refer to the other resource.
func (b *Block) AfterUnlessUsed(other *Block) {
	if other != nil {
		b.needed = append(b.needed, other.address)
	}
}

// dependsOn lists the dependencies that Terraform cannot infer.
func (b *Block) dependsOn() []Expr {
	return slices.Concat(b.after, slices.DeleteFunc(slices.Clone(b.needed), func(address Expr) bool {
		return slices.ContainsFunc(b.attrs, func(a attr) bool { return strings.Contains(string(a.value), string(address)+".") })
	}))
}

// All stands for every argument in Ignore.
const All Expr = "all"

// Ignore adds to ignore_changes.
func (b *Block) Ignore(attributes ...Expr) *Block {
	b.ignored = append(b.ignored, attributes...)
	return b
}

// IgnoreImported is Ignore for attributes that differ only after an import.
func (b *Block) IgnoreImported(attributes ...Expr) *Block {
	if b.module.Importing {
		b.Ignore(attributes...)
	}
	return b
}

// AtCreation sets an argument that the provider does not read back, or may read back masked or in another order. The provider
// refuses to change most of these, so the first apply after an import would fail if they were not ignored.
func (b *Block) AtCreation(name, value Expr) *Block {
	if b.imported && value != "" {
		b.Ignore(name)
	}
	return b.Set(string(name), value)
}

func (b *Block) PreventDestroy() *Block {
	b.protected = true
	return b
}

// Shared marks a resource that other clusters may use, as the sentence explains. Unlike shiftwiz, Terraform
// does not look for them before it deletes, so an existing resource is protected.
func (b *Block) Shared(sentence string) *Block {
	if !b.module.Importing {
		return b.Comment(sentence + " Check for such clusters before you destroy the module.")
	}
	return b.Comment(sentence + " Check for such clusters before you remove prevent_destroy.").PreventDestroy()
}

// Import adds an import block for the resource, if the module is Importing.
func (b *Block) Import(id string) *Block { return b.ImportIf(b.module.Importing, id) }

// ImportIf is Import for a resource that the run may not have.
func (b *Block) ImportIf(exists bool, id string) *Block { return b.importAs(exists, b.address, id) }

// ImportEach is Import for one key of a resource that has for_each.
func (b *Block) ImportEach(key, id string) *Block {
	return b.importAs(b.module.Importing, b.address+"["+String(key)+"]", id)
}

// Imported reports whether the resource has an import block.
func (b *Block) Imported() bool { return b.imported }

func (b *Block) importAs(exists bool, address Expr, id string) *Block {
	if exists {
		b.imported = true
		b.module.imports.add("import").Set("to", address).Set("id", String(id))
	}
	return b
}

// text is the block's source, without indentation or alignment.
func (b *Block) text() string {
	var body strings.Builder
	previousIsLong := false
	// add puts a blank line around a long element.
	add := func(element string, long bool) {
		if body.Len() == 0 || long || previousIsLong {
			body.WriteString("\n")
		}
		body.WriteString(element)
		previousIsLong = long
	}
	for _, a := range b.attrs {
		add(a.key+" = "+string(a.value)+"\n", strings.Contains(string(a.value), "\n") || a.key == "for_each" || a.key == "count")
	}
	for _, nested := range b.blocks {
		add(nested.text(), true)
	}
	ignored := cmp.Or(If(slices.Contains(b.ignored, All), All), List(b.ignored...))
	if b.protected || ignored != "" || len(b.ensured) > 0 {
		add((&Block{kind: "lifecycle", blocks: b.ensured}).Flag("prevent_destroy", b.protected).Set("ignore_changes", ignored).text(), true)
	}
	if after := List(b.dependsOn()...); after != "" {
		add("depends_on = "+string(after)+"\n", true)
	}
	header := b.kind
	if b.comment != "" {
		header = export.Comment(b.comment) + header
	}
	for _, label := range b.labels {
		header += " " + string(String(label))
	}
	return header + " {" + body.String() + "}\n"
}
