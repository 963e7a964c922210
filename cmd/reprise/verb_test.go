package main

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/test/rig"
)

// Each example is split by a real shell, and must then pass its verb's checks of flags and arguments.
func TestEveryVerbHasAnExampleThatItAccepts(t *testing.T) {
	t.Chdir(t.TempDir())
	rig.Check(t, os.WriteFile("add-visit.sh", nil, 0o700)) // The examples of verify name it.
	var visit func(verb *cobra.Command)
	visit = func(verb *cobra.Command) {
		own := false
		for line := range strings.Lines(verb.Example) {
			_, example, ours := strings.Cut(line, "reprise ")
			if !ours {
				continue
			}
			args := strings.Split(rig.Output(t, exec.Command("sh", "-c", `printf '%s\n' `+example)), "\n")
			found, rest, err := rootCommand().Find(args)
			if err == nil {
				err = found.ParseFlags(rest)
			}
			if err == nil {
				err = errors.Join(found.ValidateArgs(found.Flags().Args()), found.ValidateRequiredFlags())
			}
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
			own = own || strings.HasPrefix(found.CommandPath(), verb.CommandPath())
		}
		if !own {
			t.Errorf("%s has no example of its own", verb.CommandPath())
		}
		for _, child := range verb.Commands() {
			visit(child)
		}
	}
	visit(rootCommand())
}
