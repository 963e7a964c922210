package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// habits is what an application was seen to write for its own sake. A change beside a save is part of that
// save, unless there is evidence here that it is not.
type habits struct {
	conduct
	authors *authorship
	// logs are the tables that behave as logs. Those that map to true get any number of entries.
	logs map[string]bool
	// transient has an entry for each kind of row that comes and goes.
	transient []contract.Allowance
	// routine are the updates that the application also makes while nothing is saved, or beside a save to rows
	// that have no tie to it and that only a program reads.
	routine []source.Change
	// strays are the changes of strangers, and renumbered the tables whose rows only got other keys.
	strays     []*sighting
	renumbered []string
	// marked are the actions that are saves whatever they hold, by a person's word or by what they did.
	marked []int
}

func newHabits(k conduct, s *sifter, kept []*sighting) *habits {
	h := &habits{conduct: k, authors: s.authors, logs: map[string]bool{}}
	for _, c := range kept {
		others := filter(kept, func(o *sighting) bool { return o != c && o.Table == c.Table })
		switch {
		case c.Updated():
			h.noteUpdate(c, s.saves(c.action))
		case s.holdsRecords(c.Table) && (c.ours || s.saves(c.action) || !h.rowsLike(c.Change).NamesRows()):
		case h.comesAndGoes(c, others, s.saves(c.action)):
			h.transient = append(h.transient, h.rowsLike(c.Change))
		case h.mayBeLog(c.Table) && !s.holdsRecords(c.Table):
			h.noteEntry(c, others, s)
		}
	}
	for _, r := range rewritesAmong(k.schema, kept) {
		untied := !kept[r.Came].ours && !kept[r.Gone].ours
		if untied && h.changesOnly(r.Change, movedStamp, setStamp, countedCell, packedCell) {
			h.routine = append(h.routine, kept[r.Gone].Change, kept[r.Came].Change)
		}
	}
	return h
}

func (h *habits) noteUpdate(c *sighting, saves bool) {
	packed := h.changesOnly(c.Change, movedStamp, packedCell) && !h.isReferredTo(c.Table) && len(c.params) == 0
	if !c.ours && (!saves || packed) {
		h.routine = append(h.routine, c.Change)
	}
}

// comesAndGoes reports whether a row that was added or removed is a passing one, as a session or a job is.
func (h *habits) comesAndGoes(c *sighting, others []*sighting, saves bool) bool {
	if h.isReferredTo(c.Table) {
		return false
	}
	goesAgain := func(o *sighting) bool { return c.Inserted() && o.Deleted() && h.sameRow(o.Change, c.Change) }
	isWorkedOn := func(o *sighting) bool { return o.Updated() && h.sameRow(o.Change, c.Change) }
	if len(h.schema.table(c.Table).Key) > 0 && slices.ContainsFunc(others, goesAgain) || h.isQueued(c.Change) {
		return true
	}
	return h.isMachinery(c.Table, c.Row()) &&
		(!saves && !c.ours || h.losesRows(c.Change) || !c.ours && slices.ContainsFunc(others, isWorkedOn))
}

// noteEntry looks for evidence that a table is a log. Its entries are counted, as any other rows of a save
// are, unless it also notes what saves nothing, or has one for each field or row that a save changes.
func (h *habits) noteEntry(c *sighting, others []*sighting, s *sifter) {
	audited := slices.ContainsFunc(h.authors.logs, func(log contract.Audit) bool { return log.Table == c.Table })
	speaksOfData := h.namesTable(c.Change) || h.namesColumn(c.Change)
	notesEachRow := speaksOfData && len(others) > 0 && !h.holdsQuantity(c.Change, s.demo.entered())
	dated := h.isDated(c.After)
	switch {
	case !s.saves(c.action) && (dated || audited || len(others) > 0 || h.keepsDiary(c.Change)):
		h.logs[c.Table] = true
	case dated && h.namesColumn(c.Change), h.notesEdit(c.Change), notesEachRow && (dated || audited):
		h.logs[c.Table] = true
	case audited || speaksOfData && dated || h.keepsDiary(c.Change):
		if !h.isLog(c.Table) {
			h.logs[c.Table] = false
		}
	}
}

// transientEntry gives the entry for a row that comes and goes.
func (h *habits) transientEntry(c source.Change) (contract.Allowance, bool) {
	i := slices.IndexFunc(h.transient, func(a contract.Allowance) bool { return a.Table == c.Table && a.Picks(c, nil) })
	if i < 0 {
		return contract.Allowance{}, false
	}
	return h.transient[i], true
}

func (h *habits) isRoutine(c source.Change) bool {
	return slices.ContainsFunc(h.routine, func(known source.Change) bool {
		foreign := func(column string) bool { return !slices.Contains(known.Columns(), column) }
		return h.sameRow(known, c) && known.Updated() == c.Updated() && !slices.ContainsFunc(c.Columns(), foreign)
	})
}

// isBookkeeping reports whether a change beside a save is the application's own affair, and no effect.
func (h *habits) isBookkeeping(c source.Change) bool {
	_, transient := h.transientEntry(c)
	return transient || h.logs[c.Table] || h.onlyTouches(c) || h.isRoutine(c)
}

// isLog reports whether a table behaves as a log. It copies what was entered, and is not where it is saved.
func (h *habits) isLog(table string) bool {
	_, isLog := h.logs[table]
	return isLog
}
