// Package conformance tests shiftwiz against third-party programs and data: moto, a Kubernetes API server, OpenTofu, the
// resources that the rosa CLI creates, recorded Azure replies, the OpenAPI files of OCM and ARO, and the schema of the rhcs
// provider. The tests have the build tag "conformance", because they need more than Go. Run them with `make conformance`. A test
// fails, and never skips, if a program or file is missing. Nothing imports this package.
package conformance
