package sqlguard

import (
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

func barred(name string) bool {
	return slices.Contains(barredFunctions, name) ||
		slices.ContainsFunc(barredPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
