// Package reliability holds only tests: those that kill runs of every product, and make their
// services fail. They run on a simulated clock, so the engine keeps the waits that it has in life.
// docs/reliability.md has their counts.
package reliability
