// Package repair turns a stop into a [Proposal]: a fix for the flow, with the evidence that a person needs
// to decide on it.
//
// There is one way to make a proposal. A [Request] says which step is concerned, a [Proposer] takes it, and
// a [Source] says where the fix comes from: the built-in [Search], an agent's [AgentClick] or [AgentTarget],
// or what a person has [Picked] or [Shown].
//
//	proposer := repair.NewProposer(repair.RequestAt(setting, result, why), backend)
//	proposal, err := proposer.Propose(ctx, repair.Search{})
//
// Whatever its source, a fix must weaken nothing ([Preserves]) and pass a challenge on altered copies of its
// screen. A new click that no person showed must be admitted as well, and is made on the live application only if it
// opens a tab, menu or section. Scoring, admitting and challenging are pure functions of data.
//
// Nothing here changes a bundle. Package approval does, once a person has approved a proposal or package policy
// has found a signed policy that allows it.
package repair
