// Package command checks the write that another program makes, as `reprise verify` does.
//
// [Command.Learn] runs the program once and learns a contract from what it wrote. [Command.Verify] runs it within an
// attempt: the ledger may forbid it, it is recorded as sent before it starts, and the database gives the verdict.
package command
