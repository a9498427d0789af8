//go:build conformance

package conformance

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// checkReferences reports undeclared references, unused variables and cycles.
func (m *hclModule) checkReferences() {
	needs, used := map[string][]string{}, map[string]bool{}
	follow := func(from string, b hclBlock, references []hcl.Traversal) {
		for _, reference := range references {
			switch to, _ := addressIn(reference); {
			case reference.RootName() == "each" && b.argument("for_each") != nil, to == "count.index" && b.argument("count") != nil:
			case !m.has(to) || strings.HasPrefix(to, "output."):
				m.fault("%s refers to %s, which is not declared", from, to)
			case b.Type == "variable" && to == from:
				// A variable's own validation rule does not count as a use.
			default:
				needs[from], used[to] = append(needs[from], to), true
			}
		}
	}
	for _, b := range m.blocks {
		if b.Type != "locals" {
			follow(b.address(), b, referencesIn(expressionsIn(b.Block)...))
		}
		if b.managedOrRead() {
			provider, _, _ := strings.Cut(b.Labels[0], "_")
			needs[b.address()] = append(needs[b.address()], "provider."+provider)
		}
	}
	for _, b := range m.ofType("locals") {
		for name, attribute := range b.Body.Attributes {
			follow("local."+name, b, referencesIn(attribute.Expr))
		}
	}
	for _, b := range m.ofType("variable") {
		if !used[b.address()] {
			m.fault("%s is not used", b.address())
		}
	}
	m.checkCycles(needs)
}

func (m *hclModule) checkCycles(needs map[string][]string) {
	done := map[string]bool{}
	var visit func(path []string, address string)
	visit = func(path []string, address string) {
		if i := slices.Index(path, address); i >= 0 {
			m.fault("a cycle: %s -> %s", strings.Join(path[i:], " -> "), address)
			return
		}
		if !done[address] {
			for _, next := range needs[address] {
				visit(append(slices.Clip(path), address), next)
			}
		}
		done[address] = true
	}
	for _, address := range slices.Sorted(maps.Keys(needs)) {
		visit(nil, address)
	}
}

// checkValues evaluates every expression, and also each reference separately, because a branch that is not taken hides its errors.
func (m *hclModule) checkValues() {
	for _, b := range m.blocks {
		for _, instance := range m.instances(b) {
			for _, e := range expressionsIn(b.Block) {
				m.evaluate(e, instance.scope)
				for _, reference := range e.Variables() {
					if address, _ := addressIn(reference); m.declared[address].Block != nil {
						_, problems := reference.TraverseAbs(m.context(e, instance.scope))
						m.report(problems)
					}
				}
			}
		}
	}
}

// variable returns the default, which must pass the variable's validation rules. Without a default, it returns an unknown value.
func (m *hclModule) variable(b hclBlock) cty.Value {
	wanted := cty.DynamicPseudoType
	if e := b.argument("type"); e != nil {
		var problems hcl.Diagnostics
		wanted, problems = typeexpr.TypeConstraint(e)
		m.report(problems)
	}
	if b.argument("default") == nil {
		return cty.UnknownVal(wanted)
	}
	value, err := convert.Convert(m.evaluate(b.argument("default"), nil), wanted)
	if err != nil {
		m.fault("the default of %s is not of its type: %v", b.address(), err)
		return cty.UnknownVal(wanted)
	}
	m.values[b.address()] = value
	for _, rule := range b.Body.Blocks {
		if !m.evaluate(hclBlock{rule}.argument("condition"), nil).RawEquals(cty.True) {
			m.fault("the default of %s breaks its own rule", b.address())
		}
	}
	return value
}
