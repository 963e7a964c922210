package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach"
)

// compileFlags are those that record and compile share.
type compileFlags struct {
	out         string
	force, json bool
}

func (f *compileFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.force, "force", false, "replace a bundle that is there already")
	addJSON(cmd, &f.json)
}

func compileCommand() *cobra.Command {
	var f compileFlags
	var params paramFlag
	cmd := &cobra.Command{
		Use:     "compile RECORDING -o BUNDLE",
		Short:   "Make a bundle from a recording again",
		Long:    "Make a bundle from a recording again, for instance to name its parameters. It needs neither the application nor its database.",
		Example: "  reprise compile ~/.local/share/reprise/recordings/20270102-101500-k3xw2a -o visit --param mrn=MR-1042",
		Args:    oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			named, err := namedValues(params)
			if err = errors.Join(err, f.checkOut()); err != nil {
				return err
			}
			recording, err := teach.LoadRecording(args[0])
			if err != nil {
				return err
			}
			if len(named) > 0 {
				recording.Params = maps.Clone(named)
			}
			return f.write(cmd, recording, args[0])
		},
	}
	cmd.Flags().StringVarP(&f.out, "output", "o", "", "the `BUNDLE` folder to write")
	params.add(cmd, "`NAME=VALUE`, as for record; when any is given, they replace the recording's own")
	f.add(cmd)
	return cmd
}

// namedValues reads the --param flags of a demonstration.
func namedValues(f paramFlag) (map[string]string, error) {
	params, err := f.parse()
	for _, name := range sortedKeys(params) {
		if !bundles.ValidName(name) {
			return nil, fmt.Errorf("%q is not a parameter name; use letters, digits and underscores", name)
		}
		if params[name] == "" {
			return nil, fmt.Errorf("--param %s needs the value that the demonstration uses", name)
		}
	}
	return params, err
}

// checkOut refuses to lose a bundle, which may hold a person's edits.
func (f *compileFlags) checkOut() error {
	if f.out == "" {
		return errors.New("name the bundle to write")
	}
	if info, err := os.Stat(f.out); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, and a bundle is a folder", f.out)
	}
	if _, err := os.Stat(filepath.Join(f.out, bundles.FlowFile)); err == nil && !f.force {
		return fmt.Errorf("%s holds a bundle already; add --force to replace it", f.out)
	}
	return nil
}

func (f *compileFlags) write(cmd *cobra.Command, recording *teach.Recording, from string) error {
	bundle, err := teach.Compile(recording, f.out)
	if err != nil {
		return err
	}
	if err := bundle.Files.Write(f.out); err != nil {
		return err
	}
	summary := bundle.Summary()
	if f.json {
		return printJSON(cmd, struct {
			bundles.Summary
			Recording string `json:"recording"`
		}{summary, from})
	}
	say(cmd.OutOrStdout(), "%s\nThe recording is in %s.", summary, from)
	return nil
}
