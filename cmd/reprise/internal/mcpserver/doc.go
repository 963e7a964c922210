// Package mcpserver lets an AI agent use Reprise over the Model Context Protocol: to run flows, to
// teach a fix at a stop, and to have its own writes checked.
//
// No tool approves a fix, releases a held write or accepts bookkeeping. Nothing from a screen reaches
// the agent until a person has given [Consent].
package mcpserver
