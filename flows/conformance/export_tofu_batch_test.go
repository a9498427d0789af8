//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// tofuBatch puts many exports under one root module, because the aws provider is slow to start. It changes the exports
// in two ways: imports move to the root, and stubs replace rhcs, which cannot be run here.
type tofuBatch struct {
	openTofu
	root strings.Builder
}

// tofuChild is one export in a batch.
type tofuChild struct {
	*hclModule
	name string
	// configure returns the text that replaces a provider block.
	configure func(b hclBlock, text string) string
	// input returns a variable's value as HCL.
	input func(name string) string
	// answer returns the attributes that rhcs would compute. If it is nil they are unknown, as every variable is to `tofu validate`.
	answer func(b hclBlock) cty.Value

	referred map[string]hclBlock
}

func (batch *tofuBatch) add(c tofuChild) {
	c.referred = map[string]hclBlock{}
	fmt.Fprintf(&batch.root, "module %q {\nsource = \"./%[1]s\"\n", c.name)
	for _, b := range c.ofType("variable") {
		if b.argument("default") == nil {
			fmt.Fprintf(&batch.root, "%s = %s\n", b.Labels[0], c.input(b.Labels[0]))
		}
	}
	batch.root.WriteString("}\n")

	files := map[string]string{}
	for _, b := range c.blocks {
		var text string
		switch {
		case b.Type == "import":
			if target := c.text(b.argument("to").Range()); !strings.HasPrefix(target, "rhcs_") {
				fmt.Fprintf(&batch.root, "import {\nto = module.%s.%s\nid = %s\n}\n", c.name, target, c.text(b.argument("id").Range()))
			}
		case b.Type == "terraform":
			text = c.withoutRHCS(b)
		case b.Type == "variable":
			text = c.text(b.Range())
		case !b.ofRHCS():
			if text = c.rewritten(b.Range(), expressionsIn(b.Block)...); b.Type == "provider" {
				text = c.configure(b, text)
			}
		case b.Type != "provider":
			text = batch.stub(c, b)
		}
		files[b.Range().Filename] += text + "\n"
	}
	for _, address := range slices.Sorted(maps.Keys(c.referred)) {
		files["answers.tf"] += c.answerVariable(c.referred[address])
	}
	for name, text := range files {
		batch.write(path.Join(c.name, name), text)
	}
}

func (batch *tofuBatch) initialize() {
	batch.write("main.tf", batch.root.String())
	batch.succeed("init", "-backend=false")
}

func (c tofuChild) withoutRHCS(b hclBlock) string {
	text := c.text(b.Range())
	for _, nested := range b.Body.Blocks {
		if rhcs := nested.Body.Attributes["rhcs"]; rhcs != nil {
			text = strings.Replace(text, c.text(rhcs.Range()), "", 1)
		}
	}
	return text
}

func stubName(b hclBlock) string { return strings.ReplaceAll(b.address(), ".", "_") }

// rewritten replaces each reference to an rhcs block with a variable. It also inlines defaults, so that `tofu validate` checks them.
func (c tofuChild) rewritten(whole hcl.Range, expressions ...hclsyntax.Expression) string {
	references := referencesIn(expressions...)
	slices.SortFunc(references, func(a, b hcl.Traversal) int {
		return cmp.Compare(b.SourceRange().Start.Byte, a.SourceRange().Start.Byte)
	})
	text := c.text(whole)
	for _, reference := range references {
		address, steps := addressIn(reference)
		var instead string
		switch b := c.declared[address]; {
		case b.Block == nil:
			continue
		case b.ofRHCS():
			instead, c.referred[address] = "var."+stubName(b), b
		case b.Type == "variable" && b.argument("default") != nil:
			instead = "(" + c.text(b.argument("default").Range()) + ")"
			if collection, ok := b.argument("type").(*hclsyntax.FunctionCallExpr); ok && collection.Name != "object" {
				instead = "to" + collection.Name + instead
			}
		default:
			continue
		}
		at := steps.SourceRange()
		text = text[:at.Start.Byte-whole.Start.Byte] + instead + text[at.End.Byte-whole.Start.Byte:]
	}
	return text
}

// stub returns a call to a module that accepts the block's arguments with the schema's types, so that tofu still evaluates them.
func (batch *tofuBatch) stub(c tofuChild, b hclBlock) string {
	attributes, _ := c.schema.of(b)
	source := path.Join("rhcs", b.Type, b.Labels[0])
	batch.write(path.Join(source, "main.tf"), fmt.Sprintf(
		"variable \"arguments\" {\ntype = %s\n}\noutput \"arguments\" {\nvalue = var.arguments\nsensitive = true\n}\n",
		attributes.typeSource()))

	var meta, arguments string
	for _, name := range slices.Sorted(maps.Keys(b.Body.Attributes)) {
		a := b.Body.Attributes[name]
		switch line := c.rewritten(a.Range(), a.Expr) + "\n"; {
		case name == "depends_on":
			meta += strings.ReplaceAll(line, "var.", "module.")
		case slices.Contains(metaArguments, name):
			meta += line
		default:
			arguments += line
		}
	}
	return fmt.Sprintf("module %q {\nsource = \"../%s\"\n%sarguments = {\n%s}\n}", stubName(b), source, meta, arguments)
}

func (c tofuChild) answerVariable(b hclBlock) string {
	attributes, _ := c.schema.of(b)
	kind, value := attributes.typeSource(), cty.NullVal(cty.DynamicPseudoType)
	if b.argument("for_each") != nil {
		kind = "map(" + kind + ")"
	} else if b.argument("count") != nil {
		kind = "list(" + kind + ")"
	}
	if c.answer != nil {
		value = c.answer(b)
	}
	return fmt.Sprintf("variable %q {\ntype = %s\ndefault = %s\n}\n", stubName(b), kind, hclwrite.TokensForValue(value).Bytes())
}

// typeSource declares every attribute as optional. checkSchema checks the required attributes.
func (all rhcsAttributes) typeSource() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		var kind string
		switch a := all[name]; {
		case a.Nested == nil:
			kind = typeexpr.TypeString(a.Type)
		case a.Nested.Mode == "single":
			kind = a.Nested.Attributes.typeSource()
		default:
			kind = "list(" + a.Nested.Attributes.typeSource() + ")"
		}
		fmt.Fprintf(&text, "%s = optional(%s)\n", name, kind)
	}
	return "object({\n" + text.String() + "})"
}
