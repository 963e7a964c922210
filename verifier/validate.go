package verifier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/words"
)

// Limits far above real use.
const (
	maxWaitS    = 3600
	maxRecheckS = 366 * 24 * 3600
	maxCount    = 10_000
)

// flaw is something wrong at a path in a contract.
type flaw struct{ path, message string }

// require is nil when a condition holds. cmp.Or picks the first flaw of several.
func require(ok bool, path, format string, args ...any) *flaw {
	if ok {
		return nil
	}
	return &flaw{path, fmt.Sprintf(format, args...)}
}

func oneOf[S ~string](path, what string, word S, choices []S) *flaw {
	return require(
		slices.Contains(choices, word),
		path,
		"unknown %s %q; the nearest valid one is %q",
		what,
		word,
		words.Nearest(word, choices),
	)
}

var (
	effectKinds = []EffectKind{RecordWritten, FieldEquals, RecordRemoved, NewRecords, EnsureRecord}
	modes       = []Mode{AppendOnly, Columns, Counter, OwnRows, Skip}
	empties     = []Empty{EmptyEither, EmptyAsNull, EmptyAsText}
	dialects    = []Dialect{PostgreSQL, MySQL, SQLite, REST, FHIR, Files}
)

func checkVersion(version int) *flaw {
	return require(version == ContractVersion, "version", "this Reprise reads `version: %d`", ContractVersion)
}

func (c *Contract) validate() *flaw {
	f := cmp.Or(
		checkVersion(c.Version),
		require(len(c.Effects) > 0, "effects", "a contract needs at least one effect"),
		require(c.TimeoutS >= 0 && c.TimeoutS <= maxWaitS, "timeout_s", "timeout_s must be between 0 and %d", maxWaitS),
		require(
			c.QuietMS >= 0 && c.QuietMS <= maxWaitS*1000,
			"quiet_ms",
			"quiet_ms must be between 0 and %d",
			maxWaitS*1000,
		),
		require(
			c.SettleAttempts >= 0 && c.SettleAttempts <= 100,
			"settle_attempts",
			"settle_attempts must be between 1 and 100",
		),
		require(
			c.RecheckAfterS >= 0 && c.RecheckAfterS <= maxRecheckS,
			"recheck_after_s",
			"recheck_after_s must be between 0 and a year",
		),
		require(
			c.RecheckAfterS == 0 || c.Frame.guarded(),
			"recheck_after_s",
			"a recheck applies the frame, so it needs frame.database or frame.related",
		),
	)
	var earlier []string
	for i, e := range c.Effects {
		f = cmp.Or(f, e.validate(fmt.Sprintf("effects[%d]", i), earlier))
		earlier = append(earlier, e.name())
	}
	columns := c.codedColumns()
	for i, coding := range c.Codes {
		at := fmt.Sprintf("codes[%d]", i)
		_, coded := columns[coding.Column]
		f = cmp.Or(
			f,
			require(coding.Code.Const != nil, at, "code must be a constant"),
			require(
				coded,
				at,
				"no effect has a parameter with codes in %q; write it as NAME.COLUMN, such as visit.kind",
				coding.Column,
			),
		)
	}
	return cmp.Or(f, c.Frame.validate())
}

func (e *Effect) validate(at string, earlier []string) *flaw {
	hasFields := len(e.fields()) > 0
	is := func(kinds ...EffectKind) bool { return slices.Contains(kinds, e.Kind) }
	f := cmp.Or(
		oneOf(at+".kind", "kind", e.Kind, effectKinds),
		require(e.Table != "" || e.Query != "", at, "an effect needs a table or a query"),
		require(len(e.Match) > 0 || e.Query != "" || is(NewRecords), at, "%s needs a match", e.Kind),
		require((e.Field == "") == e.Value.IsZero(), at, "field and value go together"),
		require(hasFields || !is(FieldEquals), at, "field_equals needs field and value, or fields"),
		require(
			!hasFields || is(FieldEquals, EnsureRecord),
			at,
			"%s takes its values in match, not in field or fields",
			e.Kind,
		),
		require((len(e.Records) > 0) == is(NewRecords), at, "new_records, and no other kind, lists records"),
		require(e.Each == "" || is(NewRecords), at+".each", "only new_records takes each"),
		require(e.Count == 0 || is(RecordWritten, RecordRemoved), at+".count", "%s takes no count", e.Kind),
		require(e.Count >= 0 && e.Count <= maxCount, at+".count", "count must be between 1 and %d", maxCount),
		require(
			len(e.UniqueBy) == 0 && !e.Optional || is(RecordWritten),
			at,
			"only record_written takes unique_by and optional",
		),
	)
	for _, column := range e.UniqueBy {
		f = cmp.Or(
			f,
			require(!e.Match[column].IsZero(), at+".unique_by", "unique_by names %q, which is not in match", column),
		)
	}
	for _, m := range e.matches() {
		f = cmp.Or(f, m.validate(at+".match", earlier))
		for _, column := range e.Free {
			x, used := m[column]
			f = cmp.Or(
				f,
				require(
					!used || x.Const != nil && is(RecordWritten, NewRecords),
					at+".free",
					"%q is checked by this effect, so it cannot be free",
					column,
				),
			)
		}
	}
	return f
}

func (m Match) validate(at string, earlier []string) (f *flaw) {
	for _, column := range m.columns() {
		f = cmp.Or(f, m[column].validate(at+"."+column, earlier))
	}
	return f
}

func (e Expr) validate(at string, earlier []string) *flaw {
	if e.Const != nil {
		return nil
	}
	given := slices.DeleteFunc([]string{e.Param, e.Ref, e.Effect}, func(s string) bool { return s == "" })
	table, column := splitColumn(e.Ref + e.Effect)
	f := cmp.Or(require(len(given) == 1, at, "a value is a constant, or has exactly one of param, ref and effect"),
		require(e.Param != "" || len(e.As)+len(e.Codes) == 0, at, "as and codes go with param"),
		require(e.Effect == "" || e.Empty == "", at, "empty goes with param or ref"),
		require((e.Ref != "") == (len(e.Where) > 0), at, "ref and where go together"),
		require(e.Param != "" || table != "" && column != "", at, "expected TABLE.COLUMN, such as patient.id"),
		require(e.Effect == "" || slices.Contains(earlier, table), at, "no earlier effect is named %q", table),
		require(e.Codes.constant(), at, "codes must be constants"),
		oneOf(at, "empty", cmp.Or(e.Empty, EmptyEither), empties),
		e.Where.validate(at+".where", earlier))
	for _, t := range e.As {
		f = cmp.Or(f, oneOf(at, "transform", t, transforms), require(len(e.As) <= 4, at, "at most 4 transforms"))
	}
	return f
}

func (m Match) constant() bool {
	return !slices.ContainsFunc(m.columns(), func(c string) bool { return m[c].Const == nil })
}

func (fr *Frame) validate() *flaw {
	g := fr.guard()
	at := "frame." + fr.scope()
	known := len(fr.attribution().Ours) > 0
	f := cmp.Or(
		require(fr.Database == nil || fr.Related == nil, "frame", "a frame is database or related, not both"),
		require(
			g.Tables == nil || fr.Related != nil,
			at+".tables",
			"frame.database reads every table; leave one out with mode: skip",
		),
		oneOf(at+".dialect", "dialect", cmp.Or(g.Dialect, SQLite), dialects),
		validateAllowances(at+".allow_tables", g.AllowTables),
		fr.Attribution.validate("frame.attribution"),
		require(
			known || len(fr.attribution().Authors)+len(fr.attribution().Audit) == 0,
			"frame.attribution",
			"attribution needs ours, the account that the flow writes as",
		),
		require(
			known || !slices.ContainsFunc(fr.allowances(), func(a Allowance) bool { return a.Mode == OwnRows }),
			at,
			"own_rows needs frame.attribution.ours",
		),
	)
	if v := fr.Versions; v != nil {
		const at = "frame.versions"
		f = cmp.Or(f, require((v.Counter == "") != (v.History == ""), at, "versions needs either counter or history"),
			require((v.History == "") == (v.Row == ""), at, "history and row go together"),
			require(v.Author == "" || known, at, "an author needs frame.attribution.ours"),
			require(v.PerSave >= 0, at, "per_save must be 1 or more"))
	}
	return f
}

func validateAllowances(at string, allowances []Allowance) (f *flaw) {
	for i, a := range allowances {
		at := fmt.Sprintf("%s[%d]", at, i)
		byColumn := a.Mode == Columns || a.Mode == Counter
		f = cmp.Or(
			f,
			oneOf(at, "mode", a.mode(), modes),
			require(a.Table != "", at, "an entry needs a table"),
			require(
				!strings.HasSuffix(a.Table, "*") || a.Mode == Skip && strings.HasSuffix(a.Table, ".*"),
				at,
				"only SCHEMA.* with mode: skip can name several tables",
			),
			require(a.Mode != Skip || strings.TrimSpace(a.Reason) != "", at, "mode: skip needs a reason"),
			require(a.Mode != Columns || len(a.Columns) > 0, at, "mode: columns needs columns"),
			require(
				byColumn || len(a.Columns)+len(a.Where) == 0 && !a.AnyRow,
				at,
				"columns, where and any_row go with mode: columns or counter",
			),
			require(a.Where.constant(), at, "where takes only constants here"),
			require((a.Mode == OwnRows) == (a.Owner != ""), at, "mode: own_rows and owner go together"),
		)
	}
	return f
}

func (a Attribution) validate(at string) (f *flaw) {
	for _, account := range a.Ours {
		f = cmp.Or(
			f,
			account.validate(at+".ours", nil),
			require(account.Const == nil || !account.Const.IsNull(), at+".ours", "our account cannot be null"),
		)
	}
	for _, author := range a.Authors {
		f = cmp.Or(
			f,
			require(author.CreatedBy+author.ChangedBy != "", at+".authors", "an author needs created_by or changed_by"),
		)
	}
	for _, log := range a.Audit {
		f = cmp.Or(
			f,
			require(
				log.Table != "" && log.Author != "" && log.Row != "" && (log.About == "") != (log.TableColumn == ""),
				at+".audit",
				"an audit log needs table, author, row, and either about or table_column",
			),
		)
	}
	return f
}

func (p *Profile) validate() *flaw {
	return cmp.Or(
		checkVersion(p.Version),
		validateAllowances("allow_tables", p.AllowTables),
		p.Attribution.validate("attribution"),
	)
}
