package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/crypto/ssh"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/replay"
)

const (
	policyExtension    = ".yaml"
	signatureExtension = ".sig"
	signersFile        = "allowed_signers"
	// maxPolicyBytes bounds each file. It is room for thousands of flows or signers.
	maxPolicyBytes = 1 << 20
)

// Policies is the folder of policy files, their signatures and the trusted signers.
type Policies struct{ Dir string }

// PoliciesIn gives the policies of a state folder.
func PoliciesIn(home string) Policies { return Policies{filepath.Join(home, "policies")} }

// Installed is a policy file as it stands now.
type Installed struct {
	Name string `json:"name"`
	// Policy is nil when the file cannot be read.
	*Policy
	Signer string `json:"signer,omitempty"`
	// Problem says why it is not in force.
	Problem string `json:"problem,omitempty"`

	content, signature []byte
}

// List reads every policy, and checks its signature and its date.
func (f Policies) List() ([]Installed, error) {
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

func (f Policies) examine(path string) Installed {
	p := Installed{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	if err := f.check(path, &p); err != nil {
		p.Problem = err.Error()
	}
	return p
}

func (f Policies) check(path string, p *Installed) (err error) {
	if p.content, err = readSmall(path); err != nil {
		return err
	}
	if p.Policy, err = ParsePolicy(path, p.content); err != nil {
		return err
	}
	if p.signature, err = readSmall(path + signatureExtension); err != nil {
		return fmt.Errorf("it is not signed; run `ssh-keygen -Y sign -n %s -f KEY %s`", Namespace, path)
	}
	key, err := signedBy(p.content, p.signature)
	if err != nil {
		return err
	}
	signers, err := f.signers()
	p.Signer = principalOf(key, signers)
	if p.Signer == "" {
		return cmp.Or(
			err,
			fmt.Errorf(
				"its signer, %s, is not trusted; see `reprise repair policy trust --help`",
				ssh.FingerprintSHA256(key),
			),
		)
	}
	if !time.Now().Before(p.end) {
		return fmt.Errorf("it expired on %s", p.Expires)
	}
	return nil
}

func (f Policies) signers() ([]byte, error) {
	data, err := readSmall(filepath.Join(f.Dir, signersFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func readSmall(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxPolicyBytes+1))
	if len(data) > maxPolicyBytes {
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return data, err
}

func (f Policies) write(name string, data []byte) error {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(f.Dir, name), data, 0o600)
}

// Add installs a policy file with the signature beside it, in place of any of the same name. It refuses
// one that would not be in force.
func (f Policies) Add(path string) (Installed, error) {
	p := f.examine(path)
	if p.Problem != "" {
		return p, fmt.Errorf("policy %s is refused: %s", p.Name, p.Problem)
	}
	name := p.Name + policyExtension
	return p, errors.Join(f.write(name+signatureExtension, p.signature), f.write(name, p.content))
}

// Remove withdraws a policy.
func (f Policies) Remove(name string) error {
	path := filepath.Join(f.Dir, name+policyExtension)
	if _, err := os.Stat(path); err != nil || name != filepath.Base(name) {
		return fmt.Errorf("there is no policy %q", name)
	}
	return errors.Join(os.Remove(path), os.RemoveAll(path+signatureExtension))
}

// Trust lets the holder of a public key file sign policies, and gives the key's fingerprint.
func (f Policies) Trust(name, keyFile string) (string, error) {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`#",*?!`, r)
	}) {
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
	signers, err := f.signers()
	if err == nil && principalOf(key, signers) == "" {
		line := name + " " + onlyPolicies + " " + string(ssh.MarshalAuthorizedKey(key))
		err = f.write(signersFile, slices.Concat([]byte(line), signers))
	}
	return ssh.FingerprintSHA256(key), err
}

// ApplyPolicy approves a pending fix under the first policy that allows it, and returns the fix as it
// then stands. If none does, unused has a sentence for each policy that names the flow.
func (o Office) ApplyPolicy(
	ctx context.Context,
	folder Policies,
	fix *Proposal,
	profile replay.Profile,
) (_ *Proposal, unused []string, err error) {
	policies, err := folder.List()
	policies = slices.DeleteFunc(policies, func(p Installed) bool { return p.Policy != nil && !p.names(fix.Bundle) })
	if err != nil || len(policies) == 0 || fix.State != Pending {
		return fix, nil, err
	}
	earlier, err := o.Store.Proposals(ctx, fix.Bundle)
	if err != nil {
		return fix, nil, err
	}
	for _, p := range policies {
		why := errors.New(p.Problem)
		if p.Problem == "" {
			why = cmp.Or(needsPerson(fix, profile, earlier), p.covers(fix))
		}
		if why == nil {
			var approved *Proposal
			approved, why = o.approve(ctx, fix, fmt.Sprintf("policy %s, signed by %s", p.Name, p.Signer), Pending)
			if why == nil {
				return approved, nil, nil
			}
		}
		unused = append(unused, fmt.Sprintf("Policy %s was not used: %s.", p.Name, why))
	}
	return fix, unused, nil
}
