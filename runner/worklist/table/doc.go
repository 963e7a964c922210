// Package table reads CSV, TSV, XLSX, ODS, JSON and JSON Lines files as people save them, and gives their
// rows as text. It finds the header by the columns that the caller wants, and guesses nothing else.
//
// A file is read as a stream and its rows are kept packed, so a table takes about as much memory as its text.
package table
