package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/verifier"
)

func verifyCommand() *cobra.Command {
	cmd := group(
		"verify",
		"Check any command's write in the database, with no bundle",
		"  reprise verify run visit.yaml --param mrn=MR-1042 -- ./add-visit.sh",
	)
	cmd.AddCommand(
		verifyLearnCommand(),
		verifyRunCommand(),
		verifyRecheckCommand(),
		verifyLedgerCommand(),
		verifyServeCommand(),
	)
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
	f.params.add(
		cmd,
		"a value that the command writes, as `NAME=VALUE`; the command also gets it as $REPRISE_PARAM_NAME",
	)
	cmd.Flags().StringArrayVar(&f.nulls, "null", nil, "the `NAME` of a parameter whose value is null")
	addJSON(cmd, &f.asJSON)
}

func (f *writeFlags) values() (verifier.Row, error) {
	texts, err := f.params.parse()
	values := verifier.Row{}
	for name, text := range texts {
		values[name] = verifier.Value{Kind: verifier.Text, Text: text}
	}
	for _, name := range f.nulls {
		if _, given := texts[name]; given {
			return nil, fmt.Errorf("%s is given both a value and --null", name)
		}
		values[name] = verifier.Value{}
	}
	return values, err
}

// need opens the database, which a verb cannot do without.
func (f databaseFlag) need(cmd *cobra.Command) (verifier.Reader, func(), error) {
	if f.url() == "" {
		return nil, nil, errors.New("give the application's database with --db or " + databaseVariable)
	}
	return f.open(cmd.Context())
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

// writer prepares the command under test. Its output goes to standard error, since standard output is
// for the result. The verifier's own sign-in is kept from it.
func writer(cmd *cobra.Command, words []string, values verifier.Row) *exec.Cmd {
	child := exec.Command(words[0], words[1:]...)
	child.Stdin = cmd.InOrStdin()
	child.Stdout = cmd.ErrOrStderr()
	child.Stderr = cmd.ErrOrStderr()
	child.Env = slices.DeleteFunc(
		os.Environ(),
		func(pair string) bool { return strings.HasPrefix(pair, databaseVariable+"_") },
	)
	for name, v := range values {
		if !v.IsNull() {
			child.Env = append(child.Env, "REPRISE_PARAM_"+strings.ToUpper(name)+"="+v.Text)
		}
	}
	return child
}

// await waits for a started command, and ends it when the verb is interrupted.
func await(cmd *cobra.Command, child *exec.Cmd) error {
	done := make(chan error, 1)
	go func() { done <- child.Wait() }()
	select {
	case err := <-done:
		return err
	case <-cmd.Context().Done():
		_ = child.Process.Kill() // It may have ended on the same Ctrl-C.
		return <-done
	}
}

func printVerdict(cmd *cobra.Command, r *verifier.Result) {
	w := cmd.OutOrStdout()
	say(w, "%s", r.Verdict)
	for _, reason := range r.Reasons {
		say(w, "  %s", reason.Text)
	}
	switch {
	case r.Provisional:
		say(
			w,
			"  Provisional until the recheck at %s: `reprise verify recheck`.",
			r.Receipt.RecheckDueAt.Local().Format("15:04:05"),
		)
	case r.Excuse != nil:
		say(w, "  %s", r.Offer())
	}
}

func exitForVerdict(v verifier.Verdict) error {
	if v == verifier.Confirmed {
		return nil
	}
	return exitError{code: exitReconcile}
}
