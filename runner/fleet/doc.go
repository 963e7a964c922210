// Package fleet runs a list's items on many desktops, from one queue in PostgreSQL.
//
// A [Queue] keeps each item's state in a table of its own, and River hands the items out. A job only
// invites a [Worker] to claim an item, so one that is repeated or late does nothing. The claim keeps two
// workers off one record; the ledger, as for any run, keeps a write from being made twice.
package fleet
