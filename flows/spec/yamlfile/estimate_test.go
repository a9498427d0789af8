package yamlfile

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
)

func countNodes(node *yaml.Node) int {
	count := 1
	for _, child := range node.Content {
		count += countNodes(child)
	}
	return count
}

// FuzzEstimate checks that the estimate splits a file as the parser does.
func FuzzEstimate(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := estimate(lineEnds.Replace(text)).values
		// The estimate is for UTF-8, and these bytes begin UTF-16.
		root, err := Read(strings.NewReader(text))
		if err == nil && !strings.HasPrefix(text, "\xff") && !strings.HasPrefix(text, "\xfe") && got != countNodes(root)-1 {
			t.Errorf("%q has %d values, not %d", text, countNodes(root)-1, got)
		}
	})
}

var samples = []string{
	"a: 1\nb:\nc:\n  - d\n  -\n  - e: f\n    g: [h, {i: j, k}, l: m, ]\n",
	`{"a":"b","c":[1,{"d":null}],"e" : "f\"[,", 'g''[': 'h', "i"::j}`,
	"a: it's [a, b] \"c\n  [d, e] - f\nb: x#y # [z, z]\nc: [d]\n",
	"a: |\n  b: [c, d]\n\n  \"e\nf: >-2\n    - g\n  - h\ni:\n- |\n  j: k\n- l: |\n  m: n\n",
	"- &a b\n- *a: [!<c,d> e, !f]\n",
	"? a\n: b\n? [c]\n? d\n",
	"%TAG !e! tag:example.org,2000:\n--- !!map\na: &x !e!t [b, &y c]\n*y : *x\n...\n",
	"- - - a\n    - b\n- \"c\n  - d\"\n- [https://example.org:443/a, k=v:NoSchedule, ? e]\n",
}

func TestTheEstimateCountsTheValuesThatTheParserFinds(t *testing.T) {
	for _, text := range samples {
		root, err := Read(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, want := estimate(text).values, countNodes(root)-1; got != want {
			t.Errorf("%q: got %d values, want %d", text, got, want)
		}
	}
}

func TestPunctuationInTextCostsNothing(t *testing.T) {
	noise := strings.Repeat(`"" ] &a !b `, 80_000)
	for _, text := range []string{"a: b " + noise, "a: '" + noise + "'",
		"a: |\n  " + noise, "# " + noise, strings.Repeat("# a\n", 250_000)} {
		if err := read(text); err != nil {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}

func TestPositionsInALargeJSONFileIgnoreTheStartMarker(t *testing.T) {
	text := "{" + strings.Repeat(`"a":1,`, 40_000) + `"b":2`
	for _, encode := range []func(string) (string, error){
		unicode.UTF8.NewEncoder().String,
		unicode.UTF8BOM.NewEncoder().String,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		whole, err := encode(text + "}")
		if err != nil {
			t.Fatal(err)
		}
		root, err := Read(strings.NewReader(whole))
		if err != nil {
			t.Fatal(err)
		}
		if last := root.Content[len(root.Content)-1]; root.Column != 1 || last.Column != len(text) {
			t.Errorf("got the columns %d and %d", root.Column, last.Column)
		}
	}
	if got, want := fmt.Sprint(read(text+",@}")), fmt.Sprintf("line 1, column %d:", len(text)+2); !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
