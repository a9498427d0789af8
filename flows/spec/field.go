package spec

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// Field declares one key of a spec. The loader, validation, defaults, JSON Schema, reference and
// wizard all read it. Each fields_*.go file declares the keys of the structs that it defines.
type Field struct {
	// Path has [] for a list's items, such as pools[].diskGiB.
	Path string
	// Label names the key in the wizard. Doc explains it there, in the schema and in the reference.
	Label, Doc string
	// Example is a valid value in YAML. A section, a switch and a key with choices need none.
	Example string

	// On are the products that support the key. Every other product refuses it. The default is the parent's.
	On Offerings
	// RoleConfig means that a RoleConfig supports the key, as well as a cluster.
	RoleConfig bool
	// OwnAccount means that a cluster in Red Hat's account refuses the key.
	OwnAccount bool
	// Neutral is a value that is never refused, because it is what a product without the key does anyway.
	Neutral string
	// Instead tells the user of a product without the key what to do.
	Instead string

	// Format is the first state format that has the key, if that is not 1. An earlier release would drop the key from a stored
	// spec, so a run that uses it is written in that format, which the release refuses.
	Format int

	// Mutable are the products that can change the value in place, or add and remove a list's items.
	Mutable Offerings
	// FixedIf says why one of those cannot change it in a particular resolved spec, or returns "".
	FixedIf func(Value) string
	// Sticky means that an omitted key keeps the value that its run has resolved.
	Sticky bool
	// IgnoreCase means that another letter case is the same value.
	IgnoreCase bool

	Rule Rule
	// Default is in the form of Value.SetText. Defaults that depend on other keys are in WithDefaults, and Doc states them.
	Default string
	// Ask says how the wizard asks for the key. Without a Page, the key is only for spec files.
	Ask Ask
	// Variants replace Rule, Default or Ask on some products.
	Variants []Variant

	typ      reflect.Type
	index    int
	parent   *Field
	children []*Field
}

// Variant is a field's rule, default or question on some products. A part that is not set is the field's own.
type Variant struct {
	On      Offerings
	Rule    *Rule
	Default string
	// Ask sets Order and Advanced together with Page. It has no effect on PageProduct and PageIngress, which all products share.
	Ask Ask
}

// The sets that declarations use. A new product supports no key until it is added to them.
var (
	onHCP          = Offerings{ROSAHCP}
	onROSA         = Offerings{ROSAHCP, ROSAClassic}
	onMachinePools = Offerings{ROSAClassic, OSD}
	onOCM          = Offerings{ROSAHCP, ROSAClassic, OSD}
	onARO          = Offerings{ARO}
	onAll          = Offerings{ROSAHCP, ROSAClassic, OSD, ARO}
)

var (
	// root stands for the whole spec.
	root = &Field{typ: reflect.TypeFor[Spec](), RoleConfig: true}
	// byPath is filled in init, because some rules apply defaults, and so refer back to the declarations.
	byPath = map[string]*Field{}
)

func init() {
	for _, f := range slices.Concat(clusterFields(), ingressFields(), networkFields(), poolFields(), roleFields(), awsFields(),
		azureFields(), accessFields()) {
		byPath[f.Path] = &f
	}
	root.link()
}

// link connects the declarations to the struct fields. The loader refuses a struct field that has no declaration.
func (f *Field) link() {
	prefix := f.Path + "."
	if f == root {
		prefix = ""
	} else if f.IsList() {
		prefix = f.Path + "[]."
	}
	for field := range f.structType().Fields() {
		child := byPath[prefix+jsonKey(field)]
		if child == nil {
			continue
		}
		child.typ, child.index, child.parent, f.children = field.Type, field.Index[0], f, append(f.children, child)
		if child.On == nil {
			child.On = f.On
		}
		child.OwnAccount, child.Instead = child.OwnAccount || f.OwnAccount, cmp.Or(child.Instead, f.Instead)
		if child.structType() != nil {
			child.link()
		}
	}
}

func jsonKey(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}

// structType is the type that has the field's children, or nil. A secret and a proxy's URL are single values.
func (f *Field) structType() reflect.Type {
	t := f.typ
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[Secret]() || t == reflect.TypeFor[ProxyURL]() {
		return nil
	}
	return t
}

// Fields lists every declared key in the order of the structs, each before its children.
func Fields() []*Field { return root.descendants() }

func (f *Field) descendants() (all []*Field) {
	for _, child := range f.children {
		all = append(append(all, child), child.descendants()...)
	}
	return all
}

// FieldAt returns the declaration of a path such as pools[].diskGiB, or nil.
func FieldAt(path string) *Field { return byPath[path] }

// Key is the last part of the path.
func (f *Field) Key() string { return f.Path[strings.LastIndex(f.Path, ".")+1:] }

// Type is the Go type of the value.
func (f *Field) Type() reflect.Type { return f.typ }

// Parent is the section or list that contains the key, or nil for a top-level key.
func (f *Field) Parent() *Field {
	if f.parent == root {
		return nil
	}
	return f.parent
}

// Children are the keys of a section, or of a list's items.
func (f *Field) Children() []*Field { return f.children }

// IsList reports whether the value is a list, of text or of sections.
func (f *Field) IsList() bool { return f.typ.Kind() == reflect.Slice }

// Choices are the values that the key offers, or nil if it accepts any text.
func (f *Field) Choices() []string {
	if c, ok := reflect.Zero(f.typ).Interface().(choice); ok && f.Rule.Choices == nil {
		return c.choices()
	}
	return f.Rule.Choices
}

// ExampleYAML is a valid value other than the default. That of a section has only its first key.
func (f *Field) ExampleYAML() string {
	switch choices := f.Choices(); {
	case f.Example != "":
		return f.Example
	case len(f.children) > 0 && f.IsList():
		return "[{" + f.children[0].Key() + ": " + f.children[0].ExampleYAML() + "}]"
	case len(f.children) > 0:
		return "{" + f.children[0].Key() + ": " + f.children[0].ExampleYAML() + "}"
	case len(choices) > 0:
		return choices[len(choices)-1]
	case f.typ == reflect.TypeFor[*bool]() || f.typ.Kind() == reflect.Bool:
		return "true"
	default:
		return ""
	}
}

// RuleOn is the key's rule on a product.
func (f *Field) RuleOn(p Product) Rule {
	for _, v := range f.Variants {
		if v.On.Has(p) && v.Rule != nil {
			return *v.Rule
		}
	}
	return f.Rule
}

// DefaultOn is the key's default on a product, or empty.
func (f *Field) DefaultOn(p Product) string {
	for _, v := range f.Variants {
		if v.On.Has(p) && v.Default != "" {
			return v.Default
		}
	}
	return f.Default
}

// TakenBy reports whether a spec of that product, kind and account may have the key.
func (f *Field) TakenBy(s Spec) bool {
	return f.On.Has(s.Product) && (f.RoleConfig || s.Kind != KindRoleConfig) && (!f.OwnAccount || s.OwnAccount())
}

// refusal explains why TakenBy is false.
func (f *Field) refusal(s Spec) (message, fix string) {
	switch {
	case !f.On.Has(s.Product):
		return "is not supported on " + s.Product.Title() + ", only on " + f.On.String(), cmp.Or(f.Instead, "remove it")
	case s.Kind == KindRoleConfig:
		return "is not supported in a RoleConfig, which creates only roles and OIDC", "move it to the cluster's spec"
	default:
		return "needs a cluster in your own AWS account, and this one is in Red Hat's", "remove it, or set aws.ccs: true"
	}
}

// StateFormat is the newest Format among the keys that the spec has, or 0 if they are all of format 1.
func (s Spec) StateFormat() (format int) {
	s.Walk(func(v Value) bool {
		if v.IsSet() {
			format = max(format, v.Field.Format)
		}
		if v.Secret().InVault() {
			format = max(format, vaultFormat)
		}
		return true
	})
	return format
}
