// Package evals measures replay, a hybrid of replay and agent, and a plain agent on the same tasks.
//
// A [Plan] estimates an evaluation and touches nothing. [Evaluation.Run] makes one [Attempt] for each
// task and [Mode]: a [Machine] provides the guest, a [Judge] sets the task up, the replay or the agent
// works, and the judge alone says whether that succeeded.
//
// Package agent is what an agent implements, claude is one, spending limits it, and parallels is a Machine.
package evals
