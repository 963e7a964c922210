// Command form shows the practice app with the controls of Win32, for the tests of the Windows backend.
// With the argument "gallery" it shows long lists and other hard cases instead, with the old controls.
// It prints where its controls are, each press and each new value, so that a test knows what really arrived.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"

	"github.com/reprise/reprise/practice/changes"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
)

func main() {
	runtime.LockOSThread()
	config := clinic.Config{SignedIn: true}
	url := flag.String("db", "", "the clinic's database")
	patients := flag.Int("patients", 40, "how many patients to register")
	flag.StringVar((*string)(&config.Fault), "fault", "", "how the save goes wrong")
	flag.Func("change", "a change to the screens", func(name string) error {
		change, err := changes.Parse(name)
		config.Changes = append(config.Changes, change)
		return err
	})
	flag.Parse()
	ready := func() { fmt.Println(clinic.ReadyLine) }
	if flag.Arg(0) == "gallery" {
		run(newGallery(), ready)
		return
	}
	ctx := context.Background()
	db, err := records.Open(ctx, *url)
	check(err)
	defer db.Close()
	check(db.Seed(ctx, *patients, 1))
	app, err := clinic.New(ctx, db, config)
	check(err)
	useTheme()
	run(app, ready)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
