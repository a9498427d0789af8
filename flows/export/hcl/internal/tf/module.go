package tf

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/shiftwiz/shiftwiz/flows/export"
)

// Module is a root module. The zero Module is empty.
type Module struct {
	export.Notes
	required                               []Attr
	providers, variables, outputs, imports File
	files                                  []*File
	names                                  names
}

// File is one of a module's.
type File struct {
	module *Module
	name   string
	blocks []*Block
}

func (f *File) add(kind string, labels ...string) *Block {
	b := &Block{kind: kind, labels: labels, module: f.module}
	f.blocks = append(f.blocks, b)
	return b
}

func (m *Module) claim(scope, wish string) string {
	if m.names == nil {
		m.names = names{}
	}
	return m.names.claim(scope, wish)
}

// File gives the file of that name, such as network.tf. One that stays empty is not written.
func (m *Module) File(name string) *File {
	if i := slices.IndexFunc(m.files, func(f *File) bool { return f.name == name }); i >= 0 {
		return m.files[i]
	}
	m.files = append(m.files, &File{module: m, name: name})
	return m.files[len(m.files)-1]
}

// Resource adds one. Its name may be any text, and becomes an identifier that no other of its type has.
func (f *File) Resource(kind, name string) *Block { return f.addressed("resource", "", kind, name) }

// Data adds a data source, named in the same way.
func (f *File) Data(kind, name string) *Block { return f.addressed("data", "data.", kind, name) }

func (f *File) addressed(word, prefix, kind, name string) *Block {
	name = f.module.claim(prefix+kind, name)
	b := f.add(word, kind, name)
	b.address = Expr(prefix + kind + "." + name)
	return b
}

// Local names a value, and gives the reference to it. One that is left out stays so.
func (f *File) Local(name string, value Expr) Expr {
	if value == "" {
		return ""
	}
	if len(f.blocks) == 0 || f.blocks[len(f.blocks)-1].kind != "locals" {
		f.add("locals")
	}
	name = f.module.claim("local", name)
	f.blocks[len(f.blocks)-1].Set(name, value)
	return Expr("local." + name)
}

// Provider pins a provider, and gives the block that configures it.
func (m *Module) Provider(name, source, version string) *Block {
	m.required = append(m.required, Key(name, Object(Key("source", String(source)), Key("version", String(version)))))
	return m.Alias(name)
}

// Alias adds a further configuration of a provider.
func (m *Module) Alias(name string) *Block { return m.providers.add("provider", name) }

// Variable is an input of the module.
type Variable struct {
	Name, Description string
	// Type is string if it is left out.
	Type, Default Expr
	Sensitive     bool
	// Pattern is what a value must match, and Rule says so in a sentence.
	Pattern, Rule string
}

// Variable adds one, and gives the reference to it.
func (m *Module) Variable(v Variable) Expr {
	name := m.claim("var", v.Name)
	ref := Expr("var." + name)
	if v.Type == "" {
		v.Type = "string"
	}
	b := m.variables.add("variable", name).Set("description", String(v.Description)).Set("type", v.Type).
		Set("default", v.Default).Set("sensitive", If(v.Sensitive, "true"))
	if v.Pattern != "" {
		b.Block("validation").Set("condition", Code("can(regex(%s, %s))", String(v.Pattern), ref)).Set("error_message", String(v.Rule))
	}
	return ref
}

// Version is an OpenShift version with its patch. If the given one lacks that, it is a variable.
func (m *Module) Version(version, lister string) Expr {
	if strings.Count(version, ".") == 2 {
		return String(version)
	}
	pattern, form := `\d+\.\d+`, "X.Y"
	if version != "" {
		pattern, form = regexp.QuoteMeta(version), version
	}
	return m.Variable(Variable{Name: "openshift_version", Description: fmt.Sprintf("The version to install, as %s.Z. To list them: %s", form, lister),
		Pattern: "^" + pattern + `\.\d+$`, Rule: fmt.Sprintf("The version must be %s.Z, with its patch.", form)})
}

// Output adds one, unless its value is left out.
func (m *Module) Output(name, description string, value Expr) {
	if value != "" {
		m.outputs.add("output", m.claim("output", name)).Set("description", String(description)).Set("value", value)
	}
}

// Files writes the module. The first file opens with the heading and the notes.
func (m *Module) Files(heading string) []export.File {
	var main File
	// Import blocks came with 1.5.
	main.add("terraform").Set("required_version", `">= 1.5"`).Block("required_providers").attrs = m.required
	main.blocks = append(main.blocks, m.providers.blocks...)
	main.name, m.variables.name, m.outputs.name, m.imports.name = "providers.tf", "variables.tf", "outputs.tf", "imports.tf"

	var files []export.File
	for _, f := range slices.Concat([]*File{&main, &m.variables}, m.files, []*File{&m.outputs, &m.imports}) {
		if len(f.blocks) > 0 {
			files = append(files, export.File{Name: f.name, Content: f.text()})
		}
	}
	files[0].Content = export.Comment(append([]string{heading}, m.Texts()...)...) + "\n" + files[0].Content
	return files
}

var emptyBlock = regexp.MustCompile(`\{\n *\}`)

func (f *File) text() string {
	file := hclwrite.NewEmptyFile()
	for i, b := range f.blocks {
		if i > 0 {
			file.Body().AppendNewline()
		}
		b.writeTo(file.Body())
	}
	return string(hclwrite.Format(emptyBlock.ReplaceAll(file.Bytes(), []byte("{}"))))
}
