// Package assets holds the files that are built into the binary. It imports nothing of the project.
package assets

import _ "embed"

// DemoSpec is the example that `demo` applies when there is no terminal.
//
//go:embed examples/rosa-hcp.yaml
var DemoSpec string
