// Package sqlitebrowser runs DB Browser for SQLite, a Qt application, for tests.
package sqlitebrowser
