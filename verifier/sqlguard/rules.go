package sqlguard

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	writes = strings.Fields("insert update delete merge replace truncate create alter drop grant revoke")
	// These three are also functions on text and numbers.
	alsoFunctions = strings.Fields("insert replace truncate")

	// Functions that write, lock, wait, reach outside the database or run text as SQL.
	barredFunctions = strings.Fields(
		`eval set_config nextval setval get_lock sleep benchmark master_pos_wait source_pos_wait
		master_gtid_wait wait_for_executed_gtid_set pg_terminate_backend pg_cancel_backend load_file load_extension
		pg_read_file pg_read_binary_file pg_stat_file pg_notify pg_reload_conf pg_switch_wal pg_promote ts_stat ts_rewrite
		loread lowrite readfile writefile fts3_tokenizer`,
	)
	barredPrefixes = strings.Fields(`query_to_xml dblink pg_advisory_ pg_try_advisory_ pg_sleep lo_ pg_ls_ pg_file_
		pg_stat_reset pg_logical_ pg_replication_ pg_create_ pg_drop_`)

	barredPhrases = []struct{ words, fault string }{
		{"for update", "locks rows"},
		{"for no key update", "locks rows"},
		{"for share", "locks rows"},
		{"for key share", "locks rows"},
		{"lock in share mode", "locks rows"},
		{"next value for", "moves a sequence"},
		{"into", "stores its result"},
	}
)

// admit judges a statement's tokens, less spaces, comments and a final semicolon.
func (s Syntax) admit(tokens []token) error {
	if !startsWith(tokens, "select") && !startsWith(tokens, "with") {
		return errors.New("does not start with SELECT or WITH")
	}
	for i := 1; i < len(tokens); i++ {
		t, rest := tokens[i], tokens[i:]
		called := len(rest) > 1 && rest[1].text == "("
		for _, phrase := range barredPhrases {
			if startsWith(rest, phrase.words) {
				return fmt.Errorf("%s (%s)", phrase.fault, strings.ToUpper(phrase.words))
			}
		}
		switch name := t.name(); {
		case t.text == ";":
			return errors.New("has a second statement")
		case t.kind == word && slices.Contains(writes, name) && (!called || !slices.Contains(alsoFunctions, name)):
			return fmt.Errorf("has %s, and may only read; quote the word if it is a name", strings.ToUpper(name))
		case barred(name) && (called || s.callsAsField(tokens[:i], name)):
			return fmt.Errorf("calls %s", name)
		case s == PostgreSQL && name == "u" && len(rest) > 2 && rest[1].text == "&" && rest[2].kind == quoted:
			return errors.New("has a Unicode escape (U&); write the characters themselves")
		}
	}
	return nil
}

func barred(name string) bool {
	return slices.Contains(barredFunctions, name) ||
		slices.ContainsFunc(barredPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// callsAsField notices PostgreSQL's second way to call a function, (9).pg_sleep.
// After a table's name, the likely column names sleep, eval and lo_* are let through.
func (s Syntax) callsAsField(before []token, name string) bool {
	n := len(before)
	if s != PostgreSQL || n < 2 || before[n-1].text != "." {
		return false
	}
	likelyColumn := name == "sleep" || name == "eval" || name == "benchmark" || strings.HasPrefix(name, "lo_")
	return before[n-2].text == ")" || !likelyColumn
}

func startsWith(tokens []token, phrase string) bool {
	for want := range strings.FieldsSeq(phrase) {
		if len(tokens) == 0 || tokens[0].kind != word || !strings.EqualFold(tokens[0].text, want) {
			return false
		}
		tokens = tokens[1:]
	}
	return true
}
