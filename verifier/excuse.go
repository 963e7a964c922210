package verifier

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/words"
)

// Excuse is the least bookkeeping that would explain every finding of a check.
type Excuse struct {
	Allow []Allowance `json:"allow"`
	// Contract is the digest of the contract that it is for.
	Contract string `json:"contract"`
	// Written is set when the effects were all there, so that accepting it confirms the write.
	Written bool `json:"written"`
}

func (e *Excuse) String() string {
	var parts []string
	for _, a := range e.Allow {
		parts = append(parts, a.String())
	}
	return "allow " + words.List(parts)
}

// narrowestExcuse is nil when any finding is about an effect, a column that takes a parameter, a
// further row in an effect's table, or a removal.
func (j *judgement) narrowestExcuse(sent bool) *Excuse {
	excuse := &Excuse{Contract: j.contract.Digest(), Written: sent}
	for _, reason := range j.reasons {
		a, ok := j.allowanceFor(reason)
		if !ok {
			return nil
		}
		if !slices.ContainsFunc(excuse.Allow, func(o Allowance) bool { return o.String() == a.String() }) {
			excuse.Allow = append(excuse.Allow, a)
		}
	}
	return excuse
}

func (j *judgement) allowanceFor(reason Reason) (Allowance, bool) {
	if reason.Cause == SequenceMoved {
		return Allowance{Table: reason.Table, Mode: Counter}, true
	}
	i := slices.IndexFunc(j.diff.Changes, func(c Change) bool { return c.Table == reason.Table && j.rowName(c.Table, c.Row()) == reason.Row })
	if i < 0 || reason.Cause != OtherTable && reason.Cause != OtherRow && reason.Cause != TargetColumn {
		return Allowance{}, false
	}
	c := j.diff.Changes[i]
	for _, e := range j.contract.Effects {
		for _, m := range e.matches() {
			if e.Table == c.Table && (c.Inserted() || slices.ContainsFunc(reason.Columns, func(column string) bool { return len(m[column].params()) > 0 })) {
				return Allowance{}, false
			}
		}
	}
	if c.Inserted() {
		return Allowance{Table: c.Table, Mode: AppendOnly}, true
	}
	for _, a := range j.contract.Frame.attribution().Authors {
		if c.Deleted() && reason.Cause == OtherTable && j.isOurs(c.Before[a.CreatedBy]) {
			return Allowance{Table: c.Table, Mode: OwnRows, Owner: a.CreatedBy}, true
		}
	}
	ownValue := slices.ContainsFunc(reason.Columns, func(column string) bool {
		return c.After[column].Text != "" && slices.ContainsFunc(slices.Collect(maps.Values(j.params.Values)), func(p Value) bool { return p.Kind == Text && c.After[column] == p })
	})
	return Allowance{Table: c.Table, Mode: Columns, Columns: reason.Columns, AnyRow: !j.near(c)}, !c.Deleted() && !ownValue
}

// HeldWrites lists the writes that wait for a person, newest first.
func HeldWrites(ctx context.Context, ledger Ledger) ([]*Entry, error) {
	sending, err := ledger.Entries(ctx, Filter{States: []State{Sending}})
	if err != nil {
		return nil, err
	}
	held, err := ledger.Entries(ctx, Filter{States: []State{Held}})
	if err != nil {
		return nil, err
	}
	// One whose owner has died waits too. It stays as it is on disk, for its next Begin to reconcile.
	for _, e := range sending {
		alive, err := ledger.Alive(ctx, e.Owner)
		if err != nil {
			return nil, err
		}
		if !alive && !slices.ContainsFunc(held, func(h *Entry) bool { return h.ID == e.ID }) {
			e.State, e.Result = Held, uncertain(Interrupted, "It was cut off after its save was sent, and nothing says what became of it.")
			held = append(held, e)
		}
	}
	slices.SortStableFunc(held, func(a, b *Entry) int { return b.Updated.Compare(a.Updated) })
	return held, nil
}

// Release lets a held write be attempted again. A person has found that it is not there.
func Release(ctx context.Context, ledger Ledger, id, reason string) error {
	return decide(ctx, ledger, id, reason, func(*Entry) (State, error) { return Released, nil })
}

// Settle counts a held write as done. A person has found it there, or has put it right.
func Settle(ctx context.Context, ledger Ledger, id, reason string) error {
	return decide(ctx, ledger, id, reason, func(*Entry) (State, error) { return Done, nil })
}

// Accept adds a held write's excuse to its contract's file, which settles the write.
func Accept(ctx context.Context, ledger Ledger, id, reason string) error {
	return decide(ctx, ledger, id, reason, func(e *Entry) (State, error) {
		if e.Result == nil || e.Result.Excuse == nil {
			return "", errors.New("no bookkeeping would explain this write")
		}
		state := map[bool]State{true: Done, false: Unwritten}[e.Result.Excuse.Written]
		return state, e.Result.Excuse.addTo(e.ContractPath, e.Effects)
	})
}

func decide(ctx context.Context, ledger Ledger, id, reason string, decision func(*Entry) (State, error)) error {
	if strings.TrimSpace(reason) == "" {
		return errors.New("a reason is needed, for the ledger")
	}
	entries, err := ledger.Entries(ctx, Filter{ID: id})
	if err != nil {
		return err
	}
	if id == "" || len(entries) == 0 {
		return fmt.Errorf("the ledger has no attempt %q", id)
	}
	e := entries[0]
	if alive, err := ledger.Alive(ctx, e.Owner); e.State != Held && (e.State != Sending || alive || err != nil) {
		return errors.Join(err, fmt.Errorf("attempt %s is %s, and not held", id, e.State))
	}
	if e.State, err = decision(e); err != nil {
		return err
	}
	e.Note, e.Updated, e.Ended = reason, time.Now(), time.Now()
	return ledger.UpdateEntry(ctx, e)
}

// addTo puts the excuse's lines under allow_tables, and leaves the file's other lines as they are.
func (e *Excuse) addTo(path, effects string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	c, err := Parse(path, data)
	if err != nil {
		return err
	}
	if c.effectsDigest() != effects {
		return fmt.Errorf("the effects in %s have been edited since this write", path)
	}
	fresh := slices.DeleteFunc(slices.Clone(e.Allow), func(a Allowance) bool {
		return slices.ContainsFunc(c.Frame.allowances(), func(o Allowance) bool { return o.String() == a.String() })
	})
	if len(fresh) == 0 {
		return nil
	}
	c.Frame.guard().AllowTables = append(fresh, c.Frame.guard().AllowTables...)
	edited := insertAllowances(string(data), fresh)
	if again, err := Parse(path, []byte(edited)); err != nil || again.Digest() != c.Digest() {
		return fmt.Errorf("%s is laid out in a way that cannot be edited; add this under allow_tables by hand: %s", path, e)
	}
	return atomicfile.Write(path, []byte(edited), 0o644)
}

var (
	allowList  = regexp.MustCompile(`(?m)^( *)allow_tables: *(#.*)?\r?\n(?: *(?:#.*)?\r?\n)*?( *)- `)
	guardStart = regexp.MustCompile(`(?m)^( *)(database|related):( *\{\})? *(#.*)?\r?\n`)
)

// insertAllowances adds entries at the head of a contract's allow_tables.
func insertAllowances(text string, fresh []Allowance) string {
	entries := func(margin string) (lines string) {
		for _, a := range fresh {
			lines += margin + "- " + strictyaml.Inline(a) + "\n"
		}
		return lines
	}
	if m := allowList.FindStringSubmatchIndex(text); m != nil {
		at := m[0] + strings.Index(text[m[0]:], "\n") + 1
		return text[:at] + entries(text[m[6]:m[7]]) + text[at:]
	}
	if m := guardStart.FindStringSubmatch(text); m != nil {
		head := strings.Replace(m[0], m[3], "", 1)
		return strings.Replace(text, m[0], head+m[1]+"  allow_tables:\n"+entries(m[1]+"    "), 1)
	}
	return text
}
