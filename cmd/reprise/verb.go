package main

import (
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/runner/store"
)

// group is a verb that only holds others. Unlike cobra's default, it refuses an unknown one.
func group(use, short, example string) *cobra.Command {
	return &cobra.Command{
		Use:     use,
		Short:   short,
		Example: example,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}

// withStore runs a verb with the state open.
func withStore(run func(*cobra.Command, *store.Store, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		state, err := store.Open(cmd.Context())
		if err != nil {
			return err
		}
		defer state.Close()
		return run(cmd, state, args)
	}
}
