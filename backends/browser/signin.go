package browser

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/internal/atomicfile"
)

// signInLasts is how long a sign-in that would end with the browser is kept: a working day.
const signInLasts = 12 * time.Hour

// signIn keeps the cookies that would end with the browser from one command to the next. If it fails, the next
// run meets the sign-in page.
//
// On Linux the browser's own store is often not protected, so they go into a folder that is in memory, sealed with a
// key that is in the profile. Elsewhere there is no such folder, and the system encrypts that store.
type signIn struct {
	browser devtools.Session
	profile string
}

// keyFile is in the profile, so that deleting the profile signs out.
const keyFile = "reprise.key"

func memoryFolder() string { return cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/dev/shm") }

// keep takes the cookies from a browser that is about to end.
func (s signIn) keep(ctx context.Context) error {
	jar, err := devtools.Call(ctx, s.browser, storage.GetCookies, storage.GetCookiesParams{})
	cookies := slices.DeleteFunc(jar.Cookies, func(c *network.Cookie) bool { return !c.Session })
	if err != nil || len(cookies) == 0 {
		return err
	}
	if runtime.GOOS != "linux" {
		return s.set(ctx, cookies, time.Now().Add(signInLasts).Unix())
	}
	// The browser leaves them in its store until its next start, unless they have expired.
	return errors.Join(s.seal(cookies), s.set(ctx, cookies, 1))
}

// restore gives a browser that has just started the cookies that were kept.
func (s signIn) restore(ctx context.Context) error {
	key, err := os.ReadFile(filepath.Join(s.profile, keyFile))
	if err != nil {
		return err
	}
	path, box, err := sealing(key)
	if err != nil {
		return err
	}
	dropExpired()
	sealed, err := os.ReadFile(path)
	if err := cmp.Or(err, os.Remove(path)); err != nil {
		return err
	}
	plain, err := box.Open(nil, nil, sealed, nil)
	var cookies []*network.Cookie
	if err := cmp.Or(err, json.Unmarshal(plain, &cookies)); err != nil {
		return err
	}
	return s.set(ctx, cookies, 0)
}

func (s signIn) seal(cookies []*network.Cookie) error {
	key := []byte(rand.Text())
	path, box, err := sealing(key)
	if err != nil {
		return err
	}
	plain, err := json.Marshal(cookies)
	if err != nil {
		return err
	}
	return cmp.Or(
		atomicfile.Write(path, box.Seal(nil, nil, plain, nil), 0o600),
		atomicfile.Write(filepath.Join(s.profile, keyFile), key, 0o600),
	)
}

const sealedPrefix = "reprise-sign-in-"

// sealing gives a key's file and cipher. Nobody can tell the file's name beforehand, since the folder may be shared.
func sealing(key []byte) (path string, box cipher.AEAD, err error) {
	secret := sha256.Sum256(key)
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return "", nil, err
	}
	box, err = cipher.NewGCMWithRandomNonce(block)
	return filepath.Join(memoryFolder(), fmt.Sprintf("%s%x", sealedPrefix, sha256.Sum256(secret[:]))), box, err
}

// dropExpired removes the sign-ins that are too old, also those of profiles that have gone.
func dropExpired() {
	paths, _ := filepath.Glob(filepath.Join(memoryFolder(), sealedPrefix+"*")) // A folder with an odd name has none.
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > signInLasts {
			_ = os.Remove(path) // It may be another user's.
		}
	}
}

// set stores cookies that expire at a Unix time, or for zero with the browser.
func (s signIn) set(ctx context.Context, cookies []*network.Cookie, expires int64) error {
	var all storage.SetCookiesParams
	for _, c := range cookies {
		all.Cookies = append(all.Cookies, &network.CookieParam{
			Name:         c.Name,
			Value:        c.Value,
			Domain:       c.Domain,
			Path:         c.Path,
			Secure:       c.Secure,
			HTTPOnly:     c.HTTPOnly,
			SameSite:     c.SameSite,
			Priority:     c.Priority,
			SourceScheme: c.SourceScheme,
			SourcePort:   c.SourcePort,
			PartitionKey: c.PartitionKey,
			Expires:      cdp.TimeSinceEpoch(expires),
		})
	}
	_, err := devtools.Call(ctx, s.browser, storage.SetCookies, all)
	return err
}
