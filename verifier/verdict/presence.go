package verdict

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
)

// Settled is the verdict on a doubtful write that a person has counted as done. Nothing proved it.
const Settled Verdict = "SETTLED"

// RemovedLater refutes a confirmed write whose record has since gone.
const RemovedLater Cause = "removed_later"

// Presence is what a check found of a write's own records. It says what a person should do with a held write.
type Presence int

// What may be found.
const (
	Unknown Presence = iota // the database was not read
	Absent                  // nothing of the write is there
	There                   // it is there as asked, and something else stands against it
	Doubled                 // it is there more than once
	Flawed                  // it is there in part, or wrongly
)

// Written reports whether entering the write again would add to something that is there.
func (p Presence) Written() bool { return p != Unknown && p != Absent }

// PresenceIn says what a result, which may be nil, found.
func PresenceIn(r *Result) Presence {
	if r == nil {
		return Unknown
	}
	has := func(causes ...Cause) bool {
		return slices.ContainsFunc(r.Reasons, func(reason Reason) bool { return slices.Contains(causes, reason.Cause) })
	}
	effects := r.Receipt.Evidence.Effects
	found := slices.ContainsFunc(effects, func(e EffectEvidence) bool { return e.Found > 0 })
	// A record whose fields are set is found whether or not they were.
	moved := slices.ContainsFunc(effects, func(e EffectEvidence) bool {
		return e.Found > 0 && e.Kind != contract.FieldEquals
	})
	inOwnTable := slices.ContainsFunc(r.Reasons, func(reason Reason) bool {
		return slices.ContainsFunc(effects, func(e EffectEvidence) bool { return e.Table == reason.Table })
	})
	switch {
	case has(NotWritten, RemovedLater):
		return Absent
	case has(Duplicate):
		return Doubled
	case len(effects) == 0:
		return Unknown
	case has(WrongValue, WrongRecord, Ambiguous):
		return Flawed
	case has(Missing, NotRemoved) && moved:
		return Flawed
	case has(Missing, NotRemoved):
		return Absent
	case found:
		return There
	case inOwnTable: // No save was sent, and that row may or may not be the write's.
		return Unknown
	}
	return Absent
}
