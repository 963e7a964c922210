package main

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/reprise/reprise/internal/environ"
)

// longestSecret is the most that Windows keeps. The other keychains take more.
const longestSecret = 2560

func secretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Keep passwords in the system's keychain",
		Long: "Keep passwords in the system's keychain. A secret has the name of the variable that it stands in for, " +
			"and is used when that variable is not set.",
		Example: "  reprise secret set REPRISE_SECRET_PASSWORD\n  reprise secret set REPRISE_DB",
	}
	cmd.AddCommand(secretSetCommand(), secretListCommand(), secretRemoveCommand())
	return cmd
}

func secretSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "set NAME",
		Short:   "Store a secret, which is asked for or read from standard input",
		Example: "  reprise secret set REPRISE_SECRET_PASSWORD",
		Args:    oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := environ.CheckName(args[0]); err != nil {
				return err
			}
			value, err := readSecret(cmd)
			if err != nil {
				return err
			}
			if value == "" || len(value) > longestSecret {
				return errors.New("a secret must have from 1 to 2,560 bytes")
			}
			if err := environ.Store(args[0], value); err != nil {
				return err
			}
			say(cmd.OutOrStdout(), "Stored %s in the keychain.", args[0])
			return nil
		},
	}
}

// readSecret asks at a terminal, which does not show what is typed.
func readSecret(cmd *cobra.Command) (string, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.PrintErr("Secret: ")
		defer cmd.PrintErrln()
		typed, err := term.ReadPassword(int(os.Stdin.Fd()))
		return string(typed), err
	}
	const longestLineEnd = len("\r\n")
	piped, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), int64(longestSecret+longestLineEnd+1)))
	return strings.TrimSuffix(strings.TrimSuffix(string(piped), "\n"), "\r"), err
}

func secretListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "Name the stored secrets",
		Example: "  reprise secret list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if asJSON {
				return printJSON(cmd, environ.Stored())
			}
			for _, name := range environ.Stored() {
				say(cmd.OutOrStdout(), "%s", name)
			}
			return nil
		},
	}
	addJSON(cmd, &asJSON)
	return cmd
}

func secretRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Take a secret out of the keychain",
		Example: "  reprise secret remove REPRISE_SECRET_PASSWORD",
		Args:    oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := environ.Remove(args[0]); err != nil {
				return err
			}
			say(cmd.OutOrStdout(), "Removed %s from the keychain.", args[0])
			return nil
		},
	}
}
