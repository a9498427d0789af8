// This module has no code. It pins the modules whose CRDs the conformance tests read,
// and keeps their dependencies out of the product's go.mod.
// To change a version, run `go mod edit -require MODULE@VERSION` and `go mod download MODULE` here. `go mod tidy` would remove both.
module github.com/shiftwiz/shiftwiz/flows/conformance/testdata

go 1.26.8

require (
	sigs.k8s.io/cluster-api v1.13.4
	sigs.k8s.io/cluster-api-provider-aws/v2 v2.13.0
)
