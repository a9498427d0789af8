package tf

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func TestJSONEvaluatesToTheSameDocument(t *testing.T) {
	const document = `{"for": [], "a:${b}": {}, "": [null, true, -1.5, "", "${aws:username} %{if} $${x} \"\n"], "n": [[{"null": "é"}]]}`
	source, err := JSON(document)
	parsed, problems := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
	if err != nil || problems.HasErrors() {
		t.Fatal(err, problems, source)
	}
	value, problems := parsed.Value(&hcl.EvalContext{Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc}})
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	var got, want any
	err = errors.Join(json.Unmarshal([]byte(value.AsString()), &got), json.Unmarshal([]byte(document), &want))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s", value.AsString())
	}
	for _, broken := range []string{"", `{"a":`, `[1`, `{1: 2}`} {
		if _, err := JSON(broken); err == nil {
			t.Errorf("%q was accepted", broken)
		}
	}
}

func TestSimilarTextsGetDifferentStableNames(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"a-b", "a_b", "a.b", "a/b", "A-b", "1a", "-a", "a b", "é", "${a}"} {
		name := stableName(text)
		if !hclsyntax.ValidIdentifier(name) || seen[name] != "" {
			t.Errorf("%q becomes %q, like %q", text, name, seen[name])
		}
		seen[name] = text
	}
}
