package tf

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Module is a root module. The zero Module is empty.
type Module struct {
	export.Notes
	// Importing means that the resources exist, and that the module takes them over.
	Importing bool
	// VaultSecret returns a secret's value from a data source, or nothing if the module has no provider for that vault.
	VaultSecret func(name string, from spec.Secret) Expr

	required                               Block
	providers, variables, outputs, imports File
	files                                  []*File
	suffixes                               map[string]int
	needsVersion17                         bool
}

// File is a .tf file of a module.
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

// File returns the file of that name, such as network.tf. A file that stays empty is not written.
func (m *Module) File(name string) *File {
	if i := slices.IndexFunc(m.files, func(f *File) bool { return f.name == name }); i >= 0 {
		return m.files[i]
	}
	m.files = append(m.files, &File{module: m, name: name})
	return m.files[len(m.files)-1]
}

// Resource adds a resource. Its name may be any text, and becomes an identifier that is unique for its type.
func (f *File) Resource(kind, name string) *Block { return f.addressed("resource", "", kind, name) }

// Data adds a data source, named in the same way.
func (f *File) Data(kind, name string) *Block { return f.addressed("data", "data.", kind, name) }

func (f *File) addressed(word, prefix, kind, name string) *Block {
	name = f.module.claim(prefix+kind, name)
	b := f.add(word, kind, name)
	b.address = Expr(prefix + kind + "." + name)
	return b
}

// Local names a value, and returns the reference to it. An omitted value stays omitted.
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

// Provider pins a provider, and returns the block that configures it.
func (m *Module) Provider(name, source, version string) *Block {
	m.required.Set(name, Attrs().Text("source", source).Text("version", version).Object())
	return m.Alias(name)
}

// Alias adds another configuration of a provider.
func (m *Module) Alias(name string) *Block { return m.providers.add("provider", name) }

// Variable is an input of the module.
type Variable struct {
	Name, Description string
	// Type defaults to string.
	Type, Default Expr
	Sensitive     bool
	// Pattern is what a value must match, and Rule says so in a sentence.
	Pattern, Rule string
}

// Variable declares an input, and returns the reference to it.
func (m *Module) Variable(v Variable) Expr {
	name := m.claim("var", v.Name)
	ref := Expr("var." + name)
	b := m.variables.add("variable", name).Text("description", v.Description).Set("type", cmp.Or(v.Type, "string")).
		Set("default", v.Default).Flag("sensitive", v.Sensitive)
	if v.Pattern != "" {
		b.Block("validation").Set("condition", Code("can(regex(%s, %s))", String(v.Pattern), ref)).Text("error_message", v.Rule)
	}
	return ref
}

// Secret reads a secret from its vault if a provider can, and otherwise declares a sensitive variable. The variable's description
// says where the spec reads the secret from, and never what the secret is.
func (m *Module) Secret(name, description string, from spec.Secret) Expr {
	switch {
	case from.Env != "":
		description += " The spec reads it from the environment variable " + from.Env + "."
	case from.InVault():
		if value := m.VaultSecret(name, from); value != "" {
			return value
		}
		description += " The spec reads it from " + from.String() + ", which this module's providers cannot read."
	}
	return m.Variable(Variable{Name: name, Description: description, Sensitive: true})
}

// Version returns an OpenShift version as a string, or as a variable if it lacks the patch number.
func (m *Module) Version(version, listCommand string) Expr {
	if strings.Count(version, ".") == 2 {
		return String(version)
	}
	pattern, form := `\d+\.\d+`, "X.Y"
	if version != "" {
		pattern, form = regexp.QuoteMeta(version), version
	}
	return m.Variable(Variable{Name: "openshift_version", Pattern: "^" + pattern + `\.\d+$`, Rule: "The version must be " + form + ".Z.",
		Description: "The version to install, as " + form + ".Z. To list the versions, run: " + listCommand})
}

// Output declares an output, unless its value is omitted.
func (m *Module) Output(name, description string, value Expr) {
	if value != "" {
		m.outputs.add("output", m.claim("output", name)).Text("description", description).Set("value", value)
	}
}

// SensitiveOutput declares an output that Terraform only shows when asked for it by name.
func (m *Module) SensitiveOutput(name, description string, value Expr) {
	m.outputs.add("output", m.claim("output", name)).Text("description", description).Set("value", value).Flag("sensitive", true)
}

// Files writes the module. The first file opens with the heading and the notes.
func (m *Module) Files(heading ...string) []export.File {
	var main File
	// Import blocks need Terraform 1.5, and removed blocks and an import's for_each need 1.7.
	version := cmp.Or(If(m.needsVersion17, `">= 1.7"`), `">= 1.5"`)
	main.add("terraform").Set("required_version", version).Block("required_providers").attrs = m.required.attrs
	main.blocks = append(main.blocks, m.providers.blocks...)
	main.name, m.variables.name, m.outputs.name, m.imports.name = "providers.tf", "variables.tf", "outputs.tf", "imports.tf"

	var files []export.File
	for _, f := range slices.Concat([]*File{&main, &m.variables}, m.files, []*File{&m.outputs, &m.imports}) {
		if len(f.blocks) > 0 {
			files = append(files, export.File{Name: f.name, Content: f.text()})
		}
	}
	files[0].Content = export.Comment(slices.Concat(heading, m.Texts())...) + "\n" + files[0].Content
	return files
}

func (f *File) text() string {
	var blocks []string
	for _, b := range f.blocks {
		blocks = append(blocks, b.text())
	}
	return string(hclwrite.Format([]byte(strings.Join(blocks, "\n"))))
}
