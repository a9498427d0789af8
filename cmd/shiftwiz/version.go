package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// The linker sets these in builds where Go's own version stamp is turned off or less accurate.
var version, commit string

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and the commit",
		Example: "  shiftwiz version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			info, _ := debug.ReadBuildInfo()
			build := builtFrom(cmp.Or(info, &debug.BuildInfo{}))
			if a.json() {
				return printJSON(build)
			}
			fmt.Println("shiftwiz", build.Version, build.Go, "commit", build.Commit)
			return nil
		},
	}
}

type build struct {
	Commit  string `json:"commit"`
	Go      string `json:"go"`
	Version string `json:"version"`
}

func builtFrom(info *debug.BuildInfo) build {
	const unknown = "(unknown)"
	stamped := map[string]string{}
	for _, setting := range info.Settings {
		stamped[setting.Key] = setting.Value
	}
	if stamped["vcs.modified"] == "true" {
		stamped["vcs.revision"] += "-dirty"
	}
	return build{cmp.Or(commit, stamped["vcs.revision"], unknown), runtime.Version(), cmp.Or(version, info.Main.Version, unknown)}
}
