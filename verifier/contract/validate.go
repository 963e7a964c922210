package contract

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/source"
)

// Limits far above real use.
const (
	maxWaitS      = 3600
	maxQuietMS    = maxWaitS * 1000
	maxRecheckS   = 366 * 24 * 3600
	maxCount      = 10_000
	maxReadings   = 100
	maxTransforms = 4
)

var dialects = []source.Dialect{source.PostgreSQL, source.MySQL, source.SQLite, source.REST, source.FHIR, source.Files}

// flaw is something wrong at a path in a contract.
type flaw struct{ path, message string }

// contractFlaw gives a contract's first flaw, or nil.
func contractFlaw(c *Contract) *flaw {
	var v validator
	v.version(c.Version)
	v.require(len(c.Effects) > 0, "effects", "a contract needs at least one effect")
	v.waits(c)
	for i, e := range c.Effects {
		v.effect(fmt.Sprintf("effects[%d]", i), &e)
		v.earlier = append(v.earlier, e.RefName())
	}
	v.codes(c)
	frameValidator{&v}.frame(&c.Frame)
	return v.first
}

// profileFlaw gives a profile's first flaw, or nil.
func profileFlaw(p *Profile) *flaw {
	var v validator
	v.version(p.Version)
	frameValidator{&v}.allowances("allow_tables", p.AllowTables)
	frameValidator{&v}.attribution("attribution", p.Attribution)
	return v.first
}

// validator walks a contract and keeps the first flaw that it meets.
type validator struct {
	first *flaw
	// earlier names the effects that an expression may refer to.
	earlier []string
}

func (v *validator) require(ok bool, path, format string, args ...any) {
	if !ok && v.first == nil {
		v.first = &flaw{path, fmt.Sprintf(format, args...)}
	}
}

func requireOneOf[S ~string](v *validator, path, what string, word S, choices []S) {
	if !slices.Contains(choices, word) {
		v.require(false, path, "unknown %s %q; the nearest valid one is %q", what, word, words.Nearest(word, choices))
	}
}

func within[N int | float64](n, most N) bool { return n >= 0 && n <= most }

func (v *validator) version(version int) {
	v.require(version == Version, "version", "this Reprise reads `version: %d`", Version)
}

func (v *validator) waits(c *Contract) {
	v.require(within(c.TimeoutS, maxWaitS), "timeout_s", "timeout_s must be between 0 and %d", maxWaitS)
	v.require(within(c.QuietMS, maxQuietMS), "quiet_ms", "quiet_ms must be between 0 and %d", maxQuietMS)
	bounded := within(c.SettleAttempts, maxReadings)
	v.require(bounded, "settle_attempts", "settle_attempts must be between 1 and %d", maxReadings)
	v.require(within(c.RecheckAfterS, maxRecheckS), "recheck_after_s", "recheck_after_s must be between 0 and a year")
	if c.RecheckAfterS != 0 {
		const message = "a recheck applies the frame, so it needs frame.database or frame.related"
		v.require(c.Frame.Guarded(), "recheck_after_s", message)
	}
}

func (v *validator) codes(c *Contract) {
	const uncoded = "no effect has a parameter with codes in %q; write it as NAME.COLUMN, such as visit.kind"
	columns := c.codedColumns()
	for i, coding := range c.Codes {
		at := fmt.Sprintf("codes[%d]", i)
		_, coded := columns[coding.Column]
		v.require(coding.Code.Const != nil, at, "code must be a constant")
		v.require(coded, at, uncoded, coding.Column)
	}
}

func (v *validator) effect(at string, e *Effect) {
	hasFields := len(e.AllFields()) > 0
	is := func(kinds ...EffectKind) bool { return slices.Contains(kinds, e.Kind) }
	requireOneOf(v, at+".kind", "kind", e.Kind, effectKinds)
	v.require(e.Table != "" || e.Query != "", at, "an effect needs a table or a query")
	v.require(len(e.Match) > 0 || e.Query != "" || is(NewRecords), at, "%s needs a match", e.Kind)
	v.require((e.Field == "") == e.Value.IsZero(), at, "field and value go together")
	v.require(hasFields || !is(FieldEquals), at, "field_equals needs field and value, or fields")
	v.require(!hasFields || e.SetsFields(), at, "%s takes its values in match, not in field or fields", e.Kind)
	v.require((len(e.Records) > 0) == is(NewRecords), at, "new_records, and no other kind, lists records")
	v.require(e.Each == "" || is(NewRecords), at+".each", "only new_records takes each")
	v.require(e.Count == 0 || is(RecordWritten, RecordRemoved), at+".count", "%s takes no count", e.Kind)
	v.require(within(e.Count, maxCount), at+".count", "count must be between 1 and %d", maxCount)
	if len(e.UniqueBy) > 0 || e.Optional {
		v.require(is(RecordWritten), at, "only record_written takes unique_by and optional")
	}
	for _, column := range e.UniqueBy {
		v.require(!e.Match[column].IsZero(), at+".unique_by", "unique_by names %q, which is not in match", column)
	}
	for _, m := range e.Matches() {
		v.match(at+".match", m)
		for _, column := range e.Free {
			x, used := m[column]
			mayBeFree := !used || x.Const != nil && is(RecordWritten, NewRecords)
			v.require(mayBeFree, at+".free", "%q is checked by this effect, so it cannot be free", column)
		}
	}
}

func (v *validator) match(at string, m Match) {
	for _, column := range m.Columns() {
		v.expr(at+"."+column, m[column])
	}
}

func (v *validator) expr(at string, e Expr) {
	if e.Const != nil {
		return
	}
	given := slices.DeleteFunc([]string{e.Param, e.Ref, e.Effect}, func(s string) bool { return s == "" })
	table, column := SplitColumn(e.Ref + e.Effect)
	v.require(len(given) == 1, at, "a value is a constant, or has exactly one of param, ref and effect")
	v.require(e.Param != "" || len(e.As)+len(e.Codes) == 0, at, "as and codes go with param")
	v.require(e.Effect == "" || e.Empty == "", at, "empty goes with param or ref")
	v.require((e.Ref != "") == (len(e.Where) > 0), at, "ref and where go together")
	v.require(e.Param != "" || table != "" && column != "", at, "expected TABLE.COLUMN, such as patient.id")
	v.require(e.Effect == "" || slices.Contains(v.earlier, table), at, "no earlier effect is named %q", table)
	v.require(e.Codes.constant(), at, "codes must be constants")
	requireOneOf(v, at, "empty", cmp.Or(e.Empty, EmptyEither), empties)
	v.match(at+".where", e.Where)
	for _, t := range e.As {
		requireOneOf(v, at, "transform", t, transforms)
		v.require(len(e.As) <= maxTransforms, at, "at most %d transforms", maxTransforms)
	}
}
