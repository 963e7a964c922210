// Package agents holds the end-to-end tests of teaching and of the MCP server, which the TypeScript SDK's client drives.
package agents
