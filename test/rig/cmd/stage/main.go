package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/sqlitebrowser"
	"github.com/reprise/reprise/test/rig/tryton"
)

const usage = "usage: stage desktop | clinic [FLAG...] | clinic-postgres [FLAG...] | tryton | sqlitebrowser | screenshot"

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal(usage)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	h := &host{ctx: ctx}
	defer h.cleanUp()
	if os.Args[1] == "screenshot" {
		rig.Check(h, rig.Screenshot(os.Getenv("DISPLAY"), os.Stdout))
		return
	}
	d := rig.NewDesktop(h)
	url := open(h, d, os.Args[1], os.Args[2:])
	for _, variable := range append(d.Env(), "REPRISE_DB="+url) {
		fmt.Printf("export %q\n", variable)
	}
	fmt.Printf("# ready; kill %d stops it\n", os.Getpid())
	<-ctx.Done()
}

// open starts an application and gives the URL of its database.
func open(h *host, d *rig.Desktop, application string, flags []string) string {
	switch application {
	case "desktop":
	case "clinic":
		return clinicrig.Open(h, d, dbrig.SQLite(h), flags...).DB.URL
	case "clinic-postgres":
		return clinicrig.Open(h, d, dbrig.Postgres(h), flags...).DB.URL
	case "tryton":
		server := tryton.NewServer(h)
		server.Open(d, tryton.Admin)
		fmt.Printf("# Tryton at %s; users %s and %s, password %s\n",
			server.Address, tryton.Admin, tryton.Clerk, tryton.Password)
		return server.DB.URL
	case "sqlitebrowser":
		db := sqlitebrowser.Patients(h)
		sqlitebrowser.Open(d, db)
		return db.URL
	default:
		h.Fatalf(usage)
	}
	return ""
}
