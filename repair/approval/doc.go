// Package approval is the life of a proposal, from the stop that made it to the bundle that takes it in.
//
//	needs_band ──band taught──▶ pending ──approved──▶ canary ──five good runs──▶ adopted
//
// An open proposal can be rejected, and a rejected one approved after all. One whose bundle was edited meanwhile
// becomes stale instead of a canary. A canary is reverted by a run that tells against it, and a person can revert a
// canary or an adopted proposal at any time.
//
// [Proposals] makes each of these moves. This is the only code that writes a fix into a bundle.
package approval
