package tryton

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// The two users, who have the same rights and the same password.
const (
	Admin    = "admin"
	Clerk    = "clerk"
	Password = "ledger-Kestrel-72"
)

const templateName = "tryton_template"

// finishSetup leaves the database as it is once someone has been through the configuration wizard and
// added a colleague.
const finishSetup = `
UPDATE ir_module_config_wizard_item SET state = 'done';
DELETE FROM "res_user-ir_action";
INSERT INTO res_user (name, login, password_hash, active, menu, create_uid, create_date)
	SELECT 'Clerk', '` + Clerk + `', password_hash, active, menu, create_uid, create_date FROM res_user WHERE login = 'admin';
INSERT INTO "res_user-res_group" ("user", "group", create_uid, create_date)
	SELECT (SELECT id FROM res_user WHERE login = '` + Clerk + `'), "group", create_uid, create_date
	FROM "res_user-res_group" WHERE "user" = (SELECT id FROM res_user WHERE login = 'admin');`

var template struct {
	sync.Mutex
	loaded bool
}

// newDatabase copies the template, which is loaded into the shared server on first use.
func newDatabase(t testing.TB) *dbrig.DB {
	t.Helper()
	postgres := dbrig.SharedPostgres(t)
	template.Lock()
	defer template.Unlock()
	if !template.loaded {
		postgres.Exec(t, "CREATE DATABASE "+templateName)
		rig.Output(
			t,
			exec.Command("psql", "-Xq1", "-v", "ON_ERROR_STOP=1", "-f", cachedDump(t, postgres),
				postgres.URL(templateName)),
		)
		template.loaded = true
	}
	return postgres.Database(t, "TEMPLATE "+templateName)
}

// cachedDump gives the template as SQL. Making it takes Tryton about 18 seconds, so it is kept until
// the installed versions or the set-up change.
func cachedDump(t testing.TB, postgres *dbrig.Server) string {
	t.Helper()
	versions := rig.Output(t, exec.Command("dpkg-query", "-W", "tryton-server", "tryton-modules-party", "postgresql"))
	dir, unlock := rig.Cache(t, "tryton")
	defer unlock()
	dump := filepath.Join(dir, fmt.Sprintf("%.6x.sql", sha256.Sum256([]byte(versions+finishSetup+Password))))
	if _, err := os.Stat(dump); err == nil {
		return dump
	}
	db := postgres.Database(t, "")
	passwordFile := filepath.Join(t.TempDir(), "password")
	rig.Check(t, os.WriteFile(passwordFile, []byte(Password), 0o600))
	install := exec.Command("trytond-admin", "-c", writeConfig(t, db, 0), "-d", db.Name,
		"--email", "admin@example.test", "-u", "party", "--activate-dependencies")
	install.Env = append(os.Environ(), "TRYTONPASSFILE="+passwordFile)
	rig.Output(t, install)
	db.Run(t, finishSetup)
	rig.Output(t, exec.Command("pg_dump", "--no-owner", "-f", dump+".part", db.URL))
	rig.Check(t, os.Rename(dump+".part", dump))
	return dump
}
