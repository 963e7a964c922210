// Package learn derives contracts from a demonstration.
//
// A [Tracker] watches a database between a person's actions and gives a [Capture], which can be stored. It ends with
// a bounded sample of the rows that were there before. [Learn] needs only that and the demonstration's values, and
// works in this order:
//
//  1. A linker finds the foreign keys that the database does not declare.
//  2. A sifter leaves out what colleagues wrote meanwhile, and notes the application's habits.
//  3. A saveFinder picks the actions that save. All that one changed, but for those habits, is an effect.
//  4. A grouper sorts those rows into records, with one record for all the rows of a list's items.
//  5. A placer gives each parameter its cell, and a picker says how each old row is found again.
//  6. Proposers offer explanations of every other cell. An explainer tries each on the sample, in the same
//     [contract.Scene] that the judge uses, and takes the best. What the sample leaves open becomes a question.
//  7. An effectBuilder states the records as effects, and a frameBuilder allows the habits.
package learn
