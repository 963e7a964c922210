// Package spending keeps an agent's calls to a model within limits.
//
// The worst that a call can cost is on disk before the call is made, and is lowered only by a reply
// that says what was used. A crash therefore overcounts and never undercounts. Runs that share the
// ledger's file share its total.
package spending
