package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach"
)

var partPrompts = map[teach.Part]string{
	teach.Setup:     "Sign in",
	teach.Reset:     "Leave the form without saving, and go back to where the task starts",
	teach.Rejection: "Close the dialog in which the application refuses a record",
}

// runPart records one part into a bundle that exists.
func (f *recordFlags) runPart(cmd *cobra.Command) error {
	if !slices.Contains(teach.Parts, f.part) {
		return fmt.Errorf("unknown part %q; use one of %v", f.part, teach.Parts)
	}
	bundle, err := bundles.Load(f.compile.out)
	params, unnamed := namedValues(f.params)
	if err = errors.Join(err, unnamed); err != nil {
		return err
	}
	bundle.Flow.URL = cmp.Or(f.flow.URL, bundle.Flow.URL)
	f.flow = bundle.Flow
	recording, err := f.listen(cmd.Context(), params, func(title, hint string) {
		say(cmd.ErrOrStderr(), "Recording %q. %s, then press Ctrl-C here.%s", title, partPrompts[f.part], hint)
	})
	if err != nil {
		return err
	}
	if bundle, err = teach.CompilePart(recording, bundle, f.part, f.saying); err != nil {
		return err
	}
	if err := bundle.Files.Write(f.compile.out); err != nil {
		return err
	}
	if f.compile.json {
		return printJSON(cmd, bundle.Summary())
	}
	say(cmd.OutOrStdout(), "%s", bundle.Summary())
	return nil
}
