// Package retention says how long anything in the state folder is kept, and removes the files that have expired.
//
// What holds a record's data goes after 30 days: reports, a run's values and a decided proposal's screens. What a
// person may still need goes after a year: recordings, and the screens of a proposal that waits. The ledger is
// never pruned, since forgetting a write would let it be made twice.
package retention
