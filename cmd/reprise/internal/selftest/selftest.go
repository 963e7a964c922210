package selftest

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/backendtest"
)

// checkLimit is how long the editor gets to open, and for each check.
const checkLimit = 30 * time.Second

// System says which build of Reprise runs on which system.
func System() backends.Ability {
	version := "unknown"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	return backends.Ability{
		Name:   "system",
		OK:     true,
		Detail: fmt.Sprintf("Reprise %s on %s, %s", version, release(), runtime.GOARCH),
	}
}

// Run opens a scratch file in the editor, takes the mouse and keyboard, and returns each check's result.
// It ends at the first failure, since later checks would type into an unknown state.
func Run(ctx context.Context) (results []backends.Ability) {
	try := func(name string, run func(context.Context) error) bool {
		ctx, cancel := context.WithTimeout(ctx, checkLimit)
		defer cancel()
		start := time.Now()
		err := run(ctx)
		result := backends.Ability{
			Name:   name,
			OK:     err == nil,
			Detail: fmt.Sprint(time.Since(start).Milliseconds(), " ms"),
		}
		if err != nil {
			result.Detail = err.Error()
		}
		results = append(results, result)
		return result.OK
	}
	var d document
	defer d.close(context.WithoutCancel(ctx))
	if !try("opens "+editor, d.open) {
		return results
	}
	results[0].Detail += fmt.Sprintf(", with a backend of kind %s", d.Kind())
	for _, check := range backendtest.Core {
		if !try(check.Name, func(ctx context.Context) error { return d.run(ctx, check) }) {
			break
		}
	}
	return results
}
