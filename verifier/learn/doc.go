// Package learn derives contracts from a demonstration.
//
// A [Tracker] watches a database between a person's actions and gives a [Capture], which can be stored.
// [Learn] needs only that and the demonstration's values. It works in this order:
//
//  1. A sifter leaves out what colleagues wrote meanwhile.
//  2. A study of each action picks the changes that are its purpose. An action with any is a save.
//  3. An effectBuilder turns those changes into effects, asking a tracer where each value went.
//  4. A frameBuilder explains all else that changed as bookkeeping.
package learn
