// Package learn derives contracts from a demonstration.
//
// A [Tracker] watches a database between a person's actions and gives [Evidence], which can be stored.
// [Learn] needs only that and the demonstration's values: it says which actions were saves, where each
// value went, and what is the application's bookkeeping.
package learn
