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
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/runner/store"
)

func queueCommand() *cobra.Command {
	cmd := group("queue", "Share a list among many desktops, through the PostgreSQL database in REPRISE_STORE",
		"  reprise queue add visit --rows march.xlsx\n  reprise queue status")
	cmd.AddCommand(queueAddCommand(), queueStatusCommand(), queuePullCommand())
	return cmd
}

// withQueue opens the shared store and its queue for a verb.
func withQueue(
	run func(*cobra.Command, []string, *store.Store, *fleet.Queue) error,
) func(*cobra.Command, []string) error {
	return withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
		queue, err := fleet.Open(cmd.Context(), state)
		if err != nil {
			return err
		}
		return run(cmd, args, state, queue)
	})
}

func queueAddCommand() *cobra.Command {
	var rows rowsFlags
	var fixed paramFlag
	var replace bool
	cmd := &cobra.Command{
		Use:     "add BUNDLE --rows FILE",
		Short:   "Check a list, and queue those of its rows that are not queued or done",
		Args:    oneArgument,
		Example: "  reprise queue add visit --rows march.xlsx --param user=nurse",
		RunE: withQueue(func(cmd *cobra.Command, args []string, _ *store.Store, queue *fleet.Queue) error {
			bundle, err := bundles.Load(args[0])
			params, badParam := fixed.parse()
			if err = errors.Join(err, badParam); err != nil {
				return err
			}
			list, err := rows.load(&bundle.Flow, params)
			if err != nil {
				return err
			}
			added, err := queue.Add(cmd.Context(), bundle, list, replace)
			if err != nil {
				return err
			}
			say(
				cmd.OutOrStdout(),
				"Queued %s of the list %q; %d were there already.",
				words.Count(added, "item"),
				list.Name,
				len(list.Items)-added,
			)
			return nil
		}),
	}
	rows.add(cmd)
	_ = cmd.MarkFlagRequired("rows") // It was just added.
	fixed.add(cmd, "a value for every row, as `NAME=VALUE`")
	cmd.Flags().
		BoolVar(&replace, "replace", false, "put this folder in place of the shared bundle of its name, whatever fixes or unfinished items that has")
	return cmd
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
			} else if asJSON {
				return printJSON(cmd, status)
			}
			return printStatus(cmd.OutOrStdout(), status)
		}),
	}
	cmd.Flags().Uint16Var(&limit, "limit", 50, "show at most `N` single items")
	addJSON(cmd, &asJSON)
	return cmd
}

func printStatus(w io.Writer, status *fleet.Status) error {
	if len(status.Lists) == 0 {
		say(w, "Nothing has been queued.")
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "bundle\tlist\tqueued\trunning\tdone\tstopped\theld")
	for _, t := range status.Lists {
		fmt.Fprintf(
			table,
			"%s\t%s\t%d\t%d\t%d\t%d\t%d\n",
			words.Printable(filepath.Base(t.Bundle)),
			words.Printable(t.List),
			t.Queued,
			t.Running,
			t.Done,
			t.Stopped,
			t.Held,
		)
	}
	err := table.Flush()
	for _, item := range status.Items {
		switch {
		case item.Repair != "":
			item.Reason = fmt.Sprintf(": it waits on fix %s; run `reprise review`.", item.Repair)
		case item.State == fleet.Running:
			item.Reason = ""
		default:
			item.Reason = ": " + item.Reason
		}
		say(w, "%s, row %d: %s on %s%s", item.List, item.Row, item.State, item.Worker, item.Reason)
	}
	return err
}

func queuePullCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "pull FOLDER",
		Short:   "Write the shared bundle of that name, with its fixes, into a new folder",
		Args:    oneArgument,
		Example: "  reprise queue pull fixed/visit",
		RunE: withQueue(func(cmd *cobra.Command, args []string, state *store.Store, _ *fleet.Queue) error {
			if _, err := os.Lstat(args[0]); err == nil {
				return fmt.Errorf(
					"%s is there already; move it aside, or name the same folder in another place",
					args[0],
				)
			}
			files, err := state.SharedFiles(cmd.Context(), sharedpath.Address(filepath.Base(args[0])))
			if err != nil {
				return err
			}
			return files.Write(args[0])
		}),
	}
}
