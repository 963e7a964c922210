package policy

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Namespace is what `ssh-keygen -Y sign -n` takes, so that a signature made for anything else is no policy's.
const Namespace = "reprise-policy"

var signatureMagic = [6]byte([]byte("SSHSIG"))

// signatureFile is OpenSSH's SSHSIG format.
type signatureFile struct {
	Magic                          [6]byte
	Version                        uint32
	Key                            []byte
	Namespace, Reserved, Algorithm string
	Signature                      []byte
}

func parseSignature(armoured []byte) (file signatureFile, signature ssh.Signature, ok bool) {
	block, _ := pem.Decode(armoured)
	if block == nil || block.Type != "SSH SIGNATURE" || ssh.Unmarshal(block.Bytes, &file) != nil {
		return file, signature, false
	}
	ok = file.Magic == signatureMagic && file.Version == 1 && ssh.Unmarshal(file.Signature, &signature) == nil
	return file, signature, ok
}

// digestOf is nil for an algorithm that is not accepted.
func digestOf(content []byte, algorithm string) []byte {
	switch algorithm {
	case "sha256":
		sum := sha256.Sum256(content)
		return sum[:]
	case "sha512":
		sum := sha512.Sum512(content)
		return sum[:]
	}
	return nil
}

// signedBy checks a signature, and gives the key that made it.
func signedBy(content, armoured []byte) (ssh.PublicKey, error) {
	file, signature, ok := parseSignature(armoured)
	if !ok {
		return nil, errors.New("its signature is not one that `ssh-keygen -Y sign` makes")
	}
	key, err := ssh.ParsePublicKey(file.Key)
	if err != nil {
		return nil, fmt.Errorf("its signature's key cannot be read: %w", err)
	}
	digest := digestOf(content, file.Algorithm)
	switch {
	case file.Namespace != Namespace:
		return nil, fmt.Errorf("it was signed for %q; sign it with -n %s", file.Namespace, Namespace)
	case digest == nil || signature.Format == ssh.KeyAlgoRSA: // That is RSA over SHA-1.
		return nil, errors.New("its signature uses a hash that is not accepted")
	}
	message := ssh.Marshal(struct {
		Namespace, Reserved, Algorithm string
		Digest                         []byte
	}{Namespace, "", file.Algorithm, digest})
	if key.Verify(slices.Concat(signatureMagic[:], message), &signature) != nil {
		return nil, errors.New("it was altered after it was signed")
	}
	return key, nil
}

// onlyPolicies is the one option of an allowed_signers line that is understood. A line with another,
// such as a time limit, trusts nobody.
const onlyPolicies = `namespaces="` + Namespace + `"`

// principalOf gives the name under which an allowed_signers file trusts a key, or "".
func principalOf(key ssh.PublicKey, signers []byte) string {
	for line := range strings.Lines(string(signers)) {
		fields := strings.Fields(line)
		if len(fields) < 3 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		listed, _, options, _, err := ssh.ParseAuthorizedKey([]byte(strings.Join(fields[1:], " ")))
		understood := len(options) == 0 || slices.Equal(options, []string{onlyPolicies})
		if err == nil && understood && bytes.Equal(listed.Marshal(), key.Marshal()) {
			return fields[0]
		}
	}
	return ""
}
