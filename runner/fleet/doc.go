// Package fleet runs a list's items on many desktops, from one queue in PostgreSQL.
//
// [Queue.Add] shares a bundle and makes a River job of each item. A [Worker] runs the jobs on one desktop.
// River hands each job to one worker, counts its tries, retries or snoozes it, and clears it away. It is
// reached through its Go API alone. The table items keeps what River has no place for: an item's values, its
// outcome, the held write that it waits on, and when it ran, which tells whose writes overlap.
//
// Three things are this package's own, because open-source River does not do them.
//
// Telling a dead worker from a slow one. River has no heartbeat. Its rescuer goes by a job's age alone, runs
// every 30 seconds and only on the leader, while a run may rightly wait for days on a fix. Jobs therefore have
// no timeout, which keeps the rescuer off them. Each River client is named after the lock by which the ledger
// already knows that a process lives, and a job whose client has lost that lock is cancelled and replaced.
// River's rescuer then finalizes the cancelled job.
//
// Shutting out a worker that wakes. River accepts a result for a running job from any client that once had
// it, so a frozen worker could end its successor's try. An item that is taken over gets a new job for that
// reason, and a token that the two share says which job may change the item.
//
// Order within a record. River has no order by key. A job that comes up before its item's turn ends at once,
// and the item gets another when the one in its way ends. Snoozing would instead have every worker poll all
// the items behind a held write for as long as it is held.
//
// None of this is what prevents a second write. The ledger does that, as for any run.
package fleet
