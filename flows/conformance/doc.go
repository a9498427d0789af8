// Package conformance holds the tests in which others' work judges ours: moto, what the
// rosa CLI leaves in an account, and OCM's OpenAPI documents and trust templates. They
// carry the build tag "conformance", because they need more than Go; `make conformance`
// runs them. Nothing imports this package.
package conformance
