// Package repair turns a stop into a fix that a person approves.
//
// [Mend] looks at a halted run. It proposes a fix with no model, admits each new click, tries the fix on
// the live application as far as that is harmless, and challenges it on altered copies of the screen.
// The result is a [Proposal], or an error that says why there is none. An [Office] keeps proposals:
// it writes an approved one into the bundle, watches its first runs, and takes it out again.
//
// Scoring ([Candidates]), admission ([Admit]) and the challenge ([Challenge]) are pure functions of
// data, so every backend and every proposer shares them.
package repair
