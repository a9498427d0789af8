//go:build conformance

package conformance

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// rhcsSchema has the form of `tofu providers schema -json`.
type rhcsSchema struct {
	Provider  rhcsBlock
	Resources map[string]rhcsBlock `json:"resource_schemas"`
	Sources   map[string]rhcsBlock `json:"data_source_schemas"`
}

type rhcsBlock struct {
	Block struct{ Attributes rhcsAttributes }
}

type rhcsAttributes map[string]rhcsAttribute

type rhcsAttribute struct {
	Required, Optional bool
	Type               cty.Type
	Nested             *struct {
		Attributes rhcsAttributes
		Mode       string `json:"nesting_mode"`
	} `json:"nested_type"`
}

var parsedRHCSSchema struct {
	once   sync.Once
	schema rhcsSchema
}

func loadRHCSSchema(t *testing.T) rhcsSchema {
	t.Helper()
	text := externalData(t, "rhcs-schema-from-docs.json")
	parsedRHCSSchema.once.Do(func() {
		parsedRHCSSchema.schema = decoded[struct {
			Providers map[string]rhcsSchema `json:"provider_schemas"`
		}](t, text).Providers["terraform-redhat/rhcs"]
	})
	return parsedRHCSSchema.schema
}

func (s rhcsSchema) of(b hclBlock) (attributes rhcsAttributes, found bool) {
	if b.ofRHCS() {
		byType := map[string]rhcsBlock{"provider": s.Provider, "resource": s.Resources[b.Labels[0]], "data": s.Sources[b.Labels[0]]}
		attributes = byType[b.Type].Block.Attributes
	}
	return attributes, attributes != nil
}

// objectType returns the type that a reference to a resource or nested object has.
func (all rhcsAttributes) objectType() cty.Type {
	types := map[string]cty.Type{}
	for name, a := range all {
		switch {
		case a.Nested == nil:
			types[name] = a.Type
		case a.Nested.Mode == "single":
			types[name] = a.Nested.Attributes.objectType()
		default:
			types[name] = cty.List(a.Nested.Attributes.objectType())
		}
	}
	return cty.Object(types)
}

// metaArguments belong to Terraform, and not to a provider.
var metaArguments = []string{"for_each", "count", "depends_on", "provider", "alias"}

// checkSchema checks every rhcs block against the schema, and returns the number of keys that it checked.
func (m *hclModule) checkSchema() (keys int) {
	for _, b := range m.blocks {
		attributes, found := m.schema.of(b)
		if !found {
			if b.ofRHCS() {
				m.fault("%s is not in the schema", b.address())
			}
			continue
		}
		for _, nested := range b.Body.Blocks {
			if nested.Type != "lifecycle" {
				m.fault("%s has %s as a block, but rhcs has only attributes", b.address(), nested.Type)
			} else if ignored := (hclBlock{nested}).argument("ignore_changes"); ignored != nil {
				m.checkIgnored(b, attributes, ignored)
			}
		}
		for _, instance := range m.instances(b) {
			for _, shape := range m.objectShapes(argumentsOf(b), instance.scope) {
				keys += m.checkObject(b.address(), attributes, shape)
			}
		}
	}
	return keys
}

// argumentsOf returns the arguments that a block sends to its provider, as one object.
func argumentsOf(b hclBlock) *hclsyntax.ObjectConsExpr {
	object := &hclsyntax.ObjectConsExpr{SrcRange: b.Range()}
	for _, name := range slices.Sorted(maps.Keys(b.Body.Attributes)) {
		if !slices.Contains(metaArguments, name) {
			object.Items = append(object.Items,
				hclsyntax.ObjectConsItem{KeyExpr: &hclsyntax.LiteralValueExpr{Val: cty.StringVal(name)}, ValueExpr: b.argument(name)})
		}
	}
	return object
}

func (m *hclModule) checkIgnored(b hclBlock, attributes rhcsAttributes, list hclsyntax.Expression) {
	if hcl.ExprAsKeyword(list) == "all" {
		return
	}
	items, problems := hcl.ExprList(list)
	m.report(problems)
	for _, item := range items {
		path, problems := hcl.RelTraversalForExpr(item)
		if !problems.HasErrors() {
			_, problems = path.TraverseRel(cty.UnknownVal(attributes.objectType()))
		}
		if problems.HasErrors() {
			m.fault("%s ignores %s, which is not in the schema", b.address(), m.text(item.Range()))
		}
	}
}

func (m *hclModule) checkObject(path string, attributes rhcsAttributes, object cty.Value) (keys int) {
	switch {
	case !object.IsKnown():
		m.fault("the keys of %s cannot be seen", path)
		return 0
	case object.IsNull() || !object.Type().IsObjectType() && !object.Type().IsMapType():
		m.fault("%s must be an object", path)
		return 0
	}
	values := object.AsValueMap()
	for name, a := range attributes {
		if value, set := values[name]; a.Required && (!set || value.IsNull()) {
			m.fault("%s.%s is required", path, name)
		}
	}
	for name, value := range values {
		keys += 1 + m.checkAttribute(path+"."+name, attributes[name], value)
	}
	return keys
}

func (m *hclModule) checkAttribute(path string, a rhcsAttribute, value cty.Value) (keys int) {
	switch {
	case a.Nested == nil && a.Type == cty.NilType:
		m.fault("%s is not in the schema", path)
	case !a.Required && !a.Optional:
		m.fault("%s is computed, and cannot be set", path)
	case value.IsNull():
	case a.Nested == nil:
		if _, err := convert.Convert(value, a.Type); err != nil {
			m.fault("%s has the wrong type: %v", path, err)
		}
	case a.Nested.Mode == "single":
		return m.checkObject(path, a.Nested.Attributes, value)
	case !value.IsKnown():
		m.fault("the keys of %s cannot be seen", path)
	case !value.Type().IsTupleType() && !value.Type().IsListType():
		m.fault("%s must be a list", path)
	default:
		for _, item := range value.Elements() {
			keys += m.checkObject(path+"[]", a.Nested.Attributes, item)
		}
	}
	return keys
}
