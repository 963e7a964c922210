// Package dbrig gives tests real databases on loopback.
//
// [Postgres], [MariaDB] and [MySQL] return a fresh database on a server that the whole
// test binary shares; [SQLite] returns a fresh file. A test that stops its
// server takes one of its own from [NewPostgres]. Servers end with the test
// process, however it ends, and their files go with them.
package dbrig
