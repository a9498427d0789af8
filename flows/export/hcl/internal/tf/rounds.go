package tf

import (
	"fmt"
	"regexp"
	"strings"
)

// This file has what a module needs if later versions of it are applied to the same state.

var notInStableName = regexp.MustCompile(`[^A-Za-z0-9/-]`)

// stableName differs for every text, so it does not depend on the module's other names.
func stableName(text string) string {
	name := notInStableName.ReplaceAllStringFunc(text, func(character string) string { return fmt.Sprintf("__%x", character) })
	if name = strings.ReplaceAll(name, "/", "_"); name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}

// StableResource is Resource with an address that depends only on the arguments. The caller must not repeat a name.
func (f *File) StableResource(kind, name string) *Block {
	b := f.add("resource", kind, stableName(name))
	b.address = Expr(kind + "." + stableName(name))
	return b
}

// Forget removes a StableResource from the state, if it is there, without deleting it.
func (f *File) Forget(kind, name string) {
	f.module.needsVersion17 = true
	f.add("removed").Set("from", Expr(kind+"."+stableName(name))).Block("lifecycle").Set("destroy", "false")
}

// OnlyIf imports the resource while the condition holds, and otherwise deletes it if it is in the state.
// Terraform moves an address without an index to index 0 by itself. An empty id imports nothing.
func (b *Block) OnlyIf(condition Expr, id string) *Block {
	b.module.needsVersion17 = true
	if id != "" {
		b.module.imports.add("import").Set("for_each", Code("%s ? { index = 0 } : {}", condition)).
			Set("to", b.address+"[each.value]").Set("id", String(id))
	}
	return b.Set("count", Code("%s ? 1 : 0", condition))
}

// Ensure adds a postcondition.
func (b *Block) Ensure(condition Expr, message string) *Block {
	b.ensured = append(b.ensured, (&Block{kind: "postcondition"}).Set("condition", condition).Text("error_message", message))
	return b
}
