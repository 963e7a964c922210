package policy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/crypto/ssh"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/internal/boundedfile"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/replay"
)

const (
	policyExtension    = ".yaml"
	signatureExtension = ".sig"
	signersFile        = "allowed_signers"
	// maxPolicyBytes bounds each file. It is room for thousands of flows or signers.
	maxPolicyBytes = 1 << 20
)

// ErrUntrusted is wrapped by the problem of a policy whose signer's key the folder does not list.
var ErrUntrusted = errors.New("is not trusted")

// Folder holds policy files, their signatures and the trusted signers.
type Folder struct{ Dir string }

// In gives the policies of a state folder.
func In(home string) Folder { return Folder{filepath.Join(home, "policies")} }

// Installed is a policy file as it stands now.
type Installed struct {
	Name string `json:"name"`
	// Policy is nil when the file cannot be read.
	*Policy
	Signer string `json:"signer,omitempty"`
	// Problem says why it is not in force.
	Problem error `json:"-"`

	content, signature []byte
}

// allows returns nil when the policy is in force and may approve a proposal. Earlier are its bundle's proposals.
func (p Installed) allows(proposal *repair.Proposal, profile replay.Profile, earlier []*repair.Proposal) error {
	if p.Problem != nil {
		return p.Problem
	}
	if err := needsPerson(proposal, profile, earlier); err != nil {
		return err
	}
	return p.covers(proposal)
}

// List reads every policy, and checks its signature and its date.
func (f Folder) List() ([]Installed, error) {
	entries, err := os.ReadDir(f.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var all []Installed
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == policyExtension {
			all = append(all, f.examine(filepath.Join(f.Dir, entry.Name())))
		}
	}
	return all, err
}

func (f Folder) examine(path string) Installed {
	p := Installed{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	p.Problem = f.load(path, &p)
	return p
}

// load fills in a policy as far as it can be read, and returns nil if it is in force.
func (f Folder) load(path string, p *Installed) (err error) {
	p.content, err = readSmall(path)
	if err != nil {
		return err
	}
	p.Policy, err = Parse(path, p.content)
	if err != nil {
		return err
	}
	p.signature, err = readSmall(path + signatureExtension)
	if err != nil {
		return fmt.Errorf("it is not signed; run `ssh-keygen -Y sign -n %s -f KEY %s`", Namespace, path)
	}
	key, err := signedBy(p.content, p.signature)
	if err != nil {
		return err
	}
	signers, err := f.signers()
	if err != nil {
		return err
	}
	p.Signer = principalOf(key, signers)
	if p.Signer == "" {
		return fmt.Errorf("its signer, %s, %w", ssh.FingerprintSHA256(key), ErrUntrusted)
	}
	if !time.Now().Before(p.end) {
		return fmt.Errorf("it expired on %s", p.Expires)
	}
	return nil
}

func (f Folder) signers() ([]byte, error) {
	data, err := readSmall(filepath.Join(f.Dir, signersFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func readSmall(path string) ([]byte, error) {
	data, err := boundedfile.Read(path, maxPolicyBytes)
	if errors.Is(err, boundedfile.ErrTooLarge) {
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return data, err
}

func (f Folder) write(name string, data []byte) error {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(f.Dir, name), data, 0o600)
}

// Add installs a policy file with the signature beside it, in place of any of the same name. It refuses
// one that would not be in force.
func (f Folder) Add(path string) (Installed, error) {
	p := f.examine(path)
	if p.Problem != nil {
		return p, fmt.Errorf("policy %s is refused: %w", p.Name, p.Problem)
	}
	name := p.Name + policyExtension
	return p, errors.Join(f.write(name+signatureExtension, p.signature), f.write(name, p.content))
}

// Remove withdraws a policy.
func (f Folder) Remove(name string) error {
	path := filepath.Join(f.Dir, name+policyExtension)
	if _, err := os.Stat(path); err != nil || name != filepath.Base(name) {
		return fmt.Errorf("there is no policy %q", name)
	}
	return errors.Join(os.Remove(path), os.RemoveAll(path+signatureExtension))
}

// Trust lets the holder of a public key file sign policies, and gives the key's fingerprint.
func (f Folder) Trust(name, keyFile string) (string, error) {
	if name == "" || strings.ContainsFunc(name, specialInSigners) {
		return "", errors.New("a signer's name is one word, such as an email address")
	}
	data, err := readSmall(keyFile)
	if err != nil {
		return "", err
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey(data)
	if err != nil {
		return "", fmt.Errorf("%s is not an SSH public key; give the file that ends in .pub", keyFile)
	}
	fingerprint := ssh.FingerprintSHA256(key)
	signers, err := f.signers()
	if err != nil || principalOf(key, signers) != "" {
		return fingerprint, err
	}
	line := name + " " + onlyPolicies + " " + string(ssh.MarshalAuthorizedKey(key))
	return fingerprint, f.write(signersFile, slices.Concat([]byte(line), signers))
}

// specialInSigners reports whether a character would end a name in an allowed_signers file, or make it a pattern.
func specialInSigners(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`#",*?!`, r)
}

// Unused is a policy that names a proposal's flow, or cannot be read, with the reason why it did not approve it.
type Unused struct {
	Name string
	Err  error
}

// Apply approves a pending proposal under the first policy that allows it, and returns the proposal as it then stands.
// If no policy does, it also says why.
func (f Folder) Apply(
	ctx context.Context,
	proposals approval.Proposals,
	proposal *repair.Proposal,
	profile replay.Profile,
) (*repair.Proposal, []Unused, error) {
	policies, err := f.List()
	if err != nil {
		return proposal, nil, err
	}
	otherFlows := func(p Installed) bool { return p.Policy != nil && !p.namesFlow(proposal.Bundle) }
	policies = slices.DeleteFunc(policies, otherFlows)
	if len(policies) == 0 || proposal.State != repair.Pending {
		return proposal, nil, nil
	}
	earlier, err := proposals.Store.Proposals(ctx, proposal.Bundle)
	if err != nil {
		return proposal, nil, err
	}
	var unused []Unused
	for _, p := range policies {
		if err := p.allows(proposal, profile, earlier); err != nil {
			unused = append(unused, Unused{Name: p.Name, Err: err})
			continue
		}
		by := fmt.Sprintf("policy %s, signed by %s", p.Name, p.Signer)
		approved, err := proposals.ApprovePending(ctx, proposal, by)
		if err == nil {
			return approved, nil, nil
		}
		unused = append(unused, Unused{Name: p.Name, Err: err})
	}
	return proposal, unused, nil
}
