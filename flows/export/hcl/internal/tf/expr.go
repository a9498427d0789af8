// Package tf builds a Terraform module. It knows nothing about any provider.
package tf

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Expr is HCL source. Only a constant converts to it implicitly, so a user's text can enter
// only through String, which quotes it. The empty Expr is an omitted value.
type Expr string

// String quotes any text.
func String[T ~string](text T) Expr {
	quoted := string(hclwrite.TokensForValue(cty.StringVal(string(text))).Bytes())
	// HCL misreads an escaped ${ or %{ that follows another $ or %, unless that character is a Unicode escape.
	return Expr(strings.NewReplacer("$$${", `\u0024$${`, "%%%{", `\u0025%%{`).Replace(quoted))
}

// Optional is String, but omits empty text.
func Optional[T ~string](text T) Expr { return If(text != "", String(text)) }

// Number formats an integer.
func Number(n int) Expr { return Expr(strconv.Itoa(n)) }

// Count is Number, but omits nil.
func Count(n *int) Expr {
	if n == nil {
		return ""
	}
	return Number(*n)
}

// Bool is true or false.
func Bool(on bool) Expr { return Expr(strconv.FormatBool(on)) }

// If omits the value unless it is wanted.
func If(wanted bool, value Expr) Expr {
	if !wanted {
		return ""
	}
	return value
}

// Code replaces each %s in constant source with a value.
func Code(source Expr, values ...Expr) Expr {
	parts := strings.SplitN(string(source), "%s", len(values)+1)
	code := Expr(parts[0])
	for i, value := range values {
		code += value + Expr(parts[i+1])
	}
	return code
}

// Text joins values into one string. Values from String stay literal, and the others are interpolated.
func Text(parts ...Expr) Expr {
	var text string
	for _, part := range parts {
		inner, literal := strings.CutPrefix(string(part), `"`)
		if !literal {
			inner = "${" + inner + `}"`
		}
		// A trailing $ or % would change the meaning of a brace, or of an interpolation, that follows.
		if kept := strings.TrimRight(text, "$%"); strings.ContainsAny(inner[:1], "{$%") {
			text = kept + strings.NewReplacer("$", `\u0024`, "%", `\u0025`).Replace(text[len(kept):])
		}
		text += strings.TrimSuffix(inner, `"`)
	}
	return Expr(`"` + text + `"`)
}

// Lines is String, but writes certificates as a readable heredoc.
func Lines(text string) Expr {
	if !pemText.MatchString(text) {
		return String(text)
	}
	return Expr("<<EOT\n" + text + "EOT")
}

var pemText = regexp.MustCompile(`^(-----BEGIN [A-Z]+-----\n([A-Za-z0-9+/=]{4,}\n)+-----END [A-Z]+-----\n)+$`)

// List omits empty items, and is itself omitted if none remains.
func List(items ...Expr) Expr {
	const shortLine = 72
	var texts []string
	for _, item := range items {
		if item != "" {
			texts = append(texts, string(item))
		}
	}
	switch line := strings.Join(texts, ", "); {
	case len(texts) == 0:
		return ""
	case len(texts) == 1 || len(line) <= shortLine && !strings.Contains(line, "\n"):
		return Expr("[" + line + "]")
	default:
		return Expr("[\n" + strings.Join(texts, ",\n") + ",\n]")
	}
}

// Strings is a List of text.
func Strings(texts []string) Expr {
	items := make([]Expr, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return List(items...)
}

// Map is an object of text, in the order of its keys.
func Map(texts map[string]string) Expr { return Attrs().Texts(texts).Object() }

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// claim returns an identifier that is unique in its scope. The module remembers the last suffix of each,
// because all names in a non-Latin alphabet reduce to the same identifier.
func (m *Module) claim(scope, text string) string {
	if m.suffixes == nil {
		m.suffixes = map[string]int{}
	}
	base := strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "_"), "_")
	if base == "" || base[0] <= '9' {
		base = "_" + base
	}
	name := base
	for m.suffixes[scope+"."+name] > 0 {
		m.suffixes[scope+"."+base]++
		name = fmt.Sprintf("%s_%d", base, m.suffixes[scope+"."+base])
	}
	m.suffixes[scope+"."+name] = 1
	return name
}
