package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shiftwiz/shiftwiz/flows/spec"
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
	for _, c := range commandsUnder(newRootCommand(newApp())) {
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

// valueOf says what a key's value may be.
func valueOf(f *spec.Field) string {
	if choices := f.Choices(); choices != nil {
		return "`" + strings.Join(choices, "`, `") + "`"
	}
	t := f.Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[spec.Secret]():
		return "[secret](spec.md#secrets)"
	case len(f.Children()) > 0 && !f.IsList():
		return ""
	case t.Kind() == reflect.Int:
		return schema.PerProduct(f, func(p spec.Product) string { return fmt.Sprintf("%d to %d", f.RuleOn(p).Min, f.RuleOn(p).Max) })
	}
	return cmp.Or(map[reflect.Kind]string{reflect.Slice: "list", reflect.Map: "map", reflect.Bool: "true or false"}[t.Kind()], "text")
}

func specReference() string {
	var page strings.Builder
	page.WriteString(generated + "# Spec reference\n\n[The spec](spec.md) describes the file. " +
		"A product refuses a key that it does not take. " +
		"A RoleConfig takes only the keys marked ¹. An OSD cluster takes the keys marked ² only with `aws.ccs: true`.\n\n" +
		"| Key | Value | Meaning | Changes in place |\n|---|---|---|---|\n")
	for _, f := range spec.Fields() {
		marks, mutable := "", ""
		if f.RoleConfig {
			marks += "¹"
		}
		if f.OwnAccount {
			marks += "²"
		}
		if mutable = f.Mutable.String(); len(f.Mutable) == len(f.On) {
			mutable = "Yes"
		}
		if f.FixedIf != nil {
			mutable += ", with [limits](changes.md)"
		}
		fmt.Fprintf(&page, "| `%s`%s | %s | %s | %s |\n", f.Path, marks, valueOf(f), cell(schema.Describe(f)), mutable)
	}
	return page.String()
}

func TestTheReferencesAreCurrent(t *testing.T) {
	for path, want := range map[string]string{"docs/command-reference.md": commandReference(t), "docs/spec-reference.md": specReference()} {
		if *rewriteDocs {
			if err := os.WriteFile(inRepo(path), []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(inRepo(path)); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is out of date (%v); run: make docs", path, err)
		}
	}
}

// In an example, a command ends at a remark or at the shell's own syntax.
var exampleCommand = regexp.MustCompile(`(?m)(?:^  |&& |\()shiftwiz((?: [^\s#|<>)&]+)*)`)

func TestEveryHelpHasExamplesThatParse(t *testing.T) {
	for _, c := range commandsUnder(newRootCommand(newApp())) {
		examples := exampleCommand.FindAllStringSubmatch(c.Example, -1)
		if !strings.Contains(c.Example, c.CommandPath()) || len(examples) == 0 {
			t.Errorf("%s has no example", c.CommandPath())
		}
		for _, example := range examples {
			found, args, err := newRootCommand(newApp()).Find(strings.Fields(example[1]))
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
