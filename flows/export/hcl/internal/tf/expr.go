// Package tf builds a Terraform module with hclwrite. It knows no provider.
package tf

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Expr is HCL source. Only a constant converts to it unasked, so a user's text gets in through
// String alone, as text. The empty Expr is a value that is left out.
type Expr string

// String is text, whatever it holds.
func String[T ~string](text T) Expr {
	quoted := string(hclwrite.TokensForValue(cty.StringVal(string(text))).Bytes())
	// HCL misreads an escaped ${ or %{ that follows another $ or %, but not the same letter by its number.
	return Expr(strings.NewReplacer("$$${", `\u0024$${`, "%%%{", `\u0025%%{`).Replace(quoted))
}

// Optional leaves empty text out.
func Optional[T ~string](text T) Expr { return If(text != "", String(text)) }

// Number is a whole one.
func Number(n int) Expr { return Expr(strconv.Itoa(n)) }

// Count leaves a nil number out.
func Count(n *int) Expr {
	if n == nil {
		return ""
	}
	return Number(*n)
}

// Bool is true or false.
func Bool(on bool) Expr { return Expr(strconv.FormatBool(on)) }

// If leaves the value out unless it is wanted.
func If(wanted bool, value Expr) Expr {
	if !wanted {
		return ""
	}
	return value
}

// Code fills each %s of our own source with a value.
func Code(source Expr, values ...Expr) Expr {
	parts := strings.SplitN(string(source), "%s", len(values)+1)
	code := Expr(parts[0])
	for i, value := range values {
		code += value + Expr(parts[i+1])
	}
	return code
}

// Text joins values into one string. Those that are made by String stay text.
func Text(parts ...Expr) Expr {
	var text string
	for _, part := range parts {
		inner, literal := strings.CutPrefix(string(part), `"`)
		if !literal {
			inner = "${" + inner + `}"`
		}
		// What ends in $ or % would change the meaning of a brace, or of an interpolation, that follows.
		if kept := strings.TrimRight(text, "$%"); strings.ContainsAny(inner[:1], "{$%") {
			text = kept + strings.NewReplacer("$", `\u0024`, "%", `\u0025`).Replace(text[len(kept):])
		}
		text += strings.TrimSuffix(inner, `"`)
	}
	return Expr(`"` + text + `"`)
}

// Lines is String, but writes certificates so that they can be read.
func Lines(text string) Expr {
	if !pemText.MatchString(text) {
		return String(text)
	}
	return Expr("<<EOT\n" + text + "EOT")
}

var pemText = regexp.MustCompile(`^(-----BEGIN [A-Z]+-----\n([A-Za-z0-9+/=]{4,}\n)+-----END [A-Z]+-----\n)+$`)

// List leaves empty items out, and is itself left out if none remains.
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

// Attr is a key and its value.
type Attr struct {
	key   string
	value Expr
}

// Key makes an Attr.
func Key(key string, value Expr) Attr { return Attr{key, value} }

var bareKey = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Object leaves empty values out, and is itself left out if none remains.
func Object(attrs ...Attr) Expr {
	var body strings.Builder
	for _, a := range attrs {
		key := String(a.key)
		if bareKey.MatchString(a.key) && !slices.Contains([]string{"for", "null", "true", "false"}, a.key) {
			key = Expr(a.key)
		}
		body.WriteString(string(If(a.value != "", key+" = "+a.value+"\n")))
	}
	return If(body.Len() > 0, Expr("{\n"+body.String()+"}"))
}

// Map is an Object of text, in the order of its keys.
func Map(texts map[string]string) Expr {
	var attrs []Attr
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		attrs = append(attrs, Key(key, String(texts[key])))
	}
	return Object(attrs...)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// names gives out identifiers that no other in the same scope has. Each that is taken maps to the last
// number that was put after it, since all names in another alphabet ask for the same one.
type names map[string]int

func (taken names) claim(scope, wish string) string {
	base := strings.Trim(notInName.ReplaceAllString(strings.ToLower(wish), "_"), "_")
	if base == "" || base[0] <= '9' {
		base = "_" + base
	}
	name := base
	for taken[scope+"."+name] > 0 {
		taken[scope+"."+base]++
		name = fmt.Sprintf("%s_%d", base, taken[scope+"."+base])
	}
	taken[scope+"."+name] = 1
	return name
}
