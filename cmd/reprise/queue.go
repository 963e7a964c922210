package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/worklist"
)

func queueCommand() *cobra.Command {
	cmd := group("queue", "Share a list among many desktops, through the PostgreSQL database in REPRISE_STORE",
		"  reprise queue add visit --rows march.xlsx\n  reprise queue status")
	cmd.AddCommand(queueAddCommand(), queueStatusCommand(), queuePullCommand())
	return cmd
}

// queueVerb is a verb that works on the shared store and its queue.
type queueVerb func(cmd *cobra.Command, args []string, state *store.Store, queue *fleet.Queue) error

// withQueue opens the shared store and its queue for a verb.
func withQueue(run queueVerb) func(*cobra.Command, []string) error {
	return withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
		queue, err := fleet.Open(cmd.Context(), state)
		if err != nil {
			return err
		}
		return run(cmd, args, state, queue)
	})
}

type queueAddFlags struct {
	rows    rowsFlags
	db      databaseFlag
	params  paramFlag
	replace bool
	again   bool
}

func queueAddCommand() *cobra.Command {
	var f queueAddFlags
	cmd := &cobra.Command{
		Use:     "add BUNDLE --rows FILE",
		Short:   "Check a list, and queue those of its rows that are not queued or done",
		Args:    oneArgument,
		Example: "  reprise queue add visit --rows march.xlsx --param user=nurse",
		RunE:    withQueue(f.run),
	}
	f.rows.add(cmd)
	f.db.addForEach(cmd)
	_ = cmd.MarkFlagRequired("rows") // It was just added.
	f.params.add(cmd, "a value for every row, as `NAME=VALUE`")
	cmd.Flags().
		BoolVar(&f.again, "again", false, "queue the file as a new list, although it has rows of an earlier one")
	cmd.Flags().BoolVar(&f.replace, "replace", false,
		"put this folder in place of the shared bundle of its name, whatever fixes or unfinished items that has")
	return cmd
}

func (f *queueAddFlags) run(cmd *cobra.Command, args []string, state *store.Store, queue *fleet.Queue) error {
	bundle, badBundle := bundles.Load(args[0])
	params, badParam := f.params.parse()
	if err := errors.Join(badBundle, badParam); err != nil {
		return err
	}
	list, err := f.rows.load(cmd, &bundle.Flow, params)
	if err != nil {
		return err
	}
	database, closeDatabase, err := f.db.open(cmd.Context())
	if err != nil {
		return err
	}
	defer closeDatabase()
	r := &runner.Runner{Store: state, Database: database, Addresses: f.db.byApp}
	defer r.Close()
	template := runner.Item{Bundle: bundle, Write: replay.WriteOptions{Again: f.again}}
	placing := &worklist.Placing{Runner: r, List: list, Template: template, Queued: true}
	if err := placing.Place(cmd.Context()); err != nil {
		return adviseOnBatch(err)
	}
	if err := placing.Store(cmd.Context()); err != nil {
		return err
	}
	added, err := queue.Add(cmd.Context(), bundle, list, f.replace)
	if err != nil {
		return adviseOnConflict(err)
	}
	const text = "Queued %s of the list %q; %d were there already."
	say(cmd.OutOrStdout(), text, words.Count(added, "item"), list.Name, list.Len()-added)
	if added == list.Len() || len(bundle.Contracts) == 0 {
		return nil
	}
	return reportGoneRows(cmd, placing)
}

// reportGoneRows looks for a list's finished rows in the database, and fails as a halt does if it lacks any.
func reportGoneRows(cmd *cobra.Command, placing *worklist.Placing) error {
	if placing.Runner.Database == nil {
		say(cmd.OutOrStdout(), "Finished rows were not looked for in the database. After a restore, add --db.")
		return nil
	}
	gone, err := placing.Gone(cmd.Context())
	if err != nil || len(gone) == 0 {
		return err
	}
	const text = "This database does not have %s that went in before, the first in row %d. " +
		"If nobody has edited or removed such rows, " +
		"`reprise run` with the same file, --batch %q and --missing enters them again."
	say(cmd.OutOrStdout(), text, words.Count(len(gone), "item"), gone[0], placing.List.Name)
	return exitFor(replay.Halted)
}

func adviseOnConflict(err error) error {
	conflict, ok := errors.AsType[*fleet.ConflictError](err)
	switch {
	case !ok:
		return err
	case conflict.HasFixes:
		return fmt.Errorf("%w; `reprise queue pull` fetches that bundle, and --replace drops its fixes", err)
	default:
		return fmt.Errorf("%w; --replace runs them with it too", err)
	}
}

func queueStatusCommand() *cobra.Command {
	var asJSON bool
	var limit uint16
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Count each list's items, and show those that are running or need a person",
		Args:    cobra.NoArgs,
		Example: "  reprise queue status\n  reprise queue status --limit 200 --json",
		RunE: withQueue(func(cmd *cobra.Command, _ []string, _ *store.Store, queue *fleet.Queue) error {
			status, err := queue.Status(cmd.Context(), int(limit))
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, status)
			}
			return printQueueStatus(cmd.OutOrStdout(), status)
		}),
	}
	cmd.Flags().Uint16Var(&limit, "limit", 50, "show at most `N` single items")
	addJSON(cmd, &asJSON)
	return cmd
}

func printQueueStatus(w io.Writer, status *fleet.Status) error {
	if len(status.Lists) == 0 {
		say(w, "Nothing has been queued.")
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "bundle\tlist\tqueued\trunning\tdone\tstopped\theld")
	for _, l := range status.Lists {
		fmt.Fprintf(table, "%s\t%s\t", words.Printable(filepath.Base(l.Bundle)), words.Printable(l.List))
		fmt.Fprintf(table, "%d\t%d\t%d\t%d\t%d\n", l.Queued, l.Running, l.Done, l.Stopped, l.Held)
	}
	err := table.Flush()
	for _, l := range status.Lists {
		if l.Settled > 0 {
			say(w, "%s: %d of those done are settled, which is a person's word and no proof.", l.List, l.Settled)
		}
	}
	for _, item := range status.Items {
		say(w, "%s, row %d: %s on %s%s", item.List, item.Row, item.State, item.Worker, queuedItemDetail(item))
	}
	return err
}

func queuedItemDetail(item fleet.ItemStatus) string {
	switch {
	case item.Repair != "":
		return fmt.Sprintf(": it waits on fix %s; run `reprise review`.", item.Repair)
	case item.State == fleet.Running:
		return ""
	default:
		return ": " + item.Reason
	}
}

func queuePullCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "pull FOLDER",
		Short:   "Write the shared bundle of that name, with its fixes, into a new folder",
		Args:    oneArgument,
		Example: "  reprise queue pull fixed/visit",
		RunE:    withQueue(pullBundle),
	}
}

func pullBundle(cmd *cobra.Command, args []string, state *store.Store, _ *fleet.Queue) error {
	folder := args[0]
	if _, err := os.Lstat(folder); err == nil {
		return fmt.Errorf("%s is there already; move it aside, or name the same folder in another place", folder)
	}
	files, err := state.SharedFiles(cmd.Context(), sharedpath.Address(filepath.Base(folder)))
	if err != nil {
		return err
	}
	return files.Write(folder)
}
