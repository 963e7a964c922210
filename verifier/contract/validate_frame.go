package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// frameValidator is the part of a validator that walks a frame or a profile.
type frameValidator struct{ *validator }

func (v frameValidator) frame(f *Frame) {
	guard := f.Guard()
	at := "frame." + f.Reach()
	v.require(f.Database == nil || f.Related == nil, "frame", "a frame is database or related, not both")
	if guard.Tables != nil {
		v.require(f.Related != nil, at+".tables", "frame.database reads every table; leave one out with mode: skip")
	}
	requireOneOf(v.validator, at+".dialect", "dialect", cmp.Or(guard.Dialect, source.SQLite), dialects)
	v.allowances(at+".allow_tables", guard.AllowTables)
	v.attribution("frame.attribution", f.Attribution)

	all := f.AllAttribution()
	knowsUs := len(all.Ours) > 0
	if len(all.Authors)+len(all.Audit) > 0 {
		v.require(knowsUs, "frame.attribution", "attribution needs ours, the account that the flow writes as")
	}
	if slices.ContainsFunc(f.Allowances(), func(a Allowance) bool { return a.Mode == OwnRows }) {
		v.require(knowsUs, at, "own_rows needs frame.attribution.ours")
	}
	if versions := f.Versions; versions != nil {
		const at = "frame.versions"
		v.require((versions.Counter == "") != (versions.History == ""), at, "versions needs either counter or history")
		v.require((versions.History == "") == (versions.Row == ""), at, "history and row go together")
		v.require(versions.Author == "" || knowsUs, at, "an author needs frame.attribution.ours")
		v.require(versions.PerSave >= 0, at, "per_save must be 1 or more")
	}
}

func (v frameValidator) allowances(list string, allowances []Allowance) {
	for i, a := range allowances {
		at := fmt.Sprintf("%s[%d]", list, i)
		requireOneOf(v.validator, at, "mode", a.EffectiveMode(), modes)
		v.require(a.Table != "", at, "an entry needs a table")
		if strings.HasSuffix(a.Table, "*") {
			skipsSchema := a.Mode == Skip && strings.HasSuffix(a.Table, ".*")
			v.require(skipsSchema, at, "only SCHEMA.* with mode: skip can name several tables")
		}
		v.require(a.Mode != Skip || strings.TrimSpace(a.Reason) != "", at, "mode: skip needs a reason")
		v.require(a.Mode != Columns && a.Mode != Stamp || len(a.Columns) > 0, at, "mode: %s needs columns", a.Mode)
		v.rows(at, a)
		v.require((a.Mode == OwnRows) == (a.Owner != ""), at, "mode: own_rows and owner go together")
	}
}

// rows checks the keys that say which rows and columns an entry is for, and how many.
func (v frameValidator) rows(at string, a Allowance) {
	byColumn := a.Mode == Columns || a.Mode == Counter || a.Mode == Stamp
	byRow := a.Mode != Skip && a.Mode != OwnRows && a.Mode != Renumbered
	v.require(
		byColumn || len(a.Columns) == 0 && !a.AnyRow,
		at,
		"columns and any_row go with mode: columns, counter or stamp",
	)
	v.require(byRow || !a.NamesRows() && a.AtMost == 0, at, "mode: %s picks no rows, and takes no at_most", a.Mode)
	v.require(within(a.AtMost, maxCount), at, "at_most must be between 1 and %d", maxCount)
	v.require(a.By == 0 || a.By > 0 && a.Mode == Counter, at, "by goes with mode: counter, and is 1 or more")
	for _, x := range a.Where {
		effect, _ := SplitColumn(x.Effect)
		plain := x.Const != nil || slices.Contains(v.earlier, effect)
		v.require(plain, at, "where takes only constants here, or {effect: NAME.COLUMN}")
	}
}

func (v frameValidator) attribution(at string, a Attribution) {
	v.earlier = nil // Our account is worked out before any effect is.
	for _, account := range a.Ours {
		v.expr(at+".ours", account)
		v.require(account.Const == nil || !account.Const.IsNull(), at+".ours", "our account cannot be null")
	}
	for _, author := range a.Authors {
		v.require(author.CreatedBy+author.ChangedBy != "", at+".authors", "an author needs created_by or changed_by")
	}
	for _, log := range a.Audit {
		whole := log.Table != "" && log.Author != "" && (log.Row == "") != (log.Owner == "") &&
			(log.About == "") != (log.TableColumn == "")
		v.require(whole, at+".audit", "an audit log needs table, author, row or owner, and about or table_column")
	}
}
