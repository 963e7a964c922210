// Package table reads CSV, TSV, XLSX, JSON and JSON Lines files as people save them, and gives their
// rows as text. It finds the header by the columns that the caller wants, and guesses nothing else.
package table
