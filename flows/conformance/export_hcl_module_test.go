//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/shiftwiz/shiftwiz/flows/export"
)

// hclModule is an export, parsed with HashiCorp's parser. It shares no code with the exporter.
type hclModule struct {
	sources map[string][]byte
	blocks  []hclBlock
	// declared has the variables, resources, data sources and outputs, by address.
	declared map[string]hclBlock
	locals   map[string]hclsyntax.Expression

	schema rhcsSchema
	values map[string]cty.Value
	faults []string
}

// hclBlock is a top-level block.
type hclBlock struct{ *hclsyntax.Block }

func (b hclBlock) address() string {
	labels := strings.Join(b.Labels, ".")
	switch b.Type {
	case "resource":
		return labels
	case "variable":
		return "var." + labels
	default:
		return strings.TrimSuffix(b.Type+"."+labels, ".")
	}
}

func (b hclBlock) managedOrRead() bool { return b.Type == "resource" || b.Type == "data" }

func (b hclBlock) ofRHCS() bool {
	return (b.managedOrRead() || b.Type == "provider") && strings.HasPrefix(b.Labels[0]+"_", "rhcs_")
}

// argument returns nil if the block does not set the argument.
func (b hclBlock) argument(name string) hclsyntax.Expression {
	if attribute := b.Body.Attributes[name]; attribute != nil {
		return attribute.Expr
	}
	return nil
}

func readModule(t *testing.T, files []export.File) *hclModule {
	t.Helper()
	m := &hclModule{sources: map[string][]byte{}, declared: map[string]hclBlock{}, locals: map[string]hclsyntax.Expression{},
		schema: loadRHCSSchema(t), values: map[string]cty.Value{}}
	for _, f := range files {
		if filepath.Ext(f.Name) != ".tf" {
			continue
		}
		m.sources[f.Name] = []byte(f.Content)
		file, problems := hclsyntax.ParseConfig(m.sources[f.Name], f.Name, hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatalf("%v in:\n%s", problems, f.Content)
		}
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			m.declare(hclBlock{block})
		}
	}
	return m
}

func (m *hclModule) declare(b hclBlock) {
	m.blocks = append(m.blocks, b)
	claim := func(address string) {
		if m.has(address) {
			m.fault("%s is declared twice", address)
		}
	}
	switch b.Type {
	case "locals":
		for name, attribute := range b.Body.Attributes {
			claim("local." + name)
			m.locals["local."+name] = attribute.Expr
		}
	case "variable", "resource", "data", "output":
		claim(b.address())
		m.declared[b.address()] = b
	}
}

func (m *hclModule) has(address string) bool {
	return m.declared[address].Block != nil || m.locals[address] != nil
}

func (m *hclModule) ofType(blockType string) []hclBlock {
	return slices.DeleteFunc(slices.Clone(m.blocks), func(b hclBlock) bool { return b.Type != blockType })
}

func (m *hclModule) fault(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(m.faults, text) {
		m.faults = append(m.faults, text)
	}
}

func (m *hclModule) text(r hcl.Range) string { return string(r.SliceBytes(m.sources[r.Filename])) }

// addressIn returns the address of the object that a reference starts with, and the steps that form that address.
func addressIn(reference hcl.Traversal) (address string, steps hcl.Traversal) {
	names := []string{reference.RootName()}
	for _, step := range reference[1:] {
		attribute, ok := step.(hcl.TraverseAttr)
		if !ok || len(names) == 3 || len(names) == 2 && names[0] != "data" {
			break
		}
		names = append(names, attribute.Name)
	}
	return strings.Join(names, "."), reference[:len(names)]
}

// expressionsIn lists a block's expressions at any depth. It omits the arguments that contain names instead of values.
func expressionsIn(b *hclsyntax.Block) (all []hclsyntax.Expression) {
	names := map[string]string{"variable": "type", "lifecycle": "ignore_changes", "resource": "provider", "data": "provider"}
	for _, name := range slices.Sorted(maps.Keys(b.Body.Attributes)) {
		if name != names[b.Type] {
			all = append(all, b.Body.Attributes[name].Expr)
		}
	}
	for _, nested := range b.Body.Blocks {
		all = append(all, expressionsIn(nested)...)
	}
	return all
}

func referencesIn(expressions ...hclsyntax.Expression) (all []hcl.Traversal) {
	for _, e := range expressions {
		all = append(all, e.Variables()...)
	}
	return all
}
