// Package wording puts results and errors into the words that users of the reprise command read.
//
// The libraries return data and typed errors, and name no verb or flag. Whatever shows or stores a message
// for a person gets it here: the command line, the review screens, the MCP server, a run's record and its report.
package wording
