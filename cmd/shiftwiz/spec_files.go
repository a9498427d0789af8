package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// specFlags are -f and --name, on a command that takes one spec or several.
type specFlags struct {
	app     *app
	command *cobra.Command
	paths   *[]string
	name    *string
}

func (a *app) addSpecFlags(c *cobra.Command) specFlags {
	paths := c.Flags().StringArrayP("file", "f", nil, "a spec's `FILE`, a directory of specs, or - for standard input (repeatable)")
	return specFlags{a, c, paths, nameFlag(c)}
}

// several is true for any directory, so that the form of the output does not depend on what the directory holds.
// The same goes for --skip-expired, which may leave no spec.
func (s specFlags) several() bool {
	return s.app.runner.SkipExpired || len(*s.paths) > 1 || slices.ContainsFunc(*s.paths, fleet.IsDirectory)
}

func (s specFlags) loadOne() (*spec.File, error) { return loadSpec(s.command, (*s.paths)[0], *s.name) }

// refuseSingleFlags fails if a command on several runs has a flag that describes one.
func refuseSingleFlags(c *cobra.Command) error {
	for _, flag := range []string{"name", "adopt", "kubeconfig", "reinstall", "client-secret-file"} {
		if c.Flags().Changed(flag) {
			return usagef("--%s is about one cluster, so it cannot be used with several, a directory or --skip-expired; "+
				"run the command for that cluster alone", flag)
		}
	}
	return nil
}

// loaded is one of several specs. Its file is nil if it could not be loaded.
type loaded struct {
	path string
	file *spec.File
	err  error
}

// loadEach loads the specs one at a time, because loading sets the process's memory limit.
func (s specFlags) loadEach() ([]loaded, error) {
	if err := refuseSingleFlags(s.command); err != nil {
		return nil, err
	}
	paths, others, err := fleet.Files(*s.paths)
	for _, other := range others {
		s.app.comment.Unread = append(s.app.comment.Unread, other.Path)
		tell("note: %s %s, so it is skipped", provision.Printable(other.Path), other.Why)
	}
	if err != nil {
		return nil, usageError(err.Error())
	}
	all, pathOf := make([]loaded, len(paths)), map[string]string{}
	for i, path := range paths {
		file, err := loadSpec(s.command, path, "")
		if err == nil {
			// The state directory ignores the case of a name.
			name := strings.ToLower(file.Spec.Name)
			if first, taken := pathOf[name]; taken {
				err = file.Locate(spec.Problems{{Path: "name", Message: file.Spec.Name + " is also the name in " + first,
					Fix: "give each spec its own name, and each file only once"}})
			} else {
				pathOf[name] = path
			}
		}
		all[i] = loaded{path, file, err}
	}
	return all, context.Cause(s.command.Context())
}

// loadAll fails unless every spec is valid. A file that does not load has no known name, so it could be a duplicate, or the
// RoleConfig that others must wait for.
func (s specFlags) loadAll() (files []*spec.File, err error) {
	all, err := s.loadEach()
	var errs []error
	for _, each := range all {
		files, errs = append(files, each.file), append(errs, each.err)
	}
	if invalid := errors.Join(errs...); err == nil && invalid != nil {
		err = errors.Join(invalid, usageError("Nothing was started, because every spec must be valid first."))
	}
	return files, err
}
