package script

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/shell"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// writer has the commands of one kind. A step is nil if a script has nothing to do for it.
type writer struct {
	kind          string
	apply, remove step
}

type step func(*script, state.Node) error

// resource is a node with its inputs decoded. Out is zero until shiftwiz has seen the resource.
type resource[In, Out any] struct {
	state.Node
	In  In
	Out Out
}

// writerOf builds a kind's writer. apply must create the resource or correct it, and remove must accept that it is gone.
// If other inputs have a placeholder for a key of the output, the function that apply calls must set the variable out_KEY.
func writerOf[In, Out any](kind provision.Kind[In, Out], apply, remove func(*script, resource[In, Out])) writer {
	typed := func(write func(*script, resource[In, Out])) step {
		if write == nil {
			return nil
		}
		return func(s *script, n state.Node) error {
			r := resource[In, Out]{Node: n}
			if err := json.Unmarshal(n.Inputs, &r.In); err != nil {
				return err
			}
			if n.Handle != nil {
				if err := json.Unmarshal(n.Handle, &r.Out); err != nil {
					return err
				}
			}
			write(s, r)
			return nil
		}
	}
	return writer{kind.Name(), typed(apply), typed(remove)}
}

// script is one of the two scripts, while it is being written.
type script struct {
	subject export.Subject
	cloud   cloud
	name    string

	heading string
	// refusal comes first, then the checks of the target, then checks, and then the body.
	refusal, checks, body []string
	called                []string
	files                 []export.File
	variables             map[provision.Placeholder]string
	problems              spec.Problems
	// group and owner are those of the last resource in the body.
	group, owner string
	// resumeFlags are what the run's owner must add to the next command.
	resumeFlags string
}

func newScript(subject export.Subject, name string) *script {
	return &script{subject: subject, cloud: clouds[subject.Spec.Offering().Cloud], name: name, owner: subject.Run.RunID,
		variables: map[provision.Placeholder]string{}}
}

// call adds a call of a function from the .sh files. Each argument stays text, except that a placeholder becomes a variable.
func (s *script) call(function string, arguments ...string) {
	s.body = append(s.body, s.line(function, arguments))
}

// callFor is call for the function that creates a node's resource. It sets $shared if another run may have created that.
func (s *script) callFor(n state.Node, function string, arguments ...string) {
	prefix := ""
	if n.Manual.Shared {
		prefix = "shared=yes "
	}
	s.body = append(s.body, prefix+s.line(function, arguments))
}

// check adds a call that runs before anything is changed.
func (s *script) check(function string, arguments ...string) {
	s.checks = append(s.checks, s.line(function, arguments))
}

// refuse makes the script stop at once. The condition keeps shellcheck from reporting the rest as unreachable.
func (s *script) refuse(why string) {
	s.refusal = []string{"may_run=no", `[ "$may_run" = yes ] || ` + s.line("fail", []string{why})}
}

func (s *script) line(function string, arguments []string) string {
	s.called = append(s.called, function)
	words := []string{function}
	for _, argument := range arguments {
		words = append(words, s.word(argument))
	}
	return strings.Join(words, " ")
}

func (s *script) word(text string) string {
	var word string
	for _, p := range provision.Placeholders(text) {
		if s.variables[p] == "" {
			// No earlier resource has this output, so the text only looks like a placeholder.
			continue
		}
		before, after, _ := strings.Cut(text, p.String())
		if before != "" {
			word += shell.Quote(before)
		}
		word, text = word+`"${`+s.variables[p]+`}"`, after
	}
	if word != "" && text == "" {
		return word
	}
	return word + shell.Quote(text)
}

var notInVariable = regexp.MustCompile(`[^A-Za-z0-9]+`)

// variable chooses the name of the variable that has a placeholder's value.
func (s *script) variable(p provision.Placeholder) string {
	base := notInVariable.ReplaceAllString(p.Node+"_"+p.Key, "_")
	name := base
	for i := 2; slices.Contains(slices.Collect(maps.Values(s.variables)), name); i++ {
		name = fmt.Sprint(base, i)
	}
	s.variables[p] = name
	return name
}

// jsonFile adds a file with a JSON document, indented for review, and returns its name.
func (s *script) jsonFile(name, document string) string {
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(document), "", "  "); err != nil {
		s.problems.Add("", "the journal's document for "+name+" is not JSON: "+err.Error(), "")
	}
	s.files = append(s.files, export.File{Name: name, Content: strings.TrimSpace(indented.String()) + "\n"})
	return name
}

// withOwner adds the tags that prove that the node's resource is the run's.
func (s *script) withOwner(n state.Node, tags map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, tags)
	maps.Copy(all, provision.OwnerTags(cmp.Or(n.Owner, s.subject.Run.RunID), s.subject.Run.Name))
	return all
}

// jsonOf encodes plain data for an argument.
func jsonOf[T any](value T) string {
	text, _ := json.Marshal(value) // Texts, and lists and structs of them, always encode.
	return string(text)
}

func (s *script) file() export.File {
	run, body := s.subject.Run, s.body
	if s.body = nil; len(body) > 0 {
		s.cloud.begin(s, run.Target)
		resume := "shiftwiz resume " + shell.Quote(run.Name) + s.resumeFlags
		body = append(body, "", s.line("say", []string{"Done. The owner of " + run.Name + " can now run: " + resume}))
	}
	var text strings.Builder
	text.WriteString("#!/usr/bin/env bash\n" + marker(run) + s.heading +
		"\n# Arguments in single quotes are text, and are never expanded.\n" +
		"# shellcheck disable=SC1003,SC1112,SC2016\nset -euf -o pipefail\n")
	if len(body) > 0 {
		text.WriteString("CDPATH='' cd -- \"$(dirname -- \"${BASH_SOURCE[0]}\")\"\nerrors=$(mktemp)\ntrap 'rm -f \"$errors\"' EXIT\n")
	}
	functions := functionsFor(s.called)
	if strings.Contains(functions, "$run") {
		text.WriteString("run=" + shell.Quote(run.RunID) + "\n")
	}
	if strings.Contains(functions, "$shared") {
		text.WriteString("shared=no\n")
	}
	text.WriteString("\n" + functions + "\n" + strings.Join(slices.Concat(s.refusal, s.body, s.checks, body), "\n") + "\n")
	return export.File{Name: s.name, Content: text.String(), Executable: true}
}
