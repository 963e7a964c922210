// Package chromium runs Debian's Chromium for tests. It can reach this machine only.
package chromium
