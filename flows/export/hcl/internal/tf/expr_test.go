package tf

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true"), flag.Set("rapid.checks", "1000")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func awkward() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{"$", "%", "{", "}", "${", "%{", "~", `"`, `\`, "\n", "\r", "\t",
		"a", "for", "null", "%s", " ", "#", "EOT", "\u2028", "\x7f", "é", "😀"})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
}

// written puts a value through a whole file, and evaluates it with x standing for "X".
func written(t *rapid.T, value Expr) cty.Value {
	var m Module
	m.File("a.tf").Local("value", value)
	files := m.Files("")
	file, problems := hclsyntax.ParseConfig([]byte(files[1].Content), "a.tf", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatalf("%v in %s", problems, files[1].Content)
	}
	expr := file.Body.(*hclsyntax.Body).Blocks[0].Body.Attributes["value"].Expr
	got, problems := expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"x": cty.StringVal("X")}})
	if problems.HasErrors() {
		t.Fatalf("%v in %s", problems, files[1].Content)
	}
	return got
}

func TestTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := awkward().Draw(t, "a"), awkward().Draw(t, "b")
		for value, want := range map[Expr]cty.Value{
			String(a):                                 cty.StringVal(a),
			Lines(a + "\n"):                           cty.StringVal(a + "\n"),
			Text(String(a), String(b)):                cty.StringVal(a + b),
			Text(String(a), "x", String(b)):           cty.StringVal(a + "X" + b),
			Map(map[string]string{a: b}):              cty.ObjectVal(map[string]cty.Value{a: cty.StringVal(b)}),
			Code("[%s, %s][0]", String(a), String(b)): cty.StringVal(a),
		} {
			if got := written(t, value); !got.RawEquals(want) {
				t.Fatalf("%s gives %#v, want %#v", value, got, want)
			}
		}
	})
}

func TestSimilarNamesGetDistinctIdentifiers(t *testing.T) {
	var m Module
	var got []string
	for _, name := range []string{"a-b", "a_b", "A.B", "1st", "é"} {
		got = append(got, string(m.File("a.tf").Resource("kind", name).Address()))
	}
	if want := "kind.a_b kind.a_b_2 kind.a_b_3 kind._1st kind._"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
