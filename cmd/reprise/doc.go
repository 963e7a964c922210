// Command reprise records a desktop task once, replays it with new data, and proves each save in the
// application's own database.
package main
