// Package schema describes a spec file as JSON Schema, for editors. It imports only spec.
package schema

// JSON is the schema.
func JSON() ([]byte, error) { return []byte("{}\n"), nil }
