package waa

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha3"
	"crypto/subtle"
	"errors"
	"math/big"
	"slices"
	"sync"
)

const keyBits = 2048

// hostKey lets a guest send this process a key that its server's log does not give away.
var hostKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, keyBits) })

// cipher keeps text out of the log in which Windows Agent Arena's server writes each command and answer. It is
// RSA-KEM with SHAKE256 as the key stream, since the guest's Python has nothing more without a package. It is no
// defence against whoever can reach the server.
type cipher struct {
	// name is what the guest keeps the key under.
	name string
	key  []byte
}

// sealedCall is a call of the script that only the guest can read.
type sealedCall struct {
	Key, Nonce string
	Data       []byte
}

// newCipher has the guest choose a key.
func newCipher(call func(scriptCall) (scriptResult, error)) (*cipher, error) {
	private, err := hostKey()
	if err != nil {
		return nil, err
	}
	name := rand.Text()
	answer, err := call(scriptCall{Do: "agree", Key: name, Modulus: private.N.Bytes()})
	if err != nil {
		return nil, err
	}
	if len(answer.Sealed) != private.Size() {
		return nil, errors.New("the guest gave no key")
	}
	key := new(big.Int).Exp(new(big.Int).SetBytes(answer.Sealed), private.D, private.N)
	return &cipher{name: name, key: key.FillBytes(make([]byte, private.Size()))}, nil
}

func (c *cipher) seal(call []byte) sealedCall {
	nonce := rand.Text()
	return sealedCall{Key: c.name, Nonce: nonce, Data: c.mask(call, "call"+nonce)}
}

func (c *cipher) open(answer []byte, to sealedCall) []byte { return c.mask(answer, "answer"+to.Nonce) }

// mask is its own inverse. No label is used twice.
func (c *cipher) mask(data []byte, label string) []byte {
	stream := sha3.SumSHAKE256(slices.Concat(c.key, []byte(label)), len(data))
	subtle.XORBytes(stream, stream, data)
	return stream
}
