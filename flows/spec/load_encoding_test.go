package spec

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inUTF16(order unicode.Endianness, text string) string {
	return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
}

// rewritten applies an edit to each node, children first and in file order, and returns the resulting text.
func rewritten(text string, edit func(*yaml.Node)) string {
	var document yaml.Node
	must(0, yaml.Load([]byte(text), &document))
	var walk func(*yaml.Node)
	walk = func(node *yaml.Node) {
		for _, child := range node.Content {
			walk(child)
		}
		node.HeadComment, node.LineComment, node.FootComment = "", "", ""
		edit(node)
	}
	walk(&document)
	return string(must(yaml.Dump(&document)))
}

// withAliases anchors each scalar, replaces its repeats with aliases, and makes each mapping merge in its own keys.
func withAliases(text string) string {
	anchors := map[string]*yaml.Node{}
	return rewritten(text, func(node *yaml.Node) {
		switch first := anchors[node.Value]; {
		case node.Kind == yaml.MappingNode:
			node.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Value: "<<"}, new(*node)}
		case node.Kind != yaml.ScalarNode:
		case first != nil:
			*node = yaml.Node{Kind: yaml.AliasNode, Value: first.Anchor, Alias: first}
		default:
			node.Anchor, anchors[node.Value] = "a"+strconv.Itoa(len(anchors)), node
		}
	})
}

var chosen = regexp.MustCompile(`(?m)\b(kind|product|visibility|type|outboundType|cloud|metadataTokens|multiAZ|privateLink): .*$`)

func withChoicesIn(letterCase func(string) string, text string) string {
	return chosen.ReplaceAllStringFunc(text, func(pair string) string {
		key, value, _ := strings.Cut(pair, ":")
		return key + ":" + letterCase(value)
	})
}

func TestEncodingAndStyleDoNotChangeAnyExample(t *testing.T) {
	paths := must(filepath.Glob("../../assets/examples/*.yaml"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		clean := string(must(os.ReadFile(path)))
		want, endedBy := load(t, clean), func(end string) string { return strings.ReplaceAll(clean, "\n", end) }
		tabbed := string(must(json.MarshalIndent(want, "", "\t")))
		for name, text := range map[string]string{
			"BOM":               "\ufeff" + clean,
			"PowerShell":        inUTF16(unicode.LittleEndian, endedBy("\r\n")),
			"UTF-16 big-endian": inUTF16(unicode.BigEndian, clean),
			"CRLF":              endedBy("\r\n"),
			"CR":                endedBy("\r"),
			"no last line end":  strings.TrimSpace(clean),
			"markers":           "\ufeff---\n" + clean + "...\n",
			"directive":         "%YAML 1.1\n---\n" + clean,
			"empty documents":   "---\n# Source: chart\n---\n" + clean + "---\n",
			"comments":          endedBy(" # naïve: {a, b}\n# - c\n"),
			"trailing spaces":   endedBy("  \n"),
			"trailing tabs":     endedBy("\t\n"),
			"blank lines":       endedBy("\n\n   \n"),
			"indented":          "    " + endedBy("\n    "),
			"upper case":        withChoicesIn(strings.ToUpper, clean),
			"lower case":        withChoicesIn(strings.ToLower, clean),
			"aliases":           withAliases(clean),
			"all quoted": rewritten(clean, func(node *yaml.Node) {
				if node.Kind == yaml.ScalarNode {
					node.Tag, node.Style = "!!str", yaml.DoubleQuotedStyle
				}
			}),
			"no quotes":      strings.ReplaceAll(clean, `"`, ""),
			"JSON":           string(must(json.Marshal(want))),
			"JSON with tabs": tabbed,
			"JSON from PHP":  strings.ReplaceAll(tabbed, "/", `\/`),
			"JSON from PowerShell": inUTF16(unicode.LittleEndian,
				strings.NewReplacer("\n", "\r\n", "\t", "    ", `": `, `":  `).Replace(tabbed)),
		} {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				if got := load(t, text); !reflect.DeepEqual(got, want) {
					t.Errorf("got  %+v\nwant %+v", got, want)
				}
			})
		}
	}
}

func TestTextThatLooksLikeANumberIsUnchanged(t *testing.T) {
	for _, text := range []string{"4.20", "012345678901", "000000000017", "1e3", "0x1F", "1_000", "+1", "12:30",
		"2024-01-02", "no", "True", ".inf", "99999999999999999999"} {
		if s := load(t, head+"tags:\n  "+text+": "+text); !reflect.DeepEqual(s.Tags, map[string]string{text: text}) {
			t.Errorf("%s: got %q", text, s.Tags)
		}
	}
	s := load(t, head+"aws: {accountID: 012345670123}\npools: [{name: a, replicas: 010}]")
	if s.AWS.AccountID != "012345670123" || *s.Pools[0].Replicas != 10 {
		t.Errorf("octal digits give the account %s and %d replicas", s.AWS.AccountID, *s.Pools[0].Replicas)
	}
}
