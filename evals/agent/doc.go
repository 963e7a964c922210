// Package agent is all that a computer-use agent must know to be evaluated: an [Observation] comes in,
// and an [Action] goes out. It imports nothing of Reprise's.
package agent
