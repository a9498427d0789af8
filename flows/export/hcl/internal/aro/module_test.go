package aro_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/aro"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
)

// module is an export, parsed.
type module struct {
	*testing.T
	text, notes string
	// blocks and the ids of imports are indexed by address.
	blocks  map[string]*hclsyntax.Body
	imports map[string]string
}

func write(t *testing.T, s export.Subject) module {
	t.Helper()
	built := tf.Module{Importing: !s.IsNew()}
	if err := aro.Write(&built, s); err != nil {
		t.Fatal(err)
	}
	m := module{T: t, notes: strings.Join(built.Texts(), "\n"), blocks: map[string]*hclsyntax.Body{}, imports: map[string]string{}}
	for _, f := range built.Files("") {
		m.text += f.Content
	}
	file, diagnostics := hclsyntax.ParseConfig([]byte(m.text), "module.tf", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatalf("%v\n%s", diagnostics, m.text)
	}
	for _, b := range file.Body.(*hclsyntax.Body).Blocks {
		switch b.Type {
		case "import":
			m.imports[m.source(b.Body.Attributes["to"])] = strings.Trim(m.source(b.Body.Attributes["id"]), `"`)
		case "locals":
			for name := range b.Body.Attributes {
				m.blocks["local."+name] = b.Body
			}
		case "provider":
			m.blocks[strings.TrimSuffix("provider."+b.Labels[0]+"."+strings.Trim(m.source(b.Body.Attributes["alias"]), `"`), ".")] = b.Body
		default:
			m.blocks[strings.TrimPrefix(strings.Join(append([]string{b.Type}, b.Labels...), "."), "resource.")] = b.Body
		}
	}
	return m
}

func (m module) source(a *hclsyntax.Attribute) string {
	if a == nil {
		return ""
	}
	return string(a.Expr.Range().SliceBytes([]byte(m.text)))
}

func (m module) resources() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.blocks)), func(address string) bool { return !strings.HasPrefix(address, "azure") })
}

// get returns the source of an argument. The path has the nested blocks and the argument's name.
func (m module) get(address, path string) string {
	m.Helper()
	body, steps := m.blocks[address], strings.Split(path, ".")
	if body == nil {
		m.Fatalf("there is no %s in:\n%s", address, m.text)
	}
	for _, step := range steps[:len(steps)-1] {
		i := slices.IndexFunc(body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == step })
		if i < 0 {
			return ""
		}
		body = body.Blocks[i].Body
	}
	return m.source(body.Attributes[steps[len(steps)-1]])
}

func (m module) has(address, path string, wanted ...string) {
	m.Helper()
	for _, want := range wanted {
		if got := m.get(address, path); !strings.Contains(got, want) {
			m.Errorf("%s has %s = %s, which lacks %s", address, path, got, want)
		}
	}
}

func (m module) lacks(texts ...string) {
	m.Helper()
	for _, text := range texts {
		if strings.Contains(m.text, text) {
			m.Errorf("%q appears in:\n%s", text, m.text)
		}
	}
}

func (m module) notesThat(phrases ...string) {
	m.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(m.notes, phrase) {
			m.Errorf("no note says %q:\n%s", phrase, m.notes)
		}
	}
}

// needs collects everything that a block refers to, however indirectly.
func (m module) needs(address string, found map[string]bool) map[string]bool {
	_ = hclsyntax.VisitAll(m.blocks[address], func(node hclsyntax.Node) hcl.Diagnostics {
		if ref, ok := node.(*hclsyntax.ScopeTraversalExpr); ok {
			text := string(ref.Range().SliceBytes([]byte(m.text))) + "."
			for other := range m.blocks {
				if strings.HasPrefix(text, other+".") && !found[other] {
					found[other] = true
					m.needs(other, found)
				}
			}
		}
		return nil
	})
	return found
}
