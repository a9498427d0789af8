package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/ui/markdown"
)

const (
	markdownOutput = "markdown"
	// hasMarkdown is the annotation of a command that accepts -o markdown.
	hasMarkdown = "has-markdown"
)

// outputFormats lists the values of -o that a command accepts.
func outputFormats(c *cobra.Command) []string {
	if c.Annotations[hasMarkdown] != "" {
		return []string{"text", "json", markdownOutput}
	}
	return []string{"text", "json"}
}

func checkOutputFormat(c *cobra.Command, format string) error {
	switch formats := outputFormats(c); {
	case slices.Contains(formats, format):
		return nil
	case format == markdownOutput:
		return errors.New("only plan has -o markdown; here, -o must be text or json")
	default:
		return fmt.Errorf("-o must be %s or %s, not %q", strings.Join(formats[:len(formats)-1], ", "), formats[len(formats)-1], format)
	}
}

func (a *app) markdown() bool { return a.output == markdownOutput }

// addToComment adds a run's plan, or why it has none, to what -o markdown prints.
func (a *app) addToComment(name string, p *flows.Preview, err error) {
	a.comment.Runs = append(a.comment.Runs, markdown.Run{Name: name, Preview: p, Err: err})
}

// acceptMarkdown makes the plan command print one comment at its end. The comment also has any error that stopped the command,
// because the readers of a pull request do not see standard error.
func (a *app) acceptMarkdown(c *cobra.Command, specs specFlags) {
	plan := c.RunE
	c.Annotations = map[string]string{hasMarkdown: "true"}
	c.RunE = func(c *cobra.Command, names []string) error {
		err := plan(c, names)
		if !a.markdown() {
			return err
		}
		if err != nil && !is[exitCode](err) {
			subject := strings.Join(slices.Concat(names, *specs.paths), ", ")
			a.addToComment(cmp.Or(subject, c.CommandPath()), nil, err)
		}
		_, unwritten := fmt.Fprint(os.Stdout, markdown.Plan(a.comment, a.full))
		return cmp.Or(unwritten, err)
	}
}
