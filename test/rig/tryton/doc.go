// Package tryton runs the Tryton ERP for tests: its server on PostgreSQL with the party module, and
// its GTK client on a private desktop.
//
// [NewServer] gives a server with a fresh database. [Server.Session] writes through its JSON-RPC API,
// and [Server.Open] gives a signed-in client.
package tryton
