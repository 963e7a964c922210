package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/notify"
	"github.com/reprise/reprise/tui"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/source"
)

const databaseVariable = "REPRISE_DB"

// databaseFlag is --db.
type databaseFlag struct {
	address string
	// byApp has the addresses that are given as NAME=URL. It is nil for a verb that takes one database.
	byApp map[string]string
}

const databaseUsage = "the application's database, as sqlite:PATH or a `URL` such as postgres://… (default $" +
	databaseVariable + ")"

func (f *databaseFlag) add(cmd *cobra.Command) { cmd.Flags().Func("db", databaseUsage, f.set) }

// addForEach is add for a verb that runs flows, which may work in several applications.
func (f *databaseFlag) addForEach(cmd *cobra.Command) {
	f.byApp = map[string]string{}
	cmd.Flags().Func("db", databaseUsage+"; NAME=URL for each of a flow's several", f.set)
}

// set never fails, since a flag's error would show the address with its password.
func (f *databaseFlag) set(text string) error {
	if app, address, ok := strings.Cut(text, "="); ok && f.byApp != nil && bundles.ValidName(app) {
		f.byApp[app] = address
	} else {
		f.address = text
	}
	return nil
}

// checkNames refuses an address for an application that a flow does not have.
func (f *databaseFlag) checkNames(flow *bundles.Flow) error {
	for _, name := range sortedKeys(f.byApp) {
		if _, err := flow.AppNumber(name); err != nil {
			return fmt.Errorf("--db %s=…: %w", name, err)
		}
	}
	return nil
}

func (f *databaseFlag) url() (string, error) {
	if f.address != "" {
		return f.address, nil
	}
	return environ.Secret(databaseVariable)
}

// given reports whether a database is named, even if its address cannot be read.
func (f *databaseFlag) given() bool {
	url, err := f.url()
	return url != "" || err != nil
}

// open gives a nil reader when no database is named. The returned function closes it.
func (f *databaseFlag) open(ctx context.Context) (verifier.Reader, func(), error) {
	url, err := f.url()
	if url == "" {
		return nil, func() {}, err
	}
	reader, err := connect.Open(ctx, url)
	if err != nil {
		return nil, nil, err
	}
	return reader, func() { _ = reader.Close() }, nil // It was only read.
}

// paramFlag is --param, which may be repeated.
type paramFlag []string

func (f *paramFlag) add(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVar((*[]string)(f), "param", nil, usage)
}

func (f paramFlag) parse() (map[string]string, error) {
	params := map[string]string{}
	for _, pair := range f {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, errors.New("--param takes NAME=VALUE")
		}
		if _, twice := params[name]; twice {
			return nil, fmt.Errorf("--param %s is given twice", name)
		}
		params[name] = value
	}
	return params, nil
}

func addJSON(cmd *cobra.Command, set *bool) {
	cmd.Flags().BoolVar(set, "json", false, "print the result as JSON")
}

// oneArgument requires the one argument that a verb's usage names.
func oneArgument(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("usage: %s", cmd.UseLine())
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// onStopFlag is --on-stop.
type onStopFlag struct{ notify.Notifier }

func (f *onStopFlag) add(cmd *cobra.Command) {
	const usage = "a shell `COMMAND` to run when a person is needed; $REPRISE_REASON says why"
	cmd.Flags().StringVar(&f.Command, "on-stop", "", usage)
}

// watch runs the command whenever a runner needs a person. Call it once the runner has its other
// listeners, and call Wait before the verb ends.
func (f *onStopFlag) watch(r *runner.Runner, stderr io.Writer) {
	f.Output = stderr
	f.Failed = func(err error) { say(stderr, "reprise: the --on-stop command failed: %v", err) }
	f.Watch(r)
}

// need opens the database, which a verb cannot do without.
func (f *databaseFlag) need(cmd *cobra.Command) (source.Reader, func(), error) {
	if !f.given() {
		return nil, nil, errors.New("give the application's database with --db or " + databaseVariable)
	}
	return f.open(cmd.Context())
}

// picturesFlag is --pictures.
type picturesFlag tui.Pictures

func (f *picturesFlag) add(cmd *cobra.Command) {
	cmd.Flags().
		StringVar((*string)(f), "pictures", string(tui.Auto), "how to draw screens: auto, kitty, sixel, blocks or none")
}

func (f *picturesFlag) check() error {
	if !slices.Contains(tui.Ways, tui.Pictures(*f)) {
		return fmt.Errorf("--pictures takes one of %v", tui.Ways)
	}
	return nil
}

// addApplicationFlags adds those that say which application is meant.
func addApplicationFlags(cmd *cobra.Command, flow *bundles.Flow) {
	flags := cmd.Flags()
	flags.StringVar(&flow.Window, "window", "",
		"the `TITLE` of the application's window, or the part of it that stays the same")
	flags.StringVar((*string)(&flow.Backend), "backend", string(bundles.Auto),
		fmt.Sprint("how to see the screen: one of ", bundles.Backends))
	flags.StringVar(&flow.URL, "url", "",
		"the `URL` of a web application, or of a remote backend such as vnc://HOST:5901")
}

func checkApplicationFlags(flow *bundles.Flow) error {
	switch {
	case strings.TrimSpace(flow.Window) == "" && flow.Backend != bundles.Browser:
		return errors.New("--window is missing; it is the title of the application's window")
	case !slices.Contains(bundles.Backends, flow.Backend):
		return fmt.Errorf("unknown backend %q; use one of %v", flow.Backend, bundles.Backends)
	}
	return nil
}
