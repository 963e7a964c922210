// Package wire speaks the X protocol where xgb cannot: it encodes the requests that xgb has no code for,
// and reads a request with many replies, and events longer than 32 bytes.
package wire
