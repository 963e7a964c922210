// Package tui is the inbox in which a person decides: proposals to approve, writes to reconcile, and
// bookkeeping to accept.
//
// [Review] runs it on a terminal. [Load] and [Describe] give the same content as plain text, and
// [Confirm] asks one question on a terminal.
//
// All text from an application or a database passes through one function, clean, before it is styled.
package tui
