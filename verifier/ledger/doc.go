// Package ledger records every attempt to write, so that none is made twice.
//
// An [Entry] is one attempt. Attempts at the same write share a key, and each moves through the states:
//
//	Open ──▶ Sending ──▶ Done
//	  │         ├──────▶ Unwritten
//	  │         └──────▶ Held ──▶ Done or Released, as a person decides
//	  └──▶ Unwritten, or Held if something changed all the same
//
// [HeldWrites] lists the attempts that wait for a person, who decides with [Release], [Settle] or [Accept].
package ledger
