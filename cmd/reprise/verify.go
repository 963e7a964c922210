package main

import (
	"fmt"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/runner/wording"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/command"
	"github.com/reprise/reprise/verifier/source"
)

func verifyCommand() *cobra.Command {
	cmd := group("verify", "Check any command's write in the database, with no bundle",
		"  reprise verify run visit.yaml --param mrn=MR-1042 -- ./add-visit.sh")
	cmd.AddCommand(verifyLearnCommand(), verifyRunCommand(), verifyRecheckCommand(), verifyLedgerCommand(),
		verifyServeCommand())
	return cmd
}

// writeFlags are what `verify learn` and `verify run` share: a database, values, and a command that writes.
type writeFlags struct {
	db     databaseFlag
	params paramFlag
	nulls  []string
	asJSON bool
}

func (f *writeFlags) add(cmd *cobra.Command) {
	f.db.add(cmd)
	f.params.add(cmd,
		"a value that the command writes, as `NAME=VALUE`; the command also gets it as $REPRISE_PARAM_NAME")
	cmd.Flags().StringArrayVar(&f.nulls, "null", nil, "the `NAME` of a parameter whose value is null")
	addJSON(cmd, &f.asJSON)
}

func (f *writeFlags) values() (source.Row, error) {
	texts, err := f.params.parse()
	values := source.Row{}
	for name, text := range texts {
		values[name] = source.Value{Kind: source.Text, Text: text}
	}
	for _, name := range f.nulls {
		if _, given := texts[name]; given {
			return nil, fmt.Errorf("%s is given both a value and --null", name)
		}
		values[name] = source.Value{}
	}
	return values, err
}

// command is the program under test. Its output goes to standard error, since standard output is for the result.
func (f *writeFlags) command(cmd *cobra.Command, args []string) (command.Command, error) {
	values, err := f.values()
	return command.Command{Args: args, Values: values, Stdin: cmd.InOrStdin(), Output: cmd.ErrOrStderr()}, err
}

// commandAfter requires so many arguments, then --, then a command.
func commandAfter(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if cmd.ArgsLenAtDash() != n || len(args) == n {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		_, err := exec.LookPath(args[n])
		return err
	}
}

func printVerdict(cmd *cobra.Command, r *verifier.Result) {
	w := cmd.OutOrStdout()
	say(w, "%s", r.Verdict)
	for _, reason := range r.Reasons {
		say(w, "  %s", reason.WithValues())
	}
	if r.Verdict == verifier.Confirmed {
		for _, o := range r.Receipt.LeftOut {
			say(w, "  %s", o.Sentence())
		}
	}
	switch {
	case r.Provisional:
		due := r.Receipt.RecheckDueAt.Local().Format(time.TimeOnly)
		say(w, "  Provisional until the recheck at %s: `reprise verify recheck`.", due)
	case r.Amendment != nil:
		say(w, "  %s", wording.Offer(r))
	case exitForVerdict(r.Verdict) != nil && !r.SafeToRetry && r.Receipt.CorrelationID != "":
		say(w, "  %s", wording.Advice(r.Receipt.CorrelationID, r))
	}
}

func exitForVerdict(v verifier.Verdict) error {
	if v == verifier.Confirmed || v == verifier.Settled {
		return nil
	}
	return exitError{code: exitReconcile}
}
