package tf

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/shiftwiz/shiftwiz/flows/export"
)

// Block is one at any depth. Its setters return it, so that they chain.
type Block struct {
	kind    string
	labels  []string
	comment string
	attrs   []Attr
	blocks  []*Block

	// These are a resource's or a data source's.
	module  *Module
	address Expr
	after   []Expr
	ignored []Expr
	kept    bool
}

// Set adds an argument, unless its value is left out.
func (b *Block) Set(name string, value Expr) *Block {
	if value != "" {
		b.attrs = append(b.attrs, Key(name, value))
	}
	return b
}

// Block adds a nested block, and returns that.
func (b *Block) Block(kind string, labels ...string) *Block {
	nested := &Block{kind: kind, labels: labels}
	b.blocks = append(b.blocks, nested)
	return nested
}

// Comment puts a reason above the block.
func (b *Block) Comment(text string) *Block {
	b.comment = strings.TrimSpace(b.comment + " " + text)
	return b
}

// Address is the resource or data source itself.
func (b *Block) Address() Expr { return b.address }

// Ref is one of its attributes.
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

// All stands for every argument in Ignore.
const All Expr = "all"

// Ignore adds to ignore_changes.
func (b *Block) Ignore(attributes ...Expr) *Block {
	b.ignored = append(b.ignored, attributes...)
	return b
}

// PreventDestroy makes a plan fail that would delete or replace the resource.
func (b *Block) PreventDestroy() *Block {
	b.kept = true
	return b
}

// Shared marks a resource that other clusters may use, as the sentence says. Terraform does not look for
// them before it deletes, as shiftwiz does, so one that exists already is protected.
func (b *Block) Shared(exists bool, sentence string) *Block {
	if !exists {
		return b.Comment(sentence + " Check for one before you destroy the module.")
	}
	return b.Comment(sentence + " Check for one before you remove prevent_destroy.").PreventDestroy()
}

// Import adds an import block for the resource, if it exists.
func (b *Block) Import(exists bool, id string) *Block { return b.importAs(exists, b.address, id) }

// ImportEach is Import for one key of a resource that has for_each.
func (b *Block) ImportEach(exists bool, key, id string) *Block {
	return b.importAs(exists, b.address+"["+String(key)+"]", id)
}

func (b *Block) importAs(exists bool, address Expr, id string) *Block {
	if exists {
		b.module.imports.add("import").Set("to", address).Set("id", String(id))
	}
	return b
}

// source hands hclwrite text that is HCL already. Formatting the file splits it into its tokens.
func source[T ~string](text T) hclwrite.Tokens {
	return hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(text)}}
}

func (b *Block) writeTo(parent *hclwrite.Body) {
	if b.comment != "" {
		parent.AppendUnstructuredTokens(source(export.Comment(b.comment)))
	}
	body := parent.AppendNewBlock(b.kind, b.labels).Body()
	empty, apart := true, false
	// paragraph leaves a line free around what takes several.
	paragraph := func(own bool) {
		if !empty && (own || apart) {
			body.AppendNewline()
		}
		empty, apart = false, own
	}
	for _, a := range b.attrs {
		paragraph(strings.Contains(string(a.value), "\n") || a.key == "for_each" || a.key == "count")
		body.SetAttributeRaw(a.key, source(a.value))
	}
	for _, nested := range b.blocks {
		paragraph(true)
		nested.writeTo(body)
	}
	ignored := List(b.ignored...)
	if slices.Contains(b.ignored, All) {
		ignored = All
	}
	if lifecycle := (&Block{kind: "lifecycle"}).Set("prevent_destroy", If(b.kept, "true")).Set("ignore_changes", ignored); len(lifecycle.attrs) > 0 {
		paragraph(true)
		lifecycle.writeTo(body)
	}
	if len(b.after) > 0 {
		paragraph(true)
		body.SetAttributeRaw("depends_on", source(List(b.after...)))
	}
}
