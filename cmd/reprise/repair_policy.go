package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/repair/policy"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/wording"
)

// policyFlags are shared by the policy verbs.
type policyFlags struct{ json *bool }

func policyCommand(asJSON *bool) *cobra.Command {
	const (
		trusting = "  reprise repair policy trust ada@example.org ~/.ssh/id_ed25519.pub"
		signing  = "  ssh-keygen -Y sign -n " + policy.Namespace + " -f ~/.ssh/id_ed25519 routine.yaml\n" +
			"  reprise repair policy add routine.yaml"
	)
	f := policyFlags{json: asJSON}
	cmd := group("policy", "Approve routine fixes in advance, with a signed policy", trusting+"\n"+signing)
	cmd.Long = "Approve routine fixes in advance, with a policy file that a person signs with an SSH key:\n\n" +
		"  version: 1\n  expires: 2027-06-30\n  flows: [visit]\n  allow: [relabel, move]\n\n" +
		"No policy approves a fix that touches a save or adds a click on a record check."
	cmd.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the policies, and whether each is in force",
		Example: "  reprise repair policy list",
		Args:    cobra.NoArgs,
		RunE:    onPolicies(f.list),
	}, &cobra.Command{
		Use:     "add FILE",
		Short:   "Install a policy, with its signature in FILE.sig",
		Example: signing,
		Args:    oneArgument,
		RunE:    onPolicies(f.add),
	}, &cobra.Command{
		Use:     "remove NAME",
		Short:   "Withdraw a policy",
		Example: "  reprise repair policy remove routine",
		Args:    oneArgument,
		RunE:    onPolicies(f.remove),
	}, &cobra.Command{
		Use:     "trust NAME KEY.pub",
		Short:   "Let the holder of an SSH key sign policies",
		Example: trusting,
		Args:    cobra.ExactArgs(2),
		RunE:    onPolicies(f.trust),
	})
	return cmd
}

func onPolicies(run func(*cobra.Command, policy.Folder, []string) error) func(*cobra.Command, []string) error {
	return withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
		return run(cmd, policy.In(state.Home()), args)
	})
}

func (f policyFlags) list(cmd *cobra.Command, folder policy.Folder, _ []string) error {
	all, err := folder.List()
	if err != nil {
		return err
	}
	if len(all) == 0 {
		say(cmd.ErrOrStderr(), "There are no policies in %s.", folder.Dir)
	}
	return f.print(cmd, all...)
}

func (f policyFlags) add(cmd *cobra.Command, folder policy.Folder, args []string) error {
	added, err := folder.Add(args[0])
	if err != nil {
		return err
	}
	return f.print(cmd, added)
}

func (f policyFlags) remove(cmd *cobra.Command, folder policy.Folder, args []string) error {
	if err := folder.Remove(args[0]); err != nil {
		return err
	}
	return printRepair(cmd, *f.json, map[string]string{"removed": args[0]}, "Policy "+args[0]+" is withdrawn.")
}

func (f policyFlags) trust(cmd *cobra.Command, folder policy.Folder, args []string) error {
	key, err := folder.Trust(args[0], args[1])
	if err != nil {
		return err
	}
	result := map[string]string{"signer": args[0], "key": key}
	return printRepair(cmd, *f.json, result, "The key "+key+" may sign policies.")
}

func (f policyFlags) print(cmd *cobra.Command, policies ...policy.Installed) error {
	listed := make([]listedPolicy, len(policies))
	for i, p := range policies {
		listed[i].Installed = p
		if p.Problem != nil {
			listed[i].Problem = wording.Error(p.Problem)
		}
	}
	return printEach(cmd, *f.json, listed, listedPolicy.line)
}

// listedPolicy is a policy with its problem in words.
type listedPolicy struct {
	policy.Installed
	Problem string `json:"problem,omitempty"`
}

func (p listedPolicy) line() string {
	if p.Problem != "" {
		return fmt.Sprintf("%s is not in force: %s", p.Name, p.Problem)
	}
	flows := strings.Join(p.Flows, ", ")
	return fmt.Sprintf("%s allows %v in %s until %s, signed by %s", p.Name, p.Allow, flows, p.Expires, p.Signer)
}
