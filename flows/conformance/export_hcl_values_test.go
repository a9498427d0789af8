//go:build conformance

package conformance

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// hclScope has the names that a block or a for-expression binds.
type hclScope = map[string]cty.Value

var hclFunctions = map[string]function.Function{
	"can": tryfunc.CanFunc, "try": tryfunc.TryFunc, "regex": stdlib.RegexFunc, "merge": stdlib.MergeFunc, "concat": stdlib.ConcatFunc,
	"flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "values": stdlib.ValuesFunc,
	"join": stdlib.JoinFunc, "format": stdlib.FormatFunc,
	"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)), "substr": stdlib.SubstrFunc, "range": stdlib.RangeFunc,
}

// opaqueFunction replaces every other function. tofu validates those functions' names and arguments.
var opaqueFunction = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

func (m *hclModule) report(problems hcl.Diagnostics) {
	for _, problem := range problems {
		m.fault("%v", problem)
	}
}

// evaluate treats values that only a plan can compute as unknown. The module must have no cycle.
func (m *hclModule) evaluate(e hclsyntax.Expression, scope hclScope) cty.Value {
	value, problems := e.Value(m.context(e, scope))
	if m.report(problems); problems.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

func (m *hclModule) context(e hclsyntax.Expression, scope hclScope) *hcl.EvalContext {
	byAddress := hclScope{}
	for _, reference := range e.Variables() {
		if address, _ := addressIn(reference); m.has(address) {
			byAddress[address] = m.valueOf(address)
		}
	}
	context := &hcl.EvalContext{Variables: nestByDots(byAddress), Functions: maps.Clone(hclFunctions)}
	maps.Copy(context.Variables, scope)
	m.report(hclsyntax.VisitAll(e, func(n hclsyntax.Node) hcl.Diagnostics {
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && hclFunctions[call.Name] == (function.Function{}) {
			context.Functions[call.Name] = opaqueFunction
		}
		return nil
	}))
	return context
}

func nestByDots(flat hclScope) hclScope {
	top, below := hclScope{}, map[string]hclScope{}
	for path, value := range flat {
		switch first, rest, deeper := strings.Cut(path, "."); {
		case !deeper:
			top[first] = value
		case below[first] == nil:
			below[first] = hclScope{rest: value}
		default:
			below[first][rest] = value
		}
	}
	for name, values := range below {
		top[name] = cty.ObjectVal(nestByDots(values))
	}
	return top
}

func (m *hclModule) valueOf(address string) cty.Value {
	if _, known := m.values[address]; !known {
		switch b := m.declared[address]; {
		case b.Block == nil:
			m.values[address] = m.evaluate(m.locals[address], nil)
		case b.Type == "variable":
			m.values[address] = m.variable(b)
		default:
			m.values[address] = m.resource(b)
		}
	}
	return m.values[address]
}

// resource returns an unknown value with the resource's instance keys. For an rhcs resource, the value has the schema's type.
func (m *hclModule) resource(b hclBlock) cty.Value {
	one := cty.DynamicVal
	if attributes, found := m.schema.of(b); found {
		one = cty.UnknownVal(attributes.objectType())
	}
	instances, byKey := m.instances(b), hclScope{}
	known := len(instances) == 0 || instances[0].key.IsKnown()
	switch {
	case b.argument("count") != nil && known:
		return cty.TupleVal(slices.Repeat([]cty.Value{one}, len(instances)))
	case b.argument("count") != nil:
		return cty.UnknownVal(cty.List(one.Type()))
	case b.argument("for_each") == nil:
		return one
	case !known:
		return cty.UnknownVal(cty.Map(one.Type()))
	}
	for _, instance := range instances {
		byKey[instance.key.AsString()] = one
	}
	return cty.ObjectVal(byKey)
}

// hclInstance is one repetition of a block. Its key is null if the block does not repeat.
type hclInstance struct {
	key   cty.Value
	scope hclScope
}

// instances returns one instance with an unknown key if only a plan can compute the keys.
func (m *hclModule) instances(b hclBlock) (all []hclInstance) {
	each := func(key, value cty.Value) {
		all = append(all, hclInstance{key, hclScope{"each": cty.ObjectVal(hclScope{"key": key, "value": value})}})
	}
	counted := func(index cty.Value) {
		all = append(all, hclInstance{index, hclScope{"count": cty.ObjectVal(hclScope{"index": index})}})
	}
	switch over, count := b.argument("for_each"), b.argument("count"); {
	case b.managedOrRead() && over != nil:
		switch set := m.evaluate(over, nil); {
		case !set.IsKnown() || set.Type().IsSetType() && !set.IsWhollyKnown():
			each(cty.UnknownVal(cty.String), cty.DynamicVal)
		case set.IsNull() || !set.CanIterateElements() || set.Type().IsListType() || set.Type().IsTupleType():
			m.fault("the for_each of %s is neither a map nor a set", b.address())
		default:
			for key, value := range set.Elements() {
				each(key, value)
			}
		}
	case b.managedOrRead() && count != nil:
		n, known := wholeNumber(m.evaluate(count, nil))
		if !known {
			counted(cty.UnknownVal(cty.Number))
		}
		for i := range n {
			counted(cty.NumberIntVal(i))
		}
	default:
		all = []hclInstance{{key: cty.NullVal(cty.String)}}
	}
	return all
}

func wholeNumber(v cty.Value) (n int64, known bool) {
	if !v.IsKnown() || v.IsNull() || v.Type() != cty.Number {
		return 0, false
	}
	n, _ = v.AsBigFloat().Int64()
	return n, true
}

func knownText(v cty.Value) (text string, known bool) {
	if !v.IsKnown() || v.IsNull() || v.Type() != cty.String {
		return "", false
	}
	return v.AsString(), true
}

// shapes returns values that together contain every key that an expression can have. They cover both branches
// of a conditional, and the item of a for-expression whose collection is unknown.
func (m *hclModule) shapes(e hclsyntax.Expression, scope hclScope) []cty.Value {
	switch e := e.(type) {
	case *hclsyntax.ParenthesesExpr:
		return m.shapes(e.Expression, scope)
	case *hclsyntax.ConditionalExpr:
		return slices.Concat(m.shapes(e.TrueResult, scope), m.shapes(e.FalseResult, scope))
	case *hclsyntax.ScopeTraversalExpr:
		if address, steps := addressIn(e.Traversal); m.locals[address] != nil && len(steps) == len(e.Traversal) {
			return m.shapes(m.locals[address], nil)
		}
	case *hclsyntax.TupleConsExpr:
		var items []cty.Value
		for _, item := range e.Exprs {
			items = append(items, m.shapes(item, scope)...)
		}
		return []cty.Value{cty.TupleVal(items)}
	case *hclsyntax.ObjectConsExpr:
		return m.objectShapes(e, scope)
	case *hclsyntax.ForExpr:
		if over := m.evaluate(e.CollExpr, scope); e.KeyExpr == nil {
			return []cty.Value{cty.TupleVal(m.itemShapes(e, over, scope))}
		}
	}
	value, problems := e.Value(m.context(e, scope))
	if problems.HasErrors() {
		// A branch that is not taken may fail. checkValues reports the errors of a branch that is taken.
		return nil
	}
	return []cty.Value{value}
}

func (m *hclModule) objectShapes(e *hclsyntax.ObjectConsExpr, scope hclScope) (all []cty.Value) {
	choices, most := map[string][]cty.Value{}, 1
	for _, item := range e.Items {
		key, known := knownText(m.evaluate(item.KeyExpr, scope))
		if !known {
			return []cty.Value{cty.DynamicVal}
		}
		choices[key] = append(m.shapes(item.ValueExpr, scope), choices[key]...)
		most = max(most, len(choices[key]))
	}
	for i := range most {
		object := hclScope{}
		for key, values := range choices {
			if len(values) > 0 {
				object[key] = values[min(i, len(values)-1)]
			}
		}
		all = append(all, cty.ObjectVal(object))
	}
	return all
}

func (m *hclModule) itemShapes(e *hclsyntax.ForExpr, over cty.Value, scope hclScope) (all []cty.Value) {
	add := func(key, value cty.Value) {
		inner := hclScope{}
		maps.Copy(inner, scope)
		inner[e.KeyVar], inner[e.ValVar] = key, value
		all = append(all, m.shapes(e.ValExpr, inner)...)
	}
	if !over.IsKnown() || over.IsNull() || !over.CanIterateElements() || over.LengthInt() == 0 {
		add(cty.DynamicVal, cty.DynamicVal)
		return all
	}
	for key, value := range over.Elements() {
		add(key, value)
	}
	return all
}
