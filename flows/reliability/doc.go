// Package reliability contains only tests. They kill runs of every product, inject faults into the services, and check that
// nothing is duplicated, left behind or wrongly deleted. They use a simulated clock, so the engine runs with its real timing. By
// default the longest tests run a sample, and -full runs all their cases. See docs/contributing.md.
package reliability
