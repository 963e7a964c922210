// Package web tests the reprise binary on the practice app's web face, in Chromium.
package web
