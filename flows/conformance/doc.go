// Package conformance holds the tests in which others' work judges ours: moto, a Kubernetes
// API server, OpenTofu, what the rosa CLI leaves in an account, recorded replies of Azure,
// the OpenAPI documents of OCM and ARO, and the schema of rhcs. They carry the build tag
// "conformance", because they need more than Go; `make conformance` runs them.
// Nothing imports this package.
package conformance
