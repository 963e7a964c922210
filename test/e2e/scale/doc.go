// Package scale holds the benchmarks that time every verb, MCP tool and library entry point twice in
// one run: on a small input, and on one of at least ten times the usual size.
package scale
