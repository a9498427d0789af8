package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shiftwiz/shiftwiz/flows/spec/schema"
)

var rewriteDocs = flag.Bool("docs", false, "write the generated references and screenshots into docs")

const generated = "<!-- make docs writes this page. -->\n"

func inRepo(path string) string { return filepath.Join("..", "..", filepath.FromSlash(path)) }

func commandsUnder(c *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{c}
	for _, sub := range c.Commands() {
		all = append(all, commandsUnder(sub)...)
	}
	return all
}

var cell = strings.NewReplacer("|", `\|`, "*", `\*`).Replace

func commandReference(t *testing.T) string {
	t.Setenv("SHIFTWIZ_ACCESSIBLE", "")
	var page strings.Builder
	page.WriteString(generated + "# Command reference\n\n[Commands](commands.md) has the exit codes, credentials and JSON.\n")
	for _, c := range commandsUnder((&app{}).rootCommand()) {
		if c.Name() == "help" || c.HasParent() && c.Parent().Name() == "completion" {
			continue
		}
		about, listed, _ := strings.Cut(c.Long, "\n\n")
		if about == "" {
			about = c.Short + "."
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", strings.TrimSuffix(c.UseLine(), " [flags]"), about)
		if listed != "" {
			fmt.Fprintf(&page, "\n```\n%s\n```\n", listed)
		}
		fmt.Fprintf(&page, "\n```sh\n%s\n```\n", strings.ReplaceAll("\n"+c.Example, "\n  ", "\n")[1:])
		head := "\n| Flag | Meaning |\n|---|---|\n"
		c.LocalFlags().VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			name := strings.TrimSpace(strings.TrimPrefix("-"+f.Shorthand+", ", "-, ") + "--" + f.Name + " " + value)
			if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
				usage += " (default " + f.DefValue + ")"
			}
			if c.PersistentFlags().Lookup(f.Name) != nil {
				usage += "; for every command"
			}
			fmt.Fprintf(&page, "%s| `%s` | %s |\n", head, name, cell(usage))
			head = ""
		})
	}
	return page.String()
}

// shape says what a value may be.
func shape(s *jsonschema.Schema) string {
	for _, alternative := range append([]*jsonschema.Schema{s}, s.AnyOf...) {
		var choices []string
		for _, choice := range alternative.Enum {
			if text, ok := choice.(string); ok && text != "" {
				choices = append(choices, "`"+text+"`")
			}
		}
		if choices != nil {
			return strings.Join(choices, ", ")
		}
	}
	switch {
	case s.Items != nil:
		return "list"
	case s.Properties != nil && s.Properties.Value("env") != nil:
		return "[secret](spec.md#secrets)"
	case s.Properties != nil:
		return ""
	case s.Maximum != "":
		return fmt.Sprintf("%s to %s", s.Minimum, s.Maximum)
	}
	return map[string]string{"object": "map", "boolean": "true or false", "integer": "number", "string": "text"}[s.Type]
}

func keyRows(page *strings.Builder, parent string, s *jsonschema.Schema) {
	for key, field := range s.Properties.FromOldest() {
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", parent+key, shape(field), cell(field.Description))
		if field.Items != nil && field.Items.Properties != nil {
			keyRows(page, parent+key+"[].", field.Items)
		} else if shape(field) == "" {
			keyRows(page, parent+key+".", field)
		}
	}
}

func specReference(t *testing.T) string {
	text, err := schema.JSON()
	// The library reads one type to a value, and the first is the usual one.
	text = regexp.MustCompile(`"type": \[\s*("\w+")[^\]]*\]`).ReplaceAll(text, []byte(`"type": $1`))
	var root jsonschema.Schema
	if err == nil {
		err = json.Unmarshal(text, &root)
	}
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	page.WriteString(generated + "# Spec reference\n\n[The spec](spec.md) has the file's form. Defaults and rules are on the pages of [ROSA](rosa.md), [OSD](osd.md) and [ARO](aro.md).\n\n" +
		"| Key | Value | Meaning |\n|---|---|---|\n")
	keyRows(&page, "", &root)
	return page.String()
}

func TestTheReferencesAreCurrent(t *testing.T) {
	for path, want := range map[string]string{"docs/command-reference.md": commandReference(t), "docs/spec-reference.md": specReference(t)} {
		if *rewriteDocs {
			if err := os.WriteFile(inRepo(path), []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(inRepo(path)); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is behind (%v); run: make docs", path, err)
		}
	}
}

// In an example, a command ends at a remark or at the shell's own syntax.
var exampleCommand = regexp.MustCompile(`(?m)(?:^  |&& |\()shiftwiz((?: [^\s#|>)&]+)*)`)

func TestEveryHelpHasExamplesThatParse(t *testing.T) {
	for _, c := range commandsUnder((&app{}).rootCommand()) {
		examples := exampleCommand.FindAllStringSubmatch(c.Example, -1)
		if !strings.Contains(c.Example, c.CommandPath()) || len(examples) == 0 {
			t.Errorf("%s has no example", c.CommandPath())
		}
		for _, example := range examples {
			found, args, err := (&app{}).rootCommand().Find(strings.Fields(example[1]))
			if err == nil {
				err = found.ParseFlags(args)
			}
			if err == nil {
				err = errors.Join(found.ValidateArgs(found.Flags().Args()), found.ValidateRequiredFlags())
			}
			if err != nil {
				t.Errorf("shiftwiz%s: %v", example[1], err)
			}
		}
	}
}

func TestTheVersionNamesTheCommit(t *testing.T) {
	stamped := &debug.BuildInfo{Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}, {Key: "vcs.modified", Value: "true"}}}
	if got := builtFrom(stamped).Commit + builtFrom(&debug.BuildInfo{}).Commit; got != "abc-dirty(unknown)" {
		t.Error(got)
	}
}
