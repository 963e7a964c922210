package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/teach"
)

type recordFlags struct {
	flow    bundles.Flow
	db      databaseFlag
	params  paramFlag
	compile compileFlags
	viewers string
	part    teach.Part
	saying  string
}

func recordCommand() *cobra.Command {
	var f recordFlags
	cmd := &cobra.Command{
		Use:   "record BUNDLE --window TITLE",
		Short: "Show a task once, and make a bundle of it",
		Long: "Show a task once, and make a bundle of it. Do the task in the application, then press Ctrl-C here.\n" +
			"With --db, Reprise also learns what the task writes, so that every later run can be proved.",
		Example: "  reprise record visit --window 'Riverside Clinic' --db sqlite:clinic.db --param mrn=MR-1042\n" +
			"  reprise record visit --part reset",
		Args: oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.compile.out = args[0]
			if f.part != "" {
				return f.runPart(cmd)
			}
			return f.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(
		&f.flow.Window,
		"window",
		"",
		"the `TITLE` of the application's window, or the part of it that stays the same",
	)
	flags.StringVar(
		(*string)(&f.flow.Backend),
		"backend",
		string(bundles.Auto),
		fmt.Sprint("how to see the screen: one of ", bundles.Backends),
	)
	flags.StringVar(
		&f.flow.Launch,
		"launch",
		"",
		"a shell `COMMAND` that starts the application when it is not running",
	)
	flags.StringVar(
		&f.flow.URL,
		"url",
		"",
		"the `URL` of a web application, or of a remote backend such as vnc://HOST:5901",
	)
	flags.StringVar(
		&f.viewers,
		"listen",
		"127.0.0.1:0",
		"with --backend vnc, the `ADDRESS` that your viewer connects to; port 0 is any free one",
	)
	flags.StringVar(
		(*string)(&f.part),
		"part",
		"",
		fmt.Sprint("record one `PART` into a bundle that exists: one of ", teach.Parts),
	)
	flags.StringVar(&f.saying, "saying", "", "with --part rejection, the `WORDS` by which the refusal is known")
	f.db.add(cmd)
	f.params.add(cmd, "`NAME=VALUE`: this value, wherever it is typed or picked, is the parameter NAME")
	f.compile.add(cmd)
	return cmd
}

// credentials finds a password in a URL or in an option.
var credentials = lexicon.Pattern(`://[^/\s:@]*:[^$%\s][^\s]*@|{password-option}[=: ]+["']?[^$%\s"']`)

func (f *recordFlags) check() (map[string]string, error) {
	switch {
	case strings.TrimSpace(f.flow.Window) == "" && f.flow.Backend != bundles.Browser:
		return nil, errors.New("--window is missing; it is the title of the application's window")
	case !slices.Contains(bundles.Backends, f.flow.Backend):
		return nil, fmt.Errorf("unknown backend %q; use one of %v", f.flow.Backend, bundles.Backends)
	case credentials().MatchString(f.flow.URL):
		return nil, errors.New(
			"--url holds a password, and it is stored in the bundle; sign in on the page instead, or for VNC set REPRISE_VNC_PASSWORD",
		)
	case credentials().MatchString(f.flow.Launch):
		return nil, errors.New(
			"--launch holds a password, and it is stored in the bundle; put that part in an environment variable, as in 'app --db \"$" + databaseVariable + "\"'",
		)
	}
	if err := f.compile.checkOut(); err != nil {
		return nil, err
	}
	return namedValues(f.params)
}

func (f *recordFlags) run(cmd *cobra.Command) error {
	params, err := f.check()
	if err != nil {
		return err
	}
	recording, err := f.listen(cmd.Context(), params, func(title, hint string) {
		say(cmd.ErrOrStderr(), "Recording %q. Do the task once, then press Ctrl-C here.%s", title, hint)
	})
	if err != nil {
		return err
	}
	dir := filepath.Join(store.Home(), "recordings", runner.NewID(time.Now()))
	if err := recording.Save(dir); err != nil {
		return fault(err)
	}
	if err := f.compile.write(cmd, recording, dir); err != nil {
		return fmt.Errorf("%w\nThe demonstration is kept: reprise compile %s -o %s", err, dir, f.compile.out)
	}
	return nil
}

func (f *recordFlags) listen(
	ctx context.Context,
	params map[string]string,
	listening func(title, hint string),
) (*teach.Recording, error) {
	backend, hint, err := screens.OpenToRecord(ctx, &f.flow, f.viewers)
	if err != nil {
		return nil, err
	}
	defer backend.Close()
	window, _, err := screens.Attach(ctx, backend, &f.flow)
	if err != nil {
		return nil, err
	}
	if f.part != "" {
		return teach.Record(
			ctx,
			teach.Session{
				Flow:      f.flow,
				Backend:   backend,
				Params:    params,
				Listening: func() { listening(window.Title, hint) },
			},
		)
	}
	// The database comes second, since an application that was only just launched may have created it.
	reader, closeReader, err := f.db.open(ctx)
	if err != nil {
		return nil, err
	}
	defer closeReader()
	f.flow.App, f.flow.Window = window.App, cmp.Or(f.flow.Window, f.flow.URL)
	return teach.Record(
		ctx,
		teach.Session{
			Flow:      f.flow,
			Backend:   backend,
			Database:  reader,
			Params:    params,
			Listening: func() { listening(window.Title, hint) },
		},
	)
}
