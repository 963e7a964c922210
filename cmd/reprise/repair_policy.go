package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner/store"
)

func (f *repairFlags) policyCommand() *cobra.Command {
	const signing = "  ssh-keygen -Y sign -n " + repair.Namespace + " -f ~/.ssh/id_ed25519 routine.yaml\n  reprise repair policy add routine.yaml"
	const trusting = "  reprise repair policy trust ada@example.org ~/.ssh/id_ed25519.pub"
	cmd := group("policy", "Approve routine fixes in advance, with a signed policy", trusting+"\n"+signing)
	cmd.Long = "Approve routine fixes in advance, with a policy file that a person signs with an SSH key:\n\n" +
		"  version: 1\n  expires: 2027-06-30\n  flows: [visit]\n  allow: [relabel, move]\n\n" +
		"No policy approves a fix that touches a save or adds a click on a record check."
	cmd.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the policies, and whether each is in force",
		Example: "  reprise repair policy list",
		Args:    cobra.NoArgs,
		RunE: onPolicies(func(cmd *cobra.Command, folder repair.Policies, _ []string) error {
			all, err := folder.List()
			if err != nil {
				return err
			}
			if len(all) == 0 {
				say(cmd.ErrOrStderr(), "There are no policies in %s.", folder.Dir)
			}
			return printEach(cmd, f.json, all, policyLine)
		}),
	}, &cobra.Command{
		Use: "add FILE", Short: "Install a policy, with its signature in FILE.sig", Example: signing, Args: oneArgument,
		RunE: onPolicies(func(cmd *cobra.Command, folder repair.Policies, args []string) error {
			p, err := folder.Add(args[0])
			if err != nil {
				return err
			}
			return printEach(cmd, f.json, []repair.Installed{p}, policyLine)
		}),
	}, &cobra.Command{
		Use:     "remove NAME",
		Short:   "Withdraw a policy",
		Example: "  reprise repair policy remove routine",
		Args:    oneArgument,
		RunE: onPolicies(func(cmd *cobra.Command, folder repair.Policies, args []string) error {
			if err := folder.Remove(args[0]); err != nil {
				return err
			}
			return f.acknowledge(cmd, map[string]string{"removed": args[0]}, "Policy "+args[0]+" is withdrawn.")
		}),
	}, &cobra.Command{
		Use:     "trust NAME KEY.pub",
		Short:   "Let the holder of an SSH key sign policies",
		Example: trusting,
		Args:    cobra.ExactArgs(2),
		RunE: onPolicies(func(cmd *cobra.Command, folder repair.Policies, args []string) error {
			key, err := folder.Trust(args[0], args[1])
			if err != nil {
				return err
			}
			return f.acknowledge(
				cmd,
				map[string]string{"signer": args[0], "key": key},
				"The key "+key+" may sign policies.",
			)
		}),
	})
	return cmd
}

func onPolicies(run func(*cobra.Command, repair.Policies, []string) error) func(*cobra.Command, []string) error {
	return withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
		return run(cmd, repair.PoliciesIn(state.Home()), args)
	})
}

func (f *repairFlags) acknowledge(cmd *cobra.Command, result map[string]string, text string) error {
	return printEach(cmd, f.json, []map[string]string{result}, func(map[string]string) string { return text })
}

func policyLine(p repair.Installed) string {
	if p.Problem != "" {
		return fmt.Sprintf("%s is not in force: %s", p.Name, p.Problem)
	}
	return fmt.Sprintf(
		"%s allows %v in %s until %s, signed by %s",
		p.Name,
		p.Allow,
		strings.Join(p.Flows, ", "),
		p.Expires,
		p.Signer,
	)
}
